//! The account of a run: which records are safely done, which were rejected, and what a resumed run must know.

mod point;
mod progress;
mod rejects;
mod state;

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

pub use point::{Anchor, Point};
pub use progress::{Course, Progress};
pub use rejects::{ErrorLimit, Reject, Rejects};
pub use state::{Completion, State, StateFile};

use crate::tally::Tally;
use crate::{Result, lock};

pub struct Ledger {
    pub tally: Arc<Tally>,
    pub limit: ErrorLimit,
    /// Names this run, shard included, in idempotency keys and rejects.
    pub run: String,
    /// Shards take turns at the records, rather than each reading its own bytes.
    pub takes_turns: AtomicBool,
    resume_point: Option<Point>,
    rejects: Mutex<Rejects>,
    books: Mutex<Books>,
    saver: Option<Mutex<Saver>>,
}

struct Books {
    progress: Progress,
    /// Just after the last batch begun.
    frontier: Point,
    /// For each batch in flight, the point before it, by that point's record.
    flying: BTreeMap<u64, Point>,
    /// No batch may end beyond this until a later horizon has been saved.
    horizon: u64,
}

impl Books {
    fn safe_point(&self) -> Point {
        self.flying.values().next().copied().unwrap_or(self.frontier)
    }
}

struct Saver {
    file: StateFile,
    state: State,
    /// The sink's file, which must be on disk before a state that counts on it.
    output: Option<File>,
    /// Where the frontier was at the last save.
    frontier: u64,
}

/// How many records a run may begin before it has any pace to go by.
const FIRST_HORIZON: u64 = 1 << 20;

impl Ledger {
    pub fn new(
        tally: Arc<Tally>,
        limit: ErrorLimit,
        mut rejects: Rejects,
        state: State,
        file: Option<StateFile>,
    ) -> Self {
        let (progress, point) = (state.progress.clone(), state.progress.point);
        if file.is_some() {
            rejects.unsaved.get_or_insert_default();
        }
        Self {
            tally,
            limit,
            run: state.run.clone(),
            takes_turns: AtomicBool::new(false),
            resume_point: point.anchor.map(|_| point),
            rejects: Mutex::new(rejects),
            books: Mutex::new(Books { progress, frontier: point, flying: BTreeMap::new(), horizon: 0 }),
            saver: file.map(|file| Mutex::new(Saver { file, state, output: None, frontier: point.record })),
        }
    }

    pub fn keeps_state(&self) -> bool {
        self.saver.is_some()
    }

    pub fn resume_point(&self) -> Option<Point> {
        self.resume_point
    }

    /// Every record before this one is delivered or rejected.
    pub fn safe_point(&self) -> Point {
        lock(&self.books).safe_point()
    }

    /// Gives the run's first point its anchor, so that a state saved during the first batch names the source's version.
    pub fn begin_part(&self, point: Point) {
        let mut books = lock(&self.books);
        if books.frontier.anchor.is_none() {
            books.frontier = point;
        }
    }

    /// For a sink that has written all up to `point` as it came.
    pub fn reach(&self, point: Point) {
        lock(&self.books).frontier = point;
    }

    pub fn depend_on(&self, output: File) {
        if let Some(saver) = &self.saver {
            lock(saver).output = Some(output);
        }
    }

    /// Notes that the next batch, which ends at `end`, is about to be sent. Gives the number of its first record or,
    /// if rejected ones come before that, of the first of those.
    pub fn begin_batch(&self, end: Point) -> Result<u64> {
        let mut books = lock(&self.books);
        let before = std::mem::replace(&mut books.frontier, end);
        books.flying.insert(before.record, before);
        let within_horizon = end.record <= books.horizon;
        drop(books);
        if !within_horizon {
            self.save()?;
        }
        Ok(before.record)
    }

    pub fn end_batch(&self, first: u64) {
        lock(&self.books).flying.remove(&first);
    }

    /// What to do with `count` records of the batch that begins at `batch`, which lie in `span`.
    pub fn course(&self, batch: u64, span: &Range<u64>, count: u64) -> Course {
        lock(&self.books).progress.course(batch, span, count)
    }

    pub fn settle(&self, span: Range<u64>) {
        if self.keeps_state() {
            lock(&self.books).progress.settle(span);
        }
    }

    /// Saves that some records go as two halves, before either is sent. With `most`, later batches are no larger.
    pub fn split(&self, span: &Range<u64>, most: Option<u64>) -> Result<()> {
        let mut books = lock(&self.books);
        if self.keeps_state() {
            books.progress.split(span);
        }
        if let Some(most) = most {
            let next_batch = books.frontier.record;
            books.progress.shrink(next_batch, most);
        }
        drop(books);
        self.save()
    }

    /// Logs a record that the reader found dirty, and fails if it is one too many.
    pub fn reject_dirty(&self, reject: &Reject) -> Result<()> {
        self.tally.rejected.add(1);
        let mut rejects = lock(&self.rejects);
        rejects.log(reject)?;
        self.limit.check_count(rejects.count(), reject)
    }

    /// Logs a record that the target refused. If it is one too many it stays unsettled, to be sent again after a repair.
    pub fn reject_refused(&self, reject: &Reject) -> Result<()> {
        let mut rejects = lock(&self.rejects);
        self.limit.check_count(rejects.count() + 1, reject)?;
        self.tally.rejected.add(1);
        rejects.log(reject)
    }

    /// Counts records that an earlier attempt settled, some of them by logging them.
    pub fn pass_settled(&self, written: u64, rejected: u64) {
        self.tally.written.add(written);
        self.tally.rejected.add(rejected);
        lock(&self.rejects).count += rejected;
    }

    pub fn rejects(&self) -> std::sync::MutexGuard<'_, Rejects> {
        lock(&self.rejects)
    }

    /// Saves the run's name, before any key or reject bears it.
    pub fn start(&self) -> Result<()> {
        self.save_with(|begun, _| begun + FIRST_HORIZON, None)
    }

    /// Saves the progress of a run that goes on, with a horizon that it is unlikely to reach before the next save.
    pub fn save(&self) -> Result<()> {
        self.save_with(|begun, since_last| begun + 3 * since_last, None)
    }

    /// Saves the progress of a run that sends no more. A record that is neither delivered nor on file is lost, so the
    /// rejects come first.
    pub fn close(&self, completion: Option<Completion>) -> Result<()> {
        self.sync_rejects()?;
        self.save_with(|begun, _| begun, completion)
    }

    fn sync_rejects(&self) -> Result<()> {
        let unsynced = lock(&self.rejects).flush()?;
        unsynced.map_or(Ok(()), Rejects::sync)
    }

    fn save_with(&self, horizon: impl Fn(u64, u64) -> u64, completion: Option<Completion>) -> Result<()> {
        let Some(saver) = &self.saver else { return Ok(()) };
        let saver = &mut *lock(saver);
        let mut books = lock(&self.books);
        let (point, frontier) = (books.safe_point(), books.frontier);
        let horizon =
            horizon(frontier.record, frontier.record - std::mem::replace(&mut saver.frontier, frontier.record));
        books.horizon = books.horizon.min(horizon);
        saver.state.progress = books.progress.snapshot(point, frontier, horizon);
        saver.state.completion = completion;
        drop(books);
        saver.state.progress.rejected = Some(lock(&self.rejects).count_before(point.record));

        self.sync_rejects()?;
        saver.output.as_ref().map_or(Ok(()), File::sync_data)?;
        saver.file.save(&saver.state)?;
        lock(&self.books).horizon = horizon;
        Ok(())
    }
}
