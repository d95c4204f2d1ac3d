//! Numbered records, in each form that a job can read.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

pub fn csv(ids: Range<u64>) -> String {
    ids.map(|id| format!("{id},row {id}\n")).collect()
}

/// As [`csv`], with no number where each of the `dirty` ids should be.
pub fn csv_with_dirty(ids: Range<u64>, dirty: &[u64]) -> String {
    ids.map(|id| format!("{}{id},row {id}\n", if dirty.contains(&id) { "x" } else { "" })).collect()
}

pub fn records(ids: Range<u64>) -> Vec<Value> {
    ids.map(|id| json!({"id": id, "text": format!("row {id}")})).collect()
}

pub fn jsonl(ids: Range<u64>) -> String {
    records(ids).iter().map(|record| format!("{record}\n")).collect()
}

pub fn ids(ids: Range<u64>) -> Vec<u64> {
    ids_but(ids, &[])
}

pub fn ids_but(ids: Range<u64>, left_out: &[u64]) -> Vec<u64> {
    ids.filter(|id| !left_out.contains(id)).collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn gunzip(bytes: &[u8]) -> String {
    let mut text = String::new();
    MultiGzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

pub fn zip(entries: &[String]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (index, text) in entries.iter().enumerate() {
        archive.start_file(format!("{index}.csv"), SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
