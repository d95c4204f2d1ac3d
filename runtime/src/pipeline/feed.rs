//! Cuts the source's files into chunks.

use std::sync::Arc;

use super::chunk::{CHUNK, Chunk};
use super::files::{Files, Input};
use super::{File, Reading, Throttle};
use crate::Result;
use crate::ledger::Ledger;
use crate::source::Source;

/// Chunks are made smaller when their output would be larger than this.
const OUTPUT: usize = 384 << 10;
const LEAST_CHUNK: usize = 4 << 10;

/// The file that a chunk is of; none at the end.
pub(super) type Filled = Result<Option<Arc<File>>>;

pub struct Feed {
    files: Files,
    throttle: Option<Throttle>,
    input: Option<Input>,
    /// Held back until the records before it have gone on, as one of those may be the first fault.
    failure: Option<crate::Error>,
    chunks: u64,
    ended: bool,
}

impl Feed {
    pub fn new(source: Box<dyn Source>, mut reading: Reading, ledger: &Ledger) -> Self {
        let throttle = reading.throttle.take();
        Self {
            files: Files::new(source, reading, ledger),
            throttle,
            input: None,
            failure: None,
            chunks: 0,
            ended: false,
        }
    }

    /// Reads the next chunk, and gives its number.
    pub(super) fn fill(&mut self, chunk: &mut Chunk) -> (u64, Filled) {
        let filled = if self.ended { Ok(None) } else { self.read(chunk) };
        self.ended = !matches!(filled, Ok(Some(_)));
        self.chunks += 1;
        (self.chunks - 1, filled)
    }

    fn read(&mut self, chunk: &mut Chunk) -> Filled {
        self.failure.take().map_or(Ok(()), Err)?;
        let first = self.input.is_none();
        if first {
            self.input = self.files.next_file()?;
        }
        let Some(input) = &mut self.input else { return Ok(None) };
        // What this chunk last made of its input is the best guess for the next.
        let growth = chunk.converted.output_len().div_ceil(chunk.converted.consumed.max(1));
        let size = (OUTPUT / growth.max(1)).clamp(LEAST_CHUNK, CHUNK);
        let size = self.throttle.as_ref().map_or(size, |throttle| throttle.portion().min(size));

        let raw = &mut chunk.raw;
        raw.clear();
        raw.extend(&input.carry);
        let full = raw.len() + size;
        chunk.first = first;
        chunk.last = loop {
            if chunk.first && !raw.is_empty() {
                break false;
            }
            match raw.read_from(&mut input.stream, full - raw.len()) {
                // A small read means a slow source, whose records should not wait for a chunk to fill.
                Ok(read) if read < LEAST_CHUNK || raw.len() == full => break read == 0,
                Ok(_) => {}
                Err(error) => {
                    self.failure = Some(error.into());
                    break false;
                }
            }
        };
        let cut = if chunk.last { raw.len() } else { input.file.cut(raw) };
        input.carry.clear();
        input.carry.extend(&raw[cut..]);
        raw.truncate(cut);
        if let Some(throttle) = &mut self.throttle {
            throttle.pass(cut);
        }
        let file = input.file.clone();
        self.input.take_if(|_| chunk.last);
        Ok(Some(file))
    }
}
