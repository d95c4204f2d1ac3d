//! Every key of DataWorks' HttpFile reader and RestAPI writer, and the keys that jobc adds to the writer.

use std::io::Write;

use jobc_tests::job::{Step, download, rest, stdin};
use jobc_tests::sample::{csv, gunzip, ids, jsonl};
use jobc_tests::{Job, Reply, Rig};
use serde_json::json;

#[test]
fn a_get_from_a_data_source_with_every_type() {
    let types = ["long", "boolean", "double", "string", "date", "bytes"];
    let mut column: Vec<_> = types.iter().zip(0..).map(|(kind, index)| json!({"index": index, "type": kind})).collect();
    column.push(json!({"type": "string", "value": "on ${day}"}));
    let reader = json!({
        "datasource": "feed", "fileName": "/data/an%20export.csv", "requestMethod": "GET",
        "requestParam": "start=2024-03-25%2017:06:54", "requestHeaders": {"X-Own": "step", "User-Agent": "mine"},
        "socketTimeoutSeconds": 3600, "connectTimeoutSeconds": "60", "bufferByteSizeInKB": 1024,
        "fileFormat": "csv", "encoding": "utf-8", "fieldDelimiter": "\\u001b", "skipHeader": true, "compress": "",
        "nullFormat": "\u{1}", "column": column,
    });
    let job = Job::with_setting(Step("httpfile", reader), Step("stream", json!({})), json!({}));
    let rig = Rig::default();
    let rows = "a|b|c|d|e|f\n+1|Y|2.50|\"x|y\"|2024-03-25|é\n|\u{1}|.5|\u{1}|17:06:54|\n".replace('|', "\u{1b}");
    rig.server.serve("/data/an%20export.csv", rows);
    let sources = json!({"feed": {"urlPrefix": "${base}", "defaultHeaders": r#"{"X-Own": "source", "X-More": "1"}"#}});

    rig.run(&job, "").fails(2, "datasources.json");
    rig.write("sources", sources.to_string());
    let printed = rig.run(&job, "--datasources sources day=Monday").ok().stdout;
    let expected = "1\ttrue\t2.50\tx\u{1b}y\t2024-03-25 00:00:00\té\ton Monday\n\
                    null\tnull\t0.5\tnull\t1970-01-01 17:06:54\t\ton Monday\n";
    assert_eq!(printed, expected);
    let request = &rig.server.requests("/data/an%20export.csv")[0];
    assert_eq!(request.query("start"), Some("2024-03-25%2017:06:54"));
    assert_eq!(["X-Own", "X-More", "User-Agent"].map(|name| request.header(name).unwrap()), ["step", "1", "mine"]);

    rig.start(rig.command(&job, "").env("JOBC_DATASOURCES", "sources")).wait().ok();
    rig.write("datasources.json", sources.to_string());
    rig.run(&job, "").ok();
}

#[test]
fn one_request_for_each_record_with_basic_auth() {
    let writer = json!({
        "url": "${base}/sink?v=2", "dataMode": "oneData", "responseType": "json", "method": "post", "batchSize": 256,
        "column": [{"type": "long", "name": "a.b"}, {"type": "string", "name": "a.c"}],
        "defaultHeader": {"X-One": "default", "X-Two": "default"}, "customHeader": {"X-Two": "custom"},
        "parameters": "abc=1&amp;def=1", "authType": "Basic Auth", "authUsername": "u", "authPassword": "example",
    });
    let setting = json!({"errorLimit": {"record": "0"}, "speed": {"throttle": true, "concurrent": 1, "mbps": "12"}});
    let rig = Rig::default();
    rig.write("stdin", "1,x\n2,y\n");
    rig.run(&Job::with_setting(stdin(), Step("restapi", writer), setting), "").ok();

    let [first, second] = &rig.server.take_accepted()[..] else { panic!("not two requests") };
    assert_eq!([first.text(), second.text()], [r#"{"a":{"b":1,"c":"x"}}"#, r#"{"a":{"b":2,"c":"y"}}"#]);
    assert_eq!((&*first.method, &*first.target), ("POST", "/sink?v=2&abc=1&def=1"));
    let headers = ["X-One", "X-Two", "Content-Type", "Authorization"].map(|name| first.header(name).unwrap());
    assert_eq!(headers, ["default", "custom", "application/json", "Basic dTpleGFtcGxl"]);
    assert_ne!(first.key(), second.key());
}

#[test]
fn posted_text_in_gbk_and_bzip2_to_a_put_in_an_envelope() {
    let reader = download().with(json!({
        "requestMethod": "POST", "requestParam": "", "requestBody": r#"{"day":"${day}"}"#,
        "requestHeaders": {"Content-Type": "application/json"}, "fileFormat": "text", "encoding": "GBK",
        "fieldDelimiter": "||", "useMultiCharDelimiter": true, "lineDelimiter": "~~", "compress": "bzip2",
        "nullFormat": "null",
    }));
    let writer = rest().with(json!({
        "method": "put", "dataPath": "d.r", "envelope": {"day": "${day}"}, "omitNulls": true,
        "column": [{"name": "n[0].v", "type": "long"}, {"name": "a\\.b", "type": "string"}],
        "authType": "Token Auth", "authToken": "example", "successWhen": {"path": "code", "equals": 0},
    }));
    let job = Job::new(reader, writer);
    let mut file = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    // The second byte of 億 is that of `|`.
    file.write_all(b"1||\"\x83\x7c|\n~~2||null~~").unwrap();
    let rig = Rig::serving(file.finish().unwrap());
    rig.server.on("/sink", |_| Reply::new(200, r#"{"code":0}"#));

    rig.run(&job, r#"day="C:\temp""#).ok();
    let request = &rig.server.requests("/file")[0];
    assert_eq!((&*request.method, request.text()), ("POST", r#"{"day":"\"C:\\temp\""}"#));
    let sent = &rig.server.take_accepted()[0];
    assert_eq!((&*sent.method, sent.header("Authorization")), ("PUT", Some("Bearer example")));
    let rows = json!([{"n": [{"v": 1}], "a.b": "\"億|\n"}, {"n": [{"v": 2}]}]);
    let body: serde_json::Value = serde_json::from_slice(&sent.body).unwrap();
    assert_eq!(body, json!({"day": r#""C:\temp""#, "d": {"r": rows}}));

    rig.server.on("/sink", |_| Reply::new(200, r#"{"code":7}"#));
    assert_eq!(rig.run(&job, "").fails(1, r#"{"code":7}"#).count("written"), 0);
}

#[test]
fn a_put_for_every_cell_to_signed_and_compressed_ndjson() {
    let reader = json!({"requestMethod": "PUT", "requestParam": "", "requestBody": "all", "column": ["*"]});
    let writer = rest().with(json!({
        "bodyFormat": "ndjson", "compress": "gzip", "requestsPerSecond": 1000,
        "authType": "Aliyun API Signature", "accessKey": "example-key", "accessSecret": "example-secret",
    }));
    let rig = Rig::serving(csv(0..6));
    rig.server.on("/sink", |batch| Reply::new(if gunzip(&batch.body).lines().count() > 2 { 413 } else { 200 }, ""));
    rig.run(&Job::new(download().with(reader), writer), "batch=4").ok();

    let request = &rig.server.requests("/file")[0];
    assert_eq!((&*request.method, request.text()), ("PUT", "all"));
    let sent = rig.server.take_accepted();
    assert_eq!(Vec::from_iter(sent.iter().map(|batch| gunzip(&batch.body))), [0..2, 2..4, 4..6].map(jsonl));
    let headers = ["Content-Type", "Content-Encoding"].map(|name| sent[0].header(name).unwrap());
    assert_eq!(headers, ["application/x-ndjson", "gzip"]);
    assert!(sent[0].header("Authorization").unwrap().starts_with("acs example-key:"));
}

#[test]
fn max_batch_bytes_is_exact_and_a_larger_record_goes_alone() {
    let three = r#"[{"id":0,"text":"row 0"},{"id":1,"text":"row 1"},{"id":2,"text":"row 2"}]"#.len();
    let rig = Rig::serving(format!("{}4,{}\n{}", csv(0..4), "x".repeat(200), csv(5..7)));
    let batches = |bytes: usize| {
        rig.run(&Job::main(), &format!("bytes={bytes}")).ok();
        Vec::from_iter(rig.server.take_accepted().iter().map(|batch| batch.ids()))
    };
    assert_eq!(batches(three), [0..3, 3..4, 4..5, 5..7].map(ids));
    assert_eq!(batches(three - 1), [0..2, 2..4, 4..5, 5..7].map(ids));
    assert_eq!(batches(1).len(), 7);
}
