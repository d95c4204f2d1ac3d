//! Which files the txtfile reader finds, and what the txtfile writer leaves.

use std::fs;

use jobc_tests::job::{file, local, stdin};
use jobc_tests::sample::{csv, gunzip, jsonl};
use jobc_tests::{Job, Rig};
use serde_json::json;

#[test]
fn paths_and_globs() {
    let (rig, job) = (Rig::default(), Job::new(local(), file()));
    let names = ["in/.hidden.csv", "in/1.csv", "in/[x].csv", "in/a.csv", "in/aXcsv", "in/ab.csv", "in/sub/b.csv"];
    for (name, id) in names.iter().zip(0..) {
        rig.write(name, format!("{id},no line end"));
    }
    let cases = [
        ("in", "in/a.csv", "123456"),
        ("in/*.csv", "in/*.csv", "1235"),
        ("in/?.csv", "in/a?.csv", "135"),
        ("in/[0-9].csv", "in/[x].csv", "12"),
        ("in/sub/b.csv", "in/a*", "3456"),
        ("in/**/b.csv", "in/.hidden.csv", "06"),
    ];
    for (first, second, found) in cases {
        rig.run(&job, &format!("input={first} input2={second}")).ok();
        assert_eq!(String::from_iter(rig.read("out/rows").lines().map(|row| &row[..1])), found, "{first} {second}");
    }
    rig.run(&job, "input2=in/*.tsv").fails(1, "there is no file at in/*.tsv");
}

#[test]
fn truncate_replaces_only_its_own_output() {
    let rig = Rig::default();
    for name in
        ["out/rows", "out/rows.jobc-part-1", "out/rows.shard-0-of-2", "out/rows.txt", "out/rows2", "out/rowsdir/a"]
    {
        rig.write(name, "old");
    }
    rig.write("in", csv(0..2));
    rig.run(&Job::new(local(), file()), "").ok();
    assert_eq!(rig.list("out"), ["rows", "rows.txt", "rows2", "rowsdir"]);
    assert_eq!(rig.read("out/rows"), csv(0..2));

    rig.write("in", "1,\"never closed\n");
    rig.run(&Job::new(local(), file()), "").fails(1, "line 1");
    assert_eq!((rig.list("out").len(), rig.read("out/rows")), (4, csv(0..2)));
}

#[test]
fn csv_keeps_every_cell_as_it_was() {
    let writer = json!({
        "lineDelimiter": "\r\n", "header": ["id", "a,b", "day"], "nullFormat": "\\N", "dateFormat": "dd/MM/yyyy",
        "column": [{"type": "long"}, {"type": "string"}, {"type": "date"}], "compress": "bzip2",
    });
    let rig = Rig::default();
    let cells = [" spaced ", "\"a,b\"", "\"say \"\"hi\"\"\"", "\"lone\rreturn\"", "\"two\nlines\"", "#", ""];
    rig.write("stdin", String::from_iter(cells.map(|cell| format!(",{cell},2024-03-25\n"))));
    rig.run(&Job::new(stdin(), file().with(writer)), "").ok();

    let file = bzip2::read::MultiBzDecoder::new(fs::File::open(rig.path("out/rows")).unwrap());
    let rows = String::from_iter(cells.map(|cell| format!("\\N,{cell},25/03/2024\r\n")));
    assert_eq!(std::io::read_to_string(file).unwrap(), format!("id,\"a,b\",day\r\n{rows}"));
}

#[test]
fn append_adds_files_and_a_cell_that_text_or_gbk_cannot_hold_is_dirty() {
    let writer = json!({"writeMode": "append", "fileFormat": "text", "fieldDelimiter": "||", "encoding": "gbk"});
    let (rig, job) = (Rig::default(), Job::new(stdin(), file().with(writer)));
    rig.write("stdin", "1,中\n2,a||b\n3,\"a\nb\"\n4,😀\n5,\"a,\"\"\"\n");
    rig.run(&job, "").ok();
    assert_eq!(Vec::from_iter(rig.rejects().iter().map(|reject| reject["line"].clone())), [2, 3, 5]);
    rig.run(&job, "").ok();
    assert_eq!(rig.list("out"), ["rows", "rows.jobc-part-1"]);
    assert_eq!(fs::read(rig.path("out/rows.jobc-part-1")).unwrap(), b"1||\xd6\xd0\n5||a,\"\n");
}

pub fn compressed_jsonl() -> std::sync::Arc<Job> {
    let writer = json!({"writeMode": "nonConflict", "fileFormat": "jsonl", "compress": "gzip"});
    Job::new(local().reading("jsonl"), file().with(writer))
}

#[test]
fn non_conflict_minds_only_its_own_name() {
    let rig = Rig::default();
    rig.write("out/rows.txt", "other");
    rig.write("in", jsonl(0..3));
    rig.run(&compressed_jsonl(), "").ok();
    rig.write("in", jsonl(0..4));
    rig.run(&compressed_jsonl(), "").fails(1, "nonConflict");
    assert_eq!(rig.list("out"), ["rows", "rows.txt"]);
    assert_eq!(gunzip(&fs::read(rig.path("out/rows")).unwrap()), jsonl(0..3));
}

#[test]
fn a_crash_on_either_side_of_naming_the_file_leaves_one_whole_copy() {
    let rig = Rig::default();
    rig.write("in", jsonl(0..3));
    rig.run(&compressed_jsonl(), "--state state").ok();
    let mut pending = rig.state();
    pending["completion"]["isPending"] = true.into();
    let draft =
        rig.path(&format!("out/.{:016x}.partial", jobc_runtime::digest(&["rows", pending["run"].as_str().unwrap()])));
    // Just after the file got its name, just before, and just before with the draft lost.
    let crashes: [&dyn Fn(); 3] = [&|| (), &|| fs::rename(rig.path("out/rows"), &draft).unwrap(), &|| {
        fs::remove_file(rig.path("out/rows")).unwrap()
    }];
    for crash in crashes {
        rig.write("state", pending.to_string());
        crash();
        rig.run(&compressed_jsonl(), "--state state").ok();
        assert_eq!(rig.list("out"), ["rows"]);
        assert_eq!(gunzip(&fs::read(rig.path("out/rows")).unwrap()), jsonl(0..3));
    }
}
