//! Shards together deliver the records of one whole run.

use jobc_tests::job::{Step, download, downloads, file, local, pages, print, rest, stdin};
use jobc_tests::sample::{csv, csv_with_dirty, gzip, ids, ids_but};
use jobc_tests::{Job, Reply, Rig};
use serde_json::json;

/// Runs each shard, checks how they divided the work and that none was idle, and gives all that they sent.
#[track_caller]
fn shared(rig: &Rig, job: &Job, count: u64, flags: &str, split: &str) -> Vec<u64> {
    let mut sent = Vec::new();
    for index in 0..count {
        let outcome = rig.run(job, &format!("--shard {index}/{count} {flags}")).ok();
        assert!(outcome.report["split"] == split && outcome.count("written") > 0, "{}", outcome.report);
        sent.extend(rig.server.take_ids());
    }
    sent.sort();
    sent
}

#[test]
fn one_file_by_bytes_or_by_records() {
    let input = csv_with_dirty(0..9000, &[8000]);
    let (rig, all) = (Rig::serving(&*input), ids_but(0..9000, &[8000]));
    assert_eq!(shared(&rig, &Job::main(), 3, "", "bytes"), all);
    let [reject] = &rig.rejects()[..] else { panic!("not one reject") };
    assert_eq!([&reject["line"], &reject["offset"]], [&json!(null), &json!(csv(0..8000).len())]);
    assert_eq!(shared(&rig, &Job::main(), 3, "--skip 10 --limit 50", "records"), ids(10..60));

    rig.server.serve("/file", gzip(&input));
    let job = Job::new(download().with(json!({"compress": "gzip"})), rest());
    assert_eq!(shared(&rig, &job, 3, "", "records"), all);
    rig.server.on("/file", move |_| Reply::new(200, &*input));
    assert_eq!(shared(&rig, &Job::main(), 3, "", "records"), all);
}

#[test]
fn a_list_by_files_even_with_more_shards_than_files() {
    let (rig, job) = (Rig::default(), Job::new(downloads(), rest()));
    for (path, range) in [("/a", 0..900), ("/b", 900..1000), ("/c", 1000..2000)] {
        rig.server.serve(path, csv(range));
    }
    for count in [2, 3, 7] {
        assert_eq!(shared(&rig, &job, count, "", "files"), ids(0..2000));
    }
    assert_eq!(shared(&rig, &job, 2, "--skip 890 --limit 200", "records"), ids(890..1090));

    let version = rig.run(&job, "--print-source-version").stdout;
    rig.server.serve("/b", csv(900..999));
    rig.run(&job, &format!("--shard 0/3 --source-version {version}")).ok();
    rig.run(&job, &format!("--shard 1/3 --source-version {version}")).fails(1, "/b");
}

#[test]
fn pages_by_number() {
    let rig = Rig::default();
    rig.server.serve_pages(750);
    assert_eq!(shared(&rig, &Job::new(pages(), rest()), 3, "", "pages"), ids(0..750));
}

#[test]
fn each_shard_writes_a_file_of_its_own() {
    let rig = Rig::default();
    rig.write("in", csv(0..100));
    for index in 0..2 {
        rig.run(&Job::new(local(), file()), &format!("--shard {index}/2")).ok();
    }
    assert_eq!(rig.list("out"), ["rows.shard-0-of-2", "rows.shard-1-of-2"]);
    assert_eq!(rig.read("out/rows.shard-0-of-2") + &rig.read("out/rows.shard-1-of-2"), csv(0..100));
}

#[test]
fn standard_input_and_cursors_cannot_be_shared() {
    let paging = json!({"cursorPath": "next", "cursorParam": "after"});
    let cursor = json!({"url": "${base}/pages", "dataPath": "rows", "column": [{"name": "id", "type": "long"}]});
    let cursor = Job::new(Step("restapi", cursor).with(json!({"pagination": paging})), print());
    let rig = Rig::default();
    rig.server.on("/pages", |request| match request.query("after") {
        None => Reply::new(200, r#"{"rows": [{"id": 1}], "next": "b"}"#),
        Some(_) => Reply::new(200, r#"{"rows": [{"id": 2}], "next": null}"#),
    });
    rig.run(&Job::new(stdin(), print()), "--shard 0/2").fails(2, "standard input cannot be divided");
    rig.run(&cursor, "--shard 0/2").fails(2, "cannot be divided");
    assert_eq!(rig.run(&cursor, "--shard 0/1").ok().stdout, "1\n2\n");
}

#[test]
fn the_source_version_pins_the_file() {
    let rig = Rig::serving(csv(0..100));
    let version = rig.run(&Job::main(), "--print-source-version").fails(0, "").stdout;
    assert!(rig.server.take_accepted().is_empty());
    let pin = format!("--source-version {version}");
    assert_eq!(shared(&rig, &Job::main(), 2, &pin, "bytes"), ids(0..100));
    rig.server.serve("/file", csv(0..101));
    rig.run(&Job::main(), &format!("--shard 1/2 {pin}")).fails(1, "the source has changed");
    assert!(rig.server.take_accepted().is_empty());
}

#[test]
fn a_run_id_repeats_a_shards_keys_and_no_others() {
    let rig = Rig::serving("1,same\n".repeat(100));
    let keys = |flags: &str| {
        rig.run(&Job::main(), &format!("batch=10 {flags}")).ok();
        Vec::from_iter(rig.server.take_accepted().iter().map(|batch| batch.key().to_owned()))
    };
    let first = keys("--shard 0/2 --run-id a");
    assert_eq!(keys("--shard 0/2 --run-id a concurrent=2"), first);
    for other in ["--shard 1/2 --run-id a", "--shard 0/2 --run-id b", "--shard 0/2"] {
        assert!(keys(other).iter().all(|key| !first.contains(key)), "{other}");
    }
}

#[test]
fn shards_and_attempts_agree_whether_or_not_each_is_served_ranges() {
    let rig = Rig::default();
    let serve = |ranges: bool| {
        let file = csv(0..30_000).into_bytes();
        rig.server
            .on("/file", move |request| if ranges { Reply::ranged(&file, request) } else { Reply::tagged(&file) });
    };
    for cold in [0b001, 0b110] {
        for index in 0..3 {
            let flags = format!("--shard {index}/3 --state state-{cold}-{index} batch=1000");
            let is_cold = cold >> index & 1 == 1;
            serve(!is_cold);
            rig.server.accept_only(4);
            rig.run(&Job::main(), &flags).fails(1, "HTTP 403");
            serve(is_cold);
            rig.server.accept_all();
            rig.run(&Job::main(), &flags).ok();
        }
        assert_eq!(rig.server.take_ids(), ids(0..30_000));
    }
}
