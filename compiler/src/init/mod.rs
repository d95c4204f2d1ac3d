//! `jobc init`: from a sample of a file to a job that reads it.
//!
//! The sample is fetched, split and typed by the runtime, so the job will see what was seen here.
//! Whatever the sample does not prove is left as it stands, or is chosen with a comment that says so.

mod dates;
mod draft;
mod json;
mod layout;
mod location;
mod names;
mod numbers;
mod partial;
mod sample;
mod table;
mod types;

use std::collections::BTreeMap;

use self::draft::{Column, Keys};
use self::location::Location;
use self::sample::Sample;
use crate::{Error, Result};

/// The text of a job that reads the URL or file `source`, and posts its records `to` a URL or else prints them.
pub fn job(source: &str, to: Option<&str>, encoding: Option<&str>) -> Result<String> {
    let location = Location::new(source)?;
    let target = to.map(location::target).transpose()?;
    let sample = Sample::take(&location, encoding)?;
    let reading = if json::is_json(&sample) { json::read(&sample) } else { table::read(&sample) };
    let reading = reading.map_err(|error| error.within(&sample.name))?;

    let (step_type, mut reader) = match &reading.document {
        Some(document) if location.is_api() && sample.keys.is_empty() => {
            ("restapi", location.api_keys(document, sample.is_whole))
        }
        _ => {
            let (step_type, mut keys) = location.file_keys();
            keys.extend(sample.keys);
            if reading.document.is_some() {
                keys.set("fileFormat", "json");
            }
            (step_type, keys)
        }
    };
    reader.extend(reading.keys);
    reader.columns(reading.columns.iter().map(Column::to_read));

    let extent = if sample.is_whole { "a whole file" } else { "the start of a file" };
    let preface = format!(
        "Written by `jobc init` from {extent} (records sampled: {}). A value that does not fit its type stops the \
         job. To see the output without sending it, run the job with --dry-run.",
        reading.records
    );
    checked(draft::job(&preface, (step_type, reader), writer(target, &reading.columns)))
}

/// What a sample showed about its records.
struct Reading {
    keys: Keys,
    columns: Vec<Column>,
    records: usize,
    /// Set when they lie in one JSON document.
    document: Option<json::Document>,
}

fn writer(target: Option<Keys>, columns: &[Column]) -> (&'static str, Keys) {
    let Some(mut keys) = target else { return ("stream", Keys::default()) };
    keys.set("method", "post");
    keys.note("Each request is an array of records. `oneData` sends each record alone.");
    keys.set("dataMode", "multiData");
    keys.set("batchSize", 512);
    keys.note("These pair up with the reader's columns by position. A name such as `a.b` nests its value.");
    keys.columns(columns.iter().map(Column::to_write));
    ("restapi", keys)
}

/// A sample can go past a limit that only the checker knows.
fn checked(job: String) -> Result<String> {
    let diagnostics = crate::job::check("job", &job, &BTreeMap::new()).diagnostics;
    if !diagnostics.has_errors() {
        return Ok(job);
    }
    let faults = diagnostics.to_json();
    let first = faults.iter().find(|fault| fault["severity"] == "error");
    let text = |key: &str| first.and_then(|fault| fault[key].as_str()).unwrap_or_default();
    Err(Error::usage(format!("no job can be written for this: {}; {}", text("message"), text("help"))))
}
