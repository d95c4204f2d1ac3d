//! Reads the JSON around the records, a byte at a time and in bounded memory, counting what it passes.

use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::grammar::{Broken, Tokens};
use crate::format::{Buffer, LineEnd};
use crate::source::Stream;
use crate::{Error, Result};

/// The one fault that sound JSON can have. It is a whole message, not what was expected.
pub const REPORTS_FAILURE: Broken = "the answer reports a failure, with \"success\": false or \"errors\": true";

pub struct Tap {
    stream: Box<dyn Stream>,
    buffer: Buffer,
    at: usize,
    /// How much has been read, and how many line feeds were in it.
    pub bytes: u64,
    pub lines: u64,
    /// The stream's own error, which looks like its end to the grammar.
    failure: Option<Error>,
}

impl Tap {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self { stream, buffer: Buffer::default(), at: 0, bytes: 0, lines: 0, failure: None }
    }

    /// The bytes at hand; none only at the end.
    pub fn fill(&mut self) -> &[u8] {
        if self.at == self.buffer.len() && self.failure.is_none() {
            self.buffer.clear();
            self.at = 0;
            self.failure = self.buffer.read_from(&mut self.stream, 128 << 10).err().map(Error::from);
        }
        &self.buffer[self.at..]
    }

    /// The next `len` bytes or more, or all that are left. They stay unread.
    pub fn look_ahead(&mut self, len: usize) -> &[u8] {
        if self.failure.is_none() {
            self.failure = self.buffer.fill_from(&mut self.stream, self.at + len).err().map(Error::from);
        }
        &self.buffer[self.at..]
    }

    pub fn consume(&mut self, len: usize) {
        self.lines += LineEnd::Exactly(b"\n").count(&self.buffer[self.at..][..len]);
        (self.at, self.bytes) = (self.at + len, self.bytes + len as u64);
    }

    /// `None` for a key too long to be one of a job's, or one that is not text.
    pub fn key(&mut self) -> Result<Option<String>, Broken> {
        self.expect_key()?;
        let key = serde_json::from_slice(&self.scalar_text()?).ok();
        self.colon().map(|()| key)
    }

    pub fn scalar_text(&mut self) -> Result<Vec<u8>, Broken> {
        let is_number = matches!(self.peek(), b'-' | b'0'..=b'9');
        if !is_number && !b"\"tfn".contains(&self.peek()) {
            // Left unread, for the message to show.
            return Err("a value");
        }
        let mut token = Token { tap: self, is_number, text: Vec::new() };
        let mut json = serde_json::Deserializer::from_reader(&mut token);
        IgnoredAny::deserialize(&mut json)
            .and_then(|_| if is_number { json.end() } else { Ok(()) })
            .map_err(|_| "a value")?;
        Ok(token.text)
    }

    pub fn finish(&mut self) -> Result<(), Broken> {
        self.peek();
        let at_end = self.fill().is_empty() && self.failure.is_none();
        if at_end {
            Ok(())
        } else {
            Err("the end of the file (for a record on each line, use \"fileFormat\": \"jsonl\")")
        }
    }

    pub fn explain(&mut self, name: &str, expected: Broken) -> Error {
        if expected == REPORTS_FAILURE {
            return Error::failed(REPORTS_FAILURE).within(name);
        }
        let (line, mut found) = (self.lines + 1, Vec::new());
        while found.len() < 20
            && let Some(&byte) = self.fill().first()
        {
            found.push(byte);
            self.bump();
        }
        let found = if found.is_empty() {
            "the file ends".into()
        } else {
            format!("{:?} stands", String::from_utf8_lossy(&found))
        };
        let broken = format!("{name}: line {line}: broken JSON: expected {expected} where {found}");
        self.failure.clone().unwrap_or(Error::failed(broken))
    }
}

impl Tokens for Tap {
    fn peek(&mut self) -> u8 {
        loop {
            match self.fill().first() {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.bump(),
                byte => return byte.copied().unwrap_or(0),
            }
        }
    }

    fn bump(&mut self) {
        self.lines += u64::from(self.buffer[self.at] == b'\n');
        (self.at, self.bytes) = (self.at + 1, self.bytes + 1);
    }

    fn scalar(&mut self) -> Result<(), Broken> {
        self.scalar_text().map(drop)
    }
}

/// Lets serde_json read one scalar and no more.
struct Token<'a> {
    tap: &'a mut Tap,
    is_number: bool,
    /// Its start.
    text: Vec<u8>,
}

impl Read for Token<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let (Some(slot), Some(&byte)) = (into.first_mut(), self.tap.fill().first()) else { return Ok(0) };
        if self.is_number && !matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E') {
            return Ok(0);
        }
        self.tap.bump();
        self.text.extend((self.text.len() < 1 << 20).then_some(byte));
        *slot = byte;
        Ok(1)
    }
}
