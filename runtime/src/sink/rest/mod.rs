//! The restapi writer: records in batches, each batch a request.

mod batch;
mod batcher;
mod courier;
mod queue;
mod quota;
mod rehearsal;

use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;
use std::thread;

use self::batch::Envelope;
use self::batcher::Batcher;
use self::courier::Courier;
use self::queue::Queue;
use self::quota::Quota;
use super::{Destination, Sink, Writer};
use crate::Result;
use crate::halt::Halt;
use crate::http::{Endpoint, Target, TargetRules, new_runtime};
use crate::ledger::Ledger;
use crate::source::Context;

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
        Ok(Box::new(Batcher::new(quota, queue, thread)))
    }

    fn rehearse(self: Box<Self>, ledger: Arc<Ledger>) -> Result<Box<dyn Sink>> {
        Ok(Box::new(rehearsal::Rehearsal::new(self.envelope, self.quota, ledger)?))
    }
}
