//! The `--state` file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::pipeline::Versions;
use crate::{Error, Result};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    jobc_state: u32,
    /// A digest of all that decides the records and their batches.
    pub identity: String,
    pub run: String,
    /// The length of the rejects file when the run began.
    pub rejects_from: u64,
    pub progress: Progress,
    pub completion: Option<Completion>,
}

/// What a run that succeeded had read.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Completion {
    pub versions: Versions,
    /// Set when `--limit` ended the run in this part.
    pub last_part: Option<usize>,
    /// The sink was about to commit. After a crash, only its output can tell whether it did.
    #[serde(default)]
    pub is_pending: bool,
}

impl State {
    pub fn new(identity: String, run: String, rejects_from: u64) -> Self {
        Self { jobc_state: FORMAT, identity, run, rejects_from, progress: Progress::default(), completion: None }
    }
}

pub struct StateFile {
    path: PathBuf,
    /// Held so that no second run uses the same state.
    _lock: File,
}

impl StateFile {
    pub fn open(path: &Path) -> Result<(Self, Option<State>)> {
        let refusal = |why: &dyn std::fmt::Display| Error::usage(format!("the state file {}: {why}", path.display()));
        let lock = File::create(path.with_added_extension("lock")).map_err(|error| refusal(&error))?;
        lock.try_lock().map_err(|error| match error {
            fs::TryLockError::WouldBlock => refusal(&"another run is using it"),
            fs::TryLockError::Error(error) => refusal(&error),
        })?;
        let state = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(refusal(&error)),
            // As `mktemp` leaves it; a save is atomic, so none of ours is ever empty.
            Ok(bytes) if bytes.is_empty() => None,
            Ok(bytes) => Some(parse(&bytes).map_err(|why| refusal(&why))?),
        };
        Ok((Self { path: path.into(), _lock: lock }, state))
    }

    pub(super) fn save(&self, state: &State) -> Result<()> {
        let draft = self.path.with_added_extension("new");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(state)?)?;
            file.sync_data()?;
            fs::rename(&draft, &self.path)?;
            File::open(Path::new(".").join(self.path.parent().unwrap_or(Path::new(""))))?.sync_all()
        };
        write().map_err(|error| Error::failed(format!("cannot save the state to {}: {error}", self.path.display())))
    }
}

fn parse(bytes: &[u8]) -> Result<State, String> {
    let not_ours =
        |error| format!("it is damaged, or not a state file ({error}); name another, or remove it to start afresh");
    let value: serde_json::Value = serde_json::from_slice(bytes).map_err(not_ours)?;
    match value["jobcState"].as_u64() {
        Some(format) if format > FORMAT.into() => {
            Err(format!("it has format {format}, from a later jobc; build the job with that one"))
        }
        _ => serde_json::from_value(value).map_err(not_ours),
    }
}
