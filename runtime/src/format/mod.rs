//! How a file's text becomes records. The pipeline knows a format only through these traits.

mod buffer;
mod converted;
pub mod delimited;
pub mod json;
mod line_end;

use std::sync::Arc;

use encoding_rs::Encoding;

pub use buffer::Buffer;
pub use converted::{Column, Converted, Dirty, Mark, Rows};
pub use line_end::LineEnd;

use crate::source::Part;
use crate::{Error, Result};

/// The longest record, in bytes.
pub const RECORD_LIMIT: usize = 64 << 20;

pub(crate) fn too_long() -> Error {
    Error::failed(
        "the record that starts here is longer than the limit of 64 MiB; \
         look for a quote that is never closed, or a wrong `lineDelimiter`",
    )
}

pub trait Format: Send + Sync {
    /// What the job says the bytes are; a BOM overrides it.
    fn encoding(&self) -> &'static Encoding;

    /// What follows each record.
    fn line_end(&self) -> LineEnd;

    fn count_lines(&self, text: &[u8]) -> u64 {
        self.line_end().count(text)
    }

    /// Whether a file in a legacy encoding can be cut at line ends first, and its chunks decoded side by side.
    fn can_cut_undecoded(&self) -> bool {
        self.line_end().survives_encoding()
    }

    /// Lets a format that has no line ends of its own put them in, keeping each record in its place.
    fn frame(&self, file: Part) -> Result<Part> {
        Ok(file)
    }

    /// Reads what comes before the first record; `None` asks for more text.
    fn head(self: Arc<Self>, text: &[u8], last: bool) -> Result<Option<Head>>;

    /// A guess at where the last whole record of undecoded bytes ends. A wrong one only costs time.
    fn guess_cut(&self, bytes: &[u8]) -> Option<usize> {
        self.line_end().after_last(bytes)
    }

    /// How a shard finds a record's start in mid-file, or `None` where it cannot.
    fn seams(&self) -> Option<Seams<'_>>;
}

pub struct Head {
    /// The text to pass over: whole lines.
    pub len: usize,
    pub blank_rows: u64,
    pub converter: Box<dyn Convert>,
}

/// The job's row function, for one file.
pub trait Convert: Send + Sync {
    /// Converts the whole records in `text`, which begins with one. `last` says that the file ends there.
    fn convert(&self, text: &Buffer, last: bool, converted: &mut Converted);
}

pub enum Seams<'a> {
    /// Every line end ends a record.
    Lines,
    /// A line end may lie within quotes.
    Quoted(&'a dyn Quotes),
}

pub trait Quotes {
    fn quote(&self) -> u8;

    /// Where the next record starts, given text that starts a line, within quotes or not.
    fn next_record(&self, text: &[u8], within_quotes: bool) -> Option<usize>;
}

/// The reason for a record with bytes that are not text.
pub const BAD_BYTES: &str = "has bytes that are not valid in the reader's `encoding`; set it to the file's, such as GBK, Shift_JIS or windows-1252";
