//! The stream writer: rows on standard output.

use std::fs::File;
use std::io::{self, BufWriter, IoSlice, Write};
use std::os::fd::AsFd;
use std::sync::Arc;

use super::{Destination, Records, Sink, Writer};
use crate::halt::Halt;
use crate::ledger::{Ledger, Point};
use crate::source::Context;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Print {
    /// `false` discards the rows.
    pub print: bool,
}

impl Writer for Print {
    fn prepare(&self, _: &Context, _: &Halt) -> Result<Box<dyn Destination>> {
        Ok(Box::new(*self))
    }
}

impl Destination for Print {
    fn identity(&self) -> String {
        format!("print {}", self.print)
    }

    fn prints(&self) -> bool {
        self.print
    }

    fn open(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        Ok(Box::new(Printer { out: self.print.then(Stdout::open).transpose()?, ledger, unflushed: 0, end: None }))
    }

    fn rehearse(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        Box::new(Self { print: true }).open(ledger)
    }
}

struct Printer {
    out: Option<Stdout>,
    ledger: Arc<Ledger>,
    unflushed: u64,
    /// Just after the last of those.
    end: Option<Point>,
}

impl Sink for Printer {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        let (count, rows) = (records.range.len(), records.take_all());
        self.out.as_mut().map_or(Ok(()), |out| out.write(rows))?;
        self.unflushed += count as u64;
        self.end = Some(*records.point);
        Ok(())
    }

    fn flush(&mut self, point: Point) -> Result<()> {
        self.end = Some(point);
        self.drain(false)
    }

    fn drain(&mut self, _: bool) -> Result<()> {
        self.out.as_mut().map_or(Ok(()), Stdout::flush)?;
        self.ledger.tally.written.add(std::mem::take(&mut self.unflushed));
        self.end.take().inspect(|&end| self.ledger.reach(end));
        Ok(())
    }
}

/// Standard output without `std`'s search for line ends. Large writes are not copied.
pub(crate) struct Stdout(BufWriter<File>);

impl Stdout {
    pub fn open() -> Result<Self> {
        Ok(Self(BufWriter::with_capacity(16 << 10, io::stdout().as_fd().try_clone_to_owned()?.into())))
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(cannot_print)
    }

    /// One system call for them all, where they are long.
    pub fn write_pieces(&mut self, mut pieces: &mut [IoSlice]) -> Result<()> {
        while !pieces.is_empty() {
            match self.0.write_vectored(pieces) {
                Ok(written) => IoSlice::advance_slices(&mut pieces, written),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(cannot_print(error)),
            }
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.0.flush().map_err(cannot_print)
    }
}

fn cannot_print(error: io::Error) -> Error {
    Error::failed(format!("cannot write to standard output: {error}"))
}
