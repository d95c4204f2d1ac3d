//! The running counts that the progress bar and the report read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Debug, Default)]
pub struct Tally {
    pub read: Counter,
    pub written: Counter,
    pub rejected: Counter,
    /// Blank rows.
    pub skipped: Counter,
    /// Requests to the target, retries included.
    pub requests: Counter,
    /// Repeated requests, to the source or the target.
    pub retries: Counter,
    /// Records sent again after an unknown outcome.
    pub maybe_duplicated: Counter,
    /// Uncompressed input.
    pub bytes: Counter,
    /// For the progress bar, in the source's own bytes: how many it has (0 if unknown), how many are read, and how many will not be.
    pub source_size: Counter,
    pub fetched: Counter,
    pub passed_over: Counter,
}
