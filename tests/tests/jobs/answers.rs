//! What a job does with each answer of its target.

use jobc_tests::sample::{csv, ids, ids_but};
use jobc_tests::{Job, Reply, Rig};

fn refuse(rig: &Rig, status: u16, bad: fn(&u64) -> bool) {
    let answer =
        move |ids: Vec<u64>| if ids.iter().any(bad) { Reply::new(status, "no such customer") } else { Reply::ok() };
    rig.server.on("/sink", move |batch| answer(batch.ids()));
}

#[test]
fn a_retry_keeps_its_key_and_another_run_does_not() {
    let cases = [(408, 0), (425, 0), (429, 0), (503, 0), (500, 10), (502, 10), (504, 10)];
    let cases = cases.map(|(status, doubtful)| (Reply::new(status, ""), doubtful));
    let mut keys = Vec::new();
    for (reply, doubtful) in cases.into_iter().chain([(Reply::new(503, "").cut(0), 10)]) {
        let rig = Rig::serving(csv(0..30));
        rig.server.on("/sink", move |batch| if batch.number == 1 { reply.clone() } else { Reply::ok() });
        let outcome = rig.run(&Job::main(), "batch=10").ok();
        assert_eq!(["requests", "retries", "maybeDuplicated"].map(|key| outcome.count(key)), [4, 1, doubtful]);
        let sent = rig.server.requests("/sink");
        assert_eq!((sent[1].key(), &sent[1].body), (sent[2].key(), &sent[2].body));
        keys.extend(sent.iter().map(|batch| batch.key().to_owned()));
        assert_eq!(rig.server.take_ids(), ids(0..30));
    }
    keys.sort();
    keys.dedup();
    assert_eq!(keys.len(), 8 * 3);
}

#[test]
fn a_failure_is_never_a_success_or_a_dirty_record() {
    let cases = [
        (Reply::new(500, "down"), "gave up at attempt 3", 3),
        (Reply::new(501, ""), "HTTP 501", 1),
        (Reply::new(401, "who?"), "who?", 1),
        (Reply::new(404, ""), "check the address", 1),
        (Reply::new(207, "mixed"), "mixed", 1),
        (Reply::new(200, r#"{"success":false}"#), r#"{"success":false}"#, 1),
        (Reply::new(200, r#"{"errors":true}"#), "successWhen", 1),
        (Reply::new(302, "").header("Location", "/login"), "/login", 1),
        (Reply::new(429, "").header("Retry-After", "3601"), "Retry-After", 1),
    ];
    for (reply, message, requests) in cases {
        let rig = Rig::serving(csv(0..30));
        rig.server.on("/login", |_| Reply::ok());
        rig.server.on("/sink", move |_| reply.clone());
        let outcome = rig.run(&Job::main(), "batch=10 attempts=3").fails(1, message).says("0 records are safely done");
        assert_eq!(["written", "rejected", "requests"].map(|key| outcome.count(key)), [0, 0, requests], "{message}");
        assert_eq!(outcome.report["status"], "failed");
        assert!(outcome.report["error"].as_str().unwrap().contains(message));
    }
}

#[test]
fn after_a_413_later_batches_stay_small_and_a_single_record_is_dirty() {
    let rig = Rig::serving(csv(0..1024));
    rig.server.on("/sink", |batch| if batch.ids().len() > 100 { Reply::new(413, "") } else { Reply::ok() });
    assert_eq!(rig.run(&Job::main(), "errors=0").ok().count("requests"), 3 + 16);
    assert_eq!(rig.server.take_ids(), ids(0..1024));

    rig.server.serve("/file", csv(0..20));
    refuse(&rig, 413, |&id| id == 7);
    rig.run(&Job::main(), "errors=1").ok();
    assert_eq!(rig.server.take_ids(), ids_but(0..20, &[7]));
    assert!(rig.rejects()[0]["reason"].as_str().unwrap().contains("HTTP 413"));
}

#[test]
fn a_refused_batch_is_halved_until_the_bad_records_are_found() {
    for status in [400, 409, 422] {
        let rig = Rig::serving(format!("\n{}", csv(0..1000)));
        refuse(&rig, status, |id| [0, 511, 999].contains(id));
        assert!(rig.run(&Job::main(), "errors=3").ok().count("requests") <= 2 + 3 * 2 * 9);
        assert_eq!(rig.server.take_ids(), ids_but(0..1000, &[0, 511, 999]));
        let reject = &rig.rejects()[1];
        assert_eq!((reject["line"].as_u64(), reject["raw"].as_str()), (Some(513), Some("511,row 511")));
        assert_eq!(reject["offset"], 1 + csv(0..511).len());
        assert!(reject["reason"].as_str().unwrap().contains("no such customer"));
    }
}

#[test]
fn past_the_limit_no_new_request_starts() {
    let rig = Rig::serving(csv(0..1000));
    refuse(&rig, 422, |&id| id == 3 || id == 20);
    assert_eq!(rig.run(&Job::main(), "errors=0").fails(1, "no such customer").says("errorLimit").count("requests"), 1);
    rig.run(&Job::main(), "errors=1").fails(1, "line 21");
    assert_eq!(rig.server.take_ids(), ids_but(0..20, &[3]));
}

#[test]
fn a_job_whose_first_100_records_are_refused_fails() {
    let rig = Rig::serving(csv(0..300));
    refuse(&rig, 400, |&id| id < 100);
    assert_eq!(rig.run(&Job::main(), "").fails(1, "the first 100 records").count("written"), 0);
    refuse(&rig, 400, |&id| id != 99);
    assert_eq!(rig.run(&Job::main(), "").ok().count("rejected"), 299);

    // Running it again does not talk it into success.
    let rig = Rig::serving(csv(0..150));
    refuse(&rig, 400, |_| true);
    for _ in 0..2 {
        rig.run(&Job::main(), "--state state").fails(1, "the first 100 records");
    }
}
