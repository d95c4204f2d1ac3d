//! Each job in `bad_jobs/` gives exactly the messages in the `.txt` file beside it.
//!
//! `BLESS=1 cargo test` rewrites those files.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use jobc::job::{Checked, check, load};
use serde_json::json;

fn checked(text: &str) -> Checked {
    check("job.json", text, &BTreeMap::new())
}

#[test]
fn bad_jobs_give_their_messages() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bad_jobs");
    let jobs = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let jobs: Vec<_> = jobs.filter(|path| path.extension().is_some_and(|extension| extension == "jsonc")).collect();
    assert!(!jobs.is_empty());
    for path in jobs {
        let name = path.file_name().unwrap().to_str().unwrap();
        let Checked { plan, diagnostics, .. } = check(name, &fs::read_to_string(&path).unwrap(), &BTreeMap::new());
        let shown = diagnostics.render(false);
        assert_eq!(plan.is_some(), name.starts_with("warnings"), "{name}:\n{shown}");
        assert!(!format!("{shown}{:?}", diagnostics.to_json()).contains("hunter2"), "{name} shows a secret:\n{shown}");
        if env::var_os("BLESS").is_some() {
            fs::write(path.with_extension("txt"), &shown).unwrap();
        }
        assert!(shown == fs::read_to_string(path.with_extension("txt")).unwrap(), "{name} now gives:\n{shown}");
    }
}

#[test]
fn positions_count_characters_after_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let found =
            checked(&format!("\u{feff}{{{end}/* 订单 */ \"steps\": [], \"setings\": {{}}}}")).diagnostics.to_json();
        let expected = json!({
            "severity": "error", "file": "job.json", "line": 2, "column": 23, "endLine": 2, "endColumn": 32,
            "message": "unknown key `setings`", "help": "did you mean `setting`?",
        });
        assert_eq!(found.last(), Some(&expected));
    }
}

#[test]
fn colour_is_only_given_when_asked_for() {
    let diagnostics = checked("{\"\\u001b[2J\": 1, \"a\u{1b}[2J\": 2}").diagnostics;
    assert!(diagnostics.render(true).contains('\u{1b}'));
    assert!(!diagnostics.render(false).contains('\u{1b}'));
}

#[test]
fn a_huge_line_full_of_faults_gives_a_short_report() {
    let keys: String = (0..20_000).map(|number| format!("\"unknown{number}\": 1, ")).collect();
    let shown = checked(&format!("{{{keys}}}")).diagnostics.render(false);
    assert!(shown.contains("needs `steps`") && shown.ends_with("job.json: 19800 more are not shown\n"));
    assert!(shown.lines().all(|line| line.len() < 160));
}

#[test]
fn limits_are_refused_by_name() {
    let nested = |depth: usize| format!("{{\"extend\": {}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    let says = |text: &str, words: &str| checked(text).diagnostics.render(false).contains(words);
    assert!(!says(&nested(128), "128 deep"));
    assert!(says(&nested(129), "128 deep"));
    assert!(says(&nested(1_000_000), "128 deep"));
    assert!(says(&" ".repeat((16 << 20) + 1), "16 MiB"));
    let reader = json!({ "column": vec![json!({ "value": 1 }); 10_001] });
    let job = json!({ "steps": [{ "category": "reader", "stepType": "stream", "parameter": reader }] });
    assert!(says(&job.to_string(), "the limit is 10000"));
    for key in ["concurrent", "channel"] {
        let job = |count: u32| json!({ "steps": [], "setting": { "speed": { key: count } } }).to_string();
        assert!(says(&job(10_001), "from 1 to 10000") && !says(&job(10_000), "out of range"));
    }
}

#[test]
fn a_file_that_is_not_text_is_a_diagnostic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job.json");
    let shown = || load(&path, &BTreeMap::new()).diagnostics.render(false);
    assert!(shown().contains("cannot read the job file"));
    fs::write(&path, b"\xff\xfe{\0}\0").unwrap();
    assert!(shown().contains("is UTF-16LE, not UTF-8"));
    fs::write(&path, b"{\n\"authToken\": \"hunter2\xb6\xa9\"}").unwrap();
    assert!(shown().contains("job.json:2:22") && !shown().contains("hunter2"), "{}", shown());
}
