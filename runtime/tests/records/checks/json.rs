//! Jobs that read JSON, and what serde_json says that they must print.

use std::sync::Arc;

use jobc_runtime::format::json::Conversion;
use jobc_runtime::format::{Buffer, Format};
use jobc_runtime::prelude::*;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::isa::all_convert_alike;
use super::run::{Outcome, Reject, Way, is_no_text, readable, run};

pub const LINES: usize = 0;
/// An array of records, or one record.
pub const DOCUMENT: usize = 1;
/// The same under `d[1]`.
pub const NESTED: usize = 2;

/// Reads `a`, `b`, `b.c` and `b[1]` as strings. In a document they may be missing.
struct Codec<const KIND: usize>;

impl<const KIND: usize> DecodeJson for Codec<KIND> {
    const RECORDS: Records =
        [Records::Lines, Records::Each(&[]), Records::Each(&[Segment::Key("d"), Segment::Index(1)])][KIND];
    const PATHS: &[&str] = &["a", "b", "b.c", "b[1]"];
    const MISSING_IS_NULL: bool = KIND != NESTED;

    #[inline(always)]
    fn decode<'a>(&'a self, json: &mut Parser<'a, Self, impl Level>) -> Self::Row<'a> {
        let mut found = [Found::MISSING; 4];
        if Self::WIDE {
            TREE.walk(json, &mut found);
        } else {
            walk(json, &mut found);
        }
        // No record has both of the last two, so the job that wants every path reads the first two alone.
        [0, 1, 2, 3].map(|path| if KIND == NESTED && path > 1 { None } else { json.cell(path, &found).string() })
    }
}

#[inline(always)]
fn walk<J: DecodeJson>(json: &mut Parser<J, impl Level>, found: &mut [Found; 4]) {
    let mut object = json.object();
    while let Some(key) = json.key(&mut object) {
        match key {
            b"a" => json.take_into(&mut found[0]),
            b"b" => {
                json.copy_into(&mut found[1]);
                if json.is_array() {
                    let mut array = json.array();
                    while let Some(index) = json.index(&mut array) {
                        if index == 1 { json.take_into(&mut found[3]) } else { json.skip() }
                    }
                } else {
                    let mut object = json.object();
                    while let Some(key) = json.key(&mut object) {
                        if key == b"c" { json.take_into(&mut found[2]) } else { json.skip() }
                    }
                }
            }
            _ => json.skip(),
        }
    }
}

/// The same, as a wide job has it.
const TREE: Tree = Tree { path: None, paths: &[0, 1, 2, 3], keys: &[(b"a", Tree::leaf(0)), (b"b", B)], indexes: &[] };
const B: Tree =
    Tree { path: Some(1), paths: &[1, 2, 3], keys: &[(b"c", Tree::leaf(2))], indexes: &[(1, Tree::leaf(3))] };

impl<const KIND: usize> Encode for Codec<KIND> {
    type Row<'a> = [Option<Text<'a>>; 4];
    const WIDE: bool = KIND != LINES;

    #[inline(always)]
    fn encode(&self, row: &Self::Row<'_>, out: &mut Out<impl Level>) {
        out.open(b"[");
        for &cell in row {
            out.item(b"");
            out.json(cell);
        }
        out.raw(b"]\n");
    }
}

pub fn format(kind: usize) -> Arc<dyn Format> {
    match kind {
        LINES => Arc::new(Json(Codec::<LINES>)),
        DOCUMENT => Arc::new(Json(Codec::<DOCUMENT>)),
        _ => Arc::new(Json(Codec::<NESTED>)),
    }
}

/// Asserts that the file gives what serde_json finds in it, however it is read, and on every instruction set.
pub fn check(kind: usize, file: &[u8], way: &Way) {
    let context = || format!("kind {kind}, {way:?}, on {}", file.escape_ascii());
    let [mut outcome, other] = [&Way::default(), way].map(|way| run(&format(kind), &[file], way));
    if outcome.failure.is_some() {
        // A source's fault may overtake records that were read just before it.
        let (one, another) = (&outcome.output, &other.output);
        assert!(other.failure.is_some() && (one.starts_with(another) || another.starts_with(one)), "{}", context());
    } else {
        assert_eq!(other, outcome, "{}", context());
    }
    let text = &Buffer::from(file);
    all_convert_alike(file, |isa, converted| isa.run(Conversion { job: &Codec::<LINES>, text, last: true, converted }));

    // serde_json passes over any depth, and is given UTF-8 alone.
    let may_be_too_deep = file.iter().filter(|byte| b"[{".contains(byte)).count() > 128;
    let is_refused_for_depth = |why: &String| may_be_too_deep && why.contains("128 levels");
    let mut reasons = outcome.rejects.iter().map(|reject| &reject.reason).chain(&outcome.failure);
    let is_utf8 = encoding_rs::Encoding::for_bom(file).is_none() && (kind == LINES || str::from_utf8(file).is_ok());
    if is_no_text(file) || !is_utf8 || reasons.any(is_refused_for_depth) {
        return;
    }
    for reject in &mut outcome.rejects {
        (reject.reason, reject.column) = Default::default();
    }
    assert_eq!(outcome.failure.is_none().then_some(outcome), model(kind, file), "{}", context());
}

/// `None` where the job must fail.
fn model(kind: usize, file: &[u8]) -> Option<Outcome> {
    let mut outcome = Outcome::default();
    let is_blank = |text: &[u8]| text.iter().all(|byte| b" \t\r\n".contains(byte));
    let records: Vec<&[u8]> = if kind == LINES {
        let (blank, lines): (Vec<_>, _) = file.split_inclusive(|&byte| byte == b'\n').partition(|line| is_blank(line));
        outcome.skipped = blank.len() as u64;
        let lines = lines.into_iter().map(|line| line.strip_suffix(b"\n").unwrap_or(line));
        lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect()
    } else {
        let mut value: &RawValue = serde_json::from_slice(file).ok()?;
        if kind == NESTED {
            value = *elements(member(value, "d").ok()??)?.get(1)?;
        }
        let records = elements(value).unwrap_or(if value.get() == "null" { vec![] } else { vec![value] });
        records.iter().map(|record| record.get().as_bytes()).collect()
    };
    for record in records {
        let before = &file[..record.as_ptr().addr() - file.as_ptr().addr()];
        match row(kind, record) {
            Some(row) => outcome.output += &format!("{}\n", serde_json::json!(row)),
            None => outcome.rejects.push(Reject {
                line: Some(before.split(|&byte| byte == b'\n').count() as u64),
                offset: before.len() as u64,
                column: Default::default(),
                reason: String::new(),
                raw: readable(record),
            }),
        }
    }
    Some(outcome)
}

/// `None` for a dirty record.
fn row(kind: usize, record: &[u8]) -> Option<Vec<Option<String>>> {
    let record: &RawValue = serde_json::from_str(str::from_utf8(record).ok()?).ok()?;
    record.get().starts_with('{').then_some(())?;
    let (a, b) = (member(record, "a").ok()?, member(record, "b").ok()?);
    let values = match b {
        Some(b) if kind != NESTED => [a, Some(b), member(b, "c").ok()?, elements(b).and_then(|b| b.get(1).copied())],
        _ if kind != NESTED => [a, None, None, None],
        _ => [Some(a?), Some(b?), None, None],
    };
    let text = |value: Option<&RawValue>| match value.map(RawValue::get) {
        None | Some("null") => Some(None),
        Some(text) if text.starts_with('"') => serde_json::from_str(text).ok(),
        Some(text) => Some(Some(text.into())),
    };
    values.into_iter().map(text).collect()
}

fn elements(array: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(array.get()).ok()
}

struct Twice;

fn member<'a>(object: &'a RawValue, key: &str) -> Result<Option<&'a RawValue>, Twice> {
    let Members(members) = serde_json::from_str(object.get()).unwrap_or_default();
    let is_wanted = |name: &RawValue| serde_json::from_str::<String>(name.get()).is_ok_and(|name| name == key);
    let mut values = members.into_iter().filter(|(name, _)| is_wanted(name)).map(|(_, value)| value);
    let first = values.next();
    values.next().map_or(Ok(first), |_| Err(Twice))
}

/// An object's keys and values, doubled ones too.
#[derive(Default)]
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}
