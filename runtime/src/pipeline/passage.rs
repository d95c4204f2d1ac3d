//! From a place in decoded text to a line and an offset in its file.

use serde::{Deserialize, Serialize};

use crate::format::Format;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub offset: u64,
    /// From 1. A shard that starts in mid-file does not know it.
    pub line: Option<u64>,
}

impl Place {
    pub fn after(self, bytes: usize, lines: u64) -> Self {
        Self { offset: self.offset + bytes as u64, line: self.line.map(|line| line + lines) }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}"),
            None => write!(f, "byte {}", self.offset),
        }
    }
}

/// Some lines of a file.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub text: &'a [u8],
    /// The file's own bytes, where they are not UTF-8.
    raw: Option<&'a [u8]>,
}

impl<'a> Passage<'a> {
    pub fn utf8(text: &'a [u8]) -> Self {
        Self { text, raw: None }
    }

    pub fn decoded(raw: &'a [u8], text: &'a [u8]) -> Self {
        Self { text, raw: Some(raw) }
    }

    pub fn raw(self) -> Option<&'a [u8]> {
        self.raw
    }

    /// How many of the file's bytes lie before `at`, which starts a line or ends the text.
    ///
    /// The byte before it ends a line, and decoding neither makes nor takes such bytes, so they can be counted off.
    pub fn raw_len(self, at: usize) -> usize {
        match (self.raw, self.text[..at].last()) {
            (Some(raw), _) if at == self.text.len() => raw.len(),
            (Some(raw), Some(&byte)) => {
                let before = memchr::memchr_iter(byte, &self.text[..at]).count() - 1;
                memchr::memchr_iter(byte, raw).nth(before).map_or(raw.len(), |found| found + 1)
            }
            _ => at,
        }
    }

    pub fn split_at(self, at: usize) -> (Self, Self) {
        let (before, after) = self.text.split_at(at);
        let (raw_before, raw_after) = self.raw.map(|raw| raw.split_at(self.raw_len(at))).unzip();
        (Self { text: before, raw: raw_before }, Self { text: after, raw: raw_after })
    }
}

/// Walks forward through a passage, so that locating many records costs one pass.
pub struct Locator<'a> {
    format: &'a dyn Format,
    rest: Passage<'a>,
    passed: usize,
    place: Place,
}

impl<'a> Locator<'a> {
    pub fn new(format: &'a dyn Format, passage: Passage<'a>, place: Place) -> Self {
        Self { format, rest: passage, passed: 0, place }
    }

    /// The place of the record that starts at `at`, and the passage from there on.
    pub fn locate(&mut self, at: usize) -> (Place, Passage<'a>) {
        let passed;
        (passed, self.rest) = self.rest.split_at(at - self.passed);
        self.passed = at;
        self.place = self.place.after(passed.raw.unwrap_or(passed.text).len(), self.format.count_lines(passed.text));
        (self.place, self.rest)
    }
}
