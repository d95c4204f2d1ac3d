//! Moves a source's records to a sink: read in turn, converted on every core, handed on in order.
//!
//! A worker takes its chunk through all three steps if it can, so the data stays in that core's
//! cache. The number of chunks is fixed, so memory does not depend on the input.

mod chunk;
mod encoding;
mod feed;
mod files;
mod meter;
mod order;
mod passage;
mod seam;
mod selection;
mod share;
mod throttle;
mod versions;
mod walk;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

pub(crate) use encoding::encode;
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
use chunk::Chunk;
use feed::Filled;

/// Beyond this many, workers only queue for the one reader.
const MOST_WORKERS: usize = 16;
/// A worker whose chunk is early goes on with another, so that one that the scheduler has paused holds nobody up.
const CHUNKS_PER_WORKER: usize = 4;

pub struct Pipeline {
    feed: Mutex<Feed>,
    rack: Mutex<Rack>,
    has_spare: Condvar,
    /// `None` once the run has taken it back.
    order: Mutex<Option<Order>>,
    halt: Halt,
}

/// The chunks that no worker holds.
struct Rack {
    /// The last is the likeliest to be in a cache.
    spare: Vec<Chunk>,
    /// By number, until their turn.
    early: BTreeMap<u64, (Filled, Chunk)>,
    /// The number of the chunk that goes next. Whoever takes that one out of `early` has the turn.
    next: u64,
    ended: bool,
}

impl Pipeline {
    /// Starts the workers. They tell `halt` when the input ends or fails.
    pub fn start(feed: Feed, order: Order, halt: Halt, workers: usize) -> Result<Arc<Self>> {
        let workers = workers.clamp(1, MOST_WORKERS);
        let spare = std::iter::repeat_with(Chunk::default).take(workers * CHUNKS_PER_WORKER).collect();
        let rack = Mutex::new(Rack { spare, early: BTreeMap::new(), next: 0, ended: false });
        let (feed, order) = (Mutex::new(feed), Mutex::new(Some(order)));
        let pipeline = Arc::new(Self { feed, rack, has_spare: Condvar::new(), order, halt });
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
        while let Some(mut chunk) = self.spare_chunk() {
            let (number, filled) = lock(&self.feed).fill(&mut chunk);
            if let Ok(Some(file)) = &filled {
                chunk.convert(file);
            }
            self.hand_in(number, filled, chunk);
        }
    }

    fn spare_chunk(&self) -> Option<Chunk> {
        let rack = self.has_spare.wait_while(lock(&self.rack), |rack| rack.spare.is_empty() && !rack.ended);
        Some(rack.unwrap_or_else(PoisonError::into_inner)).filter(|rack| !rack.ended)?.spare.pop()
    }

    /// Leaves a chunk for its turn, and hands on all whose turn has come.
    fn hand_in(&self, number: u64, filled: Filled, chunk: Chunk) {
        let mut rack = lock(&self.rack);
        rack.early.insert(number, (filled, chunk));
        while let Some((filled, mut chunk)) = rack.take_turn() {
            drop(rack);
            let goes_on = self.hand_on(filled, &mut chunk);
            rack = lock(&self.rack);
            if rack.spare.is_empty() {
                self.has_spare.notify_all();
            }
            rack.spare.push(chunk);
            (rack.next, rack.ended) = (rack.next + 1, !goes_on);
        }
    }

    /// Says whether more chunks are wanted.
    fn hand_on(&self, filled: Filled, chunk: &mut Chunk) -> bool {
        let Some(order) = &mut *lock(&self.order) else { return false };
        match filled.and_then(|file| file.map_or(Ok(false), |file| order.accept(&file, chunk))) {
            Ok(true) => return !self.halt.is_stopped(),
            Ok(false) => self.halt.end(Cause::InputEnded),
            Err(error) => self.halt.end(Cause::Failed(error)),
        }
        false
    }
}

impl Rack {
    fn take_turn(&mut self) -> Option<(Filled, Chunk)> {
        if self.ended { None } else { self.early.remove(&self.next) }
    }
}
