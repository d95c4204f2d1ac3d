//! No text makes the checker panic. `PROPTEST_CASES` sets how long to look.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use jobc::job::check;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Between them, these jobs use most keys.
static JOBS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bad_jobs");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonc"));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
});

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\"", "\\", "\\\"", "\\u003d", "\\ud800", "'", "“", "：", "订", "\u{301}", "\u{feff}", "\0", "\t", "\n", "\r", " ",
    "{", "}", "[", "]", ",", ":", "=", "&", "<", ">", "/", "//", "/*", "://", "@", ".", "*", "$", "${", "${a}", "$${",
    "token", "Bearer ", "-", "0", "1e999", "99999999999999999999", "null", "true", "\"externalCode\":",
];

fn fragments() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..12).prop_map(|fragments| fragments.concat())
}

fn value() -> impl Strategy<Value = String> {
    let others = ["null", "true", "0", "-1", "1.5", "1e999", "[]", "[null]", "[[1]]", "{}", "{\"a\":[]}", "[\"*\"]"];
    let text = fragments().prop_map(|text| serde_json::Value::from(text).to_string());
    prop_oneof![text, select(others.to_vec()).prop_map(String::from)]
}

fn survives(text: &str) {
    let checked = check("job.json", text, &BTreeMap::from([("a".into(), "$".into())]));
    assert_eq!(checked.plan.is_none(), checked.diagnostics.has_errors());
    let shown = checked.diagnostics.render(false);
    assert_eq!(shown.is_empty(), checked.diagnostics.to_json().is_empty());
    assert!(!shown.contains("cannot be read"), "the schema let pass what the types refuse:\n{shown}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn scraps_of_json(scraps in prop::collection::vec(fragments(), 0..8)) {
        survives(&scraps.concat());
    }

    #[test]
    fn jobs_with_a_slip(job in select(&JOBS[..]), at: Index, length in 0..8_usize, slip in fragments()) {
        let start = job.floor_char_boundary(at.index(job.len()));
        let end = job.ceil_char_boundary(start + length);
        survives(&[&job[..start], &slip, &job[end..]].concat());
    }

    #[test]
    fn jobs_with_other_values(mut job in select(&JOBS[..]), edits in prop::collection::vec((any::<Index>(), value()), 1..5)) {
        for (at, value) in edits {
            // The old value moves to a key that is passed over.
            let colons: Vec<_> = job.match_indices("\": ").map(|(at, _)| at + 2).collect();
            if !colons.is_empty() {
                job.insert_str(*at.get(&colons), &format!("{value},\"gui\":"));
            }
        }
        survives(&job);
    }
}
