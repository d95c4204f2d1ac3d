//! The rejects file, and how many rejects a job bears.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::format::Column;
use crate::params::Masker;
use crate::pipeline::Place;
use crate::{Error, Result, stdio};

/// How many reasons the closing summary shows.
const SAMPLES: usize = 3;

pub struct Reject<'a> {
    pub source: &'a str,
    pub place: Place,
    pub record: u64,
    pub column: Option<Column>,
    pub reason: &'a str,
    pub raw: &'a [u8],
}

impl std::fmt::Display for Reject<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}: {}", self.source, self.place, self.reason)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ErrorLimit {
    pub record: Option<u64>,
    pub percentage: Option<f64>,
}

impl ErrorLimit {
    pub(super) fn check_count(&self, count: u64, last: &Reject) -> Result<()> {
        match self.record {
            Some(limit) if count > limit => Err(Error::failed(format!("{last}\n{}", Self::exceeded(limit)))),
            _ => Ok(()),
        }
    }

    pub fn exceeded(limit: u64) -> String {
        format!(
            "More records are dirty than the limit of {limit}. To set them aside in the rejects file and go on, \
             raise `setting.errorLimit.record` (\"\" means no limit)."
        )
    }

    /// For the end of the input.
    pub fn check_all(&self, rejected: u64, read: u64) -> Result<()> {
        match (self.record, self.percentage) {
            (Some(limit), _) if rejected > limit => Err(Error::failed(Self::exceeded(limit))),
            (_, Some(share)) if rejected as f64 / read.max(1) as f64 > share => Err(Error::failed(format!(
                "{rejected} of {read} records are dirty, which is more than `setting.errorLimit.percentage` allows ({share})"
            ))),
            _ => Ok(()),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    source: &'a str,
    line: Option<u64>,
    offset: u64,
    column: Option<Column>,
    reason: String,
    raw: Cow<'a, str>,
    run: &'a str,
    record: u64,
}

/// What a resumed run reads back.
#[derive(Deserialize)]
struct Logged {
    raw: String,
    run: String,
    record: u64,
}

pub struct Rejects {
    /// `None` in a dry run that names no file.
    path: Option<PathBuf>,
    file: Option<File>,
    pending: Vec<u8>,
    unsynced: bool,
    run: String,
    masker: Masker,
    /// This run's, with those before the point that it resumes from.
    pub(super) count: u64,
    /// How many lay before the point that was last saved.
    saved: u64,
    /// The records rejected from that point on; `None` when no state is kept.
    pub(super) unsaved: Option<BTreeSet<u64>>,
    /// The records that were logged before a crash and will come again, with a checksum of each.
    logged: BTreeMap<u64, u32>,
    pub samples: Vec<String>,
}

impl Rejects {
    pub fn new(path: Option<PathBuf>, run: String, masker: Masker) -> Self {
        Self {
            path,
            file: None,
            pending: Vec::new(),
            unsynced: false,
            run,
            masker,
            count: 0,
            saved: 0,
            unsaved: None,
            logged: BTreeMap::new(),
            samples: Vec::new(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Takes up what this run rejected before it stopped, which is in the file from byte `from` on.
    pub fn recall(&mut self, from: u64, progress: &Progress) -> Result<()> {
        let mut earlier_lines = 0;
        if let Some(path) = self.path.as_ref().filter(|path| path.is_file()) {
            let mut read = || -> io::Result<()> {
                let mut file = File::open(path)?;
                // A file shorter than it was has been moved away and begun again.
                file.seek(SeekFrom::Start(if from <= file.metadata()?.len() { from } else { 0 }))?;
                for line in BufReader::new(file).split(b'\n') {
                    match serde_json::from_slice::<Logged>(&line?).ok().filter(|logged| logged.run == self.run) {
                        Some(logged) if logged.record < progress.point.record => earlier_lines += 1,
                        // A later one counts when it comes again: it may have been mended since.
                        Some(logged) => _ = self.logged.insert(logged.record, crc32fast::hash(logged.raw.as_bytes())),
                        None => {}
                    }
                }
                Ok(())
            };
            read()
                .map_err(|error| Error::usage(format!("cannot read the rejects file {}: {error}", path.display())))?;
        }
        self.saved = progress.rejected.unwrap_or(earlier_lines);
        self.count = self.saved;
        // These will be passed over, and so not be rejected again.
        let settled =
            self.logged.keys().copied().filter(|&record| progress.is_settled(&(record..record.saturating_add(1))));
        self.unsaved = Some(settled.collect());
        Ok(())
    }

    /// How many records before this one are rejected, for a state to save. `record` only rises.
    pub(super) fn count_before(&mut self, record: u64) -> u64 {
        if let Some(unsaved) = &mut self.unsaved {
            let later = unsaved.split_off(&record);
            self.saved += std::mem::replace(unsaved, later).len() as u64;
        }
        self.saved
    }

    /// Whether an earlier attempt logged this very record.
    pub fn has(&self, record: u64, raw: &[u8]) -> bool {
        self.logged.get(&record).is_some_and(|&checksum| checksum == crc32fast::hash(readable(raw).as_bytes()))
    }

    pub(super) fn log(&mut self, reject: &Reject) -> Result<()> {
        if self.samples.len() < SAMPLES {
            self.samples.push(reject.to_string());
        }
        self.count += 1;
        if let Some(unsaved) = &mut self.unsaved {
            unsaved.insert(reject.record);
        }
        if self.has(reject.record, reject.raw) {
            return Ok(());
        }
        if self.path.is_some() {
            let Reject { source, place: Place { offset, line }, record, column, .. } = *reject;
            let reason = self.masker.mask(&format!("{}: {}", reject.place, reject.reason));
            let entry =
                Line { source, line, offset, column, reason, raw: readable(reject.raw), run: &self.run, record };
            serde_json::to_writer(&mut self.pending, &entry).map_err(io::Error::from)?;
            self.pending.push(b'\n');
        }
        if self.file.is_none() || self.pending.len() > 64 << 10 { self.write() } else { Ok(()) }
    }

    /// Writes what is pending. Gives the file if it has yet to be synced, which is slow, and so left to the caller.
    pub(super) fn flush(&mut self) -> Result<Option<File>> {
        self.write()?;
        Ok(self.file.as_ref().filter(|_| std::mem::take(&mut self.unsynced)).map(File::try_clone).transpose()?)
    }

    pub(super) fn sync(file: File) -> Result<()> {
        // A pipe or a device has nothing to sync.
        if file.metadata()?.is_file() { Ok(file.sync_data()?) } else { Ok(()) }
    }

    pub fn write(&mut self) -> Result<()> {
        let Some(path) = self.path.as_ref().filter(|_| !self.pending.is_empty()) else { return Ok(()) };
        let mut write = || {
            let mut file = self.file.take().or_else(|| stdio::named_by(path)).map_or_else(|| open(path), Ok)?;
            let before = file.metadata()?.len();
            // All or nothing, so that trying again on a disk that was full logs no record twice.
            file.write_all(&self.pending).inspect_err(|_| _ = file.set_len(before))?;
            io::Result::Ok(file)
        };
        let file = write()
            .map_err(|error| Error::failed(format!("cannot write the rejects file {}: {error}", path.display())))?;
        (self.file, self.unsynced) = (Some(file), true);
        self.pending.clear();
        Ok(())
    }
}

/// Opens for appending, and ends a line that a crash cut short.
fn open(path: &Path) -> io::Result<File> {
    let mut file = File::options().append(true).create(true).open(path)?;
    if file.metadata()?.len() > 0 {
        let (mut reader, mut last) = (File::open(path)?, [0]);
        reader.seek(SeekFrom::End(-1))?;
        reader.read_exact(&mut last)?;
        file.write_all(if last == *b"\n" { b"" } else { b"\n" })?;
    }
    Ok(file)
}

/// The text, with `\xNN` for each byte that is not UTF-8.
fn readable(raw: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(raw) {
        Ok(text) => text.into(),
        Err(_) => {
            raw.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
        }
    }
}
