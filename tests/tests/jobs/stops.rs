//! Signals, `kill -9`, a full disk and a closed pipe.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use jobc_tests::job::{file, local, print, stdin};
use jobc_tests::sample::{csv, gunzip, ids, jsonl};
use jobc_tests::{Job, Reply, Rig, capped, wait_until};

/// Holds the second request and those after it until the flag is set, and is slow from then on.
fn hold(rig: &Rig) -> Arc<AtomicBool> {
    let released = Arc::new(AtomicBool::new(false));
    let seen = released.clone();
    rig.server.on("/sink", move |batch| {
        wait_until(|| batch.number == 0 || seen.load(SeqCst));
        thread::sleep(Duration::from_millis(20));
        Reply::ok()
    });
    released
}

#[test]
fn a_signal_finishes_what_is_in_flight_then_saves_and_reports() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let (rig, flags) = (Rig::serving(csv(0..5000)), "--state state batch=10 concurrent=3");
        let released = hold(&rig);
        let running = rig.start(&mut rig.command(&Job::main(), flags));
        wait_until(|| rig.server.requests("/sink").len() == 4);
        running.signal(signal);
        released.store(true, SeqCst);
        let outcome = running.wait().fails(code, "safely done");
        let mut sent = rig.server.take_ids();
        assert_eq!(outcome.report["status"], "interrupted");
        assert_eq!([outcome.count("written"), rig.saved()], [sent.len() as u64; 2]);

        rig.server.accept_all();
        assert_eq!(rig.run(&Job::main(), flags).ok().count("maybeDuplicated"), 0);
        sent.extend(rig.server.take_ids());
        sent.sort();
        assert_eq!(sent, ids(0..5000));
    }
}

#[test]
fn a_state_serves_one_run_at_a_time_and_a_second_signal_does_not_wait() {
    let rig = Rig::serving(csv(0..2000));
    let released = hold(&rig);
    let running = rig.start(&mut rig.command(&Job::main(), "--state state"));
    wait_until(|| rig.saved() == 512);
    rig.run(&Job::main(), "--state state").fails(2, "another run is using it");
    running.signal("INT");
    running.signal("TERM");
    assert!(matches!(running.wait().code, Some(130 | 143)));
    released.store(true, SeqCst);
}

#[test]
fn a_signal_ends_a_wait_for_input_or_for_a_retry() {
    let rig = Rig::serving(csv(0..3));
    let mut running = rig.start(rig.command(&Job::new(stdin(), print()), "").stdin(Stdio::piped()));
    let mut input = running.stdin();
    input.write_all(b"1,a\n2,cut sh").unwrap();
    wait_until(|| rig.read("stdout") == "1,a\n");
    running.signal("INT");
    assert_eq!(running.wait().fails(130, "--skip 1").stdout, "1,a\n");

    rig.server.on("/sink", |_| Reply::new(429, "").header("Retry-After", "3000"));
    let running = rig.start(&mut rig.command(&Job::main(), ""));
    wait_until(|| !rig.server.requests("/sink").is_empty());
    running.signal("TERM");
    assert_eq!(running.wait().fails(143, "0 records are safely done").count("requests"), 1);
}

#[test]
fn a_compressed_file_is_whole_after_being_killed_twice() {
    let (rig, job) = (Rig::default(), crate::files::compressed_jsonl());
    rig.write("in", jsonl(0..10_000));
    for _ in 0..2 {
        let before = rig.saved();
        let _running = rig.start(&mut rig.command(&job, "--state state throttle=true mbps=0.02"));
        wait_until(|| rig.saved() > before);
    }
    assert!(!rig.path("out/rows").exists());
    assert!(rig.run(&job, "--state state").ok().count("resumedAt") > 0);
    assert!(gunzip(&fs::read(rig.path("out/rows")).unwrap()) == jsonl(0..10_000));
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let (rig, job) = (Rig::serving(csv(0..3)), Job::new(stdin(), print()));
    rig.write("stdin", csv(0..3));
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let full = || Stdio::from(File::create("/dev/full").unwrap());
    for (job, flags) in [(job, ""), (Job::main(), "--dry-run")] {
        rig.start(rig.command(&job, flags).stdout(full())).wait().fails(1, "No space left");
        rig.write("stdin", csv(0..20_000));
        rig.server.serve("/file", csv(0..20_000));
        rig.start(rig.command(&job, flags).stdout(closed())).wait().fails(1, "cannot write to standard output");
    }
    rig.run(&Job::main(), "--report /dev/full").fails(1, "cannot write the report");
    rig.start(rig.command(&Job::main(), "").stderr(full())).wait().ok();
}

#[test]
fn a_disk_that_fills_loses_nothing() {
    let (rig, job) = (Rig::default(), Job::new(local(), file()));
    rig.write("in", csv(0..100_000));
    let run_short_of_room = |flags| rig.start(&mut rig.prepare(capped(&job.binary, "-f 1000"), &job, flags)).wait();
    run_short_of_room("").fails(1, "cannot write out/rows");
    assert_eq!(rig.list("out"), [""; 0]);
    run_short_of_room("--state state").fails(1, "cannot write out/rows");
    assert!(rig.run(&job, "--state state").ok().count("resumedAt") > 0);
    assert!(rig.read("out/rows") == csv(0..100_000));
}
