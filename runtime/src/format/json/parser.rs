//! Walks one record, as generated code directs.
//!
//! The text always ends in the record terminator, which no token takes, so nothing here reads past it.
//! After the first fault every loop ends and every call does nothing; the row loop then reports it.

use std::marker::PhantomData;

use super::DecodeJson;
use super::grammar::{Broken, Tokens};
use super::leads::Leads;
use super::value::{Found, Kind, Value, code_unit, unescape};
use crate::cell::{Cell, Scratch, Span};
use crate::simd::{BLOCK, Block, Level};

pub struct Parser<'a, J, L> {
    text: Span<'a>,
    pub(super) at: usize,
    depth: u32,
    pub(super) broken: Option<Broken>,
    /// The record is not the object or array that the job's paths begin in.
    pub(super) misshapen: bool,
    pub(super) level: L,
    scratch: &'a Scratch,
    leads: &'a Leads,
    /// How many keys it has read.
    keys: usize,
    job: PhantomData<J>,
}

/// How far an object or an array has been walked.
pub struct Members {
    open: bool,
    seen: usize,
}

impl<'a, J: DecodeJson, L: Level> Parser<'a, J, L> {
    #[inline(always)]
    pub(super) fn new(text: Span<'a>, at: usize, level: L, scratch: &'a Scratch, leads: &'a Leads) -> Self {
        Self { text, at, depth: 0, broken: None, misshapen: false, level, scratch, leads, keys: 0, job: PhantomData }
    }

    /// Enters an object. Any other value is passed over, and has no keys.
    #[inline(always)]
    pub fn object(&mut self) -> Members {
        self.enter(b'{')
    }

    #[inline(always)]
    pub fn array(&mut self) -> Members {
        self.enter(b'[')
    }

    #[inline(always)]
    pub fn is_array(&mut self) -> bool {
        self.peek() == b'['
    }

    /// The next key, whose value must then be taken or skipped.
    #[inline(always)]
    pub fn key(&mut self, object: &mut Members) -> Option<&'a [u8]> {
        (object.open && self.broken.is_none()).then_some(())?;
        let (start, place) = (self.at, (self.keys, object.seen == 0));
        if let Some((key, len)) = self.leads.recall(self.level, place, self.bytes()) {
            (self.at, self.keys, object.seen) = (start + len, self.keys + 1, object.seen + 1);
            return Some(key);
        }
        self.advance(object, b'}')?;
        let is_key = self.expect_key();
        self.check(is_key)?;
        let key = self.string();
        let key = self.check(key)?;
        let colon = self.colon();
        self.check(colon)?;
        self.keys += 1;
        let text = self.text.slice(key.start, key.end);
        if key.kind == Kind::Escaped {
            // A key with half a surrogate pair is none of the job's, whatever it is left as.
            return Some(unescape(text, self.scratch).unwrap_or(text).bytes());
        }
        self.leads.learn(place, self.text.slice(start, self.at), key.start - start..key.end - start);
        Some(text.bytes())
    }

    /// A note that goes with the last key's number in its record, from one record to the next.
    #[inline(always)]
    pub(super) fn last_key_place(&self) -> &'a std::cell::Cell<usize> {
        self.leads.place(self.keys)
    }

    /// The next element's index, whose value must then be taken or skipped.
    #[inline(always)]
    pub fn index(&mut self, array: &mut Members) -> Option<usize> {
        self.advance(array, b']')
    }

    #[inline(always)]
    pub fn skip(&mut self) {
        self.value();
    }

    /// Notes where the value is.
    #[inline(always)]
    pub fn take_into(&mut self, found: &mut Found) {
        let value = self.value();
        if std::mem::replace(found, value).kind != Kind::Missing {
            std::hint::cold_path();
            found.kind = Kind::Twice;
        }
    }

    /// The same, for a value that another path leads into: it stays unread.
    #[inline(always)]
    pub fn copy_into(&mut self, found: &mut Found) {
        let at = self.at;
        self.take_into(found);
        if self.broken.is_none() {
            self.at = at;
        }
    }

    /// What was found for the path that has this place in the job's `PATHS`.
    #[inline(always)]
    pub fn cell(&self, path: usize, found: &[Found]) -> impl Cell<'a> + use<'a, J, L> {
        Value::<J, L> {
            text: self.text,
            found: found[path],
            path,
            level: self.level,
            scratch: self.scratch,
            job: PhantomData,
        }
    }

    #[inline(always)]
    fn enter(&mut self, bracket: u8) -> Members {
        let open = self.broken.is_none() && self.take(bracket);
        if open {
            self.depth += 1;
        } else {
            self.misshapen |= self.depth == 0;
            self.skip();
        }
        Members { open, seen: 0 }
    }

    #[inline(always)]
    fn advance(&mut self, members: &mut Members, close: u8) -> Option<usize> {
        (members.open && self.broken.is_none()).then_some(())?;
        let next = self.next_member(members.seen == 0, close);
        if !self.check(next)? {
            self.depth -= 1;
            return None;
        }
        members.seen += 1;
        Some(members.seen - 1)
    }

    #[inline(always)]
    fn check<T>(&mut self, result: Result<T, Broken>) -> Option<T> {
        if let Err(expected) = result {
            self.broken.get_or_insert(expected);
        }
        result.ok()
    }

    #[inline(always)]
    fn value(&mut self) -> Found {
        let found = match self.peek() {
            b'{' | b'[' => {
                let (start, depth) = (self.at, self.depth);
                let mut inner = Self::new(self.text, start, self.level, self.scratch, self.leads);
                let skipped;
                (skipped, self.at) = self.level.call(
                    #[inline(always)]
                    move || (inner.skip_value(depth), inner.at),
                );
                skipped.map(|()| Found::new(Kind::Plain, start, self.at))
            }
            _ => self.simple_value(),
        };
        self.check(found).unwrap_or(Found::MISSING)
    }

    #[inline(always)]
    fn simple_value(&mut self) -> Result<Found, Broken> {
        let (start, block) = (self.at, self.bytes());
        let (kind, len) = match block {
            [b'"', ..] => return self.string(),
            [b'-' | b'0'..=b'9', ..] => return self.number().map(|()| Found::new(Kind::Plain, start, self.at)),
            _ if block.starts_with(b"null") => (Kind::Null, 4),
            _ if block.starts_with(b"true") | block.starts_with(b"false") => {
                (Kind::Plain, 4 + usize::from(block[0] == b'f'))
            }
            _ => return Err("a value"),
        };
        self.at += len;
        Ok(Found::new(kind, start, self.at))
    }

    /// Gives what is between the quotes.
    #[inline(always)]
    fn string(&mut self) -> Result<Found, Broken> {
        self.at += 1;
        let (start, mut kind) = (self.at, Kind::Plain);
        loop {
            let run = self.block().json_specials().trailing_zeros() as usize;
            self.at += run;
            if run == BLOCK {
                continue;
            }
            // Escapes come in runs, in text that is not in a Latin script.
            loop {
                self.at += match self.bytes() {
                    [b'"', ..] => {
                        self.at += 1;
                        return Ok(Found::new(kind, start, self.at - 1));
                    }
                    &[b'\\', b'u', a, b, c, d, ..] if code_unit([a, b, c, d]).is_some() => 6,
                    [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                    [b'\\', ..] => return Err("an escape that JSON has"),
                    [..b' ', ..] => return Err("a closing quote"),
                    _ => break,
                };
                kind = Kind::Escaped;
            }
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Result<(), Broken> {
        self.at += usize::from(self.bytes()[0] == b'-');
        if self.bytes()[0] == b'0' {
            self.at += 1;
        } else {
            self.digits()?;
        }
        if self.bytes()[0] == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if self.bytes()[0] | 0x20 == b'e' {
            self.at += 1 + usize::from(matches!(self.bytes()[1], b'+' | b'-'));
            self.digits()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<(), Broken> {
        let start = self.at;
        loop {
            let run = self.block().digits().trailing_ones() as usize;
            self.at += run;
            if run < BLOCK {
                return if self.at > start { Ok(()) } else { Err("a digit") };
            }
        }
    }

    #[inline(always)]
    fn bytes(&self) -> &'a [u8; BLOCK] {
        self.text.slice(self.at, self.text.len()).block()
    }

    #[inline(always)]
    fn block(&self) -> Block<L> {
        self.level.load(self.bytes())
    }
}

impl<J: DecodeJson, L: Level> Tokens for Parser<'_, J, L> {
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            let byte = self.bytes()[0];
            if byte > b' ' || byte == J::END || !matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
                return byte;
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    fn bump(&mut self) {
        self.at += 1;
    }

    #[inline(always)]
    fn scalar(&mut self) -> Result<(), Broken> {
        self.simple_value().map(drop)
    }
}
