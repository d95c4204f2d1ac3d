//! The `parameter` object of each writer.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::choice::choices;
use crate::column::{api_writer_columns, text_writer_columns};
use crate::scalar::{Anything, Count, Flag, Group, Kept, Late, List, Text};
use crate::{Api, DataMode, Entry, WriterColumn};

choices! {
    /// The method of a request that carries records.
    WriteMethod {
        Post = "post",
        Put = "put",
    }
    /// How a request's body holds its records.
    BodyFormat {
        Json = "json",
        Lines = "ndjson",
    }
    /// How a request's body is compressed.
    BodyCompression {
        Gzip = "gzip",
    }
    /// What happens when the output file exists.
    WriteMode {
        Truncate = "truncate",
        Append = "append",
        NonConflict = "nonConflict",
    }
    /// How an output file holds its records.
    OutputFormat {
        Text = "text",
        Csv = "csv",
        JsonLines = "jsonl",
    }
    /// How an output file is compressed.
    OutputCompression {
        Gzip = "gzip",
        Bzip2 = "bzip2",
    }
}

/// Sends records to a REST API as JSON.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["column", "method", "dataMode"]))]
pub struct RestApiWriter {
    /// Where each of the reader's columns goes in a record, paired by position.
    #[schemars(schema_with = "api_writer_columns", example = json!([{ "name": "a.b", "type": "long" }]))]
    pub column: Vec<Entry<WriterColumn>>,
    /// The request's method.
    #[schemars(with = "WriteMethod", example = &"post")]
    pub method: Option<WriteMethod>,
    /// `oneData` sends each record as an object, and `multiData` sends arrays of them.
    #[schemars(with = "DataMode", example = &"multiData")]
    pub data_mode: Option<DataMode>,
    /// The path at which a body holds its records. Unset, they are the whole body.
    #[schemars(with = "Text", example = &"data.rows")]
    pub data_path: String,
    /// The most records in a `multiData` request.
    #[schemars(with = "Late<Count>", extend("default" = 512))]
    pub batch_size: String,
    /// The most bytes in a `multiData` request. A larger record goes alone. A jobc extension.
    #[schemars(with = "Late<Count>", extend("default" = 8_388_608))]
    pub max_batch_bytes: String,
    /// Query text added to the URL. `&amp;` means `&`.
    #[schemars(with = "Late<Text>", example = &"source=jobc&day=${bizdate}")]
    pub parameters: String,
    /// Leaves out a key whose value is null. A jobc extension.
    #[schemars(with = "Flag")]
    pub omit_nulls: bool,
    /// Constant fields of the body, beside `dataPath`. A jobc extension.
    #[schemars(with = "Late<Anything>", example = json!({ "source": "jobc" }))]
    pub envelope: IgnoredAny,
    /// `ndjson` puts one record on each line, in place of an array. A jobc extension.
    #[schemars(with = "BodyFormat", extend("default" = "json"))]
    pub body_format: Option<BodyFormat>,
    /// Compresses each body, and says so in `Content-Encoding`. A jobc extension.
    #[schemars(with = "BodyCompression", example = &"gzip")]
    pub compress: Option<BodyCompression>,
    /// What an answer's body must hold for its records to count as written. A jobc extension.
    #[schemars(with = "Group<SuccessWhen>")]
    pub success_when: Option<SuccessWhen>,
    #[serde(flatten)]
    pub api: Api,
}

/// A test of an answer's body.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["path", "equals"]))]
pub struct SuccessWhen {
    /// The path to a value in the answer.
    #[schemars(with = "Text", example = &"code")]
    pub path: String,
    /// The JSON value that means success.
    #[schemars(with = "Kept<Anything>", example = 0)]
    pub equals: IgnoredAny,
}

/// Prints records on standard output.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct StreamWriter {
    /// When false, records are checked and counted, but not printed.
    #[schemars(with = "Flag", extend("default" = true))]
    pub print: Option<bool>,
    /// The text between cells.
    #[schemars(with = "Text", extend("default" = "\t"))]
    pub field_delimiter: String,
    /// A type or date pattern for each of the reader's columns, paired by position. A `name` has no effect.
    #[schemars(schema_with = "text_writer_columns", example = json!([{ "type": "date", "format": "yyyyMMdd" }]))]
    pub column: Vec<Entry<WriterColumn>>,
    /// With `fileName`, a folder to write to in place of standard output, as in DataX.
    #[schemars(with = "Late<Text>", example = &"out")]
    pub path: String,
    /// With `path`, the file to write. An older one is replaced.
    #[schemars(with = "Late<Text>", example = &"rows.txt")]
    pub file_name: String,
    /// The output's character encoding, which can only be UTF-8.
    #[schemars(with = "Text", extend("default" = "utf-8"))]
    pub encoding: String,
}

/// Writes a local file, which appears only when it is complete.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["path", "fileName", "writeMode"]))]
pub struct TxtFileWriter {
    /// The folder to write to.
    #[schemars(with = "Late<Text>", example = &"out")]
    pub path: String,
    /// The file's name. Shards and `append` add a suffix.
    #[schemars(with = "Late<Text>", example = &"orders-${bizdate}.csv")]
    pub file_name: String,
    /// `truncate` replaces this job's earlier output, `append` adds a file beside it, and `nonConflict` fails if
    /// there is any.
    #[schemars(with = "WriteMode", example = &"truncate")]
    pub write_mode: Option<WriteMode>,
    /// `csv` quotes cells where needed. In `text`, a cell that holds a delimiter is dirty. `jsonl` is a jobc
    /// extension.
    #[schemars(with = "OutputFormat", extend("default" = "text"))]
    pub file_format: Option<OutputFormat>,
    /// A name, type or date pattern for each of the reader's columns, paired by position. `jsonl` takes its keys from
    /// these names, from `header`, or from the reader's columns.
    #[schemars(schema_with = "text_writer_columns", example = json!([{ "name": "id", "type": "long" }]))]
    pub column: Vec<Entry<WriterColumn>>,
    /// The cells of the file's first row. In `text` and `csv` it sets no width for a reader's `["*"]`; `column` does.
    #[schemars(with = "List<Kept<Text>>", example = json!(["id", "name"]))]
    pub header: Vec<Option<String>>,
    /// The text between cells: one character for `csv`.
    #[schemars(with = "Text", extend("default" = ","))]
    pub field_delimiter: String,
    /// The text after each record.
    #[schemars(with = "Text", extend("default" = "\n"), example = &"\r\n")]
    pub line_delimiter: String,
    /// What a null is written as.
    #[schemars(with = "Kept<Text>", extend("default" = "null"), example = &"")]
    pub null_format: Option<String>,
    /// The Java pattern for dates whose column has no `format`.
    #[schemars(with = "Text", example = &"yyyy-MM-dd")]
    pub date_format: String,
    /// DataX's older name for `dateFormat`.
    #[schemars(with = "Text", example = &"yyyy-MM-dd")]
    pub format: String,
    /// The file's character encoding. A cell that it cannot hold is dirty. UTF-16 gets a byte order mark, and UTF-8
    /// never does.
    #[schemars(with = "Text", extend("default" = "utf-8"), example = &"gbk")]
    pub encoding: String,
    /// How the file is compressed. Unset, it is not.
    #[schemars(with = "OutputCompression", example = &"gzip")]
    pub compress: Option<OutputCompression>,
}
