//! `--dry-run`: prints each body that would be sent, on a line.

use std::io::IoSlice;
use std::sync::Arc;

use bytes::Bytes;

use super::batch::Envelope;
use super::quota::Quota;
use crate::Result;
use crate::ledger::{Ledger, Point};
use crate::sink::print::Stdout;
use crate::sink::{Records, Sink};

pub struct Rehearsal {
    quota: Quota,
    ledger: Arc<Ledger>,
    out: Stdout,
    before: Bytes,
    /// What ends a body, and its line.
    end: Vec<u8>,
    /// The separator after the last record printed, held back until another follows it in the same body.
    separator: Option<u8>,
}

impl Rehearsal {
    pub fn new(envelope: Envelope, quota: Quota, ledger: Arc<Ledger>) -> Result<Self> {
        let end = [&envelope.after[..], b"\n"].concat();
        Ok(Self { before: envelope.before, quota, ledger, out: Stdout::open()?, end, separator: None })
    }
}

impl Sink for Rehearsal {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        let (total, held) = (records.range.len() as u64, self.separator);
        let (mut pieces, mut separator) = (Vec::new(), held.as_ref());
        while !records.range.is_empty() {
            let (count, full) = self.quota.admit(records);
            if let [output @ .., last] = records.take(count) {
                let lead = separator.replace(last).map_or(&self.before[..], std::slice::from_ref);
                pieces.extend([lead, output].map(IoSlice::new));
            }
            if full && separator.take().is_some() {
                pieces.push(IoSlice::new(&self.end));
            }
        }
        self.separator = separator.copied();
        self.out.write_pieces(&mut pieces)?;
        self.ledger.tally.written.add(total);
        Ok(())
    }

    fn flush(&mut self, _: Point) -> Result<()> {
        self.out.flush()
    }

    /// A job that fails would not send its last, unfinished batch; here it shows what was read before the fault.
    fn drain(&mut self, _: bool) -> Result<()> {
        self.separator.take().map_or(Ok(()), |_| self.out.write(&self.end))?;
        self.out.flush()
    }
}
