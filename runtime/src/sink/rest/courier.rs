//! Sends batches, `concurrent` at a time, and halves those that the target refuses.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use tokio::task::JoinSet;

use super::batch::{Batch, Envelope};
use super::queue::Queue;
use crate::halt::{Cause, Halt};
use crate::http::{Outcome, Target};
use crate::ledger::{Course, ErrorLimit, Ledger};
use crate::tally::Counter;
use crate::{Error, Result, digest};

/// When this many records are refused and none is taken, the fault is the job's, not theirs.
const HOPELESS: u64 = 100;

pub struct Courier {
    target: Target,
    envelope: Envelope,
    ledger: Arc<Ledger>,
    halt: Halt,
    queue: Arc<Queue>,
    key_prefix: String,
    refused: Counter,
    /// By the attempts that this one resumes.
    delivered_earlier: bool,
}

impl Courier {
    pub fn new(target: Target, envelope: Envelope, ledger: Arc<Ledger>, halt: Halt, queue: Arc<Queue>) -> Self {
        let key_prefix = format!("{:016x}", digest(&[&ledger.run]));
        let (refused, rejected_earlier) = (Counter::default(), ledger.rejects().count());
        refused.add(rejected_earlier);
        let delivered_earlier = ledger.safe_point().record > rejected_earlier;
        Self { target, envelope, ledger, halt, queue, key_prefix, refused, delivered_earlier }
    }

    /// Returns when the queue is closed and empty, or the run is stopped and nothing is in flight.
    pub async fn run(self, concurrent: usize) {
        let (courier, mut lanes) = (Arc::new(self), JoinSet::new());
        for _ in 0..concurrent {
            let courier = courier.clone();
            lanes.spawn(async move { courier.lane().await });
        }
        while let Some(outcome) = lanes.join_next().await {
            outcome.unwrap_or_else(|_| courier.halt.stop(Cause::Failed(Error::internal())));
            // A lane ends only when no batch may begin, so the others need not wait for one.
            courier.queue.close();
        }
    }

    /// Batches begin in order: all lanes share one thread, and none yields between the queue and the ledger.
    async fn lane(&self) {
        while !self.halt.is_stopped()
            && let Some(batch) = self.queue.take().await.filter(|_| !self.halt.is_stopped())
        {
            if let Err(error) = self.deliver(batch).await {
                self.halt.stop(Cause::Failed(error));
            }
        }
    }

    async fn deliver(&self, batch: Batch) -> Result<()> {
        let Self { ledger, envelope, .. } = self;
        let first = ledger.begin_batch(batch.end)?;
        // The spans of a batch's parts leave no gaps: each takes in the rejected records that follow it.
        let edge = |index: usize| match index {
            0 => first,
            _ if index == batch.records().end => batch.end.record,
            _ => batch.record(index),
        };
        let mut parts = vec![batch.records()];
        while let Some(part) = parts.pop() {
            let (span, count) = (edge(part.start)..edge(part.end), part.len() as u64);
            let outcome = match ledger.course(first, &span, count) {
                Course::Halve => None,
                Course::Split => ledger.split(&span, None).map(|()| None)?,
                course
                    if course == Course::Pass
                        || count == 1 && course == Course::SendAgain && self.logged(&batch, &part) > 0 =>
                {
                    let rejected = self.logged(&batch, &part);
                    self.refused.add(rejected);
                    ledger.pass_settled(count - rejected, rejected);
                    continue;
                }
                _ if self.halt.is_stopped() => return Ok(()),
                course => {
                    let (body, checksum) = batch.body(part.clone(), envelope);
                    let key = self.key(span.start, count, checksum);
                    Some(match course {
                        Course::SendAgain => Box::pin(self.target.deliver_again(body, &key, count)).await,
                        _ => self.target.deliver(body, &key, count).await,
                    })
                }
            };
            match outcome {
                None => {}
                Some(Outcome::Stopped) => return Ok(()),
                Some(Outcome::Failed(error)) => return Err(error),
                Some(Outcome::Acknowledged) => {
                    ledger.tally.written.add(count);
                    ledger.settle(span);
                    continue;
                }
                Some(Outcome::TooLarge(why) | Outcome::Refused(why)) if count == 1 => {
                    self.reject(&batch, part.start, &why)?;
                    ledger.settle(span);
                    continue;
                }
                Some(Outcome::TooLarge(_)) => ledger.split(&span, Some(count.div_ceil(2)))?,
                Some(Outcome::Refused(why)) if ledger.limit.record == Some(0) => {
                    let why = format!("among the {count} records from here: {why}");
                    return Err(Error::failed(format!(
                        "{}\n{}",
                        batch.reject(part.start, &why),
                        ErrorLimit::exceeded(0)
                    )));
                }
                Some(Outcome::Refused(_)) => ledger.split(&span, None)?,
            }
            let middle = part.start + part.len().div_ceil(2);
            parts.extend([middle..part.end, part.start..middle]);
        }
        ledger.end_batch(first);
        Ok(())
    }

    /// The checksum keeps other data from taking a key over, should a run's id be used again.
    fn key(&self, first: u64, count: u64, checksum: u32) -> String {
        let mut key = String::with_capacity(64);
        for part in [&self.key_prefix, itoa::Buffer::new().format(first), itoa::Buffer::new().format(count)] {
            key.extend([part, "-"]);
        }
        _ = write!(key, "{checksum:08x}");
        key
    }

    /// How many of these records an earlier attempt put in the rejects file.
    fn logged(&self, batch: &Batch, part: &Range<usize>) -> u64 {
        let rejects = self.ledger.rejects();
        part.clone().filter(|&index| rejects.has(batch.record(index), batch.text(index))).count() as u64
    }

    fn reject(&self, batch: &Batch, index: usize, why: &str) -> Result<()> {
        self.ledger.reject_refused(&batch.reject(index, why))?;
        self.refused.add(1);
        if self.refused.get() >= HOPELESS && !self.delivered_earlier && self.ledger.tally.written.get() == 0 {
            return Err(Error::failed(format!(
                "the target has refused the first {HOPELESS} records and taken none, so the fault is likely the job's; \
                 compare --dry-run with what it expects. Its last answer: {why}"
            )));
        }
        Ok(())
    }
}
