//! JSON records: one on each line, or the elements of an array.
//!
//! Generated code walks each record with a [`Parser`], matching the job's keys and passing over the
//! rest; no tree is built. An array is first given line ends of a kind by `frame`, and is then cut
//! into chunks and parsed on every core just as lines are.

mod elements;
mod frame;
mod grammar;
mod leads;
mod parser;
pub mod path;
mod rows;
mod tap;
mod tree;
mod value;

use std::sync::Arc;

use encoding_rs::Encoding;

pub use parser::Parser;
pub use rows::Conversion;
pub use tree::Tree;
pub use value::Found;

use self::path::Segment;
use super::{Buffer, Convert, Converted, Format, Head, LineEnd, Seams};
use crate::Result;
use crate::cell::Rules;
use crate::encode::Encode;
use crate::simd::{self, Level};
use crate::source::Part;

/// What `frame` puts between an array's elements. JSON allows it nowhere.
const SEPARATOR: u8 = 0x1e;

/// Where a file's records are.
#[derive(Clone, Copy)]
pub enum Records {
    Lines,
    /// The elements of the array at this path, or the one value there.
    Each(&'static [Segment]),
    /// The value at this path, whatever it is.
    One(&'static [Segment]),
}

/// The reader's half of a job that reads JSON.
pub trait DecodeJson: Encode + Sized {
    const RECORDS: Records;
    /// The path of each value that the job reads, for messages.
    const PATHS: &'static [&'static str];
    /// `"dirtyData": "null"`.
    const MISSING_IS_NULL: bool = false;
    /// The JSON is an API's answer, not a file.
    const IS_ANSWER: bool = false;
    const ENCODING: &'static Encoding = &encoding_rs::UTF_8_INIT;
    const RULES: Rules<'static> = Rules::PLAIN;

    const IS_LINES: bool = matches!(Self::RECORDS, Records::Lines);
    /// What follows each record.
    const END: u8 = if Self::IS_LINES { b'\n' } else { SEPARATOR };

    fn decode<'a>(&'a self, json: &mut Parser<'a, Self, impl Level>) -> Self::Row<'a>;
}

/// Makes a [`Format`] of such a job.
pub struct Json<J>(pub J);

impl<J: DecodeJson> Format for Json<J> {
    fn encoding(&self) -> &'static Encoding {
        J::ENCODING
    }

    fn line_end(&self) -> LineEnd {
        LineEnd::Exactly(const { &[J::END] })
    }

    fn count_lines(&self, text: &[u8]) -> u64 {
        LineEnd::Exactly(b"\n").count(text)
    }

    fn can_cut_undecoded(&self) -> bool {
        J::IS_LINES
    }

    fn frame(&self, file: Part) -> Result<Part> {
        match J::RECORDS {
            Records::Lines => Ok(file),
            Records::Each(path) => frame::frame(file, path, true, J::IS_ANSWER),
            Records::One(path) => frame::frame(file, path, false, J::IS_ANSWER),
        }
    }

    fn head(self: Arc<Self>, _: &[u8], _: bool) -> Result<Option<Head>> {
        Ok(Some(Head { len: 0, blank_rows: 0, converter: Box::new(self) }))
    }

    fn seams(&self) -> Option<Seams<'_>> {
        J::IS_LINES.then_some(Seams::Lines)
    }
}

impl<J: DecodeJson> Convert for Arc<Json<J>> {
    fn convert(&self, text: &Buffer, last: bool, converted: &mut Converted) {
        simd::dispatch(Conversion { job: &self.0, text, last, converted });
    }
}
