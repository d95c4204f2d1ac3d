//! JSON: where its records are, and the paths in them.

use indexmap::IndexMap;
use serde_json::Value;

use super::draft::{Choice, Column, Keys, shown};
use super::sample::Sample;
use super::{Reading, dates, names, partial};
use crate::{Error, Result};

/// An object within a record that has more keys than this is a table of its own, whose keys are data.
const MOST_MEMBERS: usize = 100;
/// What lies below a path of this many bytes is taken as one value. Each column repeats its path.
const LONGEST_PATH: usize = 500;
/// Keys under which APIs put their records.
const RECORD_KEYS: [&str; 5] = ["data", "items", "rows", "records", "results"];
const PAGING_WORDS: [&str; 5] = ["next", "cursor", "page", "more", "offset"];

pub struct Document {
    /// It holds a list of records, and is not itself the one record.
    pub is_list: bool,
    /// A value beside the records whose name speaks of paging.
    pub paging_path: Option<String>,
}

/// Goes by the file's name or its opening. A header such as `[id],[name]` is not JSON.
pub fn is_json(sample: &Sample) -> bool {
    let text = sample.text.trim_start();
    let opens_value = |c: char| c.is_ascii_digit() || "{[]\"".contains(c);
    sample.is_named(&["json", "jsonl", "ndjson"])
        || text.starts_with('{')
        || text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(opens_value))
}

pub fn read(sample: &Sample) -> Result<Reading> {
    let mut keys = Keys::default();
    let (records, document) = match lines(sample, &mut keys) {
        Some(records) => (records, None),
        None => document(sample, &mut keys).map(|(records, document)| (records, Some(document)))?,
    };
    let mut fields = Fields { records: records.len(), ..Fields::default() };
    let records: Vec<_> = records.iter().collect();
    if records.iter().all(|record| record.is_array()) {
        fields.add_elements(&records);
    } else {
        fields.add_members("", &records);
    }
    if records.is_empty() {
        return Err(sample.lacks_records());
    } else if fields.columns.is_empty() {
        return Err(Error::failed("its records have no named values; each must be an object or an array"));
    }
    if fields.has_gaps {
        keys.note("Some records lack some of the paths. Without this, those would be dirty.");
        keys.set("dirtyData", "null");
    }
    if fields.has_empty_key {
        keys.note("No path can name the records' empty key, so its value is not read.");
    }
    Ok(Reading { keys, columns: fields.columns, records: records.len(), document })
}

/// The records of a file that has one on each line.
fn lines(sample: &Sample, keys: &mut Keys) -> Option<Vec<Value>> {
    let mut lines: Vec<_> = (1..).zip(sample.text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    if lines.len() == 1 && !sample.is_named(&["jsonl", "ndjson"]) {
        return None;
    }
    lines.truncate(lines.len().saturating_sub(usize::from(!sample.is_whole)));
    let (mut records, mut broken) = (Vec::new(), None);
    for &(number, line) in &lines {
        match serde_json::from_str(line) {
            Ok(record @ (Value::Object(_) | Value::Array(_))) => records.push(record),
            _ => broken = broken.or(Some(number)),
        }
    }
    if records.len() * 2 <= lines.len() {
        return None;
    }
    keys.set("fileFormat", "jsonl");
    if let Some(number) = broken {
        keys.note(format!("Line {number} is not a JSON record, so it is dirty. Mend it, or raise `errorLimit`."));
    }
    Some(records)
}

/// The records of one document: the likeliest list of them, or else itself.
fn document(sample: &Sample, keys: &mut Keys) -> Result<(Vec<Value>, Document)> {
    if sample.text.trim().is_empty() {
        return Err(sample.lacks_records());
    }
    let (top, outcome) = partial::parse(&sample.text);
    if let Some(error) = outcome.err().filter(|error| sample.is_whole || !error.is_eof()) {
        return Err(Error::failed(format!("it is neither JSON nor JSON lines: {error}; mend it there")));
    }
    let mut places = Vec::new();
    walk(String::new(), &top, &mut places);
    let is_paging = |path: &&String| PAGING_WORDS.iter().any(|word| path.to_lowercase().contains(word));
    let paging_path =
        places.iter().filter(|(_, value)| !value.is_array()).map(|(path, _)| path).find(is_paging).cloned();

    let holds_records = |path: &str, items: &[Value]| {
        path.is_empty() || items.first().is_none_or(|item| item.is_object() || item.is_array())
    };
    let lists = places.iter().filter_map(|(path, value)| Some((path, value.as_array()?)));
    let lists: Vec<_> = lists.filter(|(path, items)| holds_records(path, items)).collect();
    let is_named_so = |path: &str| RECORD_KEYS.contains(&&*path.rsplit('.').next().unwrap_or(path).to_lowercase());
    let likeliest = lists.iter().rev().max_by_key(|(path, items)| (is_named_so(path), items.len()));
    // An empty list beside plain values is a field of the one record, unless its name says otherwise.
    let is_field = |path: &str, items: &[Value]| items.is_empty() && !is_named_so(path) && lists.len() < places.len();
    let Some(&(path, items)) = likeliest.filter(|(path, items)| !is_field(path, items)) else {
        if let Some((path, _)) = likeliest {
            let path = shown(path);
            keys.note(format!("Read as one record. If the empty list {path} is for records, sample some."));
        }
        let records = if sample.is_whole { vec![top.clone()] } else { Vec::new() };
        return Ok((records, Document { is_list: false, paging_path }));
    };
    if !path.is_empty() {
        let others = lists.iter().filter(|list| list.0 != path).take(5);
        let others: Vec<_> = others.map(|(path, _)| format!(" There is another at {}.", shown(path))).collect();
        keys.note(format!("The likeliest list of records. Nothing outside it is read.{}", others.concat()));
        keys.set("dataPath", &**path);
    }
    // The last of a cut sample may lack its end.
    let whole = items.len().saturating_sub(usize::from(!sample.is_whole));
    Ok((items[..whole].to_vec(), Document { is_list: true, paging_path }))
}

/// Lists the values that are reached through objects alone.
fn walk<'a>(path: String, value: &'a Value, places: &mut Vec<(String, &'a Value)>) {
    let Some(members) = value.as_object().filter(|_| path.len() < LONGEST_PATH) else {
        return places.push((path, value));
    };
    for (key, member) in members.iter().filter(|(key, _)| !key.is_empty()) {
        walk(names::path(&path, key), member, places);
    }
}

#[derive(Default)]
struct Fields {
    records: usize,
    columns: Vec<Column>,
    has_gaps: bool,
    has_empty_key: bool,
}

impl Fields {
    fn add_elements(&mut self, records: &[&Value]) {
        let mut elements: IndexMap<usize, Vec<&Value>> = IndexMap::new();
        for (index, element) in records.iter().filter_map(|it| it.as_array()).flat_map(|it| it.iter().enumerate()) {
            elements.entry(index).or_default().push(element);
        }
        for (index, values) in elements {
            self.add_column(format!("[{index}]"), names::numbered(index), &values);
        }
    }

    fn add_members(&mut self, parent: &str, values: &[&Value]) {
        for (key, values) in members(values) {
            let (path, inner) = (names::path(parent, key), members(&values));
            let are_objects = values.iter().all(|value| value.is_object() || value.is_null());
            let can_name = path.len() < LONGEST_PATH && !inner.contains_key("");
            if key.is_empty() {
                self.has_empty_key = true;
            } else if are_objects && can_name && (1..=MOST_MEMBERS).contains(&inner.len()) {
                self.add_members(&path, &values);
            } else {
                self.add_column(path.clone(), path, &values);
            }
        }
    }

    fn add_column(&mut self, path: String, name: String, values: &[&Value]) {
        self.has_gaps |= values.len() < self.records;
        let values: Vec<_> = values.iter().copied().filter(|value| !value.is_null()).collect();
        self.columns.push(Column { source: ("name", path.into()), name, choice: choose(&values) });
    }
}

/// The values under each key of some objects.
fn members<'a>(objects: &[&'a Value]) -> IndexMap<&'a str, Vec<&'a Value>> {
    let mut members: IndexMap<_, Vec<_>> = IndexMap::new();
    for (key, value) in objects.iter().filter_map(|object| object.as_object()).flatten() {
        members.entry(key.as_str()).or_default().push(value);
    }
    members
}

/// JSON has types of its own, so digits in a string stay a string.
fn choose(values: &[&Value]) -> Choice {
    let all = |test: fn(&Value) -> bool| values.iter().all(|value| test(value));
    if values.is_empty() {
        Choice::STRING.noting("Always null in the sample. Any other value is read as its JSON text.")
    } else if all(Value::is_i64) {
        Choice::of("long")
    } else if all(Value::is_number) {
        Choice::of("double")
    } else if all(Value::is_boolean) {
        Choice::of("boolean")
    } else if let Some(texts) = values.iter().map(|value| value.as_str()).collect::<Option<Vec<_>>>() {
        let has_marks = texts.iter().all(|text| text.contains(|c: char| !c.is_ascii_digit()));
        dates::choose(&texts).filter(|_| has_marks).unwrap_or(Choice::STRING)
    } else if values.iter().any(|value| value.is_array() || value.is_object()) {
        Choice::STRING.noting("Read as its JSON text. A path such as `a[0].b` picks a value out of it.")
    } else {
        Choice::STRING.noting("The sample mixes types here, so all are read as text.")
    }
}
