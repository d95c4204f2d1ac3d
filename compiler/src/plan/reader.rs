//! Where records come from.

use encoding_rs::Encoding;

use super::{Api, Compression, DataMode, DirtyData, JsonPath, Request, Template};

#[derive(Clone, Debug)]
pub enum Reader {
    /// httpfile, txtfile, and stream with no columns.
    Files(Box<FileReader>),
    /// stream with columns: `count` records for each of `concurrent`.
    Generated {
        count: Template,
    },
    Api(Box<ApiReader>),
}

#[derive(Clone, Debug)]
pub struct FileReader {
    pub source: Source,
    pub compress: Option<Compression>,
    /// A valid glob, only with zip.
    pub entries: Option<String>,
    pub encoding: &'static Encoding,
    /// Cells that mean null.
    pub null_formats: Vec<String>,
    pub format: Format,
}

#[derive(Clone, Debug)]
pub enum Source {
    Http(Box<Download>),
    /// Files, folders and globs: at least one.
    Local(Vec<Template>),
    Stdin,
}

#[derive(Clone, Debug)]
pub struct Download {
    /// At least one. They are whole URLs unless there is a data source.
    pub files: Vec<Template>,
    pub request: Request,
    pub connect_timeout_seconds: Template,
    pub socket_timeout_seconds: Template,
}

#[derive(Clone, Debug)]
pub enum Format {
    Delimited(Dialect),
    /// `data_path` leads to an array of records, or to one.
    Json {
        data_path: JsonPath,
        missing: DirtyData,
    },
    JsonLines {
        missing: DirtyData,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// Not empty, and never confusable with the quote or with the end of a record.
    pub delimiter: String,
    /// `None` for LF, CRLF and CR alike.
    pub line_delimiter: Option<String>,
    /// ASCII.
    pub quote: Option<u8>,
    pub backslash_escapes: bool,
    pub trim: bool,
    /// ASCII.
    pub comment: Option<u8>,
    pub skip_empty_records: bool,
    /// Also set when a column is found by its header.
    pub skip_header: bool,
    pub skip_lines: u64,
    pub ragged_rows: bool,
    pub decimal_separator: String,
    /// Empty when digits are not grouped.
    pub thousands_separator: String,
    pub cells: Cells,
}

/// Which of a row's cells the job reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// Those that the columns name.
    Picked,
    /// `["*"]`, expanded to the writer's columns: a non-empty cell beyond them is dirty.
    Exactly,
    /// `["*"]` for a writer of text with no columns: each row keeps its own width.
    All,
}

#[derive(Clone, Debug)]
pub struct ApiReader {
    pub api: Api,
    pub data_mode: DataMode,
    pub data_path: JsonPath,
    pub missing: DirtyData,
    pub paging: Paging,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Paging {
    Single,
    /// With an empty `end`, up to the first empty page. An empty `step` is 1.
    Range {
        parameter: String,
        start: Template,
        end: Template,
        step: Template,
    },
    /// `path` starts at the top of the answer, and is not empty.
    Cursor {
        path: JsonPath,
        parameter: String,
    },
    Link,
}
