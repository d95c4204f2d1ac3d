//! What good jobs are lowered to.

use std::collections::{BTreeMap, BTreeSet};

use jobc::job::check;
use jobc::plan::{
    AuthType, BodyPart, Cells, Dialect, Format, Layout, Origin, Paging, Plan, Random, Reader, Segment, Source, Tree,
    Type, Writer, encoding_named, spell,
};
use jobc_runtime::params::{Params, placeholders};
use serde_json::{Value, json};

fn job(reader: (&str, Value), writer: (&str, Value), setting: Value) -> Value {
    let step = |category, (kind, keys)| json!({ "category": category, "stepType": kind, "parameter": keys });
    json!({ "steps": [step("reader", reader), step("writer", writer)], "setting": setting })
}

fn merged(mut keys: Value, more: Value) -> Value {
    keys.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    keys
}

fn file(keys: Value) -> (&'static str, Value) {
    ("txtfile", merged(json!({ "path": "in.csv" }), keys))
}

fn api(names: &[&str], keys: Value) -> (&'static str, Value) {
    let columns: Vec<_> = names.iter().map(|name| json!({ "name": name, "type": "string" })).collect();
    let usual = json!({ "url": "https://example.com", "method": "post", "dataMode": "multiData", "column": columns });
    ("restapi", merged(usual, keys))
}

fn output(keys: Value) -> (&'static str, Value) {
    ("txtfile", merged(json!({ "path": "out", "fileName": "a", "writeMode": "append" }), keys))
}

fn stream() -> (&'static str, Value) {
    ("stream", json!({}))
}

/// The plan of a job that draws no diagnostic at all.
fn plan_with(text: &str, given: &[(&str, &str)]) -> Plan {
    let given = given.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let checked = check("job.json", text, &given);
    assert!(checked.diagnostics.is_empty(), "{}", checked.diagnostics.render(false));
    let plan = checked.plan.unwrap();
    let whole = format!("{:?}", Plan { secrets: Vec::new(), ..plan.clone() });
    let used: BTreeSet<_> = placeholders(&whole).collect();
    assert_eq!(Vec::from_iter(used), plan.parameters, "the plan lists the parameters that it uses");
    plan
}

fn plan(job: &Value) -> Plan {
    plan_with(&job.to_string(), &[])
}

fn dialect(plan: &Plan) -> &Dialect {
    let Reader::Files(files) = &plan.reader else { panic!("not a file reader") };
    let Format::Delimited(dialect) = &files.format else { panic!("not delimited") };
    dialect
}

fn sketch<Leaf>(tree: &Tree<Leaf>, leaf: &dyn Fn(&Leaf) -> Value) -> Value {
    match tree {
        Tree::Null => Value::Null,
        Tree::Leaf(value) => leaf(value),
        Tree::Object(members) => members.iter().map(|(key, tree)| (key, sketch(tree, leaf))).collect(),
        Tree::Array(items) => items.iter().map(|tree| sketch(tree, leaf)).collect(),
    }
}

#[test]
fn a_console_export_gives_the_plan_of_the_plain_job() {
    let columns = json!([{ "index": 0, "type": "long" }]);
    let plain =
        job(file(json!({ "skipHeader": true, "column": columns })), api(&["a"], json!({ "batchSize": 2 })), json!({}));
    let reader = json!({
        "skipHeader": "TRUE", "encoding": "", "compress": null, "envType": 1, "fieldDelimiterOrigin": ",",
        "csvReaderConfig": "", "column": [{ "index": "0", "type": "INT", "name": "id", "value": "" }],
    });
    let writer = json!({ "batchSize": "2", "method": "POST", "customHeader": "{}", "responseType": "json" });
    let setting =
        json!({ "executeMode": null, "locale": "zh_CN", "speed": { "throttle": false, "mbps": 0, "dmu": 1 } });
    let mut export = job(file(reader), api(&["a"], writer), setting);
    export["transform"] = false.into();
    let processor = json!({ "category": "processor", "stepType": null, "copies": 1, "parameter": { "nodes": [] } });
    export["steps"].as_array_mut().unwrap().insert(1, processor);
    for wrapped in [export.clone(), export.to_string().into()] {
        let wrapped = json!({ "extend": { "mode": "wizard" }, "externalCode": wrapped });
        assert_eq!(format!("{:?}", plan(&wrapped)), format!("{:?}", plan(&plain)));
    }
}

#[test]
fn a_classic_file_has_dataxs_meanings() {
    let (_, keys) = file(json!({ "fileFormat": "text", "encoding": "UTF-16" }));
    let content =
        json!({ "reader": { "name": "txtfilereader", "parameter": keys }, "writer": { "name": "streamwriter" } });
    let speed = json!({ "channel": 3, "byte": 524_288, "record": -1 });
    let mut file = json!({ "job": { "content": [content], "setting": { "speed": speed } } });
    let classic = plan(&file);
    assert_eq!((dialect(&classic).quote, dialect(&classic).trim), (Some(b'"'), true));
    assert!(matches!(&classic.reader, Reader::Files(files) if files.encoding == encoding_rs::UTF_16BE));
    let settings = classic.settings;
    assert_eq!([settings.concurrent, settings.mbps, settings.records_per_second], ["3", "0.5", ""]);
    assert_eq!(settings.time_zone.as_deref(), Some("GMT+8"));
    file["common"] = json!({ "column": { "timeZone": "Europe/Berlin", "extraFormats": ["yyyyMMdd"] } });
    assert_eq!(plan(&file).settings.time_zone.as_deref(), Some("Europe/Berlin"));
}

#[test]
fn error_limits() {
    let cases = [
        (json!({}), ["0", ""]),
        (json!({ "record": "" }), ["", ""]),
        (json!({ "record": 5.0, "percentage": 0.5 }), ["5", "0.5"]),
        (json!({ "percentage": "0.02" }), ["", "0.02"]),
        (json!({ "record": "${most}" }), ["${most}", ""]),
        (json!({ "strategy": "ignore" }), ["", ""]),
        (json!({ "strategy": "ZeroTolerance", "record": "" }), ["0", ""]),
    ];
    for (limit, expected) in cases {
        let settings = plan(&job(stream(), stream(), json!({ "errorLimit": limit }))).settings;
        assert_eq!([settings.error_records, settings.error_percentage], expected, "{limit}");
    }
}

#[test]
fn given_parameters_fill_only_what_shapes_the_code() {
    let columns = json!([{ "index": "$at", "type": "${kind}" }]);
    let reader =
        file(json!({ "path": "${kind}.csv", "fieldDelimiter": "${mark}", "skipHeader": "${head}", "column": columns }));
    let given = [("at", "2"), ("kind", "Long"), ("mark", r"\u001b"), ("head", "true")];
    let plan = plan_with(&job(reader, stream(), json!({})).to_string(), &given);
    assert_eq!((&*dialect(&plan).delimiter, dialect(&plan).skip_header), ("\u{1b}", true));
    assert_eq!((&plan.columns[0].origin, plan.columns[0].read.kind), (&Origin::Index(2), Type::Long));
    assert_eq!(plan.parameters, ["kind"]);
}

#[test]
fn all_cells_take_their_width_from_the_writer() {
    assert_eq!(dialect(&plan(&job(stream(), stream(), json!({})))).cells, Cells::All);
    let plan = plan(&job(file(json!({ "column": ["*"] })), api(&["a", "b"], json!({})), json!({})));
    assert_eq!((dialect(&plan).cells, &plan.columns[1].origin), (Cells::Exactly, &Origin::Index(1)));
}

#[test]
fn a_header_row_is_only_text() {
    let cells = |keys| dialect(&plan(&job(stream(), output(keys), json!({})))).cells;
    assert_eq!(cells(json!({ "fileFormat": "csv", "header": "a,b,c" })), Cells::All);
    assert_eq!(cells(json!({ "header": ["a", "b"], "column": ["a", "b"] })), Cells::Exactly);
}

#[test]
fn constants_keep_their_digits_and_their_nulls() {
    let columns = json!(
        [json!(1), json!(""), json!(null), json!("N/A")].map(|value| json!({ "type": "string", "value": value }))
    );
    let text = job(file(json!({ "nullFormat": "N/A", "column": columns })), stream(), json!({})).to_string();
    let origins: Vec<_> =
        plan_with(&text.replace(":1}", ":0.10}"), &[]).columns.into_iter().map(|it| it.origin).collect();
    assert_eq!(origins, [Some("0.10"), Some(""), None, None].map(|value| Origin::Constant(value.map(Into::into))));
}

#[test]
fn paths_and_the_envelope_make_one_tree_each() {
    let keys = json!({ "dataPath": "$.d.rows", "envelope": { "d": { "day": "${day}" }, "ids": [1, 2] } });
    let plan = plan(&job(stream(), api(&["z.b", r"a\.b", "t[1].x", "z.a"], keys), json!({})));
    let Writer::Api(writer) = plan.writer else { panic!("not an API") };
    let record = sketch(&writer.record, &|&column| column.into());
    assert_eq!(record.to_string(), r#"{"z":{"b":0,"a":3},"a.b":1,"t":[null,{"x":2}]}"#);
    let part = |part: &BodyPart| if let BodyPart::Json(json) = part { json.parse().unwrap() } else { "here".into() };
    assert_eq!(sketch(&writer.body, &part).to_string(), r#"{"d":{"day":"${day}","rows":"here"},"ids":[1,2]}"#);
}

#[test]
fn a_spelt_path_reads_back() {
    for key in ["a", "a.b", "x[0]", "]", r"a\", r"\.", "$", "$ref"].map(|key| Segment::Key(key.into())) {
        for path in [vec![key.clone(), key.clone()], vec![Segment::Index(1), key.clone(), Segment::Index(0)]] {
            let plan = plan(&job(api(&[&spell(&path)], json!({})), stream(), json!({})));
            assert_eq!(plan.columns[0].origin, Origin::Path(path));
        }
    }
}

#[test]
fn secrets_are_lifted_and_go_back_byte_for_byte() {
    let url = "https://me:hunter2%2F@example.com/a.csv?day=1&Signature=hunter2%3D+&signature=hunter2";
    let body = r#"{"user": "me", "password": "hunter2\"\\", "pin_secret": 1234}"#;
    let reader = json!({
        "fileName": url, "requestMethod": "post", "requestBody": body,
        "requestHeaders": { "X-Api-Key": "hunter2-${tenant}", "Authorization": "Bearer ${token}" },
        "column": [{ "type": "string", "value": "hunter2" }],
    });
    let writer = json!({
        "authType": "Basic Auth", "authUsername": "hunter2", "authPassword": "hunter2$${x}",
        "parameters": "a=1&amp;access_token=hunter2", "dataPath": "rows", "envelope": { "auth": { "id": "hunter2" } },
    });
    let plan = plan(&job(("httpfile", reader), api(&["api_key"], writer), json!({})));
    assert!(!format!("{:?}", Plan { secrets: Vec::new(), ..plan.clone() }).contains("hunter2"));
    let secrets = BTreeMap::from_iter(plan.secrets.clone());
    assert_eq!(secrets.len(), plan.secrets.len(), "names are unique");
    assert_eq!(secrets["JOBC_SECRET_WRITER_AUTH_PASSWORD"], "hunter2${x}");

    let Reader::Files(files) = plan.reader else { panic!("not a file reader") };
    let Source::Http(download) = files.source else { panic!("not a download") };
    let params = Params::from(secrets);
    assert_eq!(params.url(&download.files[0]).unwrap(), url);
    assert_eq!(params.body(&download.request.body, None).unwrap(), body);
    let headers: Vec<_> = download.request.headers.into_iter().map(|(_, value)| value).collect();
    assert_eq!(headers, ["${JOBC_SECRET_READER_X_API_KEY}${tenant}", "Bearer ${token}"]);
}

#[test]
fn a_credential_is_known_by_its_form_too() {
    let bodies = [
        r#"<wsse:Password Type="t">hunter2</wsse:Password>"#,
        "<password><![CDATA[<hunter2&]]></password>",
        r#"{"next": "https://me:pa$/hunter2@example.com/a"}"#,
    ];
    for body in bodies {
        let headers = json!({ "X-A": "bearer hunter2", "X-B": "Basic hunter2=", "X-Plan": "Basic plan" });
        let keys = json!({ "method": "post", "parameters": body, "customHeader": headers });
        let plan = plan(&job(api(&["a"], keys), stream(), json!({})));
        assert!(!format!("{:?}", plan.reader).contains("hunter2"), "{body}");
        assert_eq!(plan.secrets.len(), 3);
        let Reader::Api(reader) = plan.reader else { panic!("not an API") };
        let params = Params::from(BTreeMap::from_iter(plan.secrets));
        assert_eq!(params.body(&reader.api.request.body, None).unwrap(), body);
    }
}

#[test]
fn a_steps_own_credentials_win_over_its_data_sources() {
    let cases = [
        (json!({}), None, 0),
        (json!({ "authToken": "t" }), Some(AuthType::Token), 1),
        (json!({ "authPassword": "p" }), Some(AuthType::Basic), 1),
        (json!({ "accessKey": "k", "accessSecret": "s" }), Some(AuthType::Aliyun), 2),
        (json!({ "aliyunScheme": "acs3" }), Some(AuthType::Aliyun), 0),
        (json!({ "tokenUrl": "${login}", "clientId": "i", "clientSecret": "s" }), Some(AuthType::OAuth2), 2),
    ];
    for (keys, scheme, secrets) in cases {
        let plan = plan(&job(stream(), api(&["a"], merged(keys, json!({ "datasource": "shop" }))), json!({})));
        let Writer::Api(writer) = plan.writer else { panic!("not an API") };
        assert_eq!((writer.api.request.connection.auth.auth_type, plan.secrets.len()), (scheme, secrets));
    }
}

#[test]
fn a_query_is_left_for_the_runtime_to_decode() {
    let plan = plan(&job(stream(), api(&["a"], json!({ "parameters": "?a=1&amp;amp;b" })), json!({})));
    assert!(matches!(plan.writer, Writer::Api(writer) if writer.api.request.query == "a=1&amp;amp;b"));
}

#[test]
fn custom_headers_win_in_any_case() {
    let keys = json!({ "defaultHeader": r#"{"x-a": "old", "X-B": 2}"#, "customHeader": { "X-A": "new" } });
    let Writer::Api(writer) = plan(&job(stream(), api(&["a"], keys), json!({}))).writer else { panic!("not an API") };
    assert_eq!(
        writer.api.request.headers,
        [("X-A", "new"), ("X-B", "2")].map(|(name, value)| (name.into(), value.into()))
    );
}

#[test]
fn ways_of_paging() {
    let range = Paging::Range { parameter: "page".into(), start: "1".into(), end: "${last}".into(), step: "".into() };
    let cursor = Paging::Cursor { path: vec![Segment::Key("next".into())], parameter: "after".into() };
    let cases = [
        (json!({ "requestTimes": "single", "requestParam": "page", "step": 0 }), Paging::Single),
        (json!({ "requestTimes": "multiple", "requestParam": "page", "startIndex": 1, "endIndex": "${last}" }), range),
        (json!({ "pagination": { "cursorPath": "next", "cursorParam": "after" } }), cursor),
        (json!({ "pagination": { "link": true } }), Paging::Link),
    ];
    for (keys, paging) in cases {
        let Reader::Api(reader) = plan(&job(api(&["id"], keys), stream(), json!({}))).reader else {
            panic!("not an API")
        };
        assert_eq!(reader.paging, paging);
    }
}

#[test]
fn random_ranges() {
    let columns = json!([
        { "type": "long", "random": "-5, 5" },
        { "random": "1,3" },
        { "type": "bool", "random": "3,1" },
        { "type": "date", "random": "Jan 1, 1970,Jan 2, 1970", "dateFormat": "MMM d, yyyy" },
    ]);
    let plan = plan(&job(("stream", json!({ "column": columns, "sliceRecordCount": 1 })), stream(), json!({})));
    let expected = [
        Random::Long { low: -5, high: 5 },
        Random::Text { low: 1, high: 3 },
        Random::Boolean { falses: 3, trues: 1 },
        Random::Date { low: 0, high: 86_400 },
    ];
    assert_eq!(plan.columns.into_iter().map(|column| column.origin).collect::<Vec<_>>(), expected.map(Origin::Random));
}

#[test]
fn a_jsonl_file_finds_its_keys_and_its_date_pattern() {
    let reader = || file(json!({ "column": [{ "header": "a.b", "type": "date" }] }));
    let cases = [
        (json!({}), json!({ "a.b": 0 })),
        (json!({ "header": ["day"] }), json!({ "day": 0 })),
        (json!({ "column": ["x.y"] }), json!({ "x": { "y": 0 } })),
    ];
    for (keys, expected) in cases {
        let usual = json!({ "fileFormat": "jsonl", "dateFormat": "yyyy" });
        let plan = plan(&job(reader(), output(merged(usual, keys)), json!({})));
        assert!(dialect(&plan).skip_header);
        assert_eq!(plan.columns[0].write.pattern.as_deref(), Some("yyyy"));
        let Writer::File(writer) = plan.writer else { panic!("not a file") };
        let Layout::JsonLines(record) = writer.layout else { panic!("not jsonl") };
        assert_eq!(sketch(&record, &|&column| column.into()), expected);
    }
}

#[test]
fn from_json_to_jsonl_a_constants_name_is_a_path_too() {
    let columns = json!([{ "name": "a.b", "type": "long" }, { "name": "a.c", "value": 1, "type": "long" }]);
    let reader = file(json!({ "fileFormat": "jsonl", "column": columns }));
    let plan = plan(&job(reader, output(json!({ "fileFormat": "jsonl" })), json!({})));
    let Writer::File(writer) = plan.writer else { panic!("not a file") };
    let Layout::JsonLines(record) = writer.layout else { panic!("not jsonl") };
    assert_eq!(sketch(&record, &|&column| column.into()), json!({ "a": { "b": 0, "c": 1 } }));
}

#[test]
fn javas_names_for_encodings() {
    let names = [
        "UTF8",
        "Cp1252",
        "MS936",
        "EUC_KR",
        "SJIS",
        "ISO8859_1",
        "ISO8859_15",
        "UnicodeBig",
        "Big5_HKSCS",
        "hz-gb-2312",
    ];
    let expected =
        ["UTF-8", "windows-1252", "GBK", "EUC-KR", "Shift_JIS", "windows-1252", "ISO-8859-15", "UTF-16BE", "Big5", ""];
    assert_eq!(names.map(|name| encoding_named(name).map_or("", |encoding| encoding.name())), expected);
}

#[test]
fn a_writer_says_when_it_cannot_keep_to_an_encoding() {
    let cases: [(&[&str], &str); 3] = [
        (&["utf-8-sig", "UTF8_BOM"], "error"),
        (&["GB2312", "ISO-8859-9", "latin1", "US-ASCII", "TIS-620"], "warning"),
        (&["UTF8", "GBK", "cp936", "gb18030", "Cp1254", "windows-874", "UTF-16", "ISO-8859-2"], ""),
    ];
    for (names, severity) in cases {
        for name in names {
            let job = job(file(json!({ "encoding": name })), output(json!({ "encoding": name })), json!({}));
            let found = check("job.json", &job.to_string(), &BTreeMap::new()).diagnostics.to_json();
            assert_eq!(String::from_iter(found.iter().filter_map(|it| it["severity"].as_str())), severity, "{name}");
        }
    }
}
