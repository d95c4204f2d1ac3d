//! The `jobc` command, as a user types it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const TOKEN: &str = "example-marker";

/// A working folder with two jobs: `my job.json` prints a file's rows, and `send.json` posts them with a token.
struct Folder(TempDir);

/// What a command printed.
struct Said {
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let columns = json!([{"index": 0, "type": "long"}, {"index": 1, "type": "string"}]);
        let reader = |delimiter| json!({"path": "${file}", "fieldDelimiter": delimiter, "column": columns});
        let api = json!({
            "url": "${api}", "method": "post", "dataMode": "oneData", "authType": "token", "authToken": TOKEN,
            "column": [{"name": "id", "type": "long"}, {"name": "text", "type": "string"}],
        });
        folder.put_job("my job.json", reader("${delimiter}"), "stream", json!({}));
        folder.put_job("send.json", reader("|"), "restapi", api);
        folder.put_job("bad.json", reader("|"), "strem", json!({}));
        fs::write(folder.at("rows"), "1|a\n2|b\n").unwrap();
        folder
    }

    fn put_job(&self, file: &str, reader: Value, writer_type: &str, writer: Value) {
        let job = json!({"type": "job", "version": "2.0", "setting": {"errorLimit": {"record": 1}}, "steps": [
            {"stepType": "txtfile", "category": "reader", "name": "Reader", "parameter": reader},
            {"stepType": writer_type, "category": "writer", "name": "Writer", "parameter": writer},
        ]});
        fs::write(self.at(file), format!("{job:#}")).unwrap();
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.at(path)).unwrap()).into_owned()
    }

    /// `line` is the arguments, split at spaces; `~` stands for a space within one.
    fn jobc(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jobc"));
        command.args(line.split(' ').map(|word| word.replace('~', " "))).current_dir(&self.0);
        command
    }
}

#[track_caller]
fn expect(code: i32, command: &mut Command) -> Said {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{err}");
    Said { out, err }
}

#[test]
fn check_goes_through_every_job() {
    let folder = Folder::new();
    let said = expect(2, &mut folder.jobc("check bad.json send.json absent.json"));
    for words in ["bad.json:", "Valid send.json", "absent.json", "2 of 3"] {
        assert!(said.err.contains(words), "{}", said.err);
    }
    assert_eq!(said.out, "");

    let found = expect(2, &mut folder.jobc("check --format json bad.json send.json absent.json")).out;
    let found: Vec<Value> = serde_json::from_str(&found).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|fault| &fault["file"])), ["bad.json", "absent.json"]);
    assert_eq!(expect(0, &mut folder.jobc("check --format json send.json")).out, "[]\n");
}

#[test]
fn colour_is_for_those_who_want_it() {
    let folder = Folder::new();
    let mut check = folder.jobc("check bad.json");
    check.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    assert!(!expect(2, &mut check).err.contains('\x1b'));
    assert!(expect(2, check.env("CLICOLOR_FORCE", "1")).err.contains('\x1b'));
    assert!(!expect(2, check.env("NO_COLOR", "1")).err.contains('\x1b'));
}

#[test]
fn data_goes_to_standard_output_which_may_be_closed() {
    let folder = Folder::new();
    for (line, word) in [("schema", "stepType"), ("completions bash", "deploy"), ("run --help", "Examples")] {
        assert!(expect(0, &mut folder.jobc(line)).out.contains(word));
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(expect(0, folder.jobc(line).stdout(closed)).err, "");
    }
}

#[test]
fn a_missing_tool_or_target_is_named() {
    let folder = Folder::new();
    let build = |flags: &str| {
        let mut command = folder.jobc(&format!("build send.json{flags}"));
        command.env("JOBC_CACHE", folder.at("cache"));
        command
    };
    assert!(expect(1, build("").env("PATH", folder.at("bin"))).err.contains("rustup.rs"));
    assert!(expect(2, &mut build(" --target ../linux")).err.contains("is not a target"));
    assert!(expect(2, &mut build(" --target s390x-unknown-linux-musl")).err.contains("rustup target add"));

    fs::create_dir(folder.at("bin")).unwrap();
    for tool in ["cargo", "rustc"] {
        symlink(PathBuf::from(env!("CARGO")).with_file_name(tool), folder.at("bin").join(tool)).unwrap();
    }
    let said = expect(1, build("").env("PATH", folder.at("bin")));
    assert!(said.err.contains("First build") && said.err.contains("Install gcc"), "{}", said.err);
}

#[test]
fn compile_says_which_parameters_the_binary_still_needs() {
    let folder = Folder::new();
    let columns = json!([{"index": "$at", "type": "${kind}"}]);
    let reader = json!({"path": "${kind}/$day-$at.csv", "fieldDelimiter": "${mark}", "column": columns});
    folder.put_job("both.json", reader, "stream", json!({}));
    let said = expect(0, &mut folder.jobc("compile both.json -p at=0 -p day=1 -p kind=long -p mark=;")).err;
    for words in ["-p at is built in only", "-p day does not shape", "-p kind is built in only"] {
        assert!(said.contains(words), "{said}");
    }
    assert!(!said.contains("-p mark"), "{said}");
}

#[test]
fn run_gives_each_parameter_to_whoever_needs_it() {
    let folder = Folder::new();
    let said = expect(0, &mut folder.jobc("run -p delimiter=| my~job.json --limit 1 -pfile=rows --quiet"));
    assert_eq!((said.out.as_str(), said.err.contains("delimiter")), ("1\ta\n", false));

    fs::write(folder.at("rows"), "1|a\nx|b\n").unwrap();
    let said = expect(0, &mut folder.jobc("run my~job.json -p -Ddelimiter=|~-Dfile=rows~-Dspare=1"));
    assert!(said.err.contains("spare") && folder.at("my job.rejects.jsonl").exists(), "{}", said.err);
    assert!(expect(2, &mut folder.jobc("run my~job.json -p delimiter=|")).err.contains("file"));
}

#[test]
fn secrets_reach_the_binary_and_nothing_else() {
    let folder = Folder::new();
    let flags = ["--dry-run", "-p", "file=rows", "-p", "api=http://127.0.0.1:1/"];
    let bodies = expect(0, folder.jobc("run send.json").args(flags)).out;
    assert_eq!(bodies, "{\"id\":1,\"text\":\"a\"}\n{\"id\":2,\"text\":\"b\"}\n");
    assert!(!folder.at("send.env").exists());

    assert!(expect(0, &mut folder.jobc("build send.json -o out/sender -p api=x")).err.contains("not built in"));
    assert_eq!(expect(0, Command::new(folder.at("out/sender")).args(flags).current_dir(&folder.0)).out, bodies);
    expect(0, &mut folder.jobc("compile send.json"));
    let files = ["out/sender.env", "send.env", "out/sender", "generated/send/src/main.rs"];
    assert_eq!(files.map(|path| folder.read(path).contains(TOKEN)), [true, true, false, false]);
}

#[test]
fn a_deployment_keeps_every_value_in_its_env_file() {
    let folder = Folder::new();
    let flags = "send.json --shards 3 -p file=rows -p api=http://127.0.0.1:1/private";
    expect(0, &mut folder.jobc(&format!("deploy spark {flags}")));
    expect(0, &mut folder.jobc(&format!("deploy kubernetes {flags} --image send:1")));
    for secret in [TOKEN, "1/private"] {
        let files = ["send.env", "send", "driver.py", "job.yaml"];
        let holds = files.map(|file| folder.read(&format!("deploy/send/{file}")).contains(secret));
        assert_eq!(holds, [true, false, false, false]);
    }

    folder.put_job("bare.json", json!({"path": "$day.csv", "column": ["*"]}), "stream", json!({}));
    assert!(expect(2, &mut folder.jobc("deploy spark bare.json --shards 3 -p day=1")).err.contains("${day}"));
}

#[test]
fn what_cannot_be_sharded_is_refused_before_any_build() {
    let folder = Folder::new();
    let paged = |pages| json!({"url": "${api}", "column": [{"name": "a", "type": "long"}], "pagination": pages});
    let cases = [
        ("stream", json!({}), "standard input"),
        ("restapi", paged(json!({"link": true})), "--shards 1"),
        ("restapi", paged(json!({"cursorPath": "next", "cursorParam": "after"})), "--shards 1"),
    ];
    for (kind, keys, words) in cases {
        let reader = json!({"category": "reader", "stepType": kind, "parameter": keys});
        let job = json!({"steps": [reader, {"category": "writer", "stepType": "stream"}]});
        fs::write(folder.at("one.json"), job.to_string()).unwrap();
        // With no cargo to be found, a build would exit with 1.
        let said = expect(2, folder.jobc("deploy spark one.json --shards 2").env("PATH", folder.at("bin")));
        assert!(said.err.contains(words), "{}", said.err);
    }
}

#[test]
fn the_demo_shows_what_arrived() {
    let shown = expect(0, &mut Folder::new().jobc("demo")).out;
    assert_eq!(shown.matches("POST /api/orders").count(), 2, "{shown}");
    let third = r#"{"id":1003,"customer":{"name":"祖冲之","city":"南京"},"total":3.1415926,"paid":true,"placed":"2024-03-25 11:30:00"}"#;
    assert!(shown.contains(third), "{shown}");
}
