//! The main job, and every reader with every writer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use jobc_tests::job::{Step, download, file, generated, local, pages, print, rest, stdin};
use jobc_tests::sample::{csv, ids, jsonl, records};
use jobc_tests::{Job, Reply, Rig, wait_until};
use serde_json::{Value, json};

#[test]
fn the_main_job_sends_full_batches_in_order_from_one_plain_request() {
    let input = csv(0..30_001);
    let rig = Rig::serving(&*input);
    let outcome = rig.run(&Job::main(), "").ok().says("job: ok. 30,001 read, 30,001 written");

    let [request] = &rig.server.requests("/file")[..] else { panic!("not one request") };
    assert_eq!((&*request.method, request.header("Range")), ("GET", None));
    assert_eq!(request.header("User-Agent"), Some("DataX Http File Reader"));
    let sizes: Vec<_> = rig.server.requests("/sink").iter().map(|batch| batch.ids().len()).collect();
    assert_eq!(sizes, [vec![512; 58], vec![305]].concat());
    assert_eq!(rig.server.take_ids(), ids(0..30_001));
    let counts = ["requests", "retries", "maybeDuplicated", "bytes"].map(|key| outcome.count(key));
    assert_eq!(counts, [59, 0, 0, input.len() as u64]);
    assert_eq!((&*outcome.stdout, &outcome.report["error"]), ("", &Value::Null));
    assert_eq!(rig.list(""), ["report", "stderr", "stdout"]);
}

#[test]
fn no_records_make_no_request_and_one_makes_an_array() {
    let rig = Rig::serving("\n \n,\n");
    assert_eq!(rig.run(&Job::main(), "").ok().count("skipped"), 3);
    assert!(rig.server.requests("/sink").is_empty());
    rig.server.serve("/file", "1,\"a,\"\"\né\"");
    rig.run(&Job::main(), "").ok();
    assert_eq!(rig.server.take_accepted()[0].text(), r#"[{"id":1,"text":"a,\"\né"}]"#);
}

#[test]
fn one_file_fills_every_connection_and_no_more() {
    let (rig, counts) = (Rig::serving(csv(0..400)), Arc::new([const { AtomicUsize::new(0) }; 2]));
    let seen = counts.clone();
    rig.server.on("/sink", move |_| {
        let [flying, most] = &*seen;
        most.fetch_max(flying.fetch_add(1, SeqCst) + 1, SeqCst);
        wait_until(|| most.load(SeqCst) >= 6);
        flying.fetch_sub(1, SeqCst);
        Reply::ok()
    });
    rig.run(&Job::main(), "concurrent=6 batch=10").ok();
    let mut sent = rig.server.take_ids();
    sent.sort();
    assert_eq!((sent, counts[1].load(SeqCst)), (ids(0..400), 6));
}

/// Gives what the job wrote, as CSV.
fn written(rig: &Rig, reader: Step, writer: Step, flags: &str) -> String {
    let kind = writer.0;
    let outcome = rig.run(&Job::new(reader, writer), flags).ok();
    let line = |record: Value| format!("{},{}\n", record["id"], record["text"].as_str().unwrap());
    match kind {
        "restapi" => rig.server.take_accepted().iter().flat_map(|batch| batch.records()).map(line).collect(),
        "stream" => outcome.stdout,
        _ => rig.read("out/rows"),
    }
}

/// A reader's code and a writer's meet only in the row, so the file formats take turns.
#[test]
fn every_reader_feeds_every_writer() {
    let json = || json!({"data": {"rows": records(0..250)}}).to_string();
    let under = json!({"dataPath": "data.rows"});
    let cases = [
        (download().with(json!({"fileFormat": "text"})), print(), csv(0..250)),
        (download().reading("json").with(under), file(), json()),
        (local().reading("jsonl"), rest(), jsonl(0..250)),
        (local().reading("json"), print(), json!(records(0..250)).to_string()),
        (local(), file(), csv(0..250)),
    ];
    let others = [rest, print, file].map(|writer| [stdin(), pages()].map(|reader| (reader, writer(), csv(0..250))));
    for (reader, writer, input) in cases.into_iter().chain(others.into_iter().flatten()) {
        let (rig, pair) = (Rig::serving(&*input), (reader.0, writer.0));
        rig.write("in", &input);
        rig.write("stdin", &input);
        rig.server.serve_pages(250);
        assert_eq!(written(&rig, reader, writer, ""), csv(0..250), "{pair:?}");
    }
}

#[test]
fn a_failed_export_or_answer_is_not_taken_for_no_records() {
    let rig = Rig::default();
    rig.write("in", "");
    rig.run(&Job::new(local().reading("json"), print()), "").fails(1, "the file ends");

    let unpaged = json!({"requestTimes": null, "requestParam": null, "startIndex": null});
    let job = Job::new(pages().with(unpaged), print());
    rig.server.serve("/pages", "");
    assert_eq!(rig.run(&job, "").ok().stdout, "");
    for answer in [r#"{"rows": null, "success": false}"#, r#"{"errors": true, "rows": []}"#] {
        rig.server.serve("/pages", answer);
        rig.run(&job, "").fails(1, "reports a failure");
    }
}

#[test]
fn generated_records_count_for_each_of_concurrent_and_follow_the_run_id() {
    let rig = Rig::default();
    let made =
        |writer, run| written(&rig, generated(), writer, &format!("count=4 concurrent=3 text=hi --run-id {run}"));
    let rows = made(file(), "a");
    assert_eq!(rows.lines().filter(|row| row.ends_with(",hi")).count(), 12);
    assert_eq!(made(rest(), "a"), rows);
    assert_ne!(made(rest(), "b"), rows);
}

#[test]
fn a_classic_job_generates_values_within_their_ranges() {
    let column = json!([
        {"type": "long", "random": "1,2"}, {"type": "double", "random": "1, 2"}, {"type": "bool", "random": "1,1"},
        {"type": "bool", "random": "1,3"}, {"type": "string", "random": "2,3"}, {"type": "bool", "value": "yes"},
        {"type": "date", "random": "2024-02-28,2024-02-29", "dateFormat": "yyyy-MM-dd"}, {"type": "bytes", "value": "é"},
    ]);
    let reader = json!({"name": "streamreader", "parameter": {"sliceRecordCount": 2000, "column": column}});
    let writer = json!({"name": "streamwriter", "parameter": {"fieldDelimiter": "||"}});
    let content = json!([{"reader": reader, "writer": writer}]);
    let job = Job::from_json(&json!({"job": {"content": content, "setting": {"speed": {"channel": 2}}}}));

    let output = Rig::default().run(&job, "--run-id seed").ok().stdout;
    let rows: Vec<Vec<_>> = output.lines().map(|row| row.split("||").collect()).collect();
    let count = |column: usize, holds: fn(&str) -> bool| rows.iter().filter(|row| holds(row[column])).count();
    assert!(rows.len() == 4000 && rows.iter().all(|row| row[7..] == ["é"]));
    assert_eq!(count(0, |cell| cell == "1" || cell == "2"), 4000);
    assert!((1800..2200).contains(&count(0, |cell| cell == "2")));
    assert_eq!(count(1, |cell| (1.0..=2.0).contains(&cell.parse::<f64>().unwrap())), 4000);
    assert!((1800..2200).contains(&count(2, |cell| cell == "false")));
    assert!((850..1150).contains(&count(3, |cell| cell == "false")));
    assert_eq!(count(4, |cell| (2..=3).contains(&cell.len())), 4000);
    assert_eq!(count(5, |cell| cell == "true"), 4000);
    assert_eq!(count(6, |cell| ("2024-02-28 00:00:00"..="2024-02-29 23:59:59").contains(&cell)), 4000);
}
