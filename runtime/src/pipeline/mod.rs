//! Moves a source's records to a sink: read in turn, converted on every core, handed on in order.
//!
//! Each worker owns one chunk, and takes it through all three steps, so the data stays in that
//! core's cache and memory does not depend on the input.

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

/// Beyond this many, workers only queue for the one reader.
const MOST_WORKERS: usize = 16;

pub struct Pipeline {
    feed: Mutex<Feed>,
    turn: Mutex<Turn>,
    turn_passed: Condvar,
    halt: Halt,
}

struct Turn {
    /// The number of the chunk that goes next.
    next: u64,
    /// `None` once the run has taken it back.
    order: Option<Order>,
    ended: bool,
}

impl Pipeline {
    /// Starts the workers. They tell `halt` when the input ends or fails.
    pub fn start(feed: Feed, order: Order, halt: Halt, workers: usize) -> Result<Arc<Self>> {
        let turn = Mutex::new(Turn { next: 0, order: Some(order), ended: false });
        let pipeline = Arc::new(Self { feed: Mutex::new(feed), turn, turn_passed: Condvar::new(), halt });
        for _ in 0..workers.clamp(1, MOST_WORKERS) {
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
        lock(&self.turn).order.take()
    }

    fn work(&self) {
        let mut chunk = Chunk::default();
        loop {
            let (number, filled) = lock(&self.feed).fill(&mut chunk);
            if let Ok(Some(file)) = &filled {
                chunk.convert(file);
            }
            let waiting = |turn: &mut Turn| turn.next != number && !turn.ended;
            let mut turn =
                self.turn_passed.wait_while(lock(&self.turn), waiting).unwrap_or_else(PoisonError::into_inner);
            let Turn { order: Some(order), ended: false, .. } = &mut *turn else { return };
            let goes_on = filled.and_then(|file| file.map_or(Ok(false), |file| order.accept(&file, &mut chunk)));
            turn.next += 1;
            turn.ended = !matches!(goes_on, Ok(true));
            drop(turn);
            self.turn_passed.notify_all();
            match goes_on {
                Ok(true) if !self.halt.is_stopped() => {}
                Ok(true) => return,
                Ok(false) => return self.halt.end(Cause::InputEnded),
                Err(error) => return self.halt.end(Cause::Failed(error)),
            }
        }
    }
}
