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

/// Decodes a string whose escapes the parser has checked.
#[inline(never)]
pub(super) fn unescape<'a>(text: Span<'a>, scratch: &'a Scratch) -> Result<Span<'a>, Unfit> {
    let unit =
        |hex: &[u8]| hex.iter().fold(0, |unit, &digit| unit << 4 | char::from(digit).to_digit(16).unwrap_or(0) as u16);
    scratch.write(text.len(), |pen| {
        let mut rest = text.bytes();
        while let Some(plain) = if rest.first() == Some(&b'\\') { Some(0) } else { memchr::memchr(b'\\', rest) } {
            pen.extend(&rest[..plain]);
            let letter = rest[plain + 1];
            rest = &rest[plain + 2..];
            if letter != b'u' {
                pen.push(b"bfnrt".iter().position(|&known| known == letter).map_or(letter, |at| b"\x08\x0c\n\r\t"[at]));
                continue;
            }
            let units = [Some(unit(&rest[..4])), rest[4..].strip_prefix(b"\\u").map(|low| unit(&low[..4]))];
            let character = char::decode_utf16(units.into_iter().flatten()).next().and_then(Result::ok);
            let character = character.ok_or("holds half of a surrogate pair, which is no character")?;
            pen.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            rest = &rest[6 * character.len_utf16() - 2..];
        }
        pen.extend(rest);
        Ok(())
    })
}
