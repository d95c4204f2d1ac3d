//! What a resumed run needs in order to send the same requests again, and no others.
//!
//! Batches depend only on the input. A batch that the target refuses goes as two halves, and so on
//! down; a resumed run must halve just where the earlier one did, or the keys would differ.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Point;

/// Records are given by their numbers, and spans of them as the first and one past the last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    /// All before it are delivered or rejected.
    pub point: Point,
    /// How many before it are rejected. The rejects file may have more: those that were mended after being logged.
    pub(super) rejected: Option<u64>,
    /// No record from this one on has been sent. While a run goes on, its own copy speaks of the earlier runs.
    horizon: u64,
    /// Later spans that are delivered or rejected.
    settled: BTreeMap<u64, u64>,
    /// Spans that go as two halves.
    splits: BTreeSet<(u64, u64)>,
    /// From which record on, batches are halved until they have no more than how many.
    sizes: BTreeMap<u64, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Send,
    /// An earlier run may have sent them.
    SendAgain,
    /// An earlier run settled them.
    Pass,
    Halve,
    /// They would be refused for their size; the split must be saved first.
    Split,
}

impl Progress {
    /// Nothing has been sent or written, so it does not matter which version of the source was read.
    pub fn is_nil(&self) -> bool {
        self.horizon == 0 && self.point.record == 0
    }

    pub(super) fn course(&self, batch: u64, span: &Range<u64>, count: u64) -> Course {
        let is_new = span.start >= self.horizon;
        let exceeds = |size: Option<(&u64, &u64)>| size.is_some_and(|(_, &most)| count > most);
        if self.is_settled(span) {
            Course::Pass
        } else if count > 1 && self.splits.contains(&(span.start, span.end))
            || exceeds(self.sizes.range(..=batch).next_back())
        {
            Course::Halve
        } else if is_new && exceeds(self.sizes.last_key_value()) {
            Course::Split
        } else if is_new {
            Course::Send
        } else {
            Course::SendAgain
        }
    }

    pub(super) fn is_settled(&self, span: &Range<u64>) -> bool {
        self.settled.range(..=span.start).next_back().is_some_and(|(_, &end)| end >= span.end)
    }

    pub(super) fn settle(&mut self, span: Range<u64>) {
        let end = self.settled.remove(&span.end).unwrap_or(span.end);
        match self.settled.range_mut(..=span.start).next_back() {
            Some((_, before)) if *before >= span.start => *before = end.max(*before),
            _ => _ = self.settled.insert(span.start, end),
        }
    }

    pub(super) fn split(&mut self, span: &Range<u64>) {
        self.splits.insert((span.start, span.end));
    }

    /// Batches that an earlier run may have sent keep their size.
    pub(super) fn shrink(&mut self, next_batch: u64, most: u64) {
        if self.sizes.last_key_value().is_none_or(|(_, &current)| most < current) {
            self.sizes.insert(next_batch.max(self.horizon), most);
        }
    }

    /// Forgets what lies before `point`, and gives what is to be saved.
    pub(super) fn snapshot(&mut self, point: Point, frontier: Point, horizon: u64) -> Self {
        self.settled.retain(|_, end| *end > point.record);
        self.splits.retain(|&(_, end)| end > point.record);
        // Passing over a span is safe only if the check on the point's part covers it too.
        let versions = |point: Point| point.anchor.map(|anchor| anchor.versions).filter(|versions| versions.validated);
        let is_covered = versions(point).is_some() && versions(point) == versions(frontier);
        let settled = if is_covered { self.settled.clone() } else { BTreeMap::new() };
        Self { point, horizon: horizon.max(self.horizon), settled, ..self.clone() }
    }
}
