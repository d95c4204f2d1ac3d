//! `errorLimit` and the rejects file.

use jobc_tests::job::{Step, download, file, stdin};
use jobc_tests::sample::{csv, csv_with_dirty, ids, ids_but};
use jobc_tests::{Job, Rig};
use serde_json::json;

#[test]
fn limits_by_count_and_by_share() {
    let rig = Rig::serving(csv_with_dirty(0..100, &[10, 20]));
    let all = || ids_but(0..100, &[10, 20]);
    let cases = [
        ("errors=0", 1, "line 11", ids(0..10)),
        ("errors=1", 1, "line 21", ids_but(0..20, &[10])),
        ("errors=2", 0, "2 rejected", all()),
        ("errors=", 0, "2 rejected", all()),
        ("share=0.02", 0, "2 rejected", all()),
        ("share=0.019", 1, "2 of 100", all()),
        ("errors=5 share=0.01", 1, "percentage", all()),
        ("errors=1 share=0.5", 1, "limit of 1", ids_but(0..20, &[10])),
        ("errors=-1", 2, "errorLimit.record", vec![]),
        ("errors=1.5", 2, "whole number", vec![]),
        ("share=20", 2, "0.02", vec![]),
    ];
    for (flags, code, message, sent) in cases {
        rig.run(&Job::main(), &format!("batch=1 {flags}")).fails(code, message);
        assert_eq!(rig.server.take_ids(), sent, "{flags}");
    }
}

#[test]
fn limits_written_in_the_job() {
    // The limit, and how many of four records may be dirty under it.
    let cases = [
        (json!({}), 0),
        (json!({"percentage": 0.5}), 2),
        (json!({"strategy": "Ignore"}), 4),
        (json!({"strategy": "ZeroTolerance", "record": 3}), 0),
    ];
    for (limit, borne) in cases {
        let writer = Step("stream", json!({"print": false, "column": [{"type": "long"}, {"type": "string"}]}));
        let (job, rig) = (Job::with_setting(stdin(), writer, json!({"errorLimit": limit})), Rig::default());
        for dirty in 0..=4 {
            rig.write("stdin", csv_with_dirty(0..4, &ids(0..dirty)));
            let outcome = rig.run(&job, "");
            let outcome = if dirty > borne { outcome.fails(1, "setting.errorLimit") } else { outcome.ok() };
            assert_eq!(outcome.stdout, "");
        }
    }
}

#[test]
fn nothing_after_the_fatal_record_is_sent_however_far_the_workers_got() {
    let rig = Rig::serving(csv_with_dirty(0..100_000, &[1500]));
    rig.run(&Job::main(), "errors=0 concurrent=4 batch=500").fails(1, "\"x1500\"").says("--skip 1500");
    let mut sent = rig.server.take_ids();
    sent.sort();
    assert_eq!(sent, ids(0..1500));
}

#[test]
fn a_reject_says_where_and_why_and_the_file_only_grows() {
    let rig = Rig::serving(&b"1,\"two\nlines\"\r\n\r\n1.9,b\r\n2,\xff\n3,c,stray\n"[..]);
    rig.write("job.rejects.jsonl", "\"a line with no end\"");
    rig.run(&Job::main(), "query=day").ok().says("Rejected records are in job.rejects.jsonl");

    let rejects = rig.rejects();
    let fields = |index: usize| json!(["line", "offset", "raw", "record"].map(|key| &rejects[index][key]));
    assert_eq!(fields(1), json!([4, 17, "1.9,b", 1]));
    assert_eq!(fields(2), json!([5, 24, "2,\\xff", 2]));
    assert_eq!(fields(3), json!([6, 28, "3,c,stray", 3]));
    assert_eq!(rejects[1]["column"], 0);
    assert_eq!(rejects[1]["source"], format!("{}/file?***", rig.server.url()));
    for (reject, word) in rejects[1..].iter().zip(["1.9", "encoding", "raggedRows"]) {
        assert!(reject["reason"].as_str().unwrap().contains(word), "{reject}");
    }

    rig.run(&Job::main(), "").ok();
    rig.run(&Job::main(), "--rejects other").ok();
    assert_eq!((&rig.rejects()[..4], rig.rejects().len()), (&rejects[..], 7));
    assert_eq!(rig.read("other").lines().count(), 3);
}

#[test]
fn a_reject_that_cannot_be_written_fails_the_job() {
    let rig = Rig::serving(csv_with_dirty(0..10, &[5]));
    for path in ["no/such/folder", ".", "/dev/full"] {
        rig.run(&Job::main(), &format!("batch=1 --rejects {path}")).fails(1, "cannot write the rejects file");
        assert_eq!(rig.server.take_ids(), ids(0..5));
    }
}

#[test]
fn a_failed_job_leaves_no_file() {
    let job = Job::new(download().reading("json").with(json!({"dataPath": "data.rows"})), file());
    let rig = Rig::serving(r#"{"data": {"rows": [{"id": 0, "text": "row 0"}, {"text": "no id"}]}}"#);
    for limit in ["errors=0", "share=0.1"] {
        assert_eq!(rig.run(&job, limit).fails(1, "0 records are safely done").count("written"), 0);
        assert_eq!(rig.list("out"), [""; 0]);
    }
    rig.run(&job, "errors=1").ok();
    assert_eq!((rig.read("out/rows"), &rig.rejects()[0]["column"]), (csv(0..1), &json!("id")));
}
