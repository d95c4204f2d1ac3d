//! Where bytes come from. A source is a row of parts: files, downloads or pages.

pub mod download;
pub mod files;
pub mod generated;
pub mod pages;
pub mod stdin;
pub mod unpack;

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::params::Params;
use crate::tally::Tally;

/// A reader's settings, as generated code spells them.
pub trait Reader {
    /// Fills in the parameters and checks them. Makes no request.
    fn prepare(&self, context: &Context) -> Result<Box<dyn Source>>;
}

/// What a run lends to its source and sink.
pub struct Context {
    pub params: Params,
    pub tally: Arc<Tally>,
    /// This process's share of `speed.concurrent`, at least 1.
    pub concurrent: usize,
    pub shard: Shard,
}

/// Share `index` of `count`; a whole run is share 0 of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

pub trait Source: Send {
    /// All that decides which records come, and no secret: a saved state is refused when this differs.
    fn identity(&self) -> String;

    fn layout(&self) -> Layout;

    /// Opens part `index`, or gives `None` past the last. Indexes only rise, and may leave gaps.
    ///
    /// With `first`, the caller expects to want only that many bytes before it jumps.
    fn open(&mut self, index: usize, first: Option<u64>) -> Result<Option<Part>>;

    /// Tells a source that fetches ahead how far apart the indexes will be, if not 1.
    fn set_stride(&mut self, _stride: u64) {}

    /// Gives a source that makes its records up the run's id, so that a resumed run gets the same ones.
    fn seed(&mut self, _run: &str) {}

    /// The size of all parts together, where it is known without a request.
    fn size(&self) -> Option<u64> {
        None
    }
}

/// How a source can be shared among shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// This many files, each the same whoever opens it.
    Files(usize),
    /// Numbered pages; a shard opens every `count`th from its `index`.
    Pages,
    /// Cannot be shared; names what it is, such as "standard input".
    Sequence(&'static str),
}

pub struct Part {
    /// For messages and rejects, with query values and user info masked.
    pub name: String,
    /// The validator (ETag, or size and time), where there is one.
    pub version: Option<String>,
    /// The stream's length, where it is known.
    pub size: Option<u64>,
    /// The bytes came under `Content-Encoding: gzip` and are still compressed.
    pub content_gzip: bool,
    /// The server called it `text/html`.
    pub labelled_html: bool,
    pub stream: Box<dyn Stream>,
}

impl Part {
    /// One of which nothing is known but its name.
    pub fn plain(name: String, stream: Box<dyn Stream>) -> Self {
        Self { name, version: None, size: None, content_gzip: false, labelled_html: false, stream }
    }
}

/// Bytes that end only where the part ends: anything cut short is an error.
pub trait Stream: Read + Send {
    fn can_jump(&self) -> bool {
        false
    }

    /// Makes the next read begin at `wanted.start`. Reading on past `wanted.end` works, but may cost a request.
    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        Err(crate::Error::failed(format!("cannot jump to byte {}", wanted.start)))
    }
}

impl Stream for io::Empty {}
impl Stream for io::Cursor<Vec<u8>> {}
