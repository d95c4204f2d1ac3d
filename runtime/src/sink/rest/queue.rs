//! Batches on their way from the pipeline to the sending thread. When it is full, the reading waits.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use tokio::sync::Notify;

use super::batch::Batch;
use crate::{Error, Result, lock};

/// In bytes: more than the pipeline makes in one of the scheduler's time slices, so that no core idles while the
/// sending thread waits for its turn.
const FULL: usize = 4 << 20;

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    has_room: Condvar,
    has_news: Notify,
}

#[derive(Default)]
struct State {
    batches: VecDeque<Batch>,
    bytes: usize,
    /// It has filled, and is not yet half empty. Waiting that long spares a wake-up for each batch.
    is_draining: bool,
    is_closed: bool,
}

impl Queue {
    /// Takes all of `batches`, and then blocks while the target is behind.
    pub fn put(&self, batches: &mut Vec<Batch>) -> Result<()> {
        if batches.is_empty() {
            return Ok(());
        }
        let mut state = lock(&self.state);
        state.bytes += batches.iter().map(|batch| batch.footprint).sum::<usize>();
        state.batches.extend(batches.drain(..));
        state.is_draining = state.bytes >= FULL;
        drop(state);
        self.has_news.notify_one();
        let state = self.has_room.wait_while(lock(&self.state), |state| state.is_draining && !state.is_closed);
        match state.unwrap_or_else(PoisonError::into_inner).is_closed {
            true => Err(Error::failed("sending has stopped")),
            false => Ok(()),
        }
    }

    /// `None` once it is closed and empty.
    pub async fn take(&self) -> Option<Batch> {
        loop {
            if let Some(answer) = self.try_take() {
                return answer;
            }
            self.has_news.notified().await;
        }
    }

    fn try_take(&self) -> Option<Option<Batch>> {
        let mut state = lock(&self.state);
        let batch = state.batches.pop_front();
        state.bytes -= batch.as_ref().map_or(0, |batch| batch.footprint);
        let has_room = state.is_draining && state.bytes <= FULL / 2;
        state.is_draining &= !has_room;
        let (is_closed, has_more) = (state.is_closed, !state.batches.is_empty());
        drop(state);
        if has_room {
            self.has_room.notify_one();
        }
        // Each lane wakes the next, so that one batch does not wake them all.
        if has_more || is_closed {
            self.has_news.notify_one();
        }
        (batch.is_some() || is_closed).then_some(batch)
    }

    /// Either side says that it does no more.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.has_room.notify_one();
        self.has_news.notify_one();
    }
}
