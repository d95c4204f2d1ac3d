//! A request's body, kept so that it can be halved.

use std::ops::Range;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};

use super::origin::{Excerpt, Origins};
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
    fn seal(&self, body: &mut BytesMut) -> Bytes {
        body.truncate(body.len() - usize::from(!self.keeps_last_separator));
        body.extend_from_slice(self.after.as_bytes());
        body.split().freeze()
    }
}

/// Small bodies are cut from blocks of this size.
const BLOCK: usize = 16 << 10;

pub struct Draft {
    body: BytesMut,
    origins: Origins,
    end: Point,
    /// The length of the last body, which the next is likely to be near.
    usual_len: usize,
}

impl Default for Draft {
    fn default() -> Self {
        Self { body: BytesMut::with_capacity(BLOCK), origins: Origins::default(), end: Point::default(), usual_len: 0 }
    }
}

impl Draft {
    /// Takes the first `count` of `records`, which lie in `excerpt`.
    pub fn add(&mut self, envelope: &Envelope, excerpt: &Arc<Excerpt>, records: &mut Records, count: usize) {
        if count == 0 {
            return;
        }
        if self.origins.count() == 0 {
            self.body.reserve(self.usual_len + self.usual_len / 16);
            self.body.extend_from_slice(envelope.before.as_bytes());
        }
        self.origins.add(excerpt, records, count, self.body.len());
        self.body.extend_from_slice(records.take(count));
        self.end = *records.point;
    }

    pub fn finish(&mut self, envelope: &Envelope) -> Option<Batch> {
        let origins = Some(std::mem::take(&mut self.origins)).filter(|origins| origins.count() > 0)?;
        let body = envelope.seal(&mut self.body);
        self.usual_len = body.len();
        Some(Batch { body, origins, end: self.end })
    }
}

pub struct Batch {
    body: Bytes,
    pub origins: Origins,
    /// Just after its last record.
    pub end: Point,
}

impl Batch {
    pub fn records(&self) -> Range<usize> {
        0..self.origins.count()
    }

    /// About how much memory it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.body.len() + self.origins.footprint()
    }

    /// The body for some of its records.
    pub fn body(&self, records: Range<usize>, envelope: &Envelope) -> Bytes {
        if records == self.records() {
            return self.body.clone();
        }
        let between = &self.body[self.origins.offset(records.start)..self.origins.offset(records.end) - 1];
        envelope.seal(&mut Bytes::from([envelope.before.as_bytes(), between, b"\n"].concat()).into())
    }
}
