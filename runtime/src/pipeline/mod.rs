//! Moves a source's records to a sink: read in turn, converted on every core, handed on in order.
//!
//! A worker takes its chunk through all three steps if it can, so the data stays in that core's
//! cache. Only so many chunks are under way, so memory does not depend on the input.

mod chunk;
mod encoding;
mod excerpt;
mod feed;
mod files;
mod meter;
mod order;
mod passage;
mod rack;
mod seam;
mod selection;
mod share;
mod throttle;
mod versions;
mod walk;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

pub use chunk::Chunk;
pub(crate) use encoding::encode;
pub use excerpt::Excerpt;
pub use feed::Feed;
pub use files::{File, Reading};
pub use order::Order;
pub use passage::{Locator, Passage, Place};
pub use selection::Selection;
pub use share::Share;
pub use throttle::Throttle;
pub use versions::{Versions, source_version};

use crate::halt::{Cause, Halt};
use crate::{Error, Result, lock};
use feed::Filled;
use rack::Rack;

/// Beyond this many, workers only queue for the one reader.
const MOST_WORKERS: usize = 16;
/// A worker whose chunk is early goes on with another, so that one that the scheduler has paused holds nobody up.
const CHUNKS_PER_WORKER: usize = 4;
const FEED_ATTEMPTS: usize = 100;

pub struct Pipeline {
    feed: Mutex<Feed>,
    rack: Rack,
    /// `None` once the run has taken it back.
    order: Mutex<Option<Order>>,
    halt: Halt,
}

impl Pipeline {
    /// Starts the workers. They tell `halt` when the input ends or fails.
    pub fn start(feed: Feed, order: Order, halt: Halt, workers: usize) -> Result<Arc<Self>> {
        let workers = workers.clamp(1, MOST_WORKERS);
        let rack = Rack::new(workers * CHUNKS_PER_WORKER);
        let (feed, order) = (Mutex::new(feed), Mutex::new(Some(order)));
        let pipeline = Arc::new(Self { feed, rack, order, halt });
        for _ in 0..workers {
            let pipeline = pipeline.clone();
            thread::Builder::new().name("convert".into()).spawn(move || {
                if catch_unwind(AssertUnwindSafe(|| pipeline.work())).is_err() {
                    pipeline.halt.stop(Cause::Failed(Error::internal()));
                }
            })?;
        }
        Ok(pipeline)
    }

    /// Takes the last step back from the workers, without waiting for one that is blocked on the source.
    pub fn close(&self) -> Option<Order> {
        lock(&self.order).take()
    }

    fn work(&self) {
        while let Some(mut chunk) = self.rack.take() {
            let (number, filled) = self.await_feed().fill(&mut chunk);
            if let Ok(Some(file)) = &filled {
                chunk.convert(file);
            }
            self.rack.hand_in(number, (filled, chunk), |filled, chunk| self.hand_on(filled, chunk));
        }
    }

    /// Reading a chunk from the page cache takes less time than to sleep and be woken, so this first waits awake.
    fn await_feed(&self) -> MutexGuard<'_, Feed> {
        let attempt = |_| self.feed.try_lock().inspect_err(|_| thread::yield_now()).ok();
        (0..FEED_ATTEMPTS).find_map(attempt).unwrap_or_else(|| lock(&self.feed))
    }

    /// Says whether more chunks are wanted.
    fn hand_on(&self, filled: Filled, chunk: &mut Arc<Chunk>) -> bool {
        let Some(order) = &mut *lock(&self.order) else { return false };
        match filled.and_then(|file| file.map_or(Ok(false), |file| order.accept(&file, chunk))) {
            Ok(true) => return !self.halt.is_stopped(),
            Ok(false) => self.halt.end(Cause::InputEnded),
            Err(error) => self.halt.end(Cause::Failed(error)),
        }
        false
    }
}
