//! A value's way from the reader to the writer.

use super::{Conversion, JsonPath, Template, Type};

#[derive(Clone, Debug)]
pub struct Column {
    pub origin: Origin,
    pub read: Typed,
    /// The reader's type when the writer names none. A file's `dateFormat` is already in its pattern.
    pub write: Typed,
    pub conversion: Conversion,
    /// The writer's name for it, as typed; else the reader's; else empty.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A cell of a delimited file, from 0.
    Index(usize),
    /// A cell of a delimited file, by its name in the header row.
    Header(String),
    /// A value in a JSON record. No path is empty, but one may repeat or lead into another.
    Path(JsonPath),
    /// Null when `None`. Without a placeholder, it is known to convert.
    Constant(Option<Template>),
    Random(Random),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    pub kind: Type,
    /// A Java pattern that `Pattern::parse` takes. Only a column that reads or writes a date has one.
    pub pattern: Option<String>,
}

/// Ranges include both ends, and `low` is never above `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Random {
    Long {
        low: i64,
        high: i64,
    },
    Double {
        low: f64,
        high: f64,
    },
    /// Letters and digits of this length, for a string or bytes.
    Text {
        low: usize,
        high: usize,
    },
    /// Weights, not both 0.
    Boolean {
        falses: u32,
        trues: u32,
    },
    /// Wall-clock seconds since 1970-01-01 00:00:00. The column's `read` has no pattern.
    Date {
        low: i64,
        high: i64,
    },
}
