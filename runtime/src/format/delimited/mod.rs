//! CSV and delimited text.
//!
//! `index` finds the cells of ordinary records, a `stripe` at a time. Whatever it cannot vouch for goes
//! to `split`, the general parser that defines the dialect. `rows` runs the job over either's result.

mod cut;
mod dialect;
mod head;
mod index;
mod record;
mod rows;
mod split;
mod stripe;
mod width;

use std::sync::Arc;

use encoding_rs::Encoding;

pub use dialect::Dialect;
pub use head::{Columns, Layout};
pub use record::Record;
pub use rows::Conversion;
pub use split::{Cells, Found};

use super::{Buffer, Convert, Converted, Format, Head, LineEnd, Seams};
use crate::Result;
use crate::cell::Rules;
use crate::encode::Encode;
use crate::simd::{self, Level};

/// The reader's half of a job that reads delimited text.
pub trait DecodeDelimited: Encode + Sized {
    const DIALECT: Dialect;
    const COLUMNS: Columns;
    const RULES: Rules<'static> = Rules::PLAIN;

    fn decode<'a>(&'a self, record: &Record<'a, Self, impl Level>) -> Self::Row<'a>;
}

/// Makes a [`Format`] of such a job.
pub struct Delimited<J>(pub J);

impl<J: DecodeDelimited> Format for Delimited<J> {
    fn encoding(&self) -> &'static Encoding {
        J::DIALECT.encoding
    }

    fn line_end(&self) -> LineEnd {
        J::DIALECT.line_end
    }

    fn head(self: Arc<Self>, text: &[u8], last: bool) -> Result<Option<Head>> {
        Ok(Layout::read(&J::DIALECT, &J::COLUMNS, text, last)?.map(|layout| Head {
            len: layout.head_len,
            blank_rows: layout.blank_rows,
            converter: Box::new(Converter { format: self, layout }),
        }))
    }

    fn guess_cut(&self, bytes: &[u8]) -> Option<usize> {
        cut::guess(&J::DIALECT, bytes)
    }

    fn seams(&self) -> Option<Seams<'_>> {
        cut::seams(const { &J::DIALECT })
    }
}

struct Converter<J> {
    format: Arc<Delimited<J>>,
    layout: Layout,
}

impl<J: DecodeDelimited> Convert for Converter<J> {
    fn convert(&self, text: &Buffer, last: bool, converted: &mut Converted) {
        simd::dispatch(Conversion { job: &self.format.0, layout: &self.layout, text, last, converted });
    }
}
