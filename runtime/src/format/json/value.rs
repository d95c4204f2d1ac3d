//! A JSON value as a cell: a string's content, or any other value's own text.

use std::marker::PhantomData;

use super::DecodeJson;
use crate::cell::{Cell, Rules, Scratch, Span};
use crate::simd::Level;
use crate::value::Unfit;

/// Where in its record a path led.
#[derive(Clone, Copy)]
pub struct Found {
    pub(super) kind: Kind,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// A whole word, or moving a `Found` costs masks and shifts.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub(super) enum Kind {
    Plain,
    Escaped,
    Null,
    Missing,
    Twice,
}

impl Found {
    pub const MISSING: Self = Self { kind: Kind::Missing, start: 0, end: 0 };

    /// For a key that `paths` go through. Any of them that is found already was under the same key, given twice.
    #[inline(always)]
    pub fn expect_none(found: &mut [Self], paths: &[usize]) {
        for &path in paths {
            if found[path].kind != Kind::Missing {
                found[path].kind = Kind::Twice;
            }
        }
    }

    #[inline(always)]
    pub(super) fn new(kind: Kind, start: usize, end: usize) -> Self {
        Self { kind, start, end }
    }
}

pub(super) struct Value<'a, J, L> {
    pub text: Span<'a>,
    pub found: Found,
    pub path: usize,
    pub level: L,
    pub scratch: &'a Scratch,
    pub job: PhantomData<J>,
}

impl<J, L: Copy> Clone for Value<'_, J, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<J, L: Copy> Copy for Value<'_, J, L> {}

impl<'a, J: DecodeJson, L: Level> Cell<'a> for Value<'a, J, L> {
    type Level = L;

    #[inline(always)]
    fn level(self) -> Option<L> {
        Some(self.level)
    }

    #[inline(always)]
    fn rules(self) -> Rules<'a> {
        J::RULES
    }

    #[inline(always)]
    fn scratch(self) -> &'a Scratch {
        self.scratch
    }

    #[inline(always)]
    fn column(self) -> usize {
        self.path
    }

    #[inline(always)]
    fn text(self) -> Option<Span<'a>> {
        let text = self.text.slice(self.found.start, self.found.end);
        match self.found.kind {
            Kind::Plain => Some(text),
            Kind::Null => None,
            Kind::Missing if J::MISSING_IS_NULL => None,
            kind => unusual(kind, text, self.path, self.scratch),
        }
    }
}

#[inline(never)]
fn unusual<'a>(kind: Kind, text: Span<'a>, path: usize, scratch: &'a Scratch) -> Option<Span<'a>> {
    let read = match kind {
        Kind::Missing => {
            Err("is not in the record; check its `name`, or read what is missing as null with \"dirtyData\": \"null\"")
        }
        Kind::Twice => Err("is one of two values under the same key, and neither can be preferred"),
        _ => unescape(text, scratch),
    };
    read.map_err(|why| scratch.fail(path, text.bytes(), why)).ok()
}

/// The four hexadecimal digits after `\u`.
#[inline(always)]
pub(super) fn code_unit(digits: [u8; 4]) -> Option<u16> {
    /// Negative for a byte that is no such digit, which saves a branch on each.
    static VALUES: [i8; 256] = {
        let (mut values, mut byte) = ([-1; 256], 0);
        while byte < values.len() {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as i8;
            }
            byte += 1;
        }
        values
    };
    digits.iter().fold(0, |unit, &digit| unit << 4 | i32::from(VALUES[usize::from(digit)])).try_into().ok()
}

/// Decodes a string whose escapes the parser has checked.
#[inline(never)]
pub(super) fn unescape<'a>(text: Span<'a>, scratch: &'a Scratch) -> Result<Span<'a>, Unfit> {
    let pair = |first: u16, rest: &[u8]| {
        let second = code_unit(*rest.strip_prefix(b"\\u")?.first_chunk()?)?;
        char::decode_utf16([first, second]).next()?.ok()
    };
    scratch.write(text.len(), |pen| {
        let mut rest = text.bytes();
        loop {
            let len = match *rest {
                [] => return Ok(()),
                [b'\\', b'u', a, b, c, d, ..] => {
                    let first = code_unit([a, b, c, d]).unwrap_or_default();
                    if let Some(character) = char::from_u32(first.into()) {
                        pen.character(character);
                        6
                    } else {
                        pen.character(
                            pair(first, &rest[6..]).ok_or("holds half of a surrogate pair, which is no character")?,
                        );
                        12
                    }
                }
                [b'\\', letter, ..] => {
                    pen.push(
                        b"bfnrt".iter().position(|&known| known == letter).map_or(letter, |at| b"\x08\x0c\n\r\t"[at]),
                    );
                    2
                }
                [byte, b'\\', ..] => {
                    pen.push(byte);
                    1
                }
                _ => {
                    let plain = memchr::memchr(b'\\', &rest[1..]).map_or(rest.len(), |at| at + 1);
                    pen.extend(&rest[..plain]);
                    plain
                }
            };
            rest = &rest[len..];
        }
    })
}
