//! Drives the real pipeline from files in memory, and collects what comes out.

use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use encoding_rs::{Encoding, UTF_8};
use jobc_runtime::format::Format;
use jobc_runtime::halt::{Cause, Halt};
use jobc_runtime::ledger::{ErrorLimit, Ledger, Point, Rejects, State};
use jobc_runtime::pipeline::{Feed, Order, Pipeline, Reading, Selection, Share};
use jobc_runtime::sink::{Records, Sink};
use jobc_runtime::source::unpack::{Compression, unpack};
use jobc_runtime::source::{Layout, Part, Shard, Source, Stream};
use jobc_runtime::{Error, Result};
use serde::Deserialize;

/// All about a run but its job and its files.
#[derive(Clone, Debug)]
pub struct Way {
    /// The size of each read, over and over.
    pub reads: Vec<usize>,
    pub workers: usize,
    pub can_jump: bool,
    pub shard: Shard,
    pub skip: u64,
    pub limit: Option<u64>,
    pub output_encoding: &'static Encoding,
}

impl Default for Way {
    fn default() -> Self {
        let (reads, shard) = (vec![usize::MAX], Shard::WHOLE);
        Self { reads, workers: 1, can_jump: true, shard, skip: 0, limit: None, output_encoding: UTF_8 }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// In UTF-8, whatever it was written in.
    pub output: String,
    pub rejects: Vec<Reject>,
    pub skipped: u64,
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Reject {
    pub line: Option<u64>,
    pub offset: u64,
    pub column: serde_json::Value,
    pub reason: String,
    pub raw: String,
}

pub fn run(format: &Arc<dyn Format>, files: &[&[u8]], way: &Way) -> Outcome {
    let (log, output, halt) = (tempfile::NamedTempFile::new().unwrap(), Arc::default(), Halt::default());
    let rejects = Rejects::new(Some(log.path().into()), String::new(), Default::default());
    let (no_limit, state) =
        (ErrorLimit { record: None, percentage: None }, State::new(String::new(), String::new(), 0));
    let ledger = Arc::new(Ledger::new(Arc::default(), no_limit, rejects, state, None));

    let source = Files(files.iter().map(|&file| file.into()).collect(), way.clone());
    let share = Share::new(way.shard, source.layout(), way.skip > 0 || way.limit.is_some()).unwrap();
    let (format, compression, output_encoding) = (format.clone(), Compression::None, way.output_encoding);
    let reading = Reading { format, compression, output_encoding, share, pinned: None, throttle: None };
    let feed = Feed::new(Box::new(source), reading, &ledger);
    let selection = Selection { skip: way.skip, limit: way.limit, turns: Shard::WHOLE };
    let order = Order::new(Box::new(Collect(Arc::clone(&output))), selection, ledger.clone(), None, halt.stop.clone());
    let pipeline = Pipeline::start(feed, order, halt.clone(), way.workers).unwrap();
    let failure = if let Cause::Failed(error) = halt.cause() { Some(error.message) } else { None };
    assert_ne!(failure, Some(Error::internal().message), "on {}", files.concat().escape_ascii());
    pipeline.close();

    ledger.rejects().write().unwrap();
    let log = std::fs::read_to_string(log.path()).unwrap();
    let rejects = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let output = output.lock().unwrap();
    let output = output_encoding.decode_without_bom_handling_and_without_replacement(&output).unwrap().into_owned();
    Outcome { output, rejects, skipped: ledger.tally.skipped.get(), failure }
}

/// Asserts that `count` shards do between them what one run does. Each record must be one line of output.
pub fn shards_add_up(format: &Arc<dyn Format>, files: &[&[u8]], way: &Way, count: u64) {
    let sum = |outcomes: Vec<Outcome>| {
        outcomes.iter().all(|outcome| outcome.failure.is_none()).then(|| {
            let mut rows: Vec<_> =
                outcomes.iter().flat_map(|outcome| outcome.output.lines().map(String::from)).collect();
            let rejects = outcomes.iter().flat_map(|outcome| &outcome.rejects);
            let mut rejects: Vec<_> = rejects.map(|reject| (reject.offset, reject.raw.clone())).collect();
            rows.sort();
            rejects.sort();
            (rows, rejects, outcomes.iter().map(|outcome| outcome.skipped).sum::<u64>())
        })
    };
    let shards = (0..count).map(|index| run(format, files, &Way { shard: Shard { index, count }, ..way.clone() }));
    let (together, whole) = (sum(shards.collect()), sum(vec![run(format, files, way)]));
    assert_eq!(together, whole, "{count} shards, {way:?}, on {}", files.concat().escape_ascii());
}

/// Whether a file is refused for its first bytes, before its format sees it.
pub fn is_no_text(file: &[u8]) -> bool {
    unpack(part(file.into(), &Way::default()), Compression::None).is_err()
}

/// As the rejects file shows raw text.
pub fn readable(raw: &[u8]) -> String {
    raw.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

struct Files(Vec<Arc<[u8]>>, Way);

impl Source for Files {
    fn identity(&self) -> String {
        String::new()
    }

    fn layout(&self) -> Layout {
        Layout::Files(self.0.len())
    }

    fn open(&mut self, index: usize, _: Option<u64>) -> Result<Option<Part>> {
        Ok(self.0.get(index).map(|file| part(file.clone(), &self.1)))
    }
}

fn part(file: Arc<[u8]>, way: &Way) -> Part {
    let size = Some(file.len() as u64);
    Part { size, ..Part::plain("file".into(), Box::new(Trickle(Cursor::new(file), way.clone()))) }
}

struct Trickle(Cursor<Arc<[u8]>>, Way);

impl Read for Trickle {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let len = self.1.reads[0].min(into.len());
        self.1.reads.rotate_left(1);
        self.0.read(&mut into[..len])
    }
}

impl Stream for Trickle {
    fn can_jump(&self) -> bool {
        self.1.can_jump
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        assert!(self.1.can_jump);
        self.0.set_position(wanted.start);
        Ok(())
    }
}

struct Collect(Arc<Mutex<Vec<u8>>>);

impl Sink for Collect {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        self.0.lock().unwrap().extend(records.take_all());
        Ok(())
    }

    fn flush(&mut self, _: Point) -> Result<()> {
        Ok(())
    }
}
