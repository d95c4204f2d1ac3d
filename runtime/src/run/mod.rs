//! A job's `main`: from its command line to its exit code.

mod flags;
mod identity;
mod monitor;
mod report;
mod resume;
mod settings;
mod setup;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use signal_hook::consts::{SIGINT, SIGTERM};

use self::flags::Flags;
use self::identity::Identity;
use self::monitor::Monitor;
use self::report::Report;
pub use self::settings::{MOST_CONCURRENT, Settings};
pub use self::setup::Setup;
use crate::format::Format;
use crate::halt::{Cause, Halt};
use crate::ledger::{Completion, Ledger};
use crate::params::Params;
use crate::pipeline::{self, Feed, Order, Pipeline, Reading, Selection, Share, Versions};
use crate::sink::Writer;
use crate::source::unpack::Compression;
use crate::source::{Context, Reader, Shard};
use crate::{Error, Result};

/// All of a job that is data rather than code.
pub struct Job {
    pub name: &'static str,
    /// The version of the jobc that wrote it.
    pub compiler: &'static str,
    /// A digest of its columns and dialect.
    pub shape: &'static str,
    pub parameters: &'static [&'static str],
    pub datasources: &'static [&'static str],
    pub reader: &'static dyn Reader,
    pub compression: Compression,
    pub writer: &'static dyn Writer,
    pub settings: Settings,
}

type MakeFormat<'a> = &'a dyn Fn(&Setup) -> Result<Arc<dyn Format>>;

impl Job {
    /// Runs the job with the row functions that `format` makes.
    pub fn main<F: Format + 'static>(&self, format: impl Fn(&Setup) -> Result<F>) -> ExitCode {
        self.run(&|setup| Ok(Arc::new(format(setup)?)))
    }

    fn run(&self, format: MakeFormat) -> ExitCode {
        let flags = Flags::parse(self);
        let mut report = Report::new(Instant::now());
        let cause = self.attempt(&flags, format, &mut report).unwrap_or_else(Cause::Failed);
        report.publish(self, &flags, cause)
    }

    fn attempt(&self, flags: &Flags, format: MakeFormat, report: &mut Report) -> Result<Cause> {
        let params = Params::load(flags.inputs()?, self.parameters, self.datasources)?;
        report.masker = params.masker();
        let limits = self.settings.resolve(&params, flags.shard)?;
        let setup = Setup::new(&params);
        let (format, constants) = (format(&setup)?, setup.into_constants());

        let halt = Halt::default();
        let context =
            Context { params, tally: report.tally.clone(), concurrent: limits.concurrent, shard: flags.shard };
        let destination = self.writer.prepare(&context, &halt)?;
        let mut source = self.reader.prepare(&context)?;
        if flags.print_source_version {
            report.is_wanted = false;
            writeln!(io::stdout(), "{}", pipeline::source_version(&mut *source)?)?;
            return Ok(Cause::InputEnded);
        }
        let share = Share::new(flags.shard, source.layout(), flags.skip > 0 || flags.limit.is_some())?;
        source.set_stride(share.parts.count);
        report.warn_of_unused(flags, &context.params);
        report.check_writable(flags)?;

        let identity = Identity {
            shape: self.shape,
            constants: &constants,
            source: &source.identity(),
            destination: &destination.identity(),
            skip: flags.skip,
            limit: flags.limit,
            shard: flags.shard,
            compression: self.compression,
        }
        .digest();
        let is_unchanged = |done: Completion| {
            let indexes = share.indexes().take_while(|&index| done.last_part.is_none_or(|last| index <= last));
            let mut source = self.reader.prepare(&context)?;
            source.set_stride(share.parts.count);
            Ok(Versions::survey(&mut *source, indexes)? == done.versions)
        };
        let Some(ledger) = resume::ledger(flags, &context, identity, limits.errors, &*destination, is_unchanged)?
        else {
            report.was_done_already = true;
            return Ok(Cause::InputEnded);
        };
        (report.ledger, report.layout) = (Some(ledger.clone()), Some(source.layout()));
        source.seed(&ledger.run);
        watch_signals(halt.clone())?;
        ledger.start()?;

        let (output_encoding, prints) = (destination.encoding(), flags.dry_run || destination.prints());
        let sink = if flags.dry_run { destination.rehearse(ledger.clone()) } else { destination.open(ledger.clone()) }?;
        let pinned = flags.source_version.clone();
        let reading =
            Reading { format, compression: self.compression, output_encoding, share, pinned, throttle: limits.bytes };
        let feed = Feed::new(source, reading, &ledger);
        let selection = Selection { skip: flags.skip, limit: flags.limit, turns: Shard::WHOLE };
        let order = Order::new(sink, selection, ledger.clone(), limits.records, halt.stop.clone());

        let monitor = Monitor::start(ledger.clone(), halt.clone(), flags.quiet, prints)?;
        drive(feed, order, monitor, &halt, &ledger)
    }
}

/// Runs the pipeline to its end, whatever the cause, and closes the books.
fn drive(feed: Feed, order: Order, monitor: Monitor, halt: &Halt, ledger: &Ledger) -> Result<Cause> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pipeline = Pipeline::start(feed, order, halt.clone(), cores)?;
    let whole = matches!(halt.cause(), Cause::InputEnded);
    let mut order = pipeline.close().ok_or_else(Error::internal)?;
    let finished = finish(&mut order, whole, halt, ledger);
    monitor.stop();
    // Saved on both sides of the commit, so that a run after a crash between them does not write its file again.
    let closed = match finished {
        Ok(Some(completion)) => ledger
            .close(Some(Completion { is_pending: true, ..completion }))
            .and_then(|()| order.sink.commit())
            .and_then(|()| ledger.close(Some(completion))),
        _ => ledger.close(None),
    };
    match (halt.cause(), closed) {
        (Cause::Failed(error), Err(also)) if also.message != error.message => {
            Err(Error::failed(format!("{error}\n{also}")))
        }
        (Cause::Failed(error), _) => Err(error),
        (cause, closed) => finished.and(closed).map(|()| cause),
    }
}

/// Waits for the sink, and says what was read if all went well.
fn finish(order: &mut Order, whole: bool, halt: &Halt, ledger: &Ledger) -> Result<Option<Completion>> {
    let checked = if whole { order.finish() } else { Ok(()) };
    let drained = order.sink.drain(whole && checked.is_ok());
    if !matches!(halt.cause(), Cause::InputEnded) {
        return Ok(None);
    }
    checked.and(drained)?;
    let (point, selection) = (order.point, order.selection);
    let rejected = ledger.rejects().count();
    ledger.limit.check_all(rejected, selection.count_before(point.record))?;
    let last_part = point.anchor.filter(|_| point.record >= selection.end()).map(|anchor| anchor.part);
    let versions = point.anchor.map(|anchor| anchor.versions).unwrap_or_default();
    Ok(Some(Completion { versions, last_part, is_pending: false }))
}

/// The first signal stops the run cleanly; a second does not wait.
fn watch_signals(halt: Halt) -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for (count, signal) in signals.forever().enumerate() {
            if count > 0 {
                std::process::exit(128 + signal);
            }
            halt.stop(Cause::Signal(signal));
        }
    })?;
    Ok(())
}
