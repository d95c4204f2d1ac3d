//! What a build shows on standard error: a spinner on a terminal, and a line now and then elsewhere.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LINE_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    spinner: ProgressBar,
    last_line: Instant,
    compiled: usize,
}

impl Progress {
    pub fn start(job: &str) -> Self {
        let spinner = ProgressBar::new_spinner().with_prefix(job.to_owned()).with_finish(ProgressFinish::AndClear);
        if let Ok(style) = ProgressStyle::with_template("{spinner} Building {prefix} [{elapsed}] {wide_msg}") {
            spinner.set_style(style);
        }
        spinner.enable_steady_tick(Duration::from_millis(120));
        Self { spinner, last_line: Instant::now(), compiled: 0 }
    }

    pub fn say(&mut self, line: &str) {
        // A build goes on even if nobody is listening.
        let _ = self.spinner.suspend(|| writeln!(io::stderr(), "{line}"));
        self.last_line = Instant::now();
    }

    /// Takes note of cargo's `Compiling NAME` or `Downloaded NAME`.
    pub fn step(&mut self, verb: &str, name: &str) {
        let step = if verb == "Compiling" {
            self.compiled += 1;
            format!("crate {}, {name}", self.compiled)
        } else {
            format!("fetched {name}")
        };
        if self.spinner.is_hidden() && self.last_line.elapsed() >= LINE_EVERY {
            self.say(&format!("  {} s: {step}", self.spinner.elapsed().as_secs()));
        }
        self.spinner.set_message(step);
    }
}
