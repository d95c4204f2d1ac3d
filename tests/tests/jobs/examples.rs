//! The jobs in `examples/`, and their crates in `generated/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jobc_tests::{Job, Outcome, Reply, Rig};
use serde_json::{Value, json};

fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn sample(name: &str) -> Vec<u8> {
    fs::read(root("examples/data").join(name)).unwrap()
}

fn run(rig: &Rig, name: &str, flags: &str) -> Outcome {
    rig.run(&Job::from_file(&root(&format!("examples/{name}.json"))), flags).ok()
}

#[test]
fn the_generated_crates_are_current() {
    let names = |folder, keep: fn(&PathBuf) -> bool| {
        let paths = root(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(keep);
        let mut names = Vec::from_iter(paths.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()));
        names.sort();
        names
    };
    let examples = names("examples", |path| path.extension().is_some_and(|extension| extension == "json"));
    assert_eq!(examples, ["classic", "customers", "legacy", "orders"], "each example has a test below");
    assert_eq!(examples, names("generated", |path| path.is_dir()));
    for name in examples {
        let program = jobc::compile(&root(&format!("examples/{name}.json")), &BTreeMap::new()).unwrap();
        for (path, text) in program.crate_files().unwrap() {
            let path = root("generated").join(&name).join(path);
            let is_current = fs::read_to_string(&path).is_ok_and(|checked_in| checked_in == text);
            assert!(is_current, "{} is stale; run `jobc compile examples/{name}.json`", path.display());
        }
    }
}

#[test]
fn orders() {
    let rig = Rig::default();
    rig.server.serve("/orders-2024-03-25.csv", sample("orders-2024-03-25.csv"));
    rig.server.on("/orders", |_| Reply::ok());
    run(&rig, "orders", &format!("files={0} api={0} day=2024-03-25 API_TOKEN=example", rig.server.url()));

    let orders = [
        (1001, "Harbour Books", "129.90", true, "09:12:44"),
        (1002, "Nuts, Bolts & Co", "18.00", true, "10:03:10"),
        (1003, "青山茶庄", "0.50", true, "11:30:00"),
        (1004, r#"The \"Blue\" Café"#, "null", false, "14:45:00+01:00"),
    ];
    let orders = orders.map(|(id, name, total, settled, time)| {
        let payment = format!(r#"{{"total":{total},"settled":{settled}}}"#);
        format!(r#"{{"id":{id},"customer":{{"name":"{name}"}},"payment":{payment},"placedAt":"2024-03-25 {time}"}}"#)
    });
    let [sent] = &rig.server.take_accepted()[..] else { panic!("not one request") };
    assert_eq!(sent.text(), format!(r#"{{"orders":[{}]}}"#, orders.join(",")));
    assert_eq!(sent.header("Authorization"), Some("Bearer example"));
}

#[test]
fn customers() {
    let rig = Rig::default();
    let pages: Vec<Value> = serde_json::from_slice(&sample("customers-pages.json")).unwrap();
    rig.server.on("/customers", move |request| {
        let page = pages.get(request.query("page").unwrap().parse::<usize>().unwrap() - 1);
        Reply::new(200, json!({"data": {"items": page.unwrap_or(&json!([]))}}).to_string())
    });
    run(&rig, "customers", &format!("api={}", rig.server.url()));
    let rows = "id,name,city,phone\n\
                1,Harbour Books,Cork,021 555 0100\n\
                2,\"Nuts, Bolts & Co\",Leeds,\n\
                3,青山茶庄,,0571 5550 0100\n";
    assert_eq!(rig.read("out/customers.csv"), rows);

    let twice = r#"{"data": {"items": [{"id": 1, "address": {"city": "Cork"}, "address": null}]}}"#;
    rig.server.on("/customers", move |_| Reply::new(200, twice));
    let job = Job::from_file(&root("examples/customers.json"));
    rig.run(&job, &format!("api={}", rig.server.url())).fails(1, "address.city").says("two values");
}

#[test]
fn legacy() {
    let rig = Rig::default();
    rig.write("in", sample("stock.txt.gz"));
    run(&rig, "legacy", "day=2024-03-25");
    let rows = [
        r#""sku":"00417","title":"龙井茶 250克","quantity":120,"receivedAt":1711326600000"#,
        r#""sku":"00418","title":"\"特级\"碧螺春","quantity":null,"receivedAt":1711328700000"#,
        r#""sku":"01022","title":"盖碗 | 白瓷","quantity":36,"receivedAt":1709545500000"#,
    ];
    let rows = rows.map(|row| format!("{{{row},\"exportDay\":\"2024-03-25\"}}\n"));
    assert_eq!(rig.read("out/stock-2024-03-25.jsonl"), rows.concat());
}

#[test]
fn classic() {
    let rig = Rig::default();
    rig.write("in", sample("readings.csv"));
    let rows = "north\t2024-03-24 00:00:00\t11.50\n\
                north\t2024-03-25 00:00:00\t9.75\n\
                south\t2024-03-25 00:00:00\t-0.5\n";
    assert_eq!(run(&rig, "classic", "").stdout, rows);
}
