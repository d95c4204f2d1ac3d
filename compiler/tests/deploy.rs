//! Users' text stays text in what is written for an engine. The scripts in `tests/scripts` run the engines.

use std::path::Path;

use jobc::Program;
use jobc::deploy::{kubernetes, spark};
use jobc::project::Name;

fn program(stem: &str) -> Program {
    Program {
        name: Name::of(Path::new(&format!("{stem}.json"))),
        main_rs: String::new(),
        parameters: vec!["day".into()],
        secrets: Vec::new(),
        datasources: Vec::new(),
    }
}

#[test]
fn kubernetes_neither_parses_nor_expands_a_value() {
    let manifest = |version| kubernetes::files(&program("2024"), 3, "a\nb: c", version)[Path::new("job.yaml")].clone();
    let pinned = manifest("W/\"$(JOBC_POD)\"");
    for line in [r#"name: "2024""#, r#"image: "a\nb: c""#, r#"- "--source-version=W/\"$$(JOBC_POD)\"""#] {
        assert!(pinned.lines().any(|found| found.trim() == line), "{line} in {pinned}");
    }
    assert!(!manifest("").contains("--source-version"));
}

#[test]
fn every_job_has_a_dns_label_of_its_own() {
    let stems = ["orders", "Orders", "orders-", "订单", "客户", "a b", "a.b", &"x".repeat(80), &"x".repeat(81)];
    let labels = stems.map(|stem| kubernetes::object_name(&program(stem)));
    assert_eq!(labels[0], "orders");
    for (index, label) in labels.iter().enumerate() {
        assert!(label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')), "{label}");
        assert!(label.trim_matches('-') == label && format!("{label}-99999").len() <= 63, "{label}");
        assert!(!labels[..index].contains(label), "{label}");
    }
}

#[test]
fn the_spark_driver_knows_its_job() {
    let files = spark::files(&program("my job"), 3);
    let facts = files[Path::new("driver.py")].lines().find_map(|line| line.strip_prefix("JOB: dict[str, Any] = "));
    let expected = serde_json::json!({"name": "my_job", "shards": 3, "parameters": ["day"], "datasources": []});
    assert_eq!(serde_json::from_str::<serde_json::Value>(facts.unwrap()).unwrap(), expected);
}
