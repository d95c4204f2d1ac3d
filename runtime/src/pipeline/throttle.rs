//! Holds a flow of bytes or records to a rate.

use std::time::{Duration, Instant};

/// How much unused time may be made up for, so that a stall is not followed by a flood.
const MOST_CATCH_UP: Duration = Duration::from_millis(200);

pub struct Throttle {
    per_second: f64,
    /// When what has passed so far will have been paid for.
    paid_at: Option<Instant>,
}

impl Throttle {
    pub fn new(per_second: f64) -> Self {
        Self { per_second, paid_at: None }
    }

    /// A twentieth of a second's worth: taking no more at once keeps the flow even.
    pub fn portion(&self) -> usize {
        ((self.per_second / 20.0) as usize).max(1)
    }

    pub fn pass(&mut self, amount: usize) {
        std::thread::sleep(self.wait(amount, Instant::now()));
    }

    fn wait(&mut self, amount: usize, now: Instant) -> Duration {
        let from = self.paid_at.unwrap_or(now).max(now.checked_sub(MOST_CATCH_UP).unwrap_or(now));
        let paid_at = from + Duration::from_secs_f64((amount as f64 / self.per_second).min(1e9));
        self.paid_at = Some(paid_at);
        paid_at.saturating_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oversleeping_is_made_up_for_but_a_stall_is_not() {
        let (mut throttle, start, millis) = (Throttle::new(1000.0), Instant::now(), Duration::from_millis);
        assert_eq!(throttle.wait(500, start), millis(500));
        assert_eq!(throttle.wait(500, start + millis(600)), millis(400));
        assert_eq!(throttle.wait(500, start + millis(60_000)), millis(500) - MOST_CATCH_UP);
    }
}
