//! What a row function leaves behind: the records' bytes, and what the pipeline must know of each.

use serde::Serialize;

use crate::cell::{Fault, Scratch};
use crate::encode::{Encode, Out};
use crate::simd::Level;

/// Past these a conversion pauses, so that a job which makes much from little stays in bounded memory.
const ENOUGH_BYTES: usize = 1 << 20;
const ENOUGH_DIRTY: usize = 2000;

#[derive(Default)]
pub struct Converted {
    /// Longer than what is in use, and all initialised.
    storage: Vec<u8>,
    /// One for each record, dirty ones too.
    pub marks: Vec<Mark>,
    /// In order.
    pub dirty: Vec<Dirty>,
    /// For each blank row, the number of records before it.
    pub blank_rows: Vec<u32>,
    /// The text that was dealt with. The rest is an unfinished record, unless the conversion `is_full`.
    pub consumed: usize,
    /// The lines in that text, where the format knows without counting.
    pub lines: Option<u64>,
    /// What is wrong at `consumed`, that ends the job.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    /// Where the record's text starts and stops, less its line end.
    pub start: u32,
    pub stop: u32,
    /// Where its output ends. A dirty record has none.
    pub end: usize,
}

#[derive(Debug)]
pub struct Dirty {
    /// Its place in `marks`.
    pub record: usize,
    pub column: Option<Column>,
    pub reason: String,
}

/// A cell, as the job names it.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
pub enum Column {
    Index(usize),
    Name(&'static str),
}

impl std::fmt::Display for Column {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Index(index) => write!(f, "column {index}"),
            Self::Name(name) => write!(f, "column `{name}`"),
        }
    }
}

impl Converted {
    pub fn clear(&mut self) {
        self.marks.clear();
        self.dirty.clear();
        self.blank_rows.clear();
        (self.consumed, self.lines, self.failure) = (0, None, None);
    }

    /// Where the output of record number `record` starts.
    pub fn start_of(&self, record: usize) -> usize {
        record.checked_sub(1).map_or(0, |before| self.marks[before].end)
    }

    pub fn output(&self, records: std::ops::Range<usize>) -> &[u8] {
        &self.storage[self.start_of(records.start)..self.start_of(records.end)]
    }

    pub fn output_len(&self) -> usize {
        self.start_of(self.marks.len())
    }

    /// The memory that its output holds.
    pub fn size(&self) -> usize {
        self.storage.len()
    }

    pub fn is_full(&self) -> bool {
        self.output_len() >= ENOUGH_BYTES || self.dirty.len() >= ENOUGH_DIRTY
    }

    /// Makes more room, after a row did not fit.
    pub fn grow(&mut self) {
        let free = self.storage.len() - self.output_len();
        self.storage.resize(self.storage.len() + (2 * free).max(64 << 10), 0);
    }

    /// Rewrites each clean record's output. A record that `rewrite` refuses becomes dirty.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&[u8], &mut Vec<u8>) -> Result<(), String>) {
        let (mut rewritten, mut start) = (Vec::with_capacity(self.storage.len()), 0);
        for (record, mark) in self.marks.iter_mut().enumerate() {
            let before = rewritten.len();
            if let Err(reason) = rewrite(&self.storage[start..mark.end], &mut rewritten) {
                rewritten.truncate(before);
                self.dirty.push(Dirty { record, column: None, reason });
            }
            start = std::mem::replace(&mut mark.end, rewritten.len());
        }
        self.dirty.sort_by_key(|dirty| dirty.record);
        rewritten.resize(rewritten.len().max(self.storage.len()), 0);
        self.storage = rewritten;
    }

    /// Opens it for more rows.
    #[inline(always)]
    pub fn rows(&mut self) -> Rows<'_> {
        Rows {
            end: self.output_len(),
            storage: &mut self.storage,
            marks: &mut self.marks,
            dirty: &mut self.dirty,
            blank_rows: &mut self.blank_rows,
        }
    }
}

/// Where a format's row loop puts each record.
pub struct Rows<'a> {
    storage: &'a mut [u8],
    end: usize,
    marks: &'a mut Vec<Mark>,
    dirty: &'a mut Vec<Dirty>,
    blank_rows: &'a mut Vec<u32>,
}

impl Rows<'_> {
    /// Encodes a decoded row or, if it had a fault, rejects it under the name that `column` gives.
    ///
    /// On `false` the row did not fit: [`Converted::grow`], and decode it again.
    #[inline(always)]
    #[must_use]
    pub fn push<J: Encode>(
        &mut self,
        (job, level, scratch): (&J, impl Level, &Scratch),
        row: &J::Row<'_>,
        (start, stop): (u32, u32),
        column: impl FnOnce(usize) -> Column,
    ) -> bool {
        let mut out = Out::new(&mut self.storage[self.end..], level, scratch);
        let room = out.room_left();
        job.encode(row, &mut out);
        let room_left = out.room_left();
        if scratch.is_faulty() {
            std::hint::cold_path();
            if let Some(fault) = scratch.take_fault() {
                let column = if fault.in_writer { Column::Index(fault.column) } else { column(fault.column) };
                self.reject((start, stop), Some(column), describe(column, &fault));
            }
            return true;
        }
        if room_left > 0 {
            self.end += room - room_left;
            self.marks.push(Mark { start, stop, end: self.end });
        }
        room_left > 0
    }

    #[inline(always)]
    pub fn reject(&mut self, (start, stop): (u32, u32), column: Option<Column>, reason: String) {
        self.dirty.push(Dirty { record: self.marks.len(), column, reason });
        self.marks.push(Mark { start, stop, end: self.end });
    }

    #[inline(always)]
    pub fn blank(&mut self) {
        self.blank_rows.push(self.marks.len() as u32);
    }
}

#[cold]
fn describe(column: Column, fault: &Fault) -> String {
    let side = if fault.in_writer { "the writer's " } else { "" };
    match &*fault.value {
        "" => format!("{side}{column} {}", fault.why),
        value => format!("{side}{column}: {value:?} {}", fault.why),
    }
}
