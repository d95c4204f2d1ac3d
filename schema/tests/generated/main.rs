//! The checked-in files that are generated from the types. `BLESS=1 cargo test` rewrites them.

mod reference;

use std::path::Path;
use std::{env, fs};

fn assert_current(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if env::var_os("BLESS").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == text, "{file} is stale: run `BLESS=1 cargo test -p jobc-schema`");
}

#[test]
fn the_schema_is_current() {
    assert_current("job.schema.json", &format!("{:#}\n", jobc_schema::json_schema()));
}

#[test]
fn the_reference_is_current() {
    assert_current("../docs/job-reference.md", &reference::page());
}
