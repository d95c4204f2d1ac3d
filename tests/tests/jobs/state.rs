//! `--state`: when a run goes on, starts afresh, does nothing, or is refused.

use std::fs;
use std::path::Path;

use jobc_tests::job::{download, downloads, file, generated, local, pages, print, rest, stdin};
use jobc_tests::sample::{csv, csv_with_dirty, gzip, ids, ids_but, records, zip};
use jobc_tests::{Job, Outcome, Reply, Rig};
use serde_json::json;

const FLAGS: &str = "--state state batch=500";

/// Runs the job against a target that fails after so many batches.
#[track_caller]
fn stop_after(rig: &Rig, job: &Job, batches: usize, flags: &str) {
    rig.server.accept_only(batches);
    rig.run(job, &format!("{FLAGS} {flags}")).fails(1, "HTTP 403").says("Run the same command");
    rig.server.accept_all();
}

fn resume(rig: &Rig, job: &Job, flags: &str) -> Outcome {
    rig.run(job, &format!("{FLAGS} {flags}"))
}

fn serve_untagged(rig: &Rig, file: String) {
    rig.server.on("/file", move |_| Reply::new(200, &*file));
}

#[test]
fn with_a_validator_it_fetches_only_the_rest_and_after_success_does_nothing() {
    let input = csv_with_dirty(0..40_000, &[7, 39_000]);
    let rig = Rig::serving(&*input);
    stop_after(&rig, &Job::main(), 70, "");
    let refused = rig.server.requests("/sink").pop().unwrap();
    let outcome = resume(&rig, &Job::main(), "").ok();
    assert_eq!(outcome.count("resumedAt"), 35_001);
    assert!(outcome.count("bytes") < input.len() as u64 / 2);
    assert_eq!(rig.server.requests("/sink")[71].key(), refused.key());
    assert_eq!(rig.server.take_ids(), ids_but(0..40_000, &[7, 39_000]));
    assert_eq!(Vec::from_iter(rig.rejects().iter().map(|reject| reject["line"].clone())), [8, 39_001]);

    resume(&rig, &Job::main(), "").ok().says("nothing to do");
    assert!(rig.server.take_accepted().is_empty());
    rig.server.serve("/file", csv(0..10));
    resume(&rig, &Job::main(), "").ok();
    assert_eq!(rig.server.take_ids(), ids(0..10));
}

#[test]
fn a_changed_source_is_never_spliced() {
    let rig = Rig::serving(csv(0..3000));
    stop_after(&rig, &Job::main(), 2, "");
    rig.server.serve("/file", csv(0..3001));
    resume(&rig, &Job::main(), "").fails(1, "the source has changed");
    assert_eq!(rig.server.take_ids(), ids(0..1000));
}

#[test]
fn a_source_may_be_mended_while_nothing_has_been_sent() {
    let rig = Rig::serving(csv_with_dirty(0..100, &[7]));
    resume(&rig, &Job::main(), "errors=0").fails(1, "line 8");
    rig.server.serve("/file", csv(0..100));
    resume(&rig, &Job::main(), "errors=0").ok();
    assert_eq!(rig.server.take_ids(), ids(0..100));
}

#[test]
fn with_no_validator_what_was_sent_is_read_again_and_checked() {
    let rig = Rig::default();
    serve_untagged(&rig, csv(0..3000));
    stop_after(&rig, &Job::main(), 2, "");
    for changed in [csv(0..3000).replace("row 999\n", "new 999\n"), csv(1..3000), csv(0..999), String::new()] {
        serve_untagged(&rig, changed);
        resume(&rig, &Job::main(), "").fails(1, "the source has changed");
    }
    serve_untagged(&rig, csv(0..3000));
    resume(&rig, &Job::main(), "").ok();
    assert_eq!(rig.server.take_ids(), ids(0..3000));
    resume(&rig, &Job::main(), "").ok();
    assert_eq!(rig.server.take_ids(), ids(0..3000));
}

#[test]
fn it_is_refused_for_other_records_but_not_after_a_repair() {
    let rig = Rig::serving(csv(0..3000));
    stop_after(&rig, &Job::main(), 2, "api_key=expired");
    let saved = rig.read("state");
    for flags in ["--skip 1", "--limit 2000", "--shard 0/2", "query=day=2", "batch=400"] {
        resume(&rig, &Job::main(), flags).fails(2, "other records");
    }
    resume(&rig, &Job::new(stdin(), rest()), "").fails(2, "other records");
    assert_eq!(rig.read("state"), saved);

    resume(&rig, &Job::main(), "api_key=renewed errors=9 attempts=2 timeout=99 throttle=true mbps=99").ok();
    assert_eq!(rig.server.take_ids(), ids(0..3000));
}

#[test]
fn a_file_that_is_no_state_of_ours_is_left_alone() {
    let rig = Rig::serving(csv(0..3));
    for (text, message) in [("1,a\n", "not a state file"), ("{}", "damaged"), (r#"{"jobcState":2}"#, "later jobc")] {
        rig.write("state", text);
        resume(&rig, &Job::main(), "").fails(2, message);
        assert_eq!(rig.read("state"), text);
    }
}

#[test]
fn the_error_limit_counts_over_all_attempts_and_no_reject_is_logged_twice() {
    let rig = Rig::serving(csv_with_dirty(0..3000, &[10, 1200, 2500]));
    for (limit, line) in [(0, 11), (0, 11), (1, 1201), (2, 2501), (2, 2501)] {
        resume(&rig, &Job::main(), &format!("errors={limit}")).fails(1, &format!("line {line}"));
    }
    resume(&rig, &Job::main(), "errors=3").ok();
    assert_eq!((rig.server.take_ids(), rig.rejects().len()), (ids_but(0..3000, &[10, 1200, 2500]), 3));
}

#[test]
fn a_record_that_was_mended_no_longer_counts_as_dirty() {
    let rig = Rig::default();
    serve_untagged(&rig, csv_with_dirty(0..3000, &[1200]));
    resume(&rig, &Job::main(), "errors=0").fails(1, "line 1201");
    serve_untagged(&rig, csv(0..3000));
    stop_after(&rig, &Job::main(), 2, "errors=0");
    resume(&rig, &Job::main(), "errors=0").ok();
    assert_eq!(rig.server.take_ids(), ids(0..3000));
}

#[test]
fn every_kind_of_source_goes_on_where_it_stopped() {
    let parts = [csv(0..700), csv(700..1000), csv(1000..3000)];
    let headed = parts.clone().map(|part| format!("id,text\n{}", part.trim_end()));
    let cases = [
        (download().with(json!({"compress": "gzip"})), gzip(csv(0..3000)), "", 0..3000),
        (download().with(json!({"compress": "zip", "skipHeader": true})), zip(&headed), "", 0..3000),
        (download(), csv(0..3000).into(), "--skip 100 --limit 2600", 100..2700),
        (download(), csv(10_000..16_000).into(), "--shard 1/2", 13_001..16_000),
        (downloads(), vec![], "", 0..3000),
        (pages(), vec![], "", 0..3000),
        (stdin(), vec![], "", 0..3000),
    ];
    for (reader, served, flags, expected) in cases {
        let (name, job, rig) = (reader.1.to_string(), Job::new(reader, rest()), Rig::serving(served));
        ["/a", "/b", "/c"].iter().zip(&parts).for_each(|(path, part)| rig.server.serve(path, &**part));
        rig.server.serve_pages(3000);
        rig.write("stdin", csv(0..3000));
        for batches in [0, 1, 1, 2] {
            stop_after(&rig, &job, batches, flags);
        }
        resume(&rig, &job, flags).ok();
        assert_eq!(rig.server.take_ids(), ids(expected), "{name} {flags}");
    }
}

#[test]
fn in_a_list_a_file_that_was_done_must_not_change() {
    let (rig, job) = (Rig::default(), Job::new(downloads(), rest()));
    for (path, range) in [("/a", 0..700), ("/b", 700..1400), ("/c", 1400..2000)] {
        rig.server.serve(path, csv(range));
    }
    stop_after(&rig, &job, 2, "");
    rig.server.serve("/a", csv(0..699));
    resume(&rig, &job, "").fails(1, "the source has changed");
    rig.server.serve("/a", csv(0..700));
    resume(&rig, &job, "").ok();
    resume(&rig, &job, "").ok().says("nothing to do");
    assert_eq!(rig.server.take_ids(), ids(0..2000));
}

#[test]
fn pages_with_etags_are_done_until_another_appears() {
    let (rig, job) = (Rig::default(), Job::new(pages(), rest()));
    let serve = |count: u64| {
        rig.server.on("/pages", move |request| {
            let start = request.query("page").unwrap().parse::<u64>().unwrap() * 100;
            Reply::tagged(json!({"rows": records(start..count.min(start + 100))}).to_string().as_bytes())
        });
    };
    serve(1200);
    stop_after(&rig, &job, 1, "");
    resume(&rig, &job, "").ok();
    resume(&rig, &job, "").ok().says("nothing to do");
    assert_eq!(rig.server.take_ids(), ids(0..1200));
    serve(1201);
    resume(&rig, &job, "").ok();
    assert_eq!(rig.server.take_ids(), ids(0..1201));
}

#[test]
fn a_json_document_goes_on_into_a_file() {
    let job = Job::new(download().reading("json").with(json!({"dataPath": "data.rows"})), file());
    let mut rows = records(0..20_000);
    rows.insert(15_000, json!({"id": "dirty"}));
    let document = json!({"data": {"rows": rows}}).to_string();
    for has_validator in [true, false] {
        let rig = Rig::serving(&*document);
        if !has_validator {
            serve_untagged(&rig, document.clone());
        }
        rig.run(&job, "--state state errors=0").fails(1, "dirty");
        assert!(rig.run(&job, "--state state errors=1").ok().count("resumedAt") > 0);
        assert!(rig.read("out/rows") == csv(0..20_000));
    }
}

#[test]
fn random_records_are_the_same_after_a_stop() {
    let (rig, job) = (Rig::default(), Job::new(generated(), rest()));
    stop_after(&rig, &job, 1, "count=1500");
    resume(&rig, &job, "count=1500 text=other").fails(2, "other records");
    assert_eq!(resume(&rig, &job, "count=1500").ok().count("written"), 1000);
    let sent = rig.server.requests("/sink");
    assert_eq!((sent[1].key(), &sent[1].body), (sent[2].key(), &sent[2].body));
}

#[test]
fn the_stream_writer_prints_no_row_twice_after_a_failure() {
    let job = Job::new(download().with(json!({"fileFormat": "text"})), print());
    let rig = Rig::serving(csv_with_dirty(0..30_000, &[20_000]));
    let first = rig.run(&job, "--state state errors=0").fails(1, "The first 20,000 records").stdout;
    let second = rig.run(&job, "--state state errors=1").ok().stdout;
    assert!(first + &second == csv(0..20_000) + &csv(20_001..30_000));
}

#[test]
fn the_txtfile_writer_goes_on_with_its_draft_or_without() {
    for keeps_draft in [true, false] {
        let (rig, job) = (Rig::default(), Job::new(local(), file()));
        rig.write("in", csv_with_dirty(0..30_000, &[20_000]));
        rig.run(&job, "--state state errors=0").fails(1, "line 20001");
        assert!(!rig.path("out/rows").exists());
        if !keeps_draft {
            fs::remove_dir_all(rig.path("out")).unwrap();
        }
        assert_eq!(rig.run(&job, "--state state errors=1").ok().count("resumedAt") > 0, keeps_draft);
        rig.run(&job, "--state state").ok().says("nothing to do");
        assert!(rig.read("out/rows") == csv(0..20_000) + &csv(20_001..30_000));
        assert_eq!((rig.list("out").len(), rig.rejects().len()), (1, 1));
    }
}

/// Users keep these files across upgrades. If this fails, mend the code: the fixtures must never be written again.
#[test]
fn files_of_format_1_still_resume() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1");
    let rig = Rig::default();
    for name in ["stdin", "state", "job.rejects.jsonl"] {
        fs::copy(folder.join(name), rig.path(name)).unwrap();
    }
    // The server's port changes, and a state does not depend on the value of a secret.
    let flags = format!("--state state secret_origin={}", rig.server.url());
    let outcome = rig.run(&Job::from_file(&folder.join("job.json")), &flags).ok();

    let sent =
        String::from_iter(rig.server.take_accepted().iter().map(|sent| format!("{} {}\n", sent.key(), sent.text())));
    assert_eq!(sent, fs::read_to_string(folder.join("requests")).unwrap());
    assert_eq!(rig.read("job.rejects.jsonl"), fs::read_to_string(folder.join("job.rejects.jsonl")).unwrap());
    assert_eq!(outcome.count("resumedAt"), 9);
}
