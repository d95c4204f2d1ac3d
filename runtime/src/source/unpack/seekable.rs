//! A part that can be read in any order, as a zip must be: its list of entries comes last.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::{Input, spool};
use crate::source::Part;
use crate::{Error, Result};

/// The zip crate searches the last 64 KiB backwards in small steps, so the end is fetched once and kept.
/// The rest of this has room for the list of a few thousand entries, or for all of a small archive.
const TAIL: u64 = 512 << 10;
/// A gap up to this size is quicker to read through than to ask again after.
const SHORT_GAP: u64 = 1 << 20;
const BUFFER: usize = 128 << 10;

pub struct Seekable {
    body: BufReader<Input>,
    /// Where `body` stands. It follows `position` only when there is something to read.
    body_at: u64,
    tail: Vec<u8>,
    tail_at: u64,
    position: u64,
    /// The first error from the part. The zip crate may answer one by trying elsewhere, and then report another.
    pub fault: Option<Error>,
}

impl Seekable {
    pub fn new(part: Part) -> Result<Self> {
        let (stream, size) = match part.size {
            Some(size) if size <= TAIL || part.stream.can_jump() => (part.stream, size),
            _ => spool(part.stream, &part.name)?,
        };
        let body = BufReader::with_capacity(BUFFER, Input(stream));
        let tail_at = size.saturating_sub(TAIL);
        let mut this = Self { body, body_at: 0, tail: Vec::new(), tail_at, position: 0, fault: None };
        this.go_to(tail_at, size)?;
        this.body_at += this.body.by_ref().take(TAIL).read_to_end(&mut this.tail)? as u64;
        Ok(this)
    }

    fn go_to(&mut self, start: u64, end: u64) -> io::Result<()> {
        match start.checked_sub(self.body_at) {
            Some(0) => {}
            Some(gap) if gap <= SHORT_GAP => drop(io::copy(&mut self.body.by_ref().take(gap), &mut io::sink())?),
            _ => {
                self.body.consume(self.body.buffer().len());
                self.body.get_mut().0.jump(start..end)?;
            }
        }
        self.body_at = start;
        Ok(())
    }

    fn read_body(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.go_to(self.position, self.tail_at)?;
        let count = self.body.by_ref().take(self.tail_at - self.position).read(into)?;
        self.body_at += count as u64;
        Ok(count)
    }
}

impl Read for Seekable {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone().into());
        }
        let count = match self.position.checked_sub(self.tail_at) {
            Some(offset) => self.tail.get(offset.min(TAIL) as usize..).unwrap_or_default().read(into)?,
            None => self.read_body(into).map_err(|error| self.fault.insert(error.into()).clone())?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Seekable {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => (self.tail_at + self.tail.len() as u64).checked_add_signed(step),
        };
        self.position = position.ok_or_else(|| io::Error::other("an offset lies outside the file"))?;
        Ok(self.position)
    }
}
