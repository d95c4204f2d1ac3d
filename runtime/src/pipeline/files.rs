//! Opens each file of the source in turn, reads its head, and moves to the first record that this run wants.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::chunk::CHUNK;
use super::meter::meter;
use super::seam::Slice;
use super::versions::{changed, check_pin};
use super::walk::Walk;
use super::{Passage, Place, Share, Throttle, Versions, encoding};
use crate::Result;
use crate::format::{Buffer, Convert, Format, Head, LineEnd, RECORD_LIMIT, too_long};
use crate::ledger::{Anchor, Ledger};
use crate::source::unpack::{Compression, spool, unpack};
use crate::source::{Layout, Part, Shard, Source, Stream};
use crate::tally::Tally;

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

pub(super) struct Files {
    source: Box<dyn Source>,
    reading: Reading,
    tally: Arc<Tally>,
    indexes: Box<dyn Iterator<Item = usize> + Send>,
    versions: Versions,
    /// Where to go on from, until that part has been opened.
    resume: Option<Anchor>,
    entries: Box<dyn Iterator<Item = Result<Part>> + Send>,
}

/// A file that is being read.
pub(super) struct Input {
    pub file: Arc<File>,
    pub stream: Box<dyn Stream>,
    /// Read from the stream, but in no chunk yet.
    pub carry: Buffer,
}

impl Files {
    pub fn new(source: Box<dyn Source>, reading: Reading, ledger: &Ledger) -> Self {
        let (resume, tally) = (ledger.resume_point().and_then(|point| point.anchor), ledger.tally.clone());
        tally.source_size.add(source.size().map_or(0, |size| size / reading.share.parts.count));
        let (indexes, entries) = (Box::new(reading.share.indexes()), Box::new(std::iter::empty()));
        Self { source, reading, tally, indexes, versions: Versions::default(), resume, entries }
    }

    pub fn next_file(&mut self) -> Result<Option<Input>> {
        let (mut begins_part, mut jump) = (None, None);
        loop {
            if let Some(entry) = self.entries.next() {
                return self.open_file(entry?, begins_part, jump).map(Some);
            }
            let Some(index) = self.indexes.next() else { return Ok(None) };
            let done = self.resume.is_some_and(|anchor| index < anchor.part);
            let resume = self.resume.take_if(|_| !done);
            jump = resume.and_then(|anchor| anchor.place);
            let will_jump = jump.is_some() || self.may_split_by_bytes();
            let first = if done { Some(1) } else { will_jump.then_some(HEAD as u64) };
            let part = self.source.open(index, first)?;
            self.versions = part.as_ref().map_or(self.versions, |part| self.versions.with(part));
            if resume.is_some_and(|anchor| anchor.versions != self.versions) || done && part.is_none() {
                return Err(changed());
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
                let (mut part, format) = (meter(part, self.tally.clone()), &*self.reading.format);
                // Another shard may have been told the size, and be dividing it.
                let keeps_size = !part.content_gzip && encoding::is_cut_undecoded(format.encoding(), format);
                if part.size.is_none() && keeps_size && self.splits_by_bytes(&part) {
                    let (stream, size) = spool(part.stream, &part.name)?;
                    part = Part { stream, size: Some(size), ..part };
                }
                (begins_part, self.entries) = (Some((index, self.versions)), unpack(part, self.reading.compression)?);
            }
        }
    }

    fn may_split_by_bytes(&self) -> bool {
        let Reading { share, format, compression, .. } = &self.reading;
        share.within.count > 1
            && !share.by_records_only
            && *compression == Compression::None
            && format.seams().is_some()
    }

    /// All shards and attempts must agree on this, so it goes by the file's validator, not by whether this one answer
    /// offers ranges. With none, or a weak one, each answer may have other bytes, and shards take turns at records.
    fn splits_by_bytes(&self, part: &Part) -> bool {
        let is_fixed = part.version.as_ref().is_some_and(|version| !version.starts_with("W/"));
        self.may_split_by_bytes() && is_fixed
    }

    fn open_file(&mut self, part: Part, begins_part: Option<(usize, Versions)>, jump: Option<Place>) -> Result<Input> {
        let format = self.reading.format.clone();
        let encoding::Opened { part, encoding, offset } = encoding::open(part, &*format)?;
        let by_bytes = self.splits_by_bytes(&part);
        let Part { name, mut stream, size, .. } = format.frame(part)?;
        let mut carry = Buffer::default();
        let (head, mut start) =
            read_head(&format, encoding, &name, &mut stream, &mut carry, Place { offset, line: Some(1) })?;
        let (can_jump, mut turns, mut blank_rows) = (stream.can_jump(), self.reading.share.within, head.blank_rows);
        let data = size.map(|end| start.offset..end.max(start.offset));
        let resume = jump.map(|place| place.offset);
        // Where the server no longer takes ranges, what was done is read again and dropped.
        if let Some(offset) = resume.filter(|_| !can_jump) {
            pass_over(offset.saturating_sub(start.offset), &mut stream, &mut carry)?;
        }
        match (data, resume) {
            (Some(data), _) if by_bytes => {
                let (carry, text, first) = (std::mem::take(&mut carry), (format.clone(), encoding), start.offset);
                let offset;
                (offset, stream) = if can_jump {
                    self.tally.passed_over.add(data.end - data.end / turns.count);
                    let slice = Slice::open(stream, text, data, turns, resume)?;
                    (slice.start(), Box::new(slice) as Box<dyn Stream>)
                } else {
                    let walk = Walk::open((carry, stream), text, data, turns, resume.unwrap_or(first))?;
                    (walk.start(), Box::new(walk) as Box<dyn Stream>)
                };
                if turns.index > 0 {
                    (start, blank_rows) = (Place { offset, line: None }, 0);
                }
                turns = Shard::WHOLE;
            }
            (Some(data), Some(offset)) if can_jump => {
                stream.jump(offset..data.end)?;
                self.tally.passed_over.add(offset);
                carry.clear();
            }
            _ => {}
        }
        start = jump.unwrap_or(start);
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
        Ok(Input { file: Arc::new(file), stream, carry })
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
        let text = encoding::utf8(encoding, raw, &mut decoded);
        let known = if last { text } else { LineEnd::decided(text) };
        if let Some(head) = format.clone().head(known, last).map_err(|error| error.within(name))? {
            let passage = if encoding == UTF_8 { Passage::utf8(text) } else { Passage::decoded(raw, text) };
            let (len, lines) = (passage.raw_len(head.len), format.count_lines(&text[..head.len]));
            raw.drop_front(len);
            return Ok((head, top.after(len, lines)));
        }
        if raw.len() > RECORD_LIMIT {
            return Err(too_long().within(format_args!("{name}: line 1")));
        }
    }
}

fn pass_over(mut len: u64, stream: &mut Box<dyn Stream>, carry: &mut Buffer) -> Result<()> {
    while len > carry.len() as u64 {
        len -= carry.len() as u64;
        carry.clear();
        if carry.read_from(stream, CHUNK)? == 0 {
            return Err(changed());
        }
    }
    carry.drop_front(len as usize);
    Ok(())
}
