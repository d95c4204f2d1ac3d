//! Records that a sink keeps beyond their chunk's turn: their output, and their text should one be refused later.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::{Chunk, File, Locator, Passage, Place};
use crate::format::Mark;
use crate::ledger::Reject;
use crate::sink::Records;

/// Clean records that follow one another in a file, numbered from 0.
pub struct Excerpt {
    /// The first one's number in the run, and its place in its file.
    pub first: u64,
    place: Place,
    file: Arc<File>,
    text: Bytes,
    raw: Option<Bytes>,
    output: Bytes,
    /// As they were in their chunk, where the output started at `output_start`.
    marks: Vec<Mark>,
    output_start: usize,
}

/// One of a chunk's buffers. The chunk is not filled again while this lives.
struct Loan(Arc<Chunk>, fn(&Chunk) -> &[u8]);

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        self.1(&self.0)
    }
}

impl Excerpt {
    /// Of all of `records`, which are not none.
    pub fn of(records: &mut Records) -> Self {
        let (chunk, range) = (records.chunk, records.range.clone());
        let (marks, output) = (&chunk.converted.marks, chunk.converted.output(range.clone()));
        let start = marks[range.start].start as usize;
        let (place, mut passage) = records.locator.locate(start);
        let stop = marks[range.end - 1].stop as usize - start;
        if let Some(line_end) = records.file.format.line_end().after_first(&passage.text[stop..]) {
            (passage, _) = passage.split_at(stop + line_end);
        }
        // A few records are copied, or they would hold all of a chunk's memory.
        let borrows = 2 * (passage.text.len() + passage.raw().map_or(0, <[u8]>::len) + output.len()) >= chunk.size();
        let keep = |part: &[u8], buffer: fn(&Chunk) -> &[u8]| match borrows {
            true => Bytes::from_owner(Loan(chunk.clone(), buffer)).slice_ref(part),
            false => Bytes::copy_from_slice(part),
        };
        Self {
            first: records.point.record,
            place,
            file: records.file.clone(),
            text: keep(passage.text, if passage.raw().is_some() { |chunk| &chunk.decoded } else { |chunk| &chunk.raw }),
            raw: passage.raw().map(|raw| keep(raw, |chunk| &chunk.raw)),
            output: keep(output, |chunk| chunk.converted.output(0..chunk.converted.marks.len())),
            output_start: chunk.converted.start_of(range.start),
            marks: marks[range].to_vec(),
        }
    }

    /// About how much memory some of its records hold.
    pub fn footprint(&self, records: Range<usize>) -> usize {
        let input = self.text.len() + self.raw.as_ref().map_or(0, Bytes::len);
        let share = (input + size_of::<Self>()).div_ceil(self.marks.len()) + size_of::<Mark>();
        records.len() * share + self.output_span(records).len()
    }

    pub fn output(&self, records: Range<usize>) -> Bytes {
        self.output.slice(self.output_span(records))
    }

    fn output_span(&self, records: Range<usize>) -> Range<usize> {
        let before = |at: usize| at.checked_sub(1).map_or(0, |last| self.marks[last].end - self.output_start);
        before(records.start)..before(records.end)
    }

    pub fn text(&self, record: usize) -> &[u8] {
        &self.text[self.text_span(record)]
    }

    fn text_span(&self, record: usize) -> Range<usize> {
        let (mark, base) = (self.marks[record], self.marks[0].start);
        (mark.start - base) as usize..(mark.stop - base) as usize
    }

    /// Only now is its line worked out.
    pub fn reject<'a>(&'a self, record: usize, reason: &'a str) -> Reject<'a> {
        let Self { file, text, raw, .. } = self;
        let passage = raw.as_ref().map_or(Passage::utf8(text), |raw| Passage::decoded(raw, text));
        let (place, _) = Locator::new(&*file.format, passage, self.place).locate(self.text_span(record).start);
        let (raw, record) = (self.text(record), self.first + record as u64);
        Reject { source: &file.name, place, record, column: None, reason, raw }
    }
}
