//! The top of a file: the lines to skip, the header, and the width that later rows are held to.

use super::{Cells, Dialect, Found};
use crate::format::{BAD_BYTES, LineEnd};
use crate::{Error, Result};

pub const UNCLOSED_QUOTE: &str = "a quote opens in this record and is never closed; close it, or if quotes mean nothing here, use \"fileFormat\": \"text\"";

const WRONG_LINE_END: &str = "this line runs to the end of the file, past line breaks that are not the job's `lineDelimiter`; correct that key, or remove it to end records at LF, CRLF or CR";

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
    pub(super) least: usize,
    /// Cells beyond this must be empty.
    pub(super) most: usize,
    pub(super) exact: bool,
}

impl Layout {
    /// `None` asks for more text.
    pub fn read(dialect: &Dialect, columns: &Columns, text: &[u8], last: bool) -> Result<Option<Self>> {
        let mut layout = Self::default();
        let mut cells = Cells::default();
        let on_line =
            |at: usize, why: String| Error::failed(format!("line {}: {why}", dialect.line_end.count(&text[..at]) + 1));
        let mut at = 0;
        for _ in 0..dialect.skip_lines {
            match dialect.line_end.after_first(&text[at..]) {
                Some(len) => at += len,
                None if !last => return Ok(None),
                None if hides_lines(dialect, &text[at..]) => return Err(on_line(at, WRONG_LINE_END.into())),
                None => return Ok(Some(Self { head_len: text.len(), ..layout })),
            }
        }
        while at < text.len() {
            let (row, next) = match cells.split(dialect, &text[at..], last) {
                Found::Record { stop, next } => (&text[at..at + stop], at + next),
                Found::Comment { next } => {
                    if dialect.line_end.after_first(&text[at..]).is_none() && hides_lines(dialect, &text[at..]) {
                        return Err(on_line(at, WRONG_LINE_END.into()));
                    }
                    at += next;
                    continue;
                }
                Found::Unfinished if last => return Err(on_line(at, UNCLOSED_QUOTE.into())),
                Found::Unfinished => return Ok(None),
            };
            if dialect.is_blank(row) {
                layout.blank_rows += 1;
            } else if at > 0 || row.strip_prefix(b"sep=") != Some(dialect.delimiter) {
                let is_ended = at + row.len() < next;
                if next == text.len() && is_whole_file_misread(dialect, columns, row, &cells, is_ended) {
                    return if last { Err(on_line(at, WRONG_LINE_END.into())) } else { Ok(None) };
                }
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
        // A stray quote in a header runs on to the next quote, and the records between would be skipped with it.
        if let Some((cell, why)) = cells.flaw
            && dialect.skip_header
            && dialect.line_end.after_first(row).is_some()
        {
            return Err(format!("the header, {shown:?}, runs over several lines, and its column {cell} {why}"));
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
}

/// Whether a file's only row is more likely many, under another `lineDelimiter`. One record may hold line breaks.
fn is_whole_file_misread(dialect: &Dialect, columns: &Columns, row: &[u8], cells: &Cells, is_ended: bool) -> bool {
    let LineEnd::Exactly(line_end) = dialect.line_end else { return false };
    let loses_cells = dialect.skip_header || (1..cells.iter().len()).contains(&columns.least);
    (line_end.iter().all(is_break) || loses_cells && !is_ended) && hides_lines(dialect, row)
}

/// Whether text goes on after a CR or LF that is outside quotes, and means nothing in this dialect.
fn hides_lines(dialect: &Dialect, line: &[u8]) -> bool {
    let (line, usual) = (line.trim_ascii(), Dialect { line_end: LineEnd::Any, ..*dialect });
    !dialect.delimiter.iter().any(is_break)
        && match Cells::default().split(&usual, line, true) {
            Found::Record { next, .. } | Found::Comment { next } => next < line.len(),
            Found::Unfinished => false,
        }
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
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
