//! Counts a part's bytes as they arrive, before any decompression, for the progress bar.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::source::{Part, Stream};
use crate::tally::Tally;

pub fn meter(part: Part, tally: Arc<Tally>) -> Part {
    Part { stream: Box::new(Metered(part.stream, tally)), ..part }
}

struct Metered(Box<dyn Stream>, Arc<Tally>);

impl Read for Metered {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into).inspect(|&read| self.1.fetched.add(read as u64))
    }
}

impl Stream for Metered {
    fn can_jump(&self) -> bool {
        self.0.can_jump()
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        self.0.jump(wanted)
    }
}
