//! Where a batch's records came from, should the target refuse one. Lines are worked out only then.

use std::ops::Range;
use std::sync::Arc;

use crate::format::Mark;
use crate::ledger::Reject;
use crate::pipeline::{File, Locator, Passage, Place};
use crate::sink::Records;

/// The text of records that follow one another in a file. All the batches that they go into share it.
pub struct Excerpt {
    /// The first one's number in the run, its place in its file, and where its output starts in its chunk.
    record: u64,
    place: Place,
    output_start: usize,
    file: Arc<File>,
    text: Vec<u8>,
    raw: Option<Vec<u8>>,
    /// As they were in their chunk.
    marks: Vec<Mark>,
}

impl Excerpt {
    /// Of all of `records`, which are not none.
    pub fn of(records: &mut Records) -> Arc<Self> {
        let Records { converted, range, .. } = records;
        let start = converted.marks[range.start].start as usize;
        let (place, mut passage) = records.locator.locate(start);
        if let Some(next) = converted.marks.get(range.end) {
            (passage, _) = passage.split_at(next.start as usize - start);
        }
        Arc::new(Self {
            record: records.point.record,
            place,
            output_start: converted.start_of(range.start),
            file: records.file.clone(),
            text: passage.text.to_vec(),
            raw: passage.raw().map(<[u8]>::to_vec),
            marks: converted.marks[range.clone()].to_vec(),
        })
    }

    fn output_before(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(self.output_start, |before| self.marks[before].end)
    }

    fn text(&self, at: usize) -> Range<usize> {
        let (mark, base) = (self.marks[at], self.marks[0].start);
        (mark.start - base) as usize..(mark.stop - base) as usize
    }
}

#[derive(Default)]
pub struct Origins {
    stretches: Vec<Stretch>,
    count: usize,
    footprint: usize,
}

/// Some of an excerpt's records, from `at` on.
struct Stretch {
    excerpt: Arc<Excerpt>,
    at: usize,
    /// The first one's place in its batch, and in the batch's body.
    index: usize,
    offset: usize,
}

impl Origins {
    /// Notes the first `count` of `records`, which lie in `excerpt` and go to `offset` in the body.
    pub fn add(&mut self, excerpt: &Arc<Excerpt>, records: &Records, count: usize, offset: usize) {
        let at = (records.point.record - excerpt.record) as usize;
        self.stretches.push(Stretch { excerpt: excerpt.clone(), at, index: self.count, offset });
        self.count += count;
        let share = (excerpt.text.len() + excerpt.raw.as_ref().map_or(0, Vec::len)).div_ceil(excerpt.marks.len());
        self.footprint += count * (share + size_of::<Mark>()) + size_of::<(Stretch, Excerpt)>();
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// About how much memory it holds.
    pub fn footprint(&self) -> usize {
        self.footprint
    }

    /// The stretch that holds the batch's record `index`, and that record's place in the stretch's excerpt.
    fn find(&self, index: usize) -> (&Stretch, usize) {
        let stretch = &self.stretches[self.stretches.partition_point(|stretch| stretch.index <= index) - 1];
        (stretch, stretch.at + index - stretch.index)
    }

    /// Where in the body the record `index` starts; for one past the last, where that ends.
    pub fn offset(&self, index: usize) -> usize {
        let (Stretch { excerpt, at: first, offset, .. }, at) = self.find(index);
        offset + excerpt.output_before(at) - excerpt.output_before(*first)
    }

    /// Its number in the run.
    pub fn record(&self, index: usize) -> u64 {
        let (Stretch { excerpt, .. }, at) = self.find(index);
        excerpt.record + at as u64
    }

    pub fn raw(&self, index: usize) -> &[u8] {
        let (Stretch { excerpt, .. }, at) = self.find(index);
        &excerpt.text[excerpt.text(at)]
    }

    pub fn reject<'a>(&'a self, index: usize, reason: &'a str) -> Reject<'a> {
        let (Stretch { excerpt, .. }, at) = self.find(index);
        let Excerpt { place, file, text, raw, .. } = &**excerpt;
        let passage = raw.as_ref().map_or(Passage::utf8(text), |raw| Passage::decoded(raw, text));
        let (place, _) = Locator::new(&*file.format, passage, *place).locate(excerpt.text(at).start);
        Reject { source: &file.name, place, record: self.record(index), column: None, reason, raw: self.raw(index) }
    }
}
