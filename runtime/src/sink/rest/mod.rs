//! The restapi writer: records in batches, each batch a request.

mod batch;
mod courier;
mod queue;
mod quota;
mod rehearsal;

use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use self::batch::{Batch, Envelope};
use self::courier::Courier;
use self::queue::Queue;
use self::quota::Quota;
use super::{Destination, Records, Sink, Writer};
use crate::halt::Halt;
use crate::http::{Endpoint, Target, TargetRules, new_runtime};
use crate::ledger::{Ledger, Point};
use crate::pipeline::Excerpt;
use crate::source::Context;
use crate::{Error, Result};

/// The most batches that wait for the end of their chunk.
const MOST_READY: usize = 64;

pub struct RestWriter {
    pub endpoint: Endpoint,
    pub rules: TargetRules,
    /// `multiData`, rather than a request for each record.
    pub batched: bool,
    pub batch_size: &'static str,
    pub max_batch_bytes: &'static str,
    /// The JSON before and after a body's records.
    pub before: &'static str,
    pub after: &'static str,
}

impl RestWriter {
    pub const DEFAULT: Self = Self {
        endpoint: Endpoint::DEFAULT,
        rules: TargetRules::DEFAULT,
        batched: true,
        batch_size: "",
        max_batch_bytes: "",
        before: "",
        after: "",
    };
}

impl Writer for RestWriter {
    fn prepare(&self, context: &Context, halt: &Halt) -> Result<Box<dyn Destination>> {
        let params = &context.params;
        let (before, after) = (params.body(self.before, Some("json"))?, params.body(self.after, Some("json"))?);
        let envelope_identity = params.masker().mask(&format!("{before} {after}"));
        let envelope = Envelope { before: before.into(), after: after.into(), keeps_last_separator: self.rules.ndjson };
        let records = params.number("batchSize", self.batch_size)?.map_or(512, NonZeroU32::get);
        let bytes = params.number("maxBatchBytes", self.max_batch_bytes)?.map_or(8 << 20, NonZeroU64::get);
        let quota = Quota::new(if self.batched { records as usize } else { 1 }, envelope.room_within(bytes as usize));
        let target = Target::prepare(&self.endpoint, &self.rules, context, halt.stop.clone())?;
        let identity = format!("{} {records} {bytes} {} {envelope_identity}", target.identity(), self.batched);
        Ok(Box::new(Prepared { target, envelope, quota, identity, concurrent: context.concurrent, halt: halt.clone() }))
    }
}

struct Prepared {
    target: Target,
    envelope: Envelope,
    quota: Quota,
    identity: String,
    concurrent: usize,
    halt: Halt,
}

impl Destination for Prepared {
    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn open(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        let Self { target, envelope, quota, concurrent, halt, .. } = *self;
        let queue = Arc::<Queue>::default();
        let courier = Courier::new(target, envelope, ledger, halt, queue.clone());
        let runtime = new_runtime()?;
        let thread = thread::Builder::new().name("send".into()).spawn(move || {
            runtime.block_on(courier.run(concurrent));
            // A name lookup that hangs must not hold up the exit.
            runtime.shutdown_background();
        })?;
        Ok(Box::new(Batcher { quota, draft: Batch::default(), ready: Vec::new(), queue, sender: Some(thread) }))
    }

    fn rehearse(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        Ok(Box::new(rehearsal::Rehearsal::new(self.envelope, self.quota, ledger)?))
    }
}

struct Batcher {
    quota: Quota,
    draft: Batch,
    /// A chunk's batches cross to the sending thread together, so that a request for each record is not also a
    /// wake-up for each.
    ready: Vec<Batch>,
    queue: Arc<Queue>,
    sender: Option<JoinHandle<()>>,
}

impl Sink for Batcher {
    fn push(&mut self, records: &mut Records) -> Result<()> {
        let excerpt = Arc::new(Excerpt::of(records));
        while !records.range.is_empty() {
            let (count, full) = self.quota.admit(records);
            if count > 0 {
                self.draft.add(&excerpt, records, count);
            }
            if full {
                self.ready.push(std::mem::take(&mut self.draft));
            }
            if self.ready.len() >= MOST_READY {
                self.queue.put(&mut self.ready)?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, _: Point) -> Result<()> {
        self.queue.put(&mut self.ready)
    }

    fn drain(&mut self, whole: bool) -> Result<()> {
        if whole && !self.draft.records().is_empty() {
            self.ready.push(std::mem::take(&mut self.draft));
        }
        let sent = self.queue.put(&mut self.ready);
        self.queue.close();
        self.sender.take().map_or(Ok(()), JoinHandle::join).map_err(|_| Error::internal())?;
        sent
    }
}
