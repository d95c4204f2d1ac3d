//! Reads the same bytes as a [`Slice`](super::seam::Slice) does, from a stream that cannot jump.
//!
//! A cache may serve ranges to one shard and not to another, and they must still meet at the same seams.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::chunk::CHUNK;
use super::encoding;
use super::seam::{cuts, ends_within};
use crate::Result;
use crate::format::{Buffer, Format, LineEnd, RECORD_LIMIT, Seams, too_long};
use crate::source::{Shard, Stream};

pub struct Walk {
    stream: Box<dyn Stream>,
    format: Arc<dyn Format>,
    encoding: &'static Encoding,
    buffer: Buffer,
    /// The last lines walked over, in `buffer`, less what has been given out of them.
    lines: Range<usize>,
    /// Where those end in the file, and whether within quotes.
    at: u64,
    within: bool,
    end_cut: u64,
    ended: bool,
}

impl Walk {
    /// `stream` goes on from `carry`, which starts at `at`: the start of `data`, or of a record to resume from.
    pub fn open(
        (carry, stream): (Buffer, Box<dyn Stream>),
        (format, encoding): (Arc<dyn Format>, &'static Encoding),
        data: Range<u64>,
        shard: Shard,
        at: u64,
    ) -> Result<Self> {
        let Range { start: start_cut, end: end_cut } = cuts(&data, shard);
        let mut walk =
            Self { stream, format, encoding, buffer: carry, lines: 0..0, at, within: false, end_cut, ended: false };
        while shard.index > 0 && walk.step_towards(start_cut)? {}
        walk.lines.start = walk.lines.end;
        Ok(walk)
    }

    pub fn start(&self) -> u64 {
        self.at
    }

    /// Walks over more `lines`, unless it is at the seam for `cut`, or at the file's end.
    fn step_towards(&mut self, cut: u64) -> Result<bool> {
        let line_end = self.format.line_end();
        // A line end that the cut falls within does not count.
        let width = if let LineEnd::Exactly(bytes) = line_end { bytes.len() } else { 1 };
        if self.at >= cut + width as u64 && !self.within {
            return Ok(false);
        }
        let len = loop {
            let rest = &self.buffer[self.lines.end..];
            let (known, to_cut) = (LineEnd::decided(rest), cut.saturating_sub(self.at));
            let found = match usize::try_from(to_cut).ok().filter(|&to_cut| to_cut < known.len()) {
                Some(to_cut) => line_end.after_first(&known[to_cut..]).map(|len| to_cut + len),
                None => line_end.after_last(rest).filter(|&len| len as u64 <= to_cut),
            };
            match found.or(self.ended.then_some(rest.len())) {
                Some(len) => break len,
                None => self.read_more()?,
            }
        };
        self.lines = self.lines.end..self.lines.end + len;
        self.at += len as u64;
        if let Some(Seams::Quoted(quotes)) = self.format.seams() {
            let (raw, mut decoded) = (Buffer::from(&self.buffer[self.lines.clone()]), Buffer::default());
            self.within = ends_within(quotes, line_end, encoding::utf8(self.encoding, &raw, &mut decoded), self.within);
        }
        Ok(len > 0)
    }

    fn read_more(&mut self) -> Result<()> {
        self.buffer.drop_front(std::mem::take(&mut self.lines).end);
        self.ended = match self.buffer.len() {
            ..CHUNK => self.buffer.read_from(&mut self.stream, CHUNK)? == 0,
            // What lies before the cut counts too, so a line at the limit needs some room.
            len if len > RECORD_LIMIT + 2 * CHUNK => {
                return Err(too_long().within(format_args!("byte {}", self.at)));
            }
            // Doubling keeps a long line from being searched over and over.
            len => self.buffer.fill_from(&mut self.stream, 2 * len)?,
        };
        Ok(())
    }
}

impl Read for Walk {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.lines.is_empty() {
            self.step_towards(self.end_cut)?;
        }
        (&self.buffer[self.lines.clone()]).read(into).inspect(|read| self.lines.start += read)
    }
}

impl Stream for Walk {}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Seek, Write};

    use encoding_rs::UTF_8;

    use super::*;
    use crate::format::Head;
    use crate::format::delimited::Dialect;
    use crate::pipeline::seam::Slice;

    struct Csv(Dialect);

    impl Format for Csv {
        fn encoding(&self) -> &'static Encoding {
            UTF_8
        }

        fn line_end(&self) -> LineEnd {
            self.0.line_end
        }

        fn head(self: Arc<Self>, _: &[u8], _: bool) -> Result<Option<Head>> {
            Ok(None)
        }

        fn seams(&self) -> Option<Seams<'_>> {
            Some(if self.0.quote.is_some() { Seams::Quoted(&self.0) } else { Seams::Lines })
        }
    }

    /// Gives so many bytes at a time.
    struct Trickle(Cursor<Vec<u8>>, usize);

    impl Read for Trickle {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(self.1 as u64).read(into)
        }
    }

    impl Stream for Trickle {}

    #[test]
    fn it_reads_what_a_slice_does() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for round in 0..400 {
            let parts = ["a", "bcd", ",", ",", "\"", "\"\"", "\n", "\n", "\r", "\r\n", "<e>"];
            let len = if round % 40 == 0 { 20_000 } else { rng.usize(..40) };
            let text = String::from_iter((0..len).map(|_| parts[rng.usize(..parts.len())]));
            let line_end =
                [LineEnd::Any, LineEnd::Any, LineEnd::Exactly(b"\r\n"), LineEnd::Exactly(b"<e>")][rng.usize(..4)];
            let dialect = Dialect { line_end, ..if rng.u8(..4) == 0 { Dialect::TEXT } else { Dialect::CSV } };
            let (format, data, count) = (Arc::new(Csv(dialect)), 0..text.len() as u64, rng.u64(2..7));
            for shard in (0..count).map(|index| Shard { index, count }) {
                let mut file = tempfile::tempfile().unwrap();
                file.write_all(text.as_bytes()).and_then(|()| file.rewind()).unwrap();
                let slice = Slice::open(Box::new(file), (format.clone(), UTF_8), data.clone(), shard, None).unwrap();
                let stream = Box::new(Trickle(Cursor::new(text.clone().into()), [1, 7, CHUNK][rng.usize(..3)]));
                let walk =
                    Walk::open((Buffer::default(), stream), (format.clone(), UTF_8), data.clone(), shard, 0).unwrap();
                let walked = (walk.start(), io::read_to_string(walk).unwrap());
                assert_eq!(
                    walked,
                    (slice.start(), io::read_to_string(slice).unwrap()),
                    "{shard:?} {dialect:?} {text:?}"
                );
            }
        }
    }
}
