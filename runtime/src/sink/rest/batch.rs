//! A request's body, kept so that it can be halved.

use std::ops::Range;

use bytes::Bytes;

use super::origin::Origins;
use crate::ledger::Point;
use crate::sink::Records;

/// What surrounds the records. Each of them ends in a one-byte separator: a comma, or NDJSON's line feed.
#[derive(Clone)]
pub struct Envelope {
    pub before: String,
    pub after: String,
    pub keeps_last_separator: bool,
}

impl Envelope {
    /// How many bytes of records fit in a body of `bytes`.
    pub fn room_within(&self, bytes: usize) -> usize {
        bytes
            .saturating_add(usize::from(!self.keeps_last_separator))
            .saturating_sub(self.before.len() + self.after.len())
    }

    /// Ends a body that holds `before` and some records.
    fn seal(&self, mut body: Vec<u8>) -> Bytes {
        body.truncate(body.len() - usize::from(!self.keeps_last_separator));
        body.extend_from_slice(self.after.as_bytes());
        body.into()
    }
}

#[derive(Default)]
pub struct Draft {
    body: Vec<u8>,
    ends: Vec<usize>,
    origins: Origins,
    end: Point,
    /// The length of the last body, which the next is likely to be near.
    usual_len: usize,
}

impl Draft {
    pub fn add(&mut self, envelope: &Envelope, records: &mut Records, count: usize) {
        if count == 0 {
            return;
        }
        if self.ends.is_empty() {
            self.body.reserve(self.usual_len + self.usual_len / 16);
            self.body.extend_from_slice(envelope.before.as_bytes());
        }
        self.origins.add(records, count);
        let (from, to) = (records.converted.start_of(records.range.start), self.body.len());
        self.ends
            .extend(records.converted.marks[records.range.start..][..count].iter().map(|mark| mark.end - from + to));
        self.body.extend_from_slice(records.take(count));
        self.end = *records.point;
    }

    pub fn finish(&mut self, envelope: &Envelope) -> Option<Batch> {
        let usual_len = self.body.len() + envelope.after.len();
        let Self { body, ends, origins, end, .. } = std::mem::replace(self, Self { usual_len, ..Self::default() });
        (!ends.is_empty()).then(|| Batch { body: envelope.seal(body), ends, origins, end })
    }
}

pub struct Batch {
    body: Bytes,
    /// Where in the body each record's separator ends.
    ends: Vec<usize>,
    pub origins: Origins,
    /// Just after its last record.
    pub end: Point,
}

impl Batch {
    pub fn records(&self) -> Range<usize> {
        0..self.ends.len()
    }

    pub fn footprint(&self) -> usize {
        self.body.len() + self.origins.footprint()
    }

    /// The body for some of its records.
    pub fn body(&self, records: Range<usize>, envelope: &Envelope) -> Bytes {
        if records == self.records() {
            return self.body.clone();
        }
        let start = records.start.checked_sub(1).map_or(envelope.before.len(), |before| self.ends[before]);
        let between = &self.body[start..self.ends[records.end - 1] - 1];
        envelope.seal([envelope.before.as_bytes(), between, b"\n"].concat())
    }
}
