//! A credential reaches its server, and nothing else that a job leaves or says.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use jobc_tests::job::{download, rest};
use jobc_tests::sample::csv_with_dirty;
use jobc_tests::{Job, Reply, Request, Rig};
use serde_json::json;

/// In every credential.
const MARK: &str = "example-mark";

fn job() -> std::sync::Arc<Job> {
    let reader = json!({
        "fileName": "${base}/file?Signature=example-mark%2F1", "requestMethod": "POST", "requestParam": "",
        "requestBody": r#"{"password": "example-mark-2"}"#, "requestHeaders": {"Cookie": "id=example-mark-3"},
    });
    let writer =
        json!({"url": "${base}/sink?api_key=example-mark-4", "authType": "token", "authToken": "example-mark-5"});
    Job::new(download().with(reader), rest().with(writer))
}

/// Answers with all that it was sent.
fn echo(status: u16, request: &Request) -> Reply {
    Reply::new(status, format!("{request:?} {}", request.text()).replace(&format!("{:?}", request.body), ""))
        .header("Location", &request.target)
}

#[test]
fn typed_credentials_go_to_the_env_file_alone() {
    let (rig, job) = (Rig::serving("1,a\n"), job());
    assert!(!job.program.main_rs.contains(MARK));
    assert!(!String::from_utf8_lossy(&fs::read(&job.binary).unwrap()).contains(MARK));

    let env_file = job.program.install(&job.binary, &rig.path("installed/job")).unwrap().unwrap();
    assert_eq!(env_file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::rename(env_file, rig.path("job.env")).unwrap();
    let mut command = rig.command(&job, "");
    for (name, _) in &job.program.secrets {
        command.env_remove(name);
    }
    rig.start(&mut command).wait().ok();

    let (read, sent) = (&rig.server.requests("/file")[0], &rig.server.requests("/sink")[0]);
    assert_eq!((&*read.target, read.text()), ("/file?Signature=example-mark%2F1", r#"{"password": "example-mark-2"}"#));
    assert_eq!((read.header("Cookie"), sent.query("api_key")), (Some("id=example-mark-3"), Some("example-mark-4")));
    assert_eq!(sent.header("Authorization"), Some("Bearer example-mark-5"));
}

#[test]
fn no_output_holds_one_even_when_a_server_echoes_it() {
    let cases = [("/file", 403), ("/file", 500), ("/sink", 403), ("/sink", 302), ("/sink", 422), ("/sink", 207)];
    for (path, status) in cases {
        let rig = Rig::serving(csv_with_dirty(0..3, &[1]));
        rig.server.on(path, move |request| echo(status, request));
        let outcome = rig.run(&job(), "attempts=2 api_key=example-mark-6 --state state");
        outcome.says(&format!("HTTP {status}")).says("***");
        for name in rig.list("") {
            assert!(!rig.read(&name).contains(MARK), "{path} {status}: {name}: {}", rig.read(&name));
        }
    }
    for flags in ["--help", "--dry-run", "batch=x", "base=http://u:example-mark-7@[bad"] {
        let outcome = Rig::serving("1,a\n").run(&job(), flags);
        assert!(!format!("{}{}{}", outcome.stdout, outcome.stderr, outcome.report).contains(MARK), "{flags}");
    }
}
