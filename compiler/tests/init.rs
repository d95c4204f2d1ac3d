//! `jobc init`: what it makes of a sample. Each job that it writes must pass the checker without a warning.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SINK: &str = "http://127.0.0.1:9/sink";

struct Job {
    text: String,
    reader: Value,
    writer: Value,
    plan: jobc::plan::Plan,
}

impl Job {
    fn new(text: String) -> Self {
        let checked = jobc::job::check("job", &text, &BTreeMap::new());
        assert_eq!(checked.diagnostics.to_json(), [] as [Value; 0], "{text}");
        let bare: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let job: Value = serde_json::from_str(&bare).unwrap();
        let [reader, writer] = [0, 1].map(|step| job["steps"][step]["parameter"].clone());
        Self { text, reader, writer, plan: checked.plan.unwrap() }
    }

    fn of(content: impl AsRef<[u8]>) -> Self {
        Self::new(init(content, None).unwrap())
    }

    fn types(&self) -> Vec<&str> {
        each(&self.reader, "type")
    }

    fn says(&self, words: &str) -> bool {
        let comments = self.text.lines().filter_map(|line| line.trim_start().strip_prefix("//"));
        comments.collect::<String>().contains(words)
    }
}

fn each<'a>(step: &'a Value, key: &str) -> Vec<&'a str> {
    step["column"].as_array().unwrap().iter().map(|column| column[key].as_str().unwrap_or_default()).collect()
}

fn init(content: impl AsRef<[u8]>, encoding: Option<&str>) -> jobc::Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sample");
    fs::write(&path, content).unwrap();
    jobc::init::job(path.to_str().unwrap(), Some(SINK), encoding)
}

/// Answers each request with the headers and body that `answer` makes of its head. Gives its `host:port`.
fn serve(answer: fn(&str) -> (&'static str, &'static str)) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let (headers, body) = answer(&lines.take_while(|line| !line.is_empty()).collect::<String>());
            let length = body.len();
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
            );
        }
    });
    address
}

#[test]
fn a_column_gets_the_narrowest_type_that_loses_nothing() {
    let cases = [
        ("1|-20|", "long", ""),
        ("1|2.50|1e3", "double", ""),
        ("1.0|2.0", "double", ""),
        ("TRUE|false", "boolean", ""),
        ("Y|N", "boolean", ""),
        ("F|F", "string", ""),
        ("0|1", "long", ""),
        ("10115|01067", "string", "leading zero"),
        ("+4930123456|+4930123457", "string", "lose the +"),
        ("1|4000123412341234", "string", "would round"),
        ("2024-03-25|2024/3/5 10:00", "date", ""),
        ("20240325|20240326", "long", "yyyyMMdd"),
        ("2024-02-28|2024-02-30", "string", ""),
        ("03/04/2024|05/06/2024", "string", r#""dd/MM/yyyy" or "MM/dd/yyyy""#),
        ("25-Mar-24|26-Mar-24", "string", "dd-MMM-yy"),
        ("1,234|5,678", "string", "does not prove"),
        ("10.100.200.101|192.168.100.200", "string", "does not prove"),
        ("1.234|5.678", "double", "If it groups thousands"),
        ("1|2|3|total", "string", r#"kept as text for "total""#),
        ("|", "string", "no value"),
    ];
    for (cells, kind, comment) in cases {
        let job = Job::of(format!("id;x\n{}", cells.split('|').map(|cell| format!("7;{cell}\n")).collect::<String>()));
        assert_eq!(job.types(), ["long", kind], "{cells}");
        assert!(job.says(comment), "{}", job.text);
    }
    assert_eq!(Job::of("mobileNo,hotel\n13800138000,5\n").types(), ["string", "long"]);
}

#[test]
fn a_date_pattern_is_set_when_only_one_fits() {
    let job = Job::of("a;b;c\n03/04/2024;03/04/2024 1:05 PM;4 Mar 2024\n25/04/2024;04/25/2024 11:00 AM;5 May 2024\n");
    assert_eq!(each(&job.reader, "format"), ["dd/MM/yyyy", "MM/dd/yyyy hh:mm a", "dd MMM yyyy"]);
}

#[test]
fn the_layout_is_found() {
    let cases = [
        ("a\tb\n1\tx, y\n", json!({"fieldDelimiter": "\t", "skipHeader": true})),
        ("a;b\n1,5;2,5\n", json!({"fieldDelimiter": ";", "decimalSeparator": ",", "thousandsSeparator": null})),
        ("a;b\n1.234,5;2\n", json!({"decimalSeparator": ",", "thousandsSeparator": "."})),
        ("a,b\n\"1,234.5\",2\n", json!({"decimalSeparator": null, "thousandsSeparator": ","})),
        ("a|@|b\n1|@|x|y\n", json!({"fieldDelimiter": "|@|", "useMultiCharDelimiter": true})),
        ("a|b|c\n1||x\n2||y\n", json!({"fieldDelimiter": "|"})),
        ("Sales\n\nas of May\na,b\n1,2\n", json!({"fieldDelimiter": ",", "skipLines": 3, "skipHeader": true})),
        ("Sales,,\r\n,,\r\na,b,c\r\n1,2,3\r\n", json!({"skipLines": 2, "skipHeader": true})),
        ("1,,,\n2,b,c,d\n3,e,f,g\n", json!({"skipLines": null, "skipHeader": false})),
        ("1,x\n2,y\n", json!({"skipHeader": false})),
        ("land,2023,2024\nPeru,1,2\n", json!({"skipHeader": true})),
        ("a, b\n1, x\n", json!({"csvReaderConfig": {"trimWhitespace": true}})),
        ("a,b\n1,\"x \\\"y\\\" z\"\n", json!({"csvReaderConfig": {"escapeMode": 2}})),
        ("a\tb\n1\t\"Big\" Al\n", json!({"fileFormat": "text"})),
        ("name\nAl\nBo, Jr\nCy\n", json!({"fieldDelimiter": ",", "skipLines": null, "skipHeader": true})),
    ];
    for (text, keys) in cases {
        let job = Job::of(text);
        keys.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&job.reader[key], value, "{key}: {text}"));
    }
}

#[test]
fn what_is_not_proven_is_said() {
    assert!(Job::of("name,city\nAl,Cork\n").says("cannot prove"));
    assert!(!Job::of("name,age\nAl,7\n").says("cannot prove"));
    assert!(Job::of("1,5;2,5\n3,5;4,5\n").says("just as evenly"));
    assert!(Job::of("a,b\n1,2\n3,4\n5,6,7\n").says("The sample has 1, the first on line 4"));
}

#[test]
fn a_marker_is_null_only_where_it_cannot_be_text() {
    let job = Job::of("land,people\nPE,NA\nCL,19\n");
    assert_eq!((job.types(), &job.reader["nullFormat"]), (vec!["string", "long"], &json!(["NA"])));
    let job = Job::of("land,people\nNA,3\nPE,NA\nCL,19\n");
    assert_eq!((job.types(), &job.reader["nullFormat"]), (vec!["string", "string"], &Value::Null));
    assert!(job.says("add it to `nullFormat`"));
}

#[test]
fn headers_become_paths_that_are_text_and_never_collide() {
    let job = Job::of("a,a.b,x[0],${HOME},$,n,n,n_2,,back\\,,\n1,2,3,4,5,6,7,8,9,10,,\n");
    let names = ["a", r"a\.b", r"x\[0\]", "$${HOME}", r"\$", "n", "n_3", "n_2", "column_9", r"back\\"];
    assert_eq!(each(&job.writer, "name"), names);
    assert_eq!(job.reader["column"][6], json!({"index": 6, "type": "long"}));
    assert!(job.plan.parameters.is_empty());
}

#[test]
fn an_encoding_is_asked_for_and_never_guessed() {
    let gbk = encoding_rs::GBK.encode("id,name\n1,茶\n").0;
    let message = init(&gbk, None).unwrap_err().message;
    assert!(message.contains("line 2 has bytes that are not UTF-8; give --encoding"), "{message}");
    assert_eq!(Job::new(init(&gbk, Some("cp936")).unwrap()).reader["encoding"], "GBK");
    assert!(init(&gbk, Some("klingon")).is_err());

    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(Job::of(utf16("\u{feff}id,n\n1,2\n")).reader["encoding"], "UTF-16LE");
    assert!(init(utf16("id,n\n1,2\n"), None).unwrap_err().message.contains("UTF-16"));
}

#[test]
fn compressed_files_are_sampled_inside() {
    let job = Job::new(init(include_bytes!("../../examples/data/stock.txt.gz"), Some("GBK")).unwrap());
    assert_eq!((&job.reader["compress"], &job.reader["nullFormat"]), (&json!("gzip"), &json!([r"\N"])));
    assert_eq!(job.types(), ["string", "string", "string", "long", "date"]);
}

/// A zip whose entries are stored as they are.
fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let shift = |crc: u32, _| crc >> 1 ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
    let (mut archive, mut listing) = (Vec::new(), Vec::new());
    for (name, text) in entries {
        let crc = !text.bytes().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
        let sizes = [crc, text.len() as u32, text.len() as u32, name.len() as u32].map(u32::to_le_bytes).concat();
        let common = [&b"\x14\0\0\0\0\0\0\0\x21\0"[..], &sizes].concat();
        let offset = (archive.len() as u32).to_le_bytes();
        listing.extend([&b"PK\x01\x02\x14\0"[..], &common, &[0; 10], &offset, name.as_bytes()].concat());
        archive.extend([&b"PK\x03\x04"[..], &common, name.as_bytes(), text.as_bytes()].concat());
    }
    let end = [0, entries.len() as u32 * 0x1_0001, listing.len() as u32, archive.len() as u32].map(u32::to_le_bytes);
    [archive, listing, b"PK\x05\x06".into(), end.concat(), vec![0; 2]].concat()
}

#[test]
fn the_data_in_a_zip_is_told_from_its_other_entries() {
    let job = Job::of(zip(&[("README.txt", "A longer text than the data."), ("2024/may.csv", "a,b\n1,x\n")]));
    assert_eq!((&job.reader["entries"], job.types()), (&json!("*.csv"), vec!["long", "string"]));
    let job = Job::of(zip(&[("may.csv", "a,b\n1,x\n"), ("june.csv", "a,b\n2,y\n")]));
    assert_eq!((&job.reader["compress"], &job.reader["entries"]), (&json!("zip"), &Value::Null));
    assert!(job.says(r#"Only "may.csv" was sampled"#));
}

#[test]
fn what_holds_no_records_is_refused_with_the_cause() {
    let cases = [
        ("", "no record"),
        ("{\"items\": []}", "no record"),
        ("[1, 2]", "no named values"),
        ("{\n\"a\": [{\"b\": 1},]}", "line 2"),
        ("<!DOCTYPE html><html>", "HTML"),
        ("\"a\n1\n", "quote"),
    ];
    for (text, cause) in cases {
        let message = init(text, None).unwrap_err().message;
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn json_records_are_found_and_flattened() {
    let job = Job::of(
        r#"{"errors": [], "data": {"the.list": [
            {"id": 1, "zip": "01067", "at": "2024-03-25", "user": {"ok": true}, "tags": ["a"], "sum": 1},
            {"id": 2, "zip": "10115", "at": null, "user": null, "tags": [], "sum": 2.5}
        ]}}"#,
    );
    assert_eq!((&job.reader["fileFormat"], &job.reader["dataPath"]), (&json!("json"), &json!(r"data.the\.list")));
    assert_eq!(each(&job.reader, "name"), ["id", "zip", "at", "user.ok", "tags", "sum"]);
    assert_eq!(job.types(), ["long", "string", "date", "boolean", "string", "double"]);
    assert_eq!(job.reader["dirtyData"], "null");

    let job = Job::of("[1, \"a\"]\n[2, \"b\"]\n");
    assert_eq!((&job.reader["fileFormat"], each(&job.reader, "name")), (&json!("jsonl"), vec!["[0]", "[1]"]));
}

#[test]
fn a_lists_name_says_whether_it_holds_the_records() {
    let job = Job::of(r#"{"id": 1, "name": "x", "tags": []}"#);
    assert_eq!((each(&job.reader, "name"), &job.reader["dataPath"]), (vec!["id", "name", "tags"], &Value::Null));
    assert!(job.says("Read as one record"));

    let columns = r#""columns": [{"n": "a"}, {"n": "b"}]"#;
    for (records, path) in [(r#""data": [{"id": 1}]"#, "data"), (r#""a": {"Rows": [[1]]}"#, "a.Rows")] {
        assert_eq!(Job::of(format!("{{{records}, {columns}}}")).reader["dataPath"], path);
    }
    for empty in ["[]", r#"{"orders": []}"#, r#"{"total": 0, "items": []}"#, &format!(r#"{{"data": [], {columns}}}"#)] {
        assert!(init(empty, None).unwrap_err().message.contains("no record"), "{empty}");
    }
}

#[test]
fn only_the_start_of_a_large_file_is_read() {
    let text = "é".repeat(500);
    let record = format!(r#"{{"text": "{text}", "n": 1}}"#);
    let files = [
        format!("text,n\n{}late,oops\n", format!("{text},1\n").repeat(2500)),
        format!("{record}\n").repeat(2500),
        format!(r#"{{"rows": [{}oops"#, format!("{record},").repeat(2500)),
    ];
    for job in files.map(Job::of) {
        assert_eq!((job.types(), &job.reader["dirtyData"]), (vec!["string", "long"], &Value::Null));
        assert!(job.says("the start of a file (records sampled: 20"));
    }
}

#[test]
fn credentials_are_used_for_the_sample_and_left_out_of_the_job() {
    let host =
        serve(|head| ("", if head.contains("token=t0k%2F") && head.contains("Basic") { "a,b\n1,2\n" } else { "" }));
    let (source, to) = (format!("http://me:s3cret@{host}/f.csv?day=1&token=t0k%2F"), format!("{SINK}?api_key=k3y"));
    let job = Job::new(jobc::init::job(&source, Some(&to), None).unwrap());
    assert!(!["s3cret", "t0k", "k3y"].iter().any(|secret| job.text.contains(secret)), "{}", job.text);
    assert_eq!(
        job.plan.parameters,
        ["JOBC_SECRET_SOURCE_TOKEN", "JOBC_SECRET_SOURCE_USER", "JOBC_SECRET_TARGET_API_KEY"]
    );
}

#[test]
fn an_api_is_paged_by_its_links_or_said_not_to_be() {
    let host = serve(|head| match head.split(' ').nth(1) {
        Some("/linked") => ("Link: </linked?page=2>; rel=\"next\"\r\n", r#"[{"id": 1}]"#),
        Some("/cursor") => ("", r#"{"items": [{"id": 1}], "meta": {"next": "b"}}"#),
        _ => ("", r#"[{"id": 2}]"#),
    });
    let job = |path: &str| Job::new(jobc::init::job(&format!("http://{host}{path}"), None, None).unwrap());
    assert_eq!(job("/linked").reader["pagination"], json!({"link": true}));
    assert!(job("/cursor").says(r#"ONLY ONE PAGE IS READ, and "meta.next" suggests more"#));
    assert_eq!(job("/export.json").reader["fileFormat"], "json");
    assert_eq!(job("/export.json").writer, json!({}));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_clean_job_or_a_refusal(text in r#"([a1é,;.|$\[\]"\\ \t\r\n\u{2028}]|\$\{a\}|\*/|//|NA){0,40}"#) {
        match init(&text, None) {
            Ok(job) => prop_assert!(Job::new(job).plan.parameters.is_empty()),
            Err(error) => prop_assert_eq!(error.kind, jobc::ErrorKind::Failed, "{}", error),
        }
    }

    #[test]
    fn any_keys_give_a_column_each(keys in prop::collection::btree_set(r#"([a.$\[\]"\\ \n]|\$\{a\}){1,4}"#, 1..6)) {
        let record: Value = keys.iter().map(|key| (key.clone(), json!({key: 1}))).collect();
        let job = Job::of(json!([record]).to_string());
        prop_assert_eq!(job.types(), vec!["long"; keys.len()]);
        prop_assert!(job.plan.parameters.is_empty());
    }
}
