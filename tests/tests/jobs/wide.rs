//! Jobs of so many columns that their code takes another form.

use jobc_tests::job::{file, local, rest};
use jobc_tests::{Job, Rig};
use serde_json::{Value, json};

const COLUMNS: usize = 240;

#[test]
fn json_keys_in_any_order_with_constants_and_no_nulls() {
    let kind = |at: usize| ["long", "string", "boolean"][at % 3];
    let path =
        |at: usize| [format!("k{at}"), format!("o.k{at}"), format!("a[{}]", at / 4), format!("c{at}")][at % 4].clone();
    let value = |at: usize, row: usize| {
        [json!(at + row), json!(format!("\"{at}")), json!(row.is_multiple_of(2))][at % 3].clone()
    };
    let read = (0..COLUMNS).map(|at| match at % 4 {
        3 => json!({"type": kind(at), "value": value(at, 0)}),
        _ => json!({"type": kind(at), "name": path(at)}),
    });
    let write = (0..COLUMNS).map(|at| json!({"type": kind(at), "name": format!("v{at}")}));
    let reader = local().with(json!({"fileFormat": "jsonl", "dirtyData": "null", "column": Vec::from_iter(read)}));
    let job = Job::new(reader, rest().with(json!({"omitNulls": true, "column": Vec::from_iter(write)})));

    let (rng, mut lines, mut expected) = (&mut fastrand::Rng::with_seed(1), String::new(), Vec::new());
    for row in 0..40 {
        // Some rows repeat the last one's keys, and the others lose some, gain some and move them about.
        let present = Vec::from_iter((0..COLUMNS).filter(|at| at % 4 > 1 || row % 4 > 0 || rng.bool()));
        let mut members = |side: usize| {
            let ours = present.iter().filter(|&at| at % 4 == side).map(|&at| format!("\"k{at}\":{}", value(at, row)));
            let mut members =
                Vec::from_iter(ours.chain(["\"k\":{}".into(), "\"k3\":[1]".into(), "\"unread\":0".into()]));
            if row % 4 == 0 {
                rng.shuffle(&mut members);
            }
            members.join(",")
        };
        let array = Value::from_iter((2..COLUMNS).step_by(4).map(|at| value(at, row)));
        lines += &format!("{{{},\"o\":{{{}}},\"a\":{array}}}\n", members(0), members(1));
        let output = present.iter().map(|&at| (format!("v{at}"), value(at, if at % 4 == 3 { 0 } else { row })));
        expected.push(Value::from_iter(output));
    }
    let rig = Rig::default();
    rig.write("in", lines + "{\"k0\":1,\"k0\":2}\n");
    let printed = rig.run(&job, "--dry-run --rejects rejects batch=100").ok().stdout;
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), Value::from(expected));
    assert!(rig.read("rejects").contains("two values under the same key"));
}

#[test]
fn csv_comes_back_as_it_was() {
    let columns = (0..COLUMNS).map(|at| json!({"type": (["long", "string", "date"][at % 3]), "index": at}));
    let job = Job::new(local().with(json!({"column": Vec::from_iter(columns)})), file());
    let cell = |at: usize| [at.to_string(), format!("\"a,\"\"{at}\""), "2024-03-25 17:06:54".into()][at % 3].clone();
    let rows = (Vec::from_iter((0..COLUMNS).map(cell)).join(",") + "\n").repeat(100);
    let rig = Rig::default();
    rig.write("in", &rows);
    rig.run(&job, "").ok();
    assert_eq!(rig.read("out/rows"), rows);
}
