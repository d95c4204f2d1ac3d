//! The top of a file: the lines to skip, the header, and the width that later rows are held to.

use super::index::Window;
use super::{Cells, Dialect, Found};
use crate::format::{BAD_BYTES, Column};
use crate::value::trim;
use crate::{Error, Result};

pub const UNCLOSED_QUOTE: &str = "a quote opens in this record and is never closed; close it, or if quotes mean nothing here, use \"fileFormat\": \"text\"";

/// What the job needs of each row.
#[derive(Clone, Copy, Debug)]
pub struct Columns {
    /// One more than the highest `index`.
    pub least: usize,
    pub headers: &'static [&'static str],
    /// `["*"]` under a writer that has columns: cells beyond `least` would be lost.
    pub exact: bool,
}

impl Columns {
    pub const fn at_least(least: usize) -> Self {
        Self { least, headers: &[], exact: false }
    }
}

/// What the top of one file showed.
#[derive(Debug, Default)]
pub struct Layout {
    pub head_len: usize,
    pub blank_rows: u64,
    pub(super) headed: Vec<usize>,
    /// A row of this many cells needs no closer look.
    pub(super) usual_width: usize,
    least: usize,
    /// Cells beyond this must be empty.
    most: usize,
    exact: bool,
}

impl Layout {
    /// `None` asks for more text.
    pub fn read(dialect: &Dialect, columns: &Columns, text: &[u8], last: bool) -> Result<Option<Self>> {
        let mut layout = Self::default();
        let mut cells = Cells::default();
        let Some(mut at) = skip_lines(dialect, text).or(last.then_some(text.len())) else { return Ok(None) };
        let on_line =
            |at: usize, why: String| Error::failed(format!("line {}: {why}", dialect.line_end.count(&text[..at]) + 1));
        while at < text.len() {
            let (row, next) = match cells.split(dialect, &text[at..], last) {
                Found::Record { stop, next } => (&text[at..at + stop], at + next),
                Found::Comment { next } => {
                    at += next;
                    continue;
                }
                Found::Unfinished if last => return Err(on_line(at, UNCLOSED_QUOTE.into())),
                Found::Unfinished => return Ok(None),
            };
            if dialect.is_blank(row) {
                layout.blank_rows += 1;
            } else if at > 0 || row.strip_prefix(b"sep=") != Some(dialect.delimiter) {
                layout.measure(dialect, columns, row, &cells).map_err(|why| on_line(at, why))?;
                layout.head_len = if dialect.skip_header { next } else { at };
                return Ok(Some(layout));
            }
            at = next;
        }
        layout.head_len = at;
        Ok(last.then_some(layout))
    }

    fn measure(&mut self, dialect: &Dialect, columns: &Columns, row: &[u8], cells: &Cells) -> Result<(), String> {
        let shown: String = String::from_utf8_lossy(&row[..row.len().min(400)]).chars().take(100).collect();
        let width = cells.iter().len();
        if !dialect.delimiter.contains(&0) && 3 * memchr::memchr_iter(0, row).count() >= row.len().max(2) {
            return Err("the file has NUL bytes between its characters; if it is UTF-16, set `encoding` to UTF-16LE or UTF-16BE".into());
        }
        if matches!(row, [b's', b'e', b'p', b'=', _]) {
            return Err(format!("the file opens with {shown:?}; set `fieldDelimiter` to that"));
        }
        let advice = || advice(dialect, row);
        for header in columns.headers {
            self.headed.push(
                find_header(header, cells).map_err(|why| format!("{why} in the header {shown:?}; {}", advice()))?,
            );
        }
        self.least = self.headed.iter().map(|index| index + 1).fold(columns.least, usize::max);
        if width < self.least {
            return Err(format!(
                "the first row, {shown:?}, has {width} of the {} cells that the job needs; {}",
                self.least,
                advice()
            ));
        }
        // A spreadsheet pads a title with delimiters, so its width proves nothing.
        if dialect.skip_header
            && columns.headers.is_empty()
            && (self.least > 1 || self.least == 0 && width > 2)
            && cells.iter().skip(1).all(<[u8]>::is_empty)
        {
            return Err(format!(
                "the first row, {shown:?}, looks like a title, not a header; pass over it with `skipLines`"
            ));
        }
        self.exact = columns.exact;
        self.most = if columns.exact {
            self.least
        } else if dialect.ragged_rows {
            usize::MAX
        } else {
            width
        };
        self.usual_width = width.min(self.most);
        Ok(())
    }

    /// Why a record cannot be given to the job, if it cannot.
    pub(super) fn misfit(
        &self,
        dialect: &Dialect,
        window: Window,
        start: u32,
        ends: &[u32],
    ) -> Option<(Option<Column>, String)> {
        if simdutf8::basic::from_utf8(&window.text.bytes()[start as usize..*ends.last()? as usize]).is_err() {
            return Some((None, format!("the record {BAD_BYTES}")));
        }
        if ends.len() < self.least {
            let reason = format!(
                "the row has {} of the {} cells that the job needs; look for a missing `fieldDelimiter`, or a line break that is not in quotes",
                ends.len(),
                self.least
            );
            return Some((Some(Column::Index(ends.len())), reason));
        }
        // The same whichever parser found the cell: its text within any quotes, and whether those in it are doubled.
        let content = |index: usize| {
            let from =
                index.checked_sub(1).map_or(start as usize, |before| ends[before] as usize + dialect.delimiter.len());
            match &window.text.bytes()[from..ends[index] as usize] {
                [open, inner @ .., _] if window.verbatim && dialect.quote == Some(*open) => {
                    (trim(inner), Some(char::from(*open)))
                }
                cell => (trim(cell), None),
            }
        };
        let stray = (self.most..ends.len()).find(|&index| !content(index).0.is_empty())?;
        let (value, quote) = content(stray);
        let value = String::from_utf8_lossy(value);
        let value =
            quote.map_or(value.to_string(), |quote| value.replace(&format!("{quote}{quote}"), &quote.to_string()));
        let value: String = value.chars().take(80).collect();
        let why = match self.exact {
            true => "columns that the writer has; give the writer more, or the reader its own list",
            false => {
                "cells of the file's first row, so a stray delimiter may have shifted the row; quote that cell, or allow this with `raggedRows`"
            }
        };
        Some((Some(Column::Index(stray)), format!("column {stray}: {value:?} lies beyond the {} {why}", self.most)))
    }
}

fn skip_lines(dialect: &Dialect, text: &[u8]) -> Option<usize> {
    (0..dialect.skip_lines).try_fold(0, |at, _| Some(at + dialect.line_end.after_first(&text[at..])?))
}

fn find_header(header: &str, cells: &Cells) -> Result<usize, String> {
    let wanted = header.trim().to_lowercase();
    let mut matches =
        cells.iter().enumerate().filter(|(_, cell)| String::from_utf8_lossy(cell).trim().to_lowercase() == wanted);
    match (matches.next(), matches.next()) {
        (Some((index, _)), None) => Ok(index),
        (Some(_), _) => Err(format!("{header:?} stands twice, so its column needs an `index`,")),
        _ => Err(format!("there is no {header:?}")),
    }
}

fn advice(dialect: &Dialect, row: &[u8]) -> String {
    if simdutf8::basic::from_utf8(row).is_err() {
        return format!("the row {BAD_BYTES}");
    }
    let others = b",;\t|".iter().filter(|&&byte| dialect.delimiter != [byte]);
    let likely = others
        .map(|&byte| (memchr::memchr_iter(byte, row).count(), char::from(byte)))
        .max()
        .filter(|found| found.0 > 0);
    let guess = likely.map(|(_, delimiter)| format!(" (is it {:?}?)", delimiter.to_string())).unwrap_or_default();
    format!("check `fieldDelimiter`{guess}, or pass over a title with `skipLines`")
}
