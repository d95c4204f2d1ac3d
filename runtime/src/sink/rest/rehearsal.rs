//! `--dry-run`: prints each body that would be sent, on a line.

use std::sync::Arc;

use super::batch::Envelope;
use super::quota::Quota;
use crate::Result;
use crate::ledger::{Ledger, Point};
use crate::sink::print::Stdout;
use crate::sink::{Records, Sink};

pub struct Rehearsal {
    envelope: Envelope,
    quota: Quota,
    ledger: Arc<Ledger>,
    out: Stdout,
    /// The records of a batch that is not full yet. A job that fails would not send them, so they wait.
    held: Vec<u8>,
    count: usize,
}

impl Rehearsal {
    pub fn new(envelope: Envelope, quota: Quota, ledger: Arc<Ledger>) -> Result<Self> {
        Ok(Self { envelope, quota, ledger, out: Stdout::open()?, held: Vec::new(), count: 0 })
    }

    fn print(&mut self, last_records: &[u8]) -> Result<()> {
        let (held, last) =
            if last_records.is_empty() { (&[][..], &self.held[..]) } else { (&self.held[..], last_records) };
        if let [last @ .., _separator] = last {
            for piece in [self.envelope.before.as_bytes(), held, last, self.envelope.after.as_bytes(), b"\n"] {
                self.out.write(piece)?;
            }
        }
        self.held.clear();
        self.ledger.tally.written.add(std::mem::take(&mut self.count) as u64);
        Ok(())
    }
}

impl Sink for Rehearsal {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        while !records.range.is_empty() {
            let (count, full) = self.quota.admit(records);
            self.count += count;
            if full { self.print(records.take(count))? } else { self.held.extend_from_slice(records.take(count)) }
        }
        Ok(())
    }

    fn rest(&mut self, _: Point) -> Result<()> {
        self.out.flush()
    }

    fn drain(&mut self, whole: bool) -> Result<()> {
        if whole {
            self.print(&[])?;
        }
        self.out.flush()
    }
}
