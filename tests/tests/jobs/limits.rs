//! Each stated limit is refused under a cap on memory, and below them memory does not grow with the input.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{env, fs, thread};

use jobc_tests::job::{local, pages, print, rest, stdin};
use jobc_tests::sample::csv;
use jobc_tests::{Job, Outcome, Reply, Rig, capped, wait_until};
use serde_json::json;

/// 512 MiB of heap and stacks.
const CAP: &str = "-d 524288";

/// Writes `start`, and then `piece` until the job stops reading.
fn pour(mut input: ChildStdin, start: &str, piece: &str, poured: &AtomicUsize) {
    let block = piece.repeat((64 << 10) / piece.len() + 1);
    _ = input.write_all(start.as_bytes());
    while input.write_all(block.as_bytes()).is_ok() {
        poured.fetch_add(block.len(), SeqCst);
    }
}

fn run_on_endless_input(job: &Job, start: &str, piece: &str) -> Outcome {
    let rig = Rig::default();
    let mut command = rig.prepare(capped(&job.binary, CAP), job, "errors=0 input=/dev/stdin input2=/dev/stdin");
    let mut running = rig.start(command.stdin(Stdio::piped()));
    let input = running.stdin();
    thread::scope(|scope| {
        scope.spawn(|| pour(input, start, piece, &AtomicUsize::new(0)));
        running.wait()
    })
}

#[test]
fn a_record_with_no_end() {
    let csv = Job::new(stdin(), print());
    let (jsonl, json) = (Job::new(local().reading("jsonl"), rest()), Job::new(local().reading("json"), print()));
    let cases = [
        (&csv, "", "x", "line 1"),
        (&csv, "1,a\n", "a,", "line 2"),
        (&csv, "1,a\n2,\"", "more\n", "line 2"),
        (&jsonl, r#"{"text": ""#, "x", "line 1"),
        (&json, r#"[{"more": ["#, "1,", "line 1"),
    ];
    for (job, start, piece, line) in cases {
        run_on_endless_input(job, start, piece).fails(1, "64 MiB").says(line);
    }
}

#[test]
fn a_record_just_within_the_limit() {
    let (rig, job) = (Rig::default(), Job::new(stdin(), print()));
    let input = format!("1,a\n2,{}\n3,c\n", "x".repeat((64 << 20) - 2));
    rig.write("stdin", &input);
    assert!(rig.start(&mut rig.prepare(capped(&job.binary, CAP), &job, "")).wait().ok().stdout == input);
}

#[test]
fn a_row_of_too_many_cells_unless_they_are_empty() {
    let (rig, job) = (Rig::default(), Job::new(stdin(), print()));
    rig.write("stdin", "a,".repeat(10_000) + "b\n");
    rig.run(&job, "errors=0").fails(1, "10,000 columns");
    rig.write("stdin", format!("a{}\n", ",".repeat(16_383)));
    assert_eq!(rig.run(&job, "errors=0").ok().stdout, format!("a{}\n", ",".repeat(9_999)));
}

#[test]
fn json_nested_too_deeply() {
    let deep = format!("{{\"id\": 1, \"text\": {}{}}}", "[".repeat(1_000_000), "]".repeat(1_000_000));
    let rig = Rig::default();
    for (format, writer, input) in [("jsonl", rest(), deep.clone()), ("json", print(), format!("[{deep}]"))] {
        let job = Job::new(local().reading(format), writer);
        rig.write("in", input);
        rig.start(&mut rig.prepare(capped(&job.binary, CAP), &job, "errors=0")).wait().fails(1, "128");
    }
}

#[test]
fn an_answer_or_a_page_that_is_too_large() {
    let rig = Rig::serving("1,a\n");
    for (path, job) in [("/sink", Job::main()), ("/pages", Job::new(pages(), print()))] {
        rig.server.on(path, |request| match request.query("page") {
            None | Some("0") => Reply::new(200, format!("{{\"rows\": [{}]}}", " ".repeat(64 << 20))),
            Some(_) => Reply::new(200, r#"{"rows": []}"#),
        });
        rig.start(&mut rig.prepare(capped(&job.binary, CAP), &job, "")).wait().fails(1, "64 MiB");
    }
}

/// The compiler runs in this process, so the test starts itself again under the cap.
#[test]
fn a_job_that_is_too_large() {
    if env::var_os("IS_CAPPED").is_none() {
        let mut command = capped(&env::current_exe().unwrap(), CAP);
        let output = command.args(["--exact", "limits::a_job_that_is_too_large"]).env("IS_CAPPED", "1").output();
        let said = String::from_utf8(output.unwrap().stdout).unwrap();
        return assert!(said.contains("1 passed"), "{said}");
    }
    let rig = Rig::default();
    let refusal = |name| jobc::compile(&rig.path(name), &BTreeMap::new()).err().unwrap().message;
    fs::File::create(rig.path("huge.json")).unwrap().set_len(8 << 30).unwrap();
    assert!(refusal("huge.json").contains("16 MiB"));

    let keys = json!({"path": "in", "column": vec![json!({"index": 0, "type": "long"}); 10_001]});
    let reader = json!({"category": "reader", "stepType": "txtfile", "parameter": keys});
    rig.write("wide.json", format!("{:#}", json!({"steps": [reader, {"category": "writer", "stepType": "stream"}]})));
    assert!(refusal("wide.json").contains("the limit is 10000"));
}

#[test]
fn a_stalled_target_stops_the_reading_within_32_mb() {
    let (rig, job, poured) = (Rig::default(), Job::new(stdin(), rest()), AtomicUsize::new(0));
    rig.server.on("/sink", |_| Reply::new(503, "").header("Retry-After", "3000"));
    thread::scope(|scope| {
        let mut running = rig.start(rig.command(&job, "concurrent=8").stdin(Stdio::piped()));
        let input = running.stdin();
        scope.spawn(|| pour(input, "", &csv(0..1000), &poured));
        wait_until(|| {
            let before = poured.load(SeqCst);
            thread::sleep(Duration::from_millis(300));
            assert!(before < 32_000_000);
            !rig.server.requests("/sink").is_empty() && poured.load(SeqCst) == before
        });
        let status = fs::read_to_string(format!("/proc/{}/status", running.child.id())).unwrap();
        let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap();
        assert!(peak.parse::<u64>().unwrap() * 1024 < 32_000_000, "{peak} KiB");
    });
}
