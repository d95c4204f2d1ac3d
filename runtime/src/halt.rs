//! Why a run ends. Any thread can say so, and the main thread waits to hear it.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::stop::Stop;
use crate::{Error, lock};

#[derive(Clone, Debug)]
pub enum Cause {
    InputEnded,
    Failed(Error),
    Signal(i32),
}

#[derive(Clone, Default)]
pub struct Halt {
    pub stop: Stop,
    cause: Arc<(Mutex<Option<Cause>>, Condvar)>,
}

impl Halt {
    /// No more input comes; what has been handed to the sink is still delivered.
    pub fn end(&self, cause: Cause) {
        let mut first = lock(&self.cause.0);
        if matches!(*first, None | Some(Cause::InputEnded)) {
            *first = Some(cause);
        }
        self.cause.1.notify_all();
    }

    /// Nothing new starts; only what is in flight is finished.
    pub fn stop(&self, cause: Cause) {
        self.end(cause);
        self.stop.set();
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_set()
    }

    /// Waits for a cause. A failure or a signal can still take the place of the input's end.
    pub fn cause(&self) -> Cause {
        let cause = self.cause.1.wait_while(lock(&self.cause.0), |cause| cause.is_none());
        cause.unwrap_or_else(PoisonError::into_inner).clone().unwrap_or(Cause::InputEnded)
    }
}
