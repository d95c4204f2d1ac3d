//! The `parameter` object of each reader.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::choice::choices;
use crate::column::{api_reader_columns, file_columns, stream_columns};
use crate::scalar::{Body, Count, Decimal, Flag, Group, Headers, Ignored, Kept, Late, List, Text, Whole};
use crate::{Api, Connection, DataMode, Entry, Method, ReaderColumn};

choices! {
    /// How a source file holds its records.
    FileFormat {
        Csv = "csv",
        Text = "text",
        Json = "json",
        JsonLines = "jsonl",
    }
    /// How a source file is compressed.
    Compression {
        Gzip = "gzip",
        Bzip2 = "bzip2",
        Zip = "zip",
    }
    /// What a path that a record lacks gives.
    DirtyData {
        Dirty = "dirty",
        Null = "null",
    }
    /// Whether an API is asked once, or once for each page.
    RequestTimes {
        Single = "single",
        Multiple = "multiple",
    }
}

/// Downloads files over HTTP.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["fileName"]))]
pub struct HttpFileReader {
    /// The file's path under the data source's `urlPrefix`, or a whole URL when there is no `datasource`. A list of
    /// them is a jobc extension.
    #[schemars(with = "List<Late<Text>>", example = &"https://example.com/export.csv")]
    pub file_name: Vec<String>,
    /// The request's method.
    #[schemars(with = "Method", extend("default" = "get"))]
    pub request_method: Option<Method>,
    /// Query text added to the URL of a GET, already URL-encoded.
    #[schemars(with = "Late<Text>", example = &"day=${bizdate}")]
    pub request_param: String,
    /// The body of a POST or PUT. Give its `Content-Type` in `requestHeaders`.
    #[schemars(with = "Late<Body>", example = &r#"{"day": "${bizdate}"}"#)]
    pub request_body: String,
    /// Headers for the request, as an object or as JSON text.
    #[schemars(with = "Headers", extend("default" = { "User-Agent": "DataX Http File Reader" }))]
    pub request_headers: IndexMap<String, String>,
    /// How long to wait for a connection.
    #[schemars(with = "Late<Decimal>", extend("default" = 60))]
    pub connect_timeout_seconds: String,
    /// How long the server may stay silent. It is never a limit on the whole download.
    #[schemars(with = "Late<Decimal>", extend("default" = 3600))]
    pub socket_timeout_seconds: String,
    /// Accepted for DataWorks' sake: jobc sizes its own buffers.
    #[serde(rename = "bufferByteSizeInKB")]
    #[schemars(with = "Late<Whole>", extend("default" = 1024))]
    pub buffer_byte_size_in_kb: String,
    #[serde(flatten)]
    pub file: FileKeys,
    #[serde(flatten)]
    pub connection: Connection,
}

/// Reads local files.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["path"]))]
pub struct TxtFileReader {
    /// A file, folder or glob, or a list of them. Files are read in sorted order.
    #[schemars(with = "List<Late<Text>>", example = &"data/*.csv")]
    pub path: Vec<String>,
    #[serde(flatten)]
    pub file: FileKeys,
}

/// How a file becomes records.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FileKeys {
    /// The columns to read, each with a `type` and one of `index`, `header`, `value` or, in JSON, `name`. `["*"]`
    /// reads every cell as a string.
    #[schemars(schema_with = "file_columns", extend("default" = ["*"]))]
    #[schemars(example = json!([{ "index": 0, "type": "long" }]))]
    pub column: Vec<Entry<ReaderColumn>>,
    /// `csv` has quoted cells, and `text` has no quoting at all. `json` and `jsonl` are jobc extensions.
    #[schemars(with = "FileFormat", extend("default" = "csv"))]
    pub file_format: Option<FileFormat>,
    /// The file's character encoding. A byte order mark wins over it.
    #[schemars(with = "Text", extend("default" = "utf-8"), example = &"gbk")]
    pub encoding: String,
    /// How the file is compressed. Unset, it is not.
    #[schemars(with = "Compression", example = &"gzip")]
    pub compress: Option<Compression>,
    /// A glob that picks among the entries of a zip file. A jobc extension.
    #[schemars(with = "Text", example = &"*.csv")]
    pub entries: String,
    /// The character between cells. Typed out, `\t` and `\u001b` mean that character.
    #[schemars(with = "Text", extend("default" = ","), example = &"\t")]
    pub field_delimiter: String,
    /// Lets `fieldDelimiter` be longer than one character.
    #[schemars(with = "Flag")]
    pub use_multi_char_delimiter: bool,
    /// The text between the records of a `text` file. Unset, LF, CRLF and CR all end a record.
    #[schemars(with = "Text", example = &"\u{1e}")]
    pub line_delimiter: String,
    /// Passes over the first row of each file or zip entry.
    #[schemars(with = "Flag")]
    pub skip_header: bool,
    /// Lines to drop before the header, such as a title. A jobc extension.
    #[schemars(with = "Whole", extend("default" = 0))]
    pub skip_lines: String,
    /// Allows a row to have more cells than the file's first row. A jobc extension.
    #[schemars(with = "Flag")]
    pub ragged_rows: bool,
    /// The cell that means null. A list of them is a jobc extension.
    #[schemars(with = "Kept<List<Kept<Text>>>", example = &r"\N")]
    pub null_format: Option<Vec<Option<String>>>,
    /// The character before a number's fraction. A jobc extension.
    #[schemars(with = "Text", extend("default" = "."), example = &",")]
    pub decimal_separator: String,
    /// The character between groups of three digits. Unset, numbers have none. A jobc extension.
    #[schemars(with = "Text", example = &",")]
    pub thousands_separator: String,
    /// The finer points of a csv file, as in DataX.
    #[schemars(with = "Group<CsvReaderConfig>")]
    pub csv_reader_config: CsvReaderConfig,
    /// The path to the records of a `json` file. Unset, they are the whole file. A jobc extension.
    #[schemars(with = "Text", example = &"data.list")]
    pub data_path: String,
    /// What a path that a JSON record lacks gives: a `dirty` record, or `null`. A jobc extension.
    #[schemars(with = "DirtyData", extend("default" = "dirty"))]
    pub dirty_data: Option<DirtyData>,
}

/// The finer points of a csv file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CsvReaderConfig {
    /// The quote character.
    #[schemars(with = "Text", extend("default" = "\""))]
    pub text_qualifier: String,
    /// When false, quotes are data.
    #[schemars(with = "Flag", extend("default" = true))]
    pub use_text_qualifier: Option<bool>,
    /// How a quoted cell holds a quote: 1 doubles it, and 2 puts a backslash before it.
    #[schemars(with = "Count", extend("default" = 1))]
    pub escape_mode: String,
    /// Drops spaces and tabs around unquoted cells. In a classic DataX file the default is true.
    #[schemars(with = "Flag", extend("default" = false))]
    pub trim_whitespace: Option<bool>,
    /// Passes over lines that begin with `comment`.
    #[schemars(with = "Flag")]
    pub use_comments: bool,
    /// The character that begins a comment line.
    #[schemars(with = "Text", extend("default" = "#"))]
    pub comment: String,
    /// When false, a blank row is a record.
    #[schemars(with = "Flag", extend("default" = true))]
    pub skip_empty_records: Option<bool>,
    /// The text between records, in place of line ends.
    #[schemars(with = "Text", example = &";")]
    pub record_delimiter: String,
    /// Overrides `fieldDelimiter`.
    #[schemars(with = "Text", example = &"|")]
    pub delimiter: String,
    /// Accepted for DataX's sake: a record may always be up to 64 MiB.
    #[schemars(with = "Flag")]
    pub safety_switch: bool,
    #[schemars(with = "Ignored")]
    pub capture_raw_record: IgnoredAny,
}

/// Generates records or, with no `column`, reads CSV from standard input.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct StreamReader {
    /// The columns to generate, each with a `value` or a `random` range. Their `type` is `string` unless given.
    #[schemars(schema_with = "stream_columns", example = json!([{ "type": "long", "random": "1,100" }]))]
    pub column: Vec<Entry<ReaderColumn>>,
    /// How many records to generate for each of `speed.concurrent`. Required with `column`.
    #[schemars(with = "Late<Whole>", example = 1000)]
    pub slice_record_count: String,
}

/// Reads JSON from a REST API, page by page if need be.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["column"]))]
pub struct RestApiReader {
    /// The columns to read, each with a `type` and a `name`, which is a path in the record.
    #[schemars(schema_with = "api_reader_columns", example = json!([{ "name": "user.id", "type": "long" }]))]
    pub column: Vec<Entry<ReaderColumn>>,
    /// The request's method.
    #[schemars(with = "Method", extend("default" = "get"))]
    pub method: Option<Method>,
    /// Whether `dataPath` leads to one record or to a list of them.
    #[schemars(with = "DataMode", extend("default" = "multiData"))]
    pub data_mode: Option<DataMode>,
    /// The path to the records in an answer. Unset, they are the whole answer.
    #[schemars(with = "Text", example = &"data.list")]
    pub data_path: String,
    /// Query text for a GET, or the JSON body of a POST or PUT.
    #[schemars(with = "Late<Body>", example = &"status=open&size=100")]
    pub parameters: String,
    /// What a path that a record lacks gives: a `dirty` record, or `null`.
    #[schemars(with = "DirtyData", extend("default" = "dirty"))]
    pub dirty_data: Option<DirtyData>,
    /// `multiple` asks for numbered pages.
    #[schemars(with = "RequestTimes", extend("default" = "single"))]
    pub request_times: Option<RequestTimes>,
    /// The name of the parameter that carries the page's number.
    #[schemars(with = "Text", example = &"pageNumber")]
    pub request_param: String,
    /// The first page's number. Required with `multiple`.
    #[schemars(with = "Late<Whole>", example = 1)]
    pub start_index: String,
    /// The last page's number. Unset, reading stops at the first empty page, which is a jobc extension.
    #[schemars(with = "Late<Whole>", example = 20)]
    pub end_index: String,
    /// What is added to the number from one page to the next.
    #[schemars(with = "Late<Whole>", extend("default" = 1))]
    pub step: String,
    /// Finds each next page in the answer before it. A jobc extension.
    #[schemars(with = "Group<Pagination>")]
    pub pagination: Pagination,
    #[serde(flatten)]
    pub api: Api,
}

/// A cursor, or the `Link` header.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pagination {
    /// The path to the next page's cursor, from the top of the answer.
    #[schemars(with = "Text", example = &"meta.next")]
    pub cursor_path: String,
    /// The name of the parameter that carries the cursor.
    #[schemars(with = "Text", example = &"cursor")]
    pub cursor_param: String,
    /// Follows the `Link` header's `rel="next"`.
    #[schemars(with = "Flag")]
    pub link: bool,
}
