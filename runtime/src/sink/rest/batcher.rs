//! The sink itself: it puts records into batches, and those into the queue.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::batch::Batch;
use super::queue::Queue;
use super::quota::Quota;
use crate::ledger::Point;
use crate::pipeline::Excerpt;
use crate::sink::{Records, Sink};
use crate::{Error, Result};

/// The most batches that wait for the end of their chunk.
const MOST_READY: usize = 64;

pub struct Batcher {
    quota: Quota,
    draft: Batch,
    /// A chunk's batches cross to the sending thread together, so that a request for each record is not also a
    /// wake-up for each.
    ready: Vec<Batch>,
    queue: Arc<Queue>,
    sender: Option<JoinHandle<()>>,
}

impl Batcher {
    /// `sender` takes the batches from `queue`, and ends when that is closed.
    pub fn new(quota: Quota, queue: Arc<Queue>, sender: JoinHandle<()>) -> Self {
        Self { quota, draft: Batch::default(), ready: Vec::new(), queue, sender: Some(sender) }
    }
}

impl Sink for Batcher {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        let excerpt = Arc::new(Excerpt::of(records));
        while !records.range.is_empty() {
            let (count, full) = self.quota.admit(records);
            if count > 0 {
                self.draft.add(&excerpt, records, count);
            }
            if full {
                self.ready.push(std::mem::take(&mut self.draft));
            }
            if self.ready.len() >= MOST_READY {
                self.queue.put(&mut self.ready)?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, _: Point) -> Result<()> {
        self.queue.put(&mut self.ready)
    }

    fn drain(&mut self, whole: bool) -> Result<()> {
        if whole && !self.draft.records().is_empty() {
            self.ready.push(std::mem::take(&mut self.draft));
        }
        let sent = self.queue.put(&mut self.ready);
        self.queue.close();
        self.sender.take().map_or(Ok(()), JoinHandle::join).map_err(|_| Error::internal())?;
        sent
    }
}
