//! A job that has been checked: all that emitters need, in a shape from which they cannot fail.
//!
//! Whatever shapes the code is resolved and defaulted. Whatever a parameter may fill when the
//! binary runs stays a [`Template`].

mod column;
mod lower;
mod path;
mod reader;
mod writer;

pub use column::{Column, Origin, Random, Typed};
pub use jobc_runtime::value::{Conversion, Type};
pub use jobc_schema::{
    AliyunScheme, Auth, AuthType, BodyFormat, Compression, Connection, DataMode, DirtyData, Method, OutputCompression,
    Retry, Tls, WriteMode,
};
pub use lower::encoding_named;
pub(crate) use lower::lower;
pub use path::{JsonPath, Segment, Tree, spell};
pub use reader::{ApiReader, Cells, Dialect, Download, FileReader, Format, Paging, Reader, Source};
pub use writer::{ApiWriter, BodyPart, FileWriter, Layout, Rows, SuccessWhen, Writer};

/// Text in which `${name}` is filled when the binary runs. Numbers are text too, and have been
/// checked unless they hold a placeholder. Empty means unset: the runtime's default applies.
pub type Template = String;

#[derive(Clone, Debug)]
pub struct Plan {
    pub reader: Reader,
    pub writer: Writer,
    /// Empty only with [`Cells::All`].
    pub columns: Vec<Column>,
    pub settings: Settings,
    /// The names of the placeholders in every template, lifted secrets included, sorted.
    pub parameters: Vec<String>,
    /// The names given with `-p` that a template spells `$name`, sorted. Only the binary's own `-p` fills them.
    pub bare_parameters: Vec<String>,
    /// The data sources that the steps name, each once.
    pub datasources: Vec<String>,
    /// Credentials that were typed into the job, as parameter names and values. No other field holds them.
    pub secrets: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The most dirty records to bear. Here empty means no limit: the default of 0 is spelt out.
    pub error_records: Template,
    /// The largest share of dirty records, from 0 to 1. Empty means no limit.
    pub error_percentage: Template,
    pub concurrent: Template,
    /// A flag that turns `mbps` on. Both are empty when the job says that it is off.
    pub throttle: Template,
    /// DataX's `speed.byte` has been turned into this.
    pub mbps: Template,
    /// DataX's `speed.record`.
    pub records_per_second: Template,
    /// A name that `Zone::named` knows. It is set whenever a column cannot do without it.
    pub time_zone: Option<String>,
}

/// What every request of a step has in common.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    /// Names and values, each name once. Defaults such as `User-Agent` and `Content-Type` are the runtime's.
    pub headers: Vec<(String, Template)>,
    /// Text to add to the URL's query, with no leading `?`. The runtime reads its `&amp;` as `&`.
    pub query: Template,
    /// A reader's body, for a POST or PUT.
    pub body: Template,
    /// The data source's name, whose parameters were filled at compile time, and templates for the credentials,
    /// certificates and retries.
    pub connection: Connection,
}

/// A REST API, read or written.
#[derive(Clone, Debug)]
pub struct Api {
    /// Empty only when the data source gives it.
    pub url: Template,
    pub request: Request,
    pub timeout_seconds: Template,
    pub requests_per_second: Template,
}
