//! What happens on a clock while a job runs: the state is saved, and progress is shown.

use std::io::{IsTerminal, stderr, stdout};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanCount, ProgressBar, ProgressStyle};

use super::report::say;
use crate::Result;
use crate::halt::{Cause, Halt};
use crate::ledger::Ledger;
use crate::tally::Tally;

const TICK: Duration = Duration::from_millis(250);
const PLAIN_LINE_EVERY: Duration = Duration::from_secs(10);

pub struct Monitor(mpsc::Sender<()>, JoinHandle<()>);

impl Monitor {
    /// `prints` says that rows go to standard output, where a bar on the same terminal would tear them.
    pub fn start(ledger: Arc<Ledger>, halt: Halt, quiet: bool, prints: bool) -> Result<Self> {
        let (running, stopped) = mpsc::channel();
        let has_bar = stderr().is_terminal() && !(prints && stdout().is_terminal());
        let thread = thread::Builder::new().name("monitor".into()).spawn(move || {
            let mut display = Display { started: Instant::now(), bar: None, lines: 0 };
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if let Err(error) = ledger.save().and_then(|()| ledger.rejects().write()) {
                    halt.stop(Cause::Failed(error));
                }
                match (quiet, has_bar) {
                    (true, _) => {}
                    (_, true) => display.draw_bar(&ledger.tally, halt.is_stopped()),
                    (_, false) => display.print_line(&ledger.tally),
                }
            }
            display.bar.inspect(|bar| bar.finish_and_clear());
        })?;
        Ok(Self(running, thread))
    }

    pub fn stop(self) {
        drop(self.0);
        // It has nothing to hand back, and a panic has said so itself.
        _ = self.1.join();
    }
}

struct Display {
    started: Instant,
    bar: Option<ProgressBar>,
    lines: u32,
}

impl Display {
    fn draw_bar(&mut self, tally: &Tally, stopping: bool) {
        let share = share_done(tally);
        let message = if stopping { "finishing what is in flight".into() } else { self.status(tally) };
        let template = if share.is_some() { "{bar:20.cyan/blue} {wide_msg}" } else { "{spinner} {wide_msg}" };
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(1000));
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.set_position((share.unwrap_or_default() * 1000.0) as u64);
        bar.set_message(message);
        bar.tick();
    }

    fn print_line(&mut self, tally: &Tally) {
        if self.started.elapsed() >= PLAIN_LINE_EVERY * (self.lines + 1) {
            self.lines += 1;
            say(&self.status(tally));
        }
    }

    fn status(&self, tally: &Tally) -> String {
        let seconds = self.started.elapsed().as_secs_f64();
        let share = share_done(tally);
        let time_left = |share: f64| {
            let left = (seconds * (1.0 - share) / share).ceil() as u64;
            format!("{}:{:02} left", left / 60, left % 60)
        };
        let (written, rejected) = (tally.written.get(), tally.rejected.get());
        let parts = [
            share.map(|share| format!("{:.0}%", (100.0 * share).floor())),
            Some(if written > 0 {
                format!("{} written", HumanCount(written))
            } else {
                format!("{} read", HumanCount(tally.read.get()))
            }),
            Some(format!("{}/s", DecimalBytes((tally.bytes.get() as f64 / seconds) as u64))),
            share.filter(|&share| share > 0.0).map(time_left),
            (rejected > 0).then(|| format!("{} rejected", HumanCount(rejected))),
            (tally.retries.get() > 0).then(|| format!("{} retried", HumanCount(tally.retries.get()))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// Reading runs ahead of a slow target, so the share that is read is scaled by how much of it is settled.
fn share_done(tally: &Tally) -> Option<f64> {
    let size = tally.source_size.get().checked_sub(tally.passed_over.get()).filter(|&size| size > 0)?;
    let settled = (tally.written.get() + tally.rejected.get()) as f64 / tally.read.get().max(1) as f64;
    Some((tally.fetched.get() as f64 / size as f64).min(1.0) * if tally.requests.get() > 0 { settled } else { 1.0 })
}
