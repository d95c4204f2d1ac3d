//! The reader's keys that say how a file is laid out.

use encoding_rs::Encoding;

use crate::format::LineEnd;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub encoding: &'static Encoding,
    /// Never empty, and never holding the quote or a line end.
    pub delimiter: &'static [u8],
    pub line_end: LineEnd,
    pub quote: Option<u8>,
    /// Backslash escapes take the place of doubled quotes.
    pub backslash: bool,
    /// Unquoted cells lose their outer spaces and tabs.
    pub trim: bool,
    pub comment: Option<u8>,
    pub skip_blank_rows: bool,
    pub skip_lines: u64,
    pub skip_header: bool,
    /// Rows may be wider than the first.
    pub ragged_rows: bool,
}

impl Dialect {
    pub const CSV: Self = Self { quote: Some(b'"'), ..Self::TEXT };

    pub const TEXT: Self = Self {
        encoding: &encoding_rs::UTF_8_INIT,
        delimiter: b",",
        line_end: LineEnd::Any,
        quote: None,
        backslash: false,
        trim: false,
        comment: None,
        skip_blank_rows: true,
        skip_lines: 0,
        skip_header: false,
        ragged_rows: false,
    };

    /// Whether a record's text is only spaces and delimiters, and so is skipped.
    #[inline(always)]
    pub fn is_blank(&self, mut record: &[u8]) -> bool {
        loop {
            record = match (record.strip_prefix(self.delimiter), record) {
                (Some(rest), _) | (_, [b' ' | b'\t', rest @ ..]) => rest,
                _ => return record.is_empty() && self.skip_blank_rows,
            };
        }
    }
}
