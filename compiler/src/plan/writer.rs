//! Where records go.

use encoding_rs::Encoding;

use super::{Api, BodyFormat, DataMode, JsonPath, OutputCompression, Template, Tree, WriteMode};

#[derive(Clone, Debug)]
pub enum Writer {
    Stream {
        print: bool,
        delimiter: String,
    },
    /// txtfile, and DataX's stream with a `path`.
    File(Box<FileWriter>),
    Api(Box<ApiWriter>),
}

#[derive(Clone, Debug)]
pub struct FileWriter {
    pub path: Template,
    pub file_name: Template,
    pub write_mode: WriteMode,
    pub layout: Layout,
    /// UTF-16 included, which `encoding_rs` does not itself encode.
    pub encoding: &'static Encoding,
    pub compress: Option<OutputCompression>,
}

#[derive(Clone, Debug)]
pub enum Layout {
    Text(Rows),
    /// The delimiter is one ASCII character, and the line delimiter is LF, CRLF, CR or one other.
    Csv(Rows),
    /// Leaves are column numbers.
    JsonLines(Tree<usize>),
}

/// The file's format and encoding can hold all of this text.
#[derive(Clone, Debug)]
pub struct Rows {
    pub delimiter: String,
    pub line_delimiter: String,
    /// Empty for no header row.
    pub header: Vec<String>,
    pub null_format: String,
}

#[derive(Clone, Debug)]
pub struct ApiWriter {
    pub api: Api,
    pub data_mode: DataMode,
    /// Leaves are column numbers, each once.
    pub record: Tree<usize>,
    /// Holds [`BodyPart::Records`] exactly once. With `ndjson` it is that leaf alone.
    pub body: Tree<BodyPart>,
    pub body_format: BodyFormat,
    pub omit_nulls: bool,
    pub gzip: bool,
    pub batch_size: Template,
    pub max_batch_bytes: Template,
    pub success_when: Option<SuccessWhen>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BodyPart {
    /// The record, or the array of them.
    Records,
    /// A value of the envelope as JSON text. Only a lifted secret's placeholder can stand outside a string.
    Json(Template),
}

#[derive(Clone, Debug)]
pub struct SuccessWhen {
    pub path: JsonPath,
    /// JSON text.
    pub equals: String,
}
