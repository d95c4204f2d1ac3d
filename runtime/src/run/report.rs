//! How a run ended: the summary for people, `--report` for programs, and the exit code.

use std::fs::{self, File};
use std::io::{Write, stderr};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use indicatif::{DecimalBytes, HumanCount};
use serde::Serialize;

use super::Job;
use super::flags::Flags;
use crate::halt::Cause;
use crate::ledger::{ErrorLimit, Ledger};
use crate::params::{Masker, Params};
use crate::source::Layout;
use crate::tally::Tally;
use crate::{Error, ErrorKind, Result, stdio};

/// Filled in as the run gets under way.
pub struct Report {
    started: Instant,
    pub tally: Arc<Tally>,
    pub masker: Masker,
    pub ledger: Option<Arc<Ledger>>,
    pub layout: Option<Layout>,
    /// False when the binary was only asked a question.
    pub is_wanted: bool,
    pub was_done_already: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Json {
    status: &'static str,
    read: u64,
    written: u64,
    rejected: u64,
    skipped: u64,
    requests: u64,
    retries: u64,
    maybe_duplicated: u64,
    bytes: u64,
    seconds: f64,
    error: Option<String>,
    resumed_at: u64,
    split: Option<&'static str>,
    error_limit: Option<ErrorLimit>,
}

/// A line on standard error. If even that is closed, there is no one left to tell.
pub fn say(line: &str) {
    _ = writeln!(stderr(), "{line}");
}

impl Report {
    pub fn new(started: Instant) -> Self {
        let (tally, masker) = Default::default();
        Self { started, tally, masker, ledger: None, layout: None, is_wanted: true, was_done_already: false }
    }

    pub fn warn_of_unused(&self, flags: &Flags, params: &Params) {
        for name in params.unused().iter().filter(|_| !flags.quiet) {
            say(&format!("warning: the job does not use the parameter `{name}`"));
        }
    }

    /// Finds out now, not after the work. Emptying the file also keeps an earlier run's `ok` from outliving a crash.
    pub fn check_writable(&self, flags: &Flags) -> Result<()> {
        let Some(path) = &flags.report else { return Ok(()) };
        let checked = if path.exists() && !path.is_file() || stdio::named_by(path).is_some() {
            Ok(())
        } else {
            fs::write(path, "").and_then(|()| if path.is_symlink() { Ok(()) } else { fs::remove_file(path) })
        };
        checked.map_err(|error| Error::usage(format!("cannot write the report {}: {error}", path.display())))
    }

    pub fn publish(self, job: &Job, flags: &Flags, cause: Cause) -> ExitCode {
        let (status, mut code, error) = match &cause {
            Cause::InputEnded => ("ok", 0, None),
            Cause::Failed(error) => (
                "failed",
                if error.kind == ErrorKind::Usage && self.ledger.is_none() { 2 } else { 1 },
                Some(error.message.clone()),
            ),
            Cause::Signal(signal) => ("interrupted", 128 + *signal as u8, Some(format!("stopped by signal {signal}"))),
        };
        let error = error.map(|message| self.masker.mask(&message));
        if let Some(message) = &error {
            say(&format!("error: {message}"));
        }
        if self.was_done_already && !flags.quiet {
            say(&format!("{}: nothing to do; the state file says that this version of the source is done", job.name));
        }
        if let Some(ledger) = self.ledger.as_ref().filter(|_| !flags.quiet || error.is_some()) {
            say(&self.masker.mask(&self.summary(job, flags, ledger, status)));
        }
        if let Some(path) = flags.report.as_ref().filter(|_| self.is_wanted) {
            let json = serde_json::to_string(&self.json(flags, status, error)).unwrap_or_default();
            let file = stdio::named_by(path).map_or_else(|| File::create(path), Ok);
            if let Err(error) = file.and_then(|mut file| file.write_all((json + "\n").as_bytes())) {
                say(&format!("error: cannot write the report {}: {error}", path.display()));
                code = code.max(1);
            }
        }
        code.into()
    }

    fn resumed_at(&self) -> u64 {
        self.ledger.as_ref().and_then(|ledger| ledger.resume_point()).map_or(0, |point| point.record)
    }

    fn summary(&self, job: &Job, flags: &Flags, ledger: &Ledger, status: &str) -> String {
        let (tally, seconds) = (&self.tally, self.started.elapsed().as_secs_f64());
        let counts = [
            (tally.rejected.get(), "rejected"),
            (tally.skipped.get(), "blank"),
            (tally.retries.get(), "retried"),
            (tally.maybe_duplicated.get(), "maybe duplicated"),
            (self.resumed_at(), "done earlier"),
        ];
        let counts: String =
            counts.iter().filter(|count| count.0 > 0).map(|&(n, what)| format!(", {} {what}", HumanCount(n))).collect();
        let mut lines = vec![format!(
            "{}: {status}. {} read, {} {}{counts}. {} in {seconds:.2} s ({}/s).",
            job.name,
            HumanCount(tally.read.get()),
            HumanCount(tally.written.get()),
            if flags.dry_run { "printed (dry run)" } else { "written" },
            DecimalBytes(tally.bytes.get()),
            DecimalBytes((tally.bytes.get() as f64 / seconds) as u64),
        )];
        let rejects = ledger.rejects();
        if status == "ok" {
            lines.extend(rejects.samples.iter().map(|sample| format!("  rejected: {sample}")));
        }
        if let Some(path) = rejects.path().filter(|path| tally.rejected.get() > 0 && path.exists()) {
            lines.push(format!("Rejected records are in {}.", path.display()));
        }
        if status != "ok" && !flags.dry_run {
            lines.push(way_on(flags, ledger));
        }
        lines.join("\n")
    }

    fn json(&self, flags: &Flags, status: &'static str, error: Option<String>) -> Json {
        let tally = &self.tally;
        let takes_turns = self.ledger.as_ref().is_some_and(|ledger| ledger.takes_turns.load(Relaxed));
        let split = self.layout.filter(|_| flags.shard.count > 1).map(|layout| match layout {
            _ if flags.skip > 0 || flags.limit.is_some() => "records",
            Layout::Files(1) if takes_turns => "records",
            Layout::Files(1) => "bytes",
            Layout::Pages => "pages",
            _ => "files",
        });
        Json {
            status,
            read: tally.read.get(),
            written: tally.written.get(),
            rejected: tally.rejected.get(),
            skipped: tally.skipped.get(),
            requests: tally.requests.get(),
            retries: tally.retries.get(),
            maybe_duplicated: tally.maybe_duplicated.get(),
            bytes: tally.bytes.get(),
            seconds: self.started.elapsed().as_secs_f64(),
            error,
            resumed_at: self.resumed_at(),
            split,
            error_limit: self.ledger.as_ref().map(|ledger| ledger.limit),
        }
    }
}

/// How many records are safely done, and how to go on.
fn way_on(flags: &Flags, ledger: &Ledger) -> String {
    let (done, written) = (ledger.safe_point().record, ledger.tally.written.get());
    if flags.state.is_some() {
        format!("The first {} records are safely done. Run the same command to go on from there.", HumanCount(done))
    } else if done > flags.skip && flags.shard.count == 1 {
        let limit = flags
            .limit
            .map(|limit| format!(" --limit {}", limit.saturating_sub(done - flags.skip)))
            .unwrap_or_default();
        format!(
            "The first {} records are safely done. To go on from there, run it with --skip {done}{limit}; \
             --state FILE would keep track by itself.",
            HumanCount(done)
        )
    } else {
        format!(
            "{} records are safely done. Run it again to start over; with --state FILE it would go on instead.",
            HumanCount(written)
        )
    }
}
