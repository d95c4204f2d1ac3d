//! Where a file can be cut between records, without parsing it from the top.

use super::{Cells, Dialect, Found};
use crate::format::{LineEnd, Quotes, Seams};

/// How far before a line end a quote still counts as evidence.
const LOOK_BACK: usize = 4 << 10;
/// How many quoted cells a guess steps back over. With no bound, misleading quotes on every line would each cost a look back.
const MOST_STEPS: usize = 8;

/// The last line end that the quotes before it do not place within a cell.
pub fn guess(dialect: &Dialect, bytes: &[u8]) -> Option<usize> {
    let last = dialect.line_end.after_last(bytes)?;
    let Some(quote) = dialect.quote else { return Some(last) };
    let mut cut = last;
    for _ in 0..MOST_STEPS {
        let Some(opening) = open_quote(dialect, quote, &bytes[..cut]) else { return Some(cut) };
        let Some(earlier) = dialect.line_end.after_last(&bytes[..=opening]) else { break };
        cut = earlier;
    }
    Some(last)
}

/// The quote that seems to be still open at the end of `bytes`.
///
/// A quote with a separator on one side only shows which way it faces; one with a separator on both
/// sides faces the other way from the quote before it.
fn open_quote(dialect: &Dialect, quote: u8, bytes: &[u8]) -> Option<usize> {
    let is_separator = |byte: Option<&u8>| {
        byte.is_none_or(|byte| match dialect.line_end {
            _ if dialect.delimiter.contains(byte) => true,
            LineEnd::Any => matches!(byte, b'\n' | b'\r'),
            LineEnd::Exactly(bytes) => bytes.contains(byte),
        })
    };
    let floor = bytes.len().saturating_sub(LOOK_BACK);
    let (mut end, mut nearest, mut flipped) = (bytes.len(), None, false);
    while let Some(found) = bytes.get(floor..end).and_then(|window| memchr::memrchr(quote, window)) {
        let after = floor + found + 1;
        end = after - bytes[..after].iter().rev().take_while(|&&byte| byte == quote).count();
        let escaped = dialect.backslash && bytes[..end].ends_with(b"\\");
        if (after - end - usize::from(escaped)).is_multiple_of(2) {
            continue;
        }
        nearest.get_or_insert(end);
        match (is_separator(bytes[..end].last()), is_separator(bytes.get(after))) {
            (true, true) => flipped = !flipped,
            (opens, _) => return nearest.filter(|_| opens != flipped),
        }
    }
    nearest.filter(|_| flipped)
}

pub fn seams(dialect: &'static Dialect) -> Option<Seams<'static>> {
    // A line end that can overlap itself or a delimiter is told from a false one only by reading from the top.
    let ambiguous = matches!(dialect.line_end, LineEnd::Exactly(bytes @ [first, rest @ ..])
        if rest.contains(first) || dialect.delimiter.iter().any(|byte| bytes.contains(byte)));
    match dialect.quote {
        _ if ambiguous || dialect.backslash && dialect.quote.is_none() => None,
        Some(_) => Some(Seams::Quoted(dialect)),
        None => Some(Seams::Lines),
    }
}

impl Quotes for Dialect {
    fn quote(&self) -> u8 {
        self.quote.unwrap_or(b'"')
    }

    fn next_record(&self, text: &[u8], within_quotes: bool) -> Option<usize> {
        match Cells::default().split_from(self, text, false, within_quotes) {
            Found::Record { next, .. } | Found::Comment { next } => Some(next),
            Found::Unfinished => None,
        }
    }
}
