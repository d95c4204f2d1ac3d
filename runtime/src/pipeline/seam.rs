//! Reads one shard's bytes of a plain file, from one record's start to another's.
//!
//! The seam for a cut is the first record start beyond it. With quotes, that takes knowing whether a
//! line end lies within them. So the text before it is parsed both ways, further and further back,
//! until both give the same answer: nothing is guessed.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::{Passage, encoding};
use crate::Result;
use crate::format::{Buffer, Format, LineEnd, Quotes, RECORD_LIMIT, Seams, too_long};
use crate::source::{Shard, Stream};

const FIRST_LOOK: usize = 4 << 10;
const LONGEST_LOOK: usize = 2 << 20;

/// Where a shard's even share of `data` begins and ends, before these are moved on to their seams.
pub(super) fn cuts(data: &Range<u64>, shard: Shard) -> Range<u64> {
    let len = u128::from(data.end - data.start);
    let cut = |index: u64| data.start + (len * u128::from(index) / u128::from(shard.count)) as u64;
    cut(shard.index)..cut(shard.index + 1)
}

/// Whether some whole lines end within quotes. Their last few most often settle it, however they began.
pub(super) fn ends_within(quotes: &dyn Quotes, line_end: LineEnd, text: &[u8], within: bool) -> bool {
    let tail = &text[text.len().saturating_sub(FIRST_LOOK)..];
    let tail = line_end.after_first(tail).map_or(&[][..], |partial_line| &tail[partial_line..]);
    match [false, true].map(|within| Parse::of(quotes, tail, within).ends_within) {
        [one, other] if one == other => one,
        _ => Parse::of(quotes, text, within).ends_within,
    }
}

pub struct Slice {
    stream: Box<dyn Stream>,
    format: Arc<dyn Format>,
    encoding: &'static Encoding,
    /// The file's records.
    data: Range<u64>,
    /// Where this slice starts, where the next read does, and where to stop.
    start: u64,
    at: u64,
    end: u64,
    /// `end` is still the cut, not yet its seam.
    end_is_cut: bool,
    /// The last known record start: until a quote is seen, every line end is followed by one.
    last_sure: u64,
    seen_quote: bool,
}

impl Slice {
    /// `resume` is a record start within the slice.
    pub fn open(
        stream: Box<dyn Stream>,
        (format, encoding): (Arc<dyn Format>, &'static Encoding),
        data: Range<u64>,
        shard: Shard,
        resume: Option<u64>,
    ) -> Result<Self> {
        let Range { start: from, end } = cuts(&data, shard);
        let end_is_cut = shard.index + 1 < shard.count;
        let mut slice = Self {
            stream,
            format,
            encoding,
            data,
            start: from,
            at: from,
            end,
            end_is_cut,
            last_sure: from,
            seen_quote: false,
        };
        slice.start = match resume {
            Some(offset) => offset,
            None if shard.index == 0 => from,
            None => slice.seam(from, slice.data.start)?,
        };
        (slice.at, slice.last_sure) = (slice.start, slice.start);
        if slice.start < end {
            slice.stream.jump(slice.start..end)?;
        }
        Ok(slice)
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    /// The first record start beyond `cut`. Parsing from `floor` on is known to start outside quotes.
    fn seam(&mut self, cut: u64, floor: u64) -> Result<u64> {
        let (format, line_end) = (self.format.clone(), self.format.line_end());
        let line = self.find(cut, |_, raw| line_end.after_first(raw))?;
        match format.seams() {
            Some(Seams::Quoted(quotes)) if line < self.data.end && self.is_within_quotes(quotes, line, floor)? => {
                self.find(line, |passage, _| Some(passage.raw_len(quotes.next_record(passage.text, true)?)))
            }
            _ => Ok(line),
        }
    }

    /// Reads more and more from `from` until `search` gives a place in it; the file's end if it never does.
    fn find(&mut self, from: u64, search: impl Fn(Passage, &[u8]) -> Option<usize>) -> Result<u64> {
        let (mut raw, mut decoded) = (Buffer::default(), Buffer::default());
        while from + (raw.len() as u64) < self.data.end {
            if raw.len() > RECORD_LIMIT {
                return Err(too_long().within(format_args!("byte {from}")));
            }
            let at = from + raw.len() as u64;
            self.append(at..self.data.end.min(at + raw.len().max(FIRST_LOOK) as u64), &mut raw)?;
            let known = Buffer::from(LineEnd::decided(&raw));
            let text = encoding::utf8(self.encoding, &known, &mut decoded);
            if let Some(found) = search(Passage::decoded(&known, text), &known) {
                return Ok(from + found as u64);
            }
        }
        Ok(self.data.end)
    }

    fn is_within_quotes(&mut self, quotes: &dyn Quotes, line: u64, floor: u64) -> Result<bool> {
        // For text from `from` that starts outside quotes, and within them: how it ends, and whether a record ends in it.
        let mut parses = [false, true].map(|within| Parse { ends_within: within, ends_a_record: false });
        let (mut from, mut look) = (line, FIRST_LOOK);
        let (mut raw, mut decoded) = (Buffer::default(), Buffer::default());
        while from > floor && parses[0].ends_within != parses[1].ends_within {
            if line - from > RECORD_LIMIT as u64 {
                // A parse in which no record ends for this long is one in which the whole job fails.
                match parses.map(|parse| parse.ends_a_record) {
                    [true, false] => break,
                    [false, true] => return Ok(parses[1].ends_within),
                    [false, false] => return Err(too_long().within(format_args!("byte {from}"))),
                    [true, true] => {}
                }
            }
            let start = from.saturating_sub(look as u64).max(floor);
            raw.clear();
            self.append(start..from, &mut raw)?;
            let partial_line =
                if start == floor { 0 } else { self.format.line_end().after_first(&raw).unwrap_or(raw.len()) };
            if partial_line == raw.len() && look > RECORD_LIMIT {
                return Err(too_long().within(format_args!("byte {start}")));
            }
            look = if partial_line == raw.len() { 2 * look } else { LONGEST_LOOK.min(2 * look) };
            raw.drop_front(partial_line);
            let text = encoding::utf8(self.encoding, &raw, &mut decoded);
            parses = [false, true].map(|within| Parse::of(quotes, text, within).then(parses));
            from = start + partial_line as u64;
        }
        Ok(parses[0].ends_within)
    }

    fn note_record_starts(&mut self, bytes: &[u8]) {
        if let Some(Seams::Quoted(quotes)) = self.format.seams() {
            self.seen_quote = self.seen_quote || memchr::memchr(quotes.quote(), bytes).is_some();
            if let Some(line) = self.format.line_end().after_last(bytes).filter(|_| !self.seen_quote) {
                self.last_sure = self.at + line as u64;
            }
        }
    }

    fn append(&mut self, range: Range<u64>, buffer: &mut Buffer) -> Result<()> {
        let len = (range.end - range.start) as usize;
        self.stream.jump(range)?;
        self.stream.read_exact(buffer.spare(len))?;
        buffer.advance(len);
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Parse {
    ends_within: bool,
    ends_a_record: bool,
}

impl Parse {
    /// Parses whole lines.
    fn of(quotes: &dyn Quotes, mut text: &[u8], within: bool) -> Self {
        let mut parse = Self { ends_within: within, ends_a_record: !within && !text.is_empty() };
        if memchr::memchr(quotes.quote(), text).is_none() {
            return parse;
        }
        parse.ends_a_record = false;
        while let Some(next) = quotes.next_record(text, parse.ends_within) {
            (text, parse) = (&text[next..], Self { ends_within: false, ends_a_record: true });
        }
        Self { ends_within: !text.is_empty(), ..parse }
    }

    fn then(self, later: [Self; 2]) -> Self {
        let later = later[usize::from(self.ends_within)];
        Self { ends_a_record: self.ends_a_record || later.ends_a_record, ..later }
    }
}

impl Read for Slice {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.at >= self.end && std::mem::take(&mut self.end_is_cut) {
            let floor = if self.last_sure <= self.end { self.last_sure } else { self.data.start };
            self.end = self.seam(self.end, floor)?;
            if self.at < self.end {
                self.stream.jump(self.at..self.end)?;
            }
        }
        let len = into.len().min(self.end.saturating_sub(self.at).try_into().unwrap_or(usize::MAX));
        if len == 0 {
            return Ok(0);
        }
        let read = self.stream.read(&mut into[..len])?;
        if read == 0 {
            return Err(io::Error::other("the file ended early; it has changed while it was being read"));
        }
        self.note_record_starts(&into[..read]);
        self.at += read as u64;
        Ok(read)
    }
}

impl Stream for Slice {}
