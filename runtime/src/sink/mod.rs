//! Where records go.

pub mod file;
pub mod print;
pub mod rest;

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::Result;
use crate::halt::Halt;
use crate::ledger::{Ledger, Point};
use crate::pipeline::{Chunk, File, Locator};
use crate::source::Context;

/// A writer's settings, as generated code spells them.
pub trait Writer {
    /// Fills in the parameters and checks them. Makes no request, and writes nothing.
    fn prepare(&self, context: &Context, halt: &Halt) -> Result<Box<dyn Destination>>;
}

/// A writer that is ready to start.
pub trait Destination {
    /// All that decides where the records go and in which batches, and no secret.
    fn identity(&self) -> String;

    /// What the records must be turned into before they get here.
    fn encoding(&self) -> &'static Encoding {
        UTF_8
    }

    /// Whether what an earlier run wrote up to `point` is still there. If not, the run starts from the top.
    fn can_resume(&self, _run: &str, _point: &Point) -> bool {
        true
    }

    /// Whether a run that was about to commit must be taken to have done so.
    fn has_committed(&self, _run: &str) -> bool {
        true
    }

    /// Whether it writes to standard output.
    fn prints(&self) -> bool {
        false
    }

    fn open(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>>;

    /// A sink that prints what this one would send or write.
    fn rehearse(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>>;
}

/// Takes records in order, and tells the ledger what becomes of them.
pub trait Sink: Send {
    /// Takes all of `records`.
    fn push(&mut self, records: &mut Records) -> Result<()>;

    /// No more records may come for a while, so none should be held back without need.
    fn flush(&mut self, point: Point) -> Result<()>;

    /// Waits for all that is under way. Only when the input is `whole` does a batch that is not full go too.
    fn drain(&mut self, _whole: bool) -> Result<()> {
        Ok(())
    }

    /// The job has succeeded.
    fn commit(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Clean records that follow one another in a chunk.
pub struct Records<'a, 'c> {
    pub file: &'a Arc<File>,
    pub chunk: &'a Arc<Chunk>,
    /// Those not yet taken, as places in the chunk's marks.
    pub range: Range<usize>,
    pub locator: &'a mut Locator<'c>,
    /// Just before the first of them.
    pub point: &'a mut Point,
}

impl<'a> Records<'a, '_> {
    /// Takes the first `count`, and gives their output.
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        let output = self.chunk.converted.output(self.range.start..self.range.start + count);
        self.range.start += count;
        self.point.pass(count, output);
        output
    }

    pub fn take_all(&mut self) -> &'a [u8] {
        self.take(self.range.len())
    }
}
