//! The general parser: one record, byte by byte, with every rule of every dialect.

use memchr::memchr2;

use super::Dialect;
use crate::format::{Buffer, LineEnd};
use crate::value;

/// Empty cells beyond this many are let go: a spreadsheet can end each row with thousands.
const MOST_CELLS: usize = 10_000;

/// A record's cells, free of quotes and escapes, with a delimiter after each as in a file.
#[derive(Default)]
pub struct Cells {
    pub(super) text: Buffer,
    pub(super) ends: Vec<u32>,
    gap: usize,
    /// The first cell that is malformed, and how.
    pub flaw: Option<(usize, &'static str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// Its text stops at `stop`, and the next starts at `next`.
    Record {
        stop: usize,
        next: usize,
    },
    Comment {
        next: usize,
    },
    /// The text ends first. At the end of the file, that means that a quote was never closed.
    Unfinished,
}

impl Cells {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.ends.len()).map(|cell| {
            let start = cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize + self.gap);
            &self.text[start..self.ends[cell] as usize]
        })
    }

    /// Splits the record that `text` starts with. `last` says that the file ends where `text` does.
    pub fn split(&mut self, dialect: &Dialect, text: &[u8], last: bool) -> Found {
        self.split_from(dialect, text, last, false)
    }

    pub(super) fn split_from(&mut self, dialect: &Dialect, text: &[u8], last: bool, within_quotes: bool) -> Found {
        self.text.clear();
        self.ends.clear();
        (self.gap, self.flaw) = (dialect.delimiter.len(), None);
        let mut parser = Parser { dialect, rest: text, cells: self };
        let indent = if dialect.trim { parser.spaces() } else { 0 };
        if !within_quotes && dialect.comment.is_some_and(|comment| text.get(indent) == Some(&comment)) {
            let next = dialect.line_end.after_first(text).or(last.then_some(text.len()));
            return next.map_or(Found::Unfinished, |next| Found::Comment { next });
        }
        if parser.cells(within_quotes).is_none() {
            return Found::Unfinished;
        }
        let stop = text.len() - parser.rest.len();
        match dialect.line_end.at_start(parser.rest).or(last.then_some(0)) {
            Some(len) => Found::Record { stop, next: stop + len },
            None => Found::Unfinished,
        }
    }
}

struct Parser<'a> {
    dialect: &'a Dialect,
    rest: &'a [u8],
    cells: &'a mut Cells,
}

impl<'a> Parser<'a> {
    /// Reads up to the line end. `None` when the text ends within quotes.
    fn cells(&mut self, mut within_quotes: bool) -> Option<()> {
        let quote = self.dialect.quote;
        loop {
            let start = self.cells.text.len();
            match quote {
                Some(quote) if std::mem::take(&mut within_quotes) || self.opens(quote) => self.quoted(quote)?,
                None if self.dialect.backslash => self.unquoted_with_escapes(),
                _ => {
                    let cell = self.up_to_separator(None);
                    self.cells.text.extend(if self.dialect.trim { value::trim(cell) } else { cell });
                }
            }
            if self.cells.ends.len() < MOST_CELLS {
                self.cells.ends.push(self.cells.text.len() as u32);
                self.cells.text.extend(self.dialect.delimiter);
            } else if self.cells.text.len() > start {
                self.cells.text.truncate(start);
                self.flaw("lies beyond the limit of 10,000 columns; check `fieldDelimiter` and `lineDelimiter`");
            }
            match self.rest.strip_prefix(self.dialect.delimiter) {
                Some(rest) if self.dialect.line_end.at_start(self.rest).is_none() => self.rest = rest,
                _ => return Some(()),
            }
        }
    }

    fn opens(&mut self, quote: u8) -> bool {
        let spaces = self.spaces();
        let opens = self.rest.get(spaces) == Some(&quote);
        if opens {
            self.take(spaces + 1);
        }
        opens
    }

    fn quoted(&mut self, quote: u8) -> Option<()> {
        let escape = if self.dialect.backslash { b'\\' } else { quote };
        loop {
            let plain = self.take(memchr2(quote, escape, self.rest)?);
            self.cells.text.extend(plain);
            if self.take(1) != [quote] {
                self.escape();
            } else if !self.dialect.backslash && self.rest.first() == Some(&quote) {
                let quote = self.take(1);
                self.cells.text.extend(quote);
            } else {
                break;
            }
        }
        self.take(self.spaces());
        if !self.up_to_separator(None).is_empty() {
            self.flaw(
                "has text after its closing quote; a quote within quotes must be doubled \
                 (for \\\" set `csvReaderConfig.escapeMode` to 2; if quotes mean nothing here, use \"fileFormat\": \"text\")",
            );
        }
        Some(())
    }

    fn unquoted_with_escapes(&mut self) {
        if self.dialect.trim {
            self.take(self.spaces());
        }
        loop {
            let mut plain = self.up_to_separator(Some(b'\\'));
            let ended = self.at_separator(self.rest) || self.rest.is_empty();
            while ended
                && self.dialect.trim
                && let [kept @ .., b' ' | b'\t'] = plain
            {
                plain = kept;
            }
            self.cells.text.extend(plain);
            if ended {
                return;
            }
            self.take(1);
            self.escape();
        }
    }

    /// Reads what follows a backslash, as DataX's parser does.
    fn escape(&mut self) {
        let Some(&letter) = self.rest.first() else { return self.flaw("ends in a backslash that escapes nothing") };
        if !matches!(letter, b'0'..=b'7') {
            self.take(1);
        }
        let code = match letter {
            b'x' | b'X' => self.code(16, 2),
            b'o' | b'O' | b'0'..=b'7' => self.code(8, 3),
            b'd' | b'D' => self.code(10, 3),
            b'u' | b'U' => self.code(16, 4).and_then(|unit| self.surrogate_pair(unit)),
            _ => {
                let control = b"nrtbfeva".iter().position(|&known| known == letter);
                return self.cells.text.extend(&[control.map_or(letter, |at| b"\n\r\t\x08\x0c\x1b\x0b\x07"[at])]);
            }
        };
        match code.and_then(char::from_u32) {
            Some(character) => self.cells.text.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None => self.flaw("has a backslash escape that is no character; check `csvReaderConfig.escapeMode`"),
        }
    }

    fn code(&mut self, radix: u32, digits: usize) -> Option<u32> {
        let mut text = self.rest.get(..digits)?.iter();
        let code = text.try_fold(0, |code, &digit| Some(code * radix + char::from(digit).to_digit(radix)?))?;
        self.take(digits);
        Some(code)
    }

    fn surrogate_pair(&mut self, high: u32) -> Option<u32> {
        if !(0xd800..0xdc00).contains(&high) {
            return Some(high);
        }
        self.rest = self.rest.strip_prefix(b"\\u")?;
        char::decode_utf16([high as u16, self.code(16, 4)? as u16]).next()?.ok().map(u32::from)
    }

    fn flaw(&mut self, why: &'static str) {
        self.cells.flaw.get_or_insert((self.cells.ends.len(), why));
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    /// How many spaces and tabs come next, short of a separator that starts with one.
    fn spaces(&self) -> usize {
        let is_space = |&at: &usize| matches!(self.rest[at], b' ' | b'\t') && !self.at_separator(&self.rest[at..]);
        (0..self.rest.len()).take_while(is_space).count()
    }

    fn at_separator(&self, text: &[u8]) -> bool {
        text.starts_with(self.dialect.delimiter) || self.dialect.line_end.at_start(text).is_some()
    }

    fn up_to_separator(&mut self, or_byte: Option<u8>) -> &'a [u8] {
        let delimiter = self.dialect.delimiter[0];
        let (one, other) = match self.dialect.line_end {
            LineEnd::Any => (b'\n', b'\r'),
            LineEnd::Exactly(bytes) => (bytes[0], bytes[0]),
        };
        let mut bytes = self.rest.iter().enumerate();
        let found = bytes.find(|&(at, &byte)| {
            Some(byte) == or_byte
                || (byte == delimiter || byte == one || byte == other) && self.at_separator(&self.rest[at..])
        });
        self.take(found.map_or(self.rest.len(), |(at, _)| at))
    }
}
