//! The one step that sees records in file order: it numbers them, rejects the dirty, and feeds the sink.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::chunk::{CHUNK, Chunk};
use super::versions::changed;
use super::{File, Locator, Place, Selection, Throttle};
use crate::format::{Buffer, RECORD_LIMIT, too_long};
use crate::ledger::{Anchor, Ledger, Point, Reject};
use crate::sink::{Records, Sink};
use crate::stop::Stop;
use crate::{Error, Result};

pub struct Order {
    pub sink: Box<dyn Sink>,
    pub selection: Selection,
    /// Just after the last record seen.
    pub point: Point,
    ledger: Arc<Ledger>,
    throttle: Option<Throttle>,
    stop: Stop,
    /// Where an earlier run got to, until this one has passed over all that came before.
    resume: Option<Point>,
    /// Where the next record starts.
    place: Place,
    /// The start of a record that its chunk did not finish, and its length when it was last parsed.
    unfinished: Buffer,
    parsed: usize,
}

impl Order {
    pub fn new(
        sink: Box<dyn Sink>,
        selection: Selection,
        ledger: Arc<Ledger>,
        throttle: Option<Throttle>,
        stop: Stop,
    ) -> Self {
        let resume = ledger.resume_point();
        let point = resume.and_then(|point| point.anchor).map_or_else(Point::default, Point::at);
        Self {
            sink,
            selection,
            point,
            ledger,
            throttle,
            stop,
            resume,
            place: Place::default(),
            unfinished: Buffer::default(),
            parsed: 0,
        }
    }

    /// Says whether more records are wanted.
    pub(super) fn accept(&mut self, file: &Arc<File>, chunk: &mut Arc<Chunk>) -> Result<bool> {
        self.ledger.tally.bytes.add(chunk.raw.len() as u64);
        if chunk.first {
            self.begin(file);
        }
        self.join_and_hand_on(file, chunk)
    }

    /// Joins the chunk to a record that the last one left unfinished, and hands on all the records that are whole.
    fn join_and_hand_on(&mut self, file: &Arc<File>, chunk: &mut Arc<Chunk>) -> Result<bool> {
        if !self.unfinished.is_empty() {
            // This chunk was converted as if a record began it, and none did.
            self.unfinished.extend(&chunk.raw);
            // A long record is parsed again only when it has doubled, or the time would be quadratic.
            if !chunk.last && self.parsed > CHUNK && self.unfinished.len() < (2 * self.parsed).min(RECORD_LIMIT + 1) {
                return Ok(true);
            }
            let chunk = Chunk::reopen(chunk, 0);
            std::mem::swap(&mut self.unfinished, &mut chunk.raw);
            self.unfinished.clear();
            chunk.convert(file);
        }
        loop {
            self.hand_on(file, chunk)?;
            if self.point.record >= self.selection.end() {
                return Ok(false);
            }
            let converted = &chunk.converted;
            let consumed = chunk.passage(file.encoding).raw_len(converted.consumed);
            self.place = self.place.after(consumed, converted.lines.unwrap_or_default());
            if let Some(why) = &converted.failure {
                return Err(Error::failed(why).within(self.place).within(&file.name));
            }
            if !converted.is_full() || consumed == chunk.raw.len() {
                self.unfinished.extend(&chunk.raw[consumed..]);
                self.parsed = self.unfinished.len();
                let fits = self.parsed <= RECORD_LIMIT;
                return if fits { Ok(true) } else { Err(too_long().within(self.place).within(&file.name)) };
            }
            if chunk.raw.len() - consumed > 2 * CHUNK {
                return self.hand_on_in_pieces(file, &chunk.raw[consumed..], chunk.last);
            }
            Chunk::reopen(chunk, consumed).convert(file);
        }
    }

    /// What was read along with a long record can be as long, and each pause would scan all of it again.
    fn hand_on_in_pieces(&mut self, file: &Arc<File>, mut rest: &[u8], last: bool) -> Result<bool> {
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.get(..CHUNK).map_or(rest.len(), |front| file.cut(front)));
            let mut chunk = Chunk { raw: piece.into(), last: last && rest.is_empty(), ..Chunk::default() };
            chunk.convert(file);
            if !self.join_and_hand_on(file, &mut Arc::new(chunk))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Checks, at the input's end, that it held all that an earlier run had seen.
    pub fn finish(&mut self) -> Result<()> {
        self.catch_up()?;
        if self.resume.is_some() { Err(changed()) } else { Ok(()) }
    }

    fn begin(&mut self, file: &File) {
        (self.place, self.selection.turns) = (file.start, file.turns);
        self.ledger.takes_turns.store(file.turns.count > 1, Relaxed);
        if self.resume.is_none() && file.turns.index == 0 && self.selection.skip == 0 {
            self.ledger.tally.skipped.add(file.blank_rows);
        }
        // After a part with no validator, a resume has to start from that part and check all that follows.
        if let Some((part, versions)) = file.begins_part
            && self.point.checksum.is_none()
        {
            let place = self.point.anchor.filter(|anchor| anchor.part == part).and_then(|anchor| anchor.place);
            self.point = Point::at(Anchor { part, versions, record: self.point.record, place });
            self.point.checksum = self.point.checksum.filter(|_| self.ledger.keeps_state());
            self.ledger.begin_part(self.point);
        }
    }

    fn hand_on(&mut self, file: &Arc<File>, chunk: &Arc<Chunk>) -> Result<()> {
        let (converted, first) = (&chunk.converted, self.point.record);
        if let Some(anchor) = self.point.anchor.as_mut().filter(|anchor| file.can_jump && anchor.versions.validated) {
            (anchor.record, anchor.place) = (first, Some(self.place));
        }
        let is_ours = |&&before: &&u32| {
            let next = first + u64::from(before);
            self.selection.run_from(next).0 && self.resume.is_none_or(|resume| next >= resume.record)
        };
        self.ledger.tally.skipped.add(converted.blank_rows.iter().filter(is_ours).count() as u64);

        let mut locator = Locator::new(&*file.format, chunk.passage(file.encoding), self.place);
        let too_long_at = (converted.consumed > RECORD_LIMIT)
            .then(|| converted.marks.iter().position(|mark| (mark.stop - mark.start) as usize > RECORD_LIMIT))
            .flatten();
        let (mut at, end, mut dirty) = (0, too_long_at.unwrap_or(converted.marks.len()), &converted.dirty[..]);
        while at < end && self.point.record < self.selection.end() {
            self.catch_up()?;
            let (wanted, run) = match self.resume {
                Some(resume) => (false, resume.record - self.point.record),
                None => self.selection.run_from(self.point.record),
            };
            while dirty.first().is_some_and(|dirty| dirty.record < at) {
                dirty = &dirty[1..];
            }
            let mut len = usize::try_from(run).unwrap_or(usize::MAX).min(end - at);
            match dirty.first() {
                _ if !wanted => self.point.pass(len, converted.output(at..at + len)),
                Some(dirty) if dirty.record == at => {
                    let mark = converted.marks[at];
                    let (place, rest) = locator.locate(mark.start as usize);
                    let raw = &rest.text[..(mark.stop - mark.start) as usize];
                    let (source, record, column) = (&*file.name, self.point.record, dirty.column);
                    self.ledger.tally.read.add(1);
                    self.ledger.reject_dirty(&Reject { source, place, record, column, reason: &dirty.reason, raw })?;
                    len = 1;
                    self.point.pass(len, &[]);
                }
                next_dirty => {
                    len = next_dirty.map_or(len, |dirty| len.min(dirty.record - at));
                    if let Some(throttle) = &mut self.throttle {
                        len = len.min(throttle.portion());
                        self.sink.flush(self.point)?;
                        throttle.pass(len);
                        if self.stop.is_set() {
                            return Err(Error::failed("the job was stopped"));
                        }
                    }
                    self.ledger.tally.read.add(len as u64);
                    self.sink.push(&mut Records {
                        file,
                        chunk,
                        range: at..at + len,
                        locator: &mut locator,
                        point: &mut self.point,
                    })?;
                }
            }
            at += len;
        }
        if at == end && too_long_at.is_some() {
            return Err(too_long().within(locator.locate(converted.marks[end].start as usize).0).within(&file.name));
        }
        if self.resume.is_some() { Ok(()) } else { self.sink.flush(self.point) }
    }

    /// Ends the passing over, once it reaches where the earlier run got to and has seen the same records.
    fn catch_up(&mut self) -> Result<()> {
        match self.resume.take_if(|resume| resume.record <= self.point.record) {
            Some(resume) if resume.checksum.is_some() && resume.checksum != self.point.checksum => Err(changed()),
            _ => Ok(()),
        }
    }
}
