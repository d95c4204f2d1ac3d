//! When the next request may start: backoff, `Retry-After` and a steady rate.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use reqwest::header::{self, HeaderMap};
use tokio::time::Instant;

use super::header_text;
use crate::params::Params;
use crate::stop::Stop;
use crate::{Error, Result, lock};

/// How often, and how far apart, a request is tried. Each is a template.
#[derive(Clone, Copy)]
pub struct Retry {
    /// Tries in all, 8 by default.
    pub attempts: &'static str,
    /// The first pause, 0.5 by default. Each later one is twice as long.
    pub initial_seconds: &'static str,
    /// The longest pause, 30 by default.
    pub max_seconds: &'static str,
}

impl Retry {
    pub const DEFAULT: Self = Self { attempts: "", initial_seconds: "", max_seconds: "" };

    pub(super) fn prepare(&self, params: &Params) -> Result<Backoff> {
        Ok(Backoff {
            attempts: params.number("retry.attempts", self.attempts)?.map_or(8, NonZeroU32::get),
            initial: seconds(params, "retry.initialSeconds", self.initial_seconds, 0.5)?,
            max: seconds(params, "retry.maxSeconds", self.max_seconds, 30.0)?,
        })
    }
}

/// As good as for ever, and safe to add to an `Instant`.
pub(super) const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).map_or(FOREVER, |time| time.min(FOREVER))
}

pub(super) fn seconds(params: &Params, key: &str, template: &str, default: f64) -> Result<Duration> {
    match params.number(key, template)?.unwrap_or(default) {
        ..0.0 => Err(Error::usage(format!("{key} must not be negative"))),
        seconds => Ok(duration(seconds)),
    }
}

pub(super) struct Backoff {
    pub attempts: u32,
    initial: Duration,
    max: Duration,
}

impl Backoff {
    /// The pause after this many failures: from half of its full length up, so that workers drift apart.
    pub fn pause(&self, failures: u32) -> Duration {
        let full = self.initial.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1))).min(self.max);
        full.mul_f64(0.5 + fastrand::f64() / 2.0)
    }
}

/// The wait that an answer asks for. A date is read by the server's clock, which may differ from ours.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(header_text(headers, name)?).ok();
    match header_text(headers, header::RETRY_AFTER)?.parse::<f64>() {
        Ok(seconds) => (seconds >= 0.0).then(|| duration(seconds)),
        Err(_) => date(header::RETRY_AFTER)?.duration_since(date(header::DATE).unwrap_or_else(SystemTime::now)).ok(),
    }
}

/// What every request to one server passes first.
pub(super) struct Gate {
    /// False until there is a reason to wait, so that the usual request takes no lock and reads no clock.
    guarded: AtomicBool,
    /// The least time between two requests.
    interval: Duration,
    /// Fair, so that workers pass in the order they came. Holds the next request's turn.
    queue: tokio::sync::Mutex<Instant>,
    held_until: Mutex<Instant>,
}

/// Timers fire late. A turn taken within this much of its time keeps the schedule, or high rates would fall short.
const LATENESS: Duration = Duration::from_millis(10);

impl Gate {
    pub fn new(requests_per_second: Option<f64>) -> Self {
        Self {
            guarded: requests_per_second.is_some().into(),
            interval: requests_per_second.map_or(Duration::ZERO, |rate| duration(1.0 / rate)),
            queue: Instant::now().into(),
            held_until: Instant::now().into(),
        }
    }

    /// Lets nothing pass for this long.
    pub fn hold(&self, time: Duration) {
        let mut until = lock(&self.held_until);
        *until = (Instant::now() + time).max(*until);
        self.guarded.store(true, Relaxed);
    }

    /// Waits for a turn, and says whether it came before `stop`.
    pub async fn pass(&self, stop: &Stop) -> bool {
        if self.guarded.load(Relaxed) {
            let mut turn = self.queue.lock().await;
            loop {
                let due = (*turn).max(*lock(&self.held_until));
                let now = Instant::now();
                if due <= now {
                    *turn = if now - due < LATENESS { due } else { now } + self.interval;
                    break;
                }
                if !stop.sleep(due - now).await {
                    break;
                }
            }
        }
        !stop.is_set()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_the_cap() {
        let backoff = Retry::DEFAULT.prepare(&Params::default()).unwrap();
        for (failures, full) in [(1, 0.5), (2, 1.0), (6, 16.0), (7, 30.0), (u32::MAX, 30.0)] {
            assert!((full / 2.0..=full).contains(&backoff.pause(failures).as_secs_f64()), "{failures}");
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_by_the_servers_clock() {
        let wait = |value: &str| {
            let date = (header::DATE, "Sun, 06 Nov 1994 08:49:37 GMT".parse().unwrap());
            retry_after(&HeaderMap::from_iter([date, (header::RETRY_AFTER, value.parse().unwrap())]))
        };
        assert_eq!(wait("2"), Some(Duration::from_secs(2)));
        assert_eq!(wait("Sun, 06 Nov 1994 08:50:00 GMT"), Some(Duration::from_secs(23)));
        assert_eq!(wait("1e99"), Some(FOREVER));
        assert_eq!(["-1", "NaN", "soon", "Sun, 06 Nov 1994 08:00:00 GMT"].map(wait), [None; 4]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_rate_holds_above_the_timers_resolution() {
        let (gate, stop, start) = (Gate::new(Some(5000.0)), Stop::default(), Instant::now());
        for _ in 0..=5000 {
            assert!(gate.pass(&stop).await);
        }
        assert!((1000..1005).contains(&start.elapsed().as_millis()), "{:?}", start.elapsed());
    }

    #[tokio::test(start_paused = true)]
    async fn a_hold_keeps_back_every_worker_until_it_ends_or_the_job_stops() {
        let (gate, stop, start) = (Gate::new(None), Stop::default(), Instant::now());
        gate.hold(Duration::from_secs(5));
        let worker = async || (gate.pass(&stop).await, start.elapsed().as_secs());
        let (first, second, ()) = tokio::join!(worker(), worker(), async { gate.hold(Duration::from_secs(9)) });
        assert_eq!([first, second], [(true, 9); 2]);
        gate.hold(FOREVER);
        assert_eq!(tokio::join!(worker(), async { stop.set() }).0, (false, 9));
    }
}
