//! Where a batch's records came from, should the target refuse one. Lines are worked out only then.

use std::sync::Arc;

use crate::format::Mark;
use crate::ledger::Reject;
use crate::pipeline::{File, Locator, Passage, Place};
use crate::sink::Records;

#[derive(Default)]
pub struct Origins(Vec<Excerpt>);

/// The text of records that follow one another in a file.
struct Excerpt {
    /// The first one's place in its batch, its number in the run, and its place in its file.
    index: usize,
    record: u64,
    place: Place,
    file: Arc<File>,
    text: Vec<u8>,
    raw: Option<Vec<u8>>,
    /// As they were in their chunk.
    marks: Vec<Mark>,
}

impl Origins {
    /// Notes the first `count` of `records`, which is not 0.
    pub fn add(&mut self, records: &mut Records, count: usize) {
        let marks = records.converted.marks[records.range.start..][..count].to_vec();
        let (first, last) = (marks[0], marks[count - 1]);
        let (place, passage) = records.locator.locate(first.start as usize);
        self.0.push(Excerpt {
            index: self.0.last().map_or(0, |before| before.index + before.marks.len()),
            record: records.point.record,
            place,
            file: records.file.clone(),
            text: passage.text[..(last.stop - first.start) as usize].to_vec(),
            raw: passage.raw().map(|raw| raw[..passage.raw_len((last.start - first.start) as usize)].to_vec()),
            marks,
        });
    }

    pub fn footprint(&self) -> usize {
        self.0.iter().map(|excerpt| excerpt.text.len() + size_of_val(&excerpt.marks[..])).sum()
    }

    fn excerpt(&self, index: usize) -> &Excerpt {
        &self.0[self.0.partition_point(|excerpt| excerpt.index <= index) - 1]
    }

    /// The number in the run of the batch's record `index`.
    pub fn record(&self, index: usize) -> u64 {
        let excerpt = self.excerpt(index);
        excerpt.record + (index - excerpt.index) as u64
    }

    pub fn raw(&self, index: usize) -> &[u8] {
        let excerpt = self.excerpt(index);
        let (mark, base) = (excerpt.marks[index - excerpt.index], excerpt.marks[0].start);
        &excerpt.text[(mark.start - base) as usize..(mark.stop - base) as usize]
    }

    pub fn reject<'a>(&'a self, index: usize, reason: &'a str) -> Reject<'a> {
        let Excerpt { index: first, place, file, text, raw, marks, .. } = self.excerpt(index);
        let passage = raw.as_ref().map_or(Passage::utf8(text), |raw| Passage::decoded(raw, text));
        let start = marks[index - first].start - marks[0].start;
        let (place, _) = Locator::new(&*file.format, passage, *place).locate(start as usize);
        Reject { source: &file.name, place, record: self.record(index), column: None, reason, raw: self.raw(index) }
    }
}
