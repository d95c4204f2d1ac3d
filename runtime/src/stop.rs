//! The word to start nothing new, after a signal or a failure.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Stop(Arc<watch::Sender<bool>>);

impl Stop {
    pub fn set(&self) {
        self.0.send_replace(true);
    }

    pub fn is_set(&self) -> bool {
        *self.0.borrow()
    }

    /// Sleeps, and says whether it slept to the end.
    pub async fn sleep(&self, time: Duration) -> bool {
        let mut stopped = self.0.subscribe();
        tokio::time::timeout(time, stopped.wait_for(|&set| set)).await.is_err()
    }
}
