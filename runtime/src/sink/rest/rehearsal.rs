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
    /// The separator after the last record printed, held back until another follows it in the same body.
    separator: Option<u8>,
}

impl Rehearsal {
    pub fn new(envelope: Envelope, quota: Quota, ledger: Arc<Ledger>) -> Result<Self> {
        Ok(Self { envelope, quota, ledger, out: Stdout::open()?, separator: None })
    }

    fn end_body(&mut self) -> Result<()> {
        if self.separator.take().is_some() {
            self.out.write(&self.envelope.after)?;
            self.out.write(b"\n")?;
        }
        Ok(())
    }
}

impl Sink for Rehearsal {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        while !records.range.is_empty() {
            let (count, full) = self.quota.admit(records);
            if let [output @ .., separator] = records.take(count) {
                match self.separator.replace(*separator) {
                    Some(separator) => self.out.write(&[separator]),
                    None => self.out.write(&self.envelope.before),
                }?;
                self.out.write(output)?;
                self.ledger.tally.written.add(count as u64);
            }
            if full {
                self.end_body()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, _: Point) -> Result<()> {
        self.out.flush()
    }

    /// A job that fails would not send its last, unfinished batch; here it shows what was read before the fault.
    fn drain(&mut self, _: bool) -> Result<()> {
        self.end_body()?;
        self.out.flush()
    }
}
