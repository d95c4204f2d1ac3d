//! Decides whether a run is new, goes on from its state, or has nothing left to do.

use std::sync::Arc;

use ring::rand::{SystemRandom, generate};

use super::flags::Flags;
use crate::ledger::{Completion, ErrorLimit, Ledger, Progress, Rejects, State, StateFile};
use crate::sink::Destination;
use crate::source::{Context, Shard};
use crate::{Error, Result};

/// `None` when the state says that the job succeeded, and the source `is_unchanged` since.
pub fn ledger(
    flags: &Flags,
    context: &Context,
    identity: u64,
    limit: ErrorLimit,
    destination: &dyn Destination,
    is_unchanged: impl FnOnce(Completion) -> Result<bool>,
) -> Result<Option<Arc<Ledger>>> {
    let identity = format!("{identity:016x}");
    let (file, saved) = flags.state.as_deref().map(StateFile::open).transpose()?.unzip();
    let saved = match saved.flatten() {
        Some(state) if state.identity != identity => {
            return Err(Error::usage(
                "the state file is of a run with other records: its columns, parameters, source, target, batch size, \
                 --skip, --limit or --shard differ. Put them back to go on, or use another state file to start afresh",
            ));
        }
        Some(State { completion: Some(completion), ref run, .. })
            if !completion.is_pending || destination.has_committed(run) =>
        {
            if completion.versions.validated && is_unchanged(completion)? {
                return Ok(None);
            }
            None
        }
        saved => saved,
    };

    let resumed = saved.is_some();
    let rejects_from = flags.rejects.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
    let mut state = saved.map_or_else(|| Ok::<_, Error>(State::new(identity, run_name(flags)?, rejects_from)), Ok)?;
    if state.progress.is_nil() || !destination.can_resume(&state.run, &state.progress.point) {
        state.progress = Progress::default();
    }
    let mut rejects = Rejects::new(flags.rejects.clone(), state.run.clone(), context.params.masker());
    if resumed {
        rejects.recall(state.rejects_from, &state.progress)?;
    }
    Ok(Some(Arc::new(Ledger::new(context.tally.clone(), limit, rejects, state, file))))
}

fn run_name(flags: &Flags) -> Result<String> {
    let id = match &flags.run_id {
        Some(id) => id.clone(),
        None => format!(
            "{:016x}",
            u64::from_le_bytes(generate(&SystemRandom::new()).map_err(|_| Error::internal())?.expose())
        ),
    };
    let Shard { index, count } = flags.shard;
    Ok(if count == 1 { id } else { format!("{id}/{index}/{count}") })
}
