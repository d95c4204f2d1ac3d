//! The records of one request, kept so that they can be halved and refused one by one.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use crate::http::Payload;
use crate::ledger::{Point, Reject};
use crate::pipeline::Excerpt;
use crate::sink::Records;

/// What surrounds the records. Each of them ends in a one-byte separator: a comma, or NDJSON's line feed.
#[derive(Clone)]
pub struct Envelope {
    pub before: Bytes,
    pub after: Bytes,
    pub keeps_last_separator: bool,
}

impl Envelope {
    /// How many bytes of records fit in a body of `bytes`.
    pub fn room_within(&self, bytes: usize) -> usize {
        bytes
            .saturating_add(usize::from(!self.keeps_last_separator))
            .saturating_sub(self.before.len() + self.after.len())
    }
}

#[derive(Default)]
pub struct Batch {
    stretches: Vec<Stretch>,
    /// About how much memory its records hold.
    pub footprint: usize,
    /// Just after its last record.
    pub end: Point,
}

/// Some of an excerpt's records.
struct Stretch {
    excerpt: Arc<Excerpt>,
    /// Their places in the batch, and the first one's in the excerpt.
    places: Range<usize>,
    first: usize,
}

impl Batch {
    /// Takes the first `count` of `records`, which lie in `excerpt`.
    pub fn add(&mut self, excerpt: &Arc<Excerpt>, records: &mut Records, count: usize) {
        let (first, len) = ((records.point.record - excerpt.first) as usize, self.records().end);
        // Most batches have one stretch, and with `oneData` thousands of them wait.
        self.stretches.reserve_exact(usize::from(len == 0));
        self.stretches.push(Stretch { excerpt: excerpt.clone(), places: len..len + count, first });
        self.footprint += size_of::<(Self, Stretch)>() + excerpt.footprint(first..first + count);
        records.take(count);
        self.end = *records.point;
    }

    pub fn records(&self) -> Range<usize> {
        0..self.stretches.last().map_or(0, |stretch| stretch.places.end)
    }

    /// The body for some of its records, and their CRC-32. That leaves out the envelope, which may hold a credential
    /// that changes between attempts.
    pub fn body(&self, records: Range<usize>, envelope: &Envelope) -> (Payload, u32) {
        let (mut body, mut checksum) = (Payload::from(envelope.before.clone()), crc32fast::Hasher::new());
        let stretches = self.stretches_from(records.start).iter();
        for Stretch { excerpt, places, first } in stretches.take_while(|stretch| stretch.places.start < records.end) {
            let within = |place: usize| first + place.clamp(places.start, places.end) - places.start;
            let mut output = excerpt.output(within(records.start)..within(records.end));
            if records.end <= places.end && !envelope.keeps_last_separator {
                output.truncate(output.len() - 1);
            }
            checksum.update(&output);
            body.push(output);
        }
        body.push(envelope.after.clone());
        (body, checksum.finalize())
    }

    /// The number in the run of the record at `place`.
    pub fn record(&self, place: usize) -> u64 {
        let (excerpt, record) = self.find(place);
        excerpt.first + record as u64
    }

    pub fn text(&self, place: usize) -> &[u8] {
        let (excerpt, record) = self.find(place);
        excerpt.text(record)
    }

    pub fn reject<'a>(&'a self, place: usize, reason: &'a str) -> Reject<'a> {
        let (excerpt, record) = self.find(place);
        excerpt.reject(record, reason)
    }

    fn find(&self, place: usize) -> (&Excerpt, usize) {
        let Stretch { excerpt, places, first } = &self.stretches_from(place)[0];
        (excerpt, first + place - places.start)
    }

    fn stretches_from(&self, place: usize) -> &[Stretch] {
        &self.stretches[self.stretches.partition_point(|stretch| stretch.places.end <= place)..]
    }
}
