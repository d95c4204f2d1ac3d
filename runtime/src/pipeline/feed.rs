//! Opens each file of the source in turn, reads its head, and cuts the rest into chunks.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::chunk::{CHUNK, Chunk};
use super::meter::meter;
use super::seam::Slice;
use super::versions::check_pin;
use super::{Passage, Place, Share, Throttle, Versions, decode};
use crate::format::{Buffer, Convert, Format, Head, LineEnd, RECORD_LIMIT};
use crate::ledger::{Anchor, Ledger};
use crate::source::unpack::{Compression, unpack};
use crate::source::{Layout, Part, Shard, Source, Stream};
use crate::tally::Tally;
use crate::{Error, Result};

/// Chunks are made smaller when their output would be larger than this.
const OUTPUT: usize = 384 << 10;
const LEAST_CHUNK: usize = 4 << 10;
/// Enough for most heads, and so what is asked for when a jump will follow.
const HEAD: usize = 8 << 10;

/// How to read a source, apart from where.
pub struct Reading {
    pub format: Arc<dyn Format>,
    pub compression: Compression,
    pub output_encoding: &'static Encoding,
    pub share: Share,
    /// `--source-version`.
    pub pinned: Option<String>,
    pub throttle: Option<Throttle>,
}

/// What all the chunks of one file have in common.
pub struct File {
    pub name: String,
    pub format: Arc<dyn Format>,
    pub(super) converter: Box<dyn Convert>,
    pub(super) encoding: &'static Encoding,
    pub(super) output_encoding: &'static Encoding,
    /// Its part, unless it follows another entry of the same archive.
    pub(super) begins_part: Option<(usize, Versions)>,
    pub(super) can_jump: bool,
    /// Where its first chunk starts.
    pub(super) start: Place,
    pub(super) blank_rows: u64,
    /// The shards that all read it and take turns at its records.
    pub(super) turns: Shard,
}

impl File {
    /// Where to end a chunk of bytes that go on: after a record if that can be told, and never within a CRLF.
    pub(super) fn cut(&self, bytes: &[u8]) -> usize {
        self.format.guess_cut(bytes).unwrap_or(LineEnd::decided(bytes).len())
    }
}

pub struct Feed {
    source: Box<dyn Source>,
    reading: Reading,
    tally: Arc<Tally>,
    indexes: Box<dyn Iterator<Item = usize> + Send>,
    versions: Versions,
    /// Where to go on from, until that part has been opened.
    resume: Option<Anchor>,
    entries: Box<dyn Iterator<Item = Result<Part>> + Send>,
    input: Option<Input>,
    chunks: u64,
    ended: bool,
}

struct Input {
    file: Arc<File>,
    stream: Box<dyn Stream>,
    /// Read, but beyond the last cut.
    carry: Buffer,
    first: bool,
    /// Held back until the records before it have gone on, as one of those may be the first fault.
    failure: Option<Error>,
}

impl Feed {
    pub fn new(source: Box<dyn Source>, reading: Reading, ledger: &Ledger) -> Self {
        let (resume, tally) = (ledger.resume_point().and_then(|point| point.anchor), ledger.tally.clone());
        tally.source_size.add(source.size().map_or(0, |size| size / reading.share.parts.count));
        let (indexes, entries) = (Box::new(reading.share.indexes()), Box::new(std::iter::empty()));
        Self {
            source,
            reading,
            tally,
            indexes,
            versions: Versions::default(),
            resume,
            entries,
            input: None,
            chunks: 0,
            ended: false,
        }
    }

    /// Reads the next chunk, and gives its number and its file: none at the end.
    pub(super) fn fill(&mut self, chunk: &mut Chunk) -> (u64, Result<Option<Arc<File>>>) {
        let filled = if self.ended { Ok(None) } else { self.read(chunk) };
        self.ended = !matches!(filled, Ok(Some(_)));
        self.chunks += 1;
        (self.chunks - 1, filled)
    }

    fn read(&mut self, chunk: &mut Chunk) -> Result<Option<Arc<File>>> {
        if self.input.is_none() {
            self.input = self.next_file()?;
        }
        let Some(input) = &mut self.input else { return Ok(None) };
        input.failure.take().map_or(Ok(()), Err)?;
        // What this worker's last chunk made of its input is the best guess for the next.
        let growth = chunk.converted.output_len().div_ceil(chunk.converted.consumed.max(1));
        let size = (OUTPUT / growth.max(1)).clamp(LEAST_CHUNK, CHUNK);
        let size = self.reading.throttle.as_ref().map_or(size, |throttle| throttle.portion().min(size));

        let raw = &mut chunk.raw;
        raw.clear();
        raw.extend(&input.carry);
        let full = raw.len() + size;
        chunk.first = std::mem::take(&mut input.first);
        chunk.last = loop {
            if chunk.first && !raw.is_empty() {
                break false;
            }
            match raw.read_from(&mut input.stream, full - raw.len()) {
                // A small read means a slow source, whose records should not wait for a chunk to fill.
                Ok(read) if read < LEAST_CHUNK || raw.len() == full => break read == 0,
                Ok(_) => {}
                Err(error) => {
                    input.failure = Some(error.into());
                    break false;
                }
            }
        };
        let cut = if chunk.last { raw.len() } else { input.file.cut(raw) };
        input.carry.clear();
        input.carry.extend(&raw[cut..]);
        raw.truncate(cut);
        if let Some(throttle) = &mut self.reading.throttle {
            throttle.pass(cut);
        }
        let file = input.file.clone();
        self.input.take_if(|_| chunk.last);
        Ok(Some(file))
    }

    fn next_file(&mut self) -> Result<Option<Input>> {
        let (mut begins_part, mut jump) = (None, None);
        loop {
            if let Some(entry) = self.entries.next() {
                return self.open_file(entry?, begins_part, jump).map(Some);
            }
            let Some(index) = self.indexes.next() else { return Ok(None) };
            let done = self.resume.is_some_and(|anchor| index < anchor.part);
            let resume = self.resume.take_if(|_| !done);
            jump = resume.and_then(|anchor| anchor.place);
            let will_jump = jump.is_some() || self.splits_by_bytes() && self.reading.compression == Compression::None;
            let first = if done { Some(1) } else { will_jump.then_some(HEAD as u64) };
            let part = self.source.open(index, first)?;
            self.versions = part.as_ref().map_or(self.versions, |part| self.versions.with(part));
            if resume.is_some_and(|anchor| anchor.versions != self.versions) || done && part.is_none() {
                return Err(super::order::changed());
            }
            let Some(part) = part else { return Ok(None) };
            if let Some(pinned) = &self.reading.pinned {
                check_pin(pinned, self.source.layout(), index, &part)?;
            }
            if self.source.layout() == Layout::Files(1) && self.tally.source_size.get() == 0 {
                self.tally.source_size.add(part.size.unwrap_or_default());
            }
            if done {
                self.tally.passed_over.add(part.size.unwrap_or_default());
            } else {
                let part = meter(part, self.tally.clone());
                (begins_part, self.entries) = (Some((index, self.versions)), unpack(part, self.reading.compression)?);
            }
        }
    }

    fn splits_by_bytes(&self) -> bool {
        let Reading { share, format, .. } = &self.reading;
        share.within.count > 1 && !share.by_records_only && format.seams().is_some()
    }

    fn open_file(&mut self, part: Part, begins_part: Option<(usize, Versions)>, jump: Option<Place>) -> Result<Input> {
        let format = self.reading.format.clone();
        let decode::Opened { part, encoding, offset } = decode::open(part, &*format)?;
        let Part { name, mut stream, size, .. } = format.frame(part)?;
        let mut carry = Buffer::default();
        let (head, mut start) =
            read_head(&format, encoding, &name, &mut stream, &mut carry, Place { offset, line: Some(1) })?;
        let (can_jump, mut turns, mut blank_rows) = (stream.can_jump(), self.reading.share.within, head.blank_rows);
        match (size.filter(|_| can_jump), jump) {
            (Some(end), _) if self.splits_by_bytes() => {
                let resume = jump.map(|place| place.offset);
                let slice = Slice::open(
                    stream,
                    (format.clone(), encoding),
                    start.offset..end.max(start.offset),
                    turns,
                    resume,
                )?;
                if turns.index > 0 {
                    (start, blank_rows) = (Place { offset: slice.start(), line: None }, 0);
                }
                start = jump.unwrap_or(start);
                self.tally.passed_over.add(end - end / turns.count);
                (stream, turns) = (Box::new(slice), Shard::WHOLE);
                carry.clear();
            }
            (Some(end), Some(place)) => {
                stream.jump(place.offset..end)?;
                self.tally.passed_over.add(place.offset);
                start = place;
                carry.clear();
            }
            // The server no longer takes ranges, so what was done is read again and dropped.
            (None, Some(place)) if turns.count == 1 || place.line.is_some() && !self.splits_by_bytes() => {
                let mut ahead = place.offset.saturating_sub(start.offset);
                while ahead > carry.len() as u64 {
                    ahead -= carry.len() as u64;
                    carry.clear();
                    if carry.read_from(&mut stream, CHUNK)? == 0 {
                        return Err(super::order::changed());
                    }
                }
                carry.drop_front(ahead as usize);
                start = place;
            }
            (None, Some(_)) => {
                return Err(Error::failed("the server no longer takes Range requests, which this shard's state needs")
                    .within(name));
            }
            (_, None) => {}
        }
        let (converter, output_encoding) = (head.converter, self.reading.output_encoding);
        let file = File {
            name,
            format,
            converter,
            encoding,
            output_encoding,
            begins_part,
            can_jump,
            start,
            blank_rows,
            turns,
        };
        Ok(Input { file: Arc::new(file), stream, carry, first: true, failure: None })
    }
}

/// Reads until the format has seen enough. Leaves in `raw` what follows the head, and gives its place.
fn read_head(
    format: &Arc<dyn Format>,
    encoding: &'static Encoding,
    name: &str,
    stream: &mut Box<dyn Stream>,
    raw: &mut Buffer,
    top: Place,
) -> Result<(Head, Place)> {
    let mut decoded = Buffer::default();
    loop {
        // Doubling keeps a long head from being parsed over and over.
        let last = if raw.len() < HEAD {
            raw.read_from(stream, HEAD - raw.len())? == 0
        } else {
            raw.fill_from(stream, 2 * raw.len())?
        };
        let text = decode::utf8(encoding, raw, &mut decoded);
        let known = if last { text } else { LineEnd::decided(text) };
        if let Some(head) = format.clone().head(known, last).map_err(|error| error.within(name))? {
            let passage = if encoding == UTF_8 { Passage::utf8(text) } else { Passage::decoded(raw, text) };
            let (len, lines) = (passage.raw_len(head.len), format.count_lines(&text[..head.len]));
            raw.drop_front(len);
            return Ok((head, top.after(len, lines)));
        }
        if raw.len() > RECORD_LIMIT {
            return Err(super::order::too_long().within(format_args!("{name}: line 1")));
        }
    }
}
