//! What the output is called: `fileName`, then `.shard-I-of-N` for a shard, then `.jobc-part-K` where `append` needs it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::source::Shard;
use crate::{Error, Result, digest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    Truncate,
    Append,
    NonConflict,
}

pub struct Naming {
    folder: PathBuf,
    name: String,
    shard: Shard,
    mode: WriteMode,
}

impl Naming {
    pub fn new(folder: PathBuf, name: String, shard: Shard, mode: WriteMode) -> Result<Self> {
        if Path::new(&name).file_name().is_none_or(|file_name| *file_name != *name) {
            return Err(Error::usage(format!(
                "the writer's `fileName`, {name:?}, must be a plain name; folders go in `path`"
            )));
        }
        let folder = if folder.as_os_str().is_empty() { ".".into() } else { folder };
        Ok(Self { folder, name, shard, mode })
    }

    pub fn path(&self) -> PathBuf {
        let Shard { index, count } = self.shard;
        self.folder.join(if count == 1 { self.name.clone() } else { format!("{}.shard-{index}-of-{count}", self.name) })
    }

    pub fn draft(&self, run: &str) -> PathBuf {
        self.folder.join(format!(".{:016x}.partial", digest(&[&self.name, run])))
    }

    /// For a run that was about to publish. Under `truncate` that cannot be told, and to write again does no harm.
    pub fn is_published(&self, run: &str) -> bool {
        self.mode != WriteMode::Truncate && !self.draft(run).exists() && self.path().exists()
    }

    /// Makes the folder, and refuses early what `publish` would refuse late.
    pub fn make_way(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        match fs::metadata(self.path()) {
            Ok(_) if self.mode == WriteMode::NonConflict => Err(conflict()),
            Ok(found) if self.mode == WriteMode::Truncate && !found.is_file() => {
                Err(io::Error::other("it is not a regular file"))
            }
            _ => Ok(()),
        }
    }

    pub fn publish(&self, draft: &Path, durable: bool) -> io::Result<()> {
        if self.mode == WriteMode::Truncate {
            fs::rename(draft, self.path())?;
            self.remove_earlier_output()?;
        } else {
            let mut draft = tempfile::TempPath::try_from_path(draft)?;
            draft.disable_cleanup(true);
            for part in 0.. {
                let path =
                    if part == 0 { self.path() } else { self.path().with_added_extension(format!("jobc-part-{part}")) };
                let Err(refusal) = draft.persist_noclobber(path) else { break };
                match (refusal.error.kind(), self.mode) {
                    (io::ErrorKind::AlreadyExists, WriteMode::Append) => draft = refusal.path,
                    (io::ErrorKind::AlreadyExists, _) => return Err(conflict()),
                    _ => return Err(refusal.error),
                }
            }
        }
        if durable { fs::File::open(&self.folder)?.sync_all() } else { Ok(()) }
    }

    /// Removes what this job appended, or wrote with another number of shards: beside the new file it would repeat records.
    fn remove_earlier_output(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let suffix = entry.file_name().to_str().and_then(|name| parse_suffix(name.strip_prefix(&self.name)?));
            if suffix.is_some_and(|(shards, appended)| appended || shards != self.shard.count) && entry.path().is_file()
            {
                // Another shard may have been quicker.
                fs::remove_file(entry.path())
                    .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
            }
        }
        Ok(())
    }
}

/// The number of shards that a suffix of ours names, and whether it is of an appended file.
fn parse_suffix(suffix: &str) -> Option<(u64, bool)> {
    let (shard, part) = suffix.split_once(".jobc-part-").map_or((suffix, None), |(shard, part)| (shard, Some(part)));
    part.map(str::parse::<u64>).transpose().ok()?;
    if shard.is_empty() {
        return Some((1, part.is_some()));
    }
    let (index, count) = shard.strip_prefix(".shard-")?.split_once("-of-")?;
    index.parse::<u64>().ok()?;
    Some((count.parse().ok()?, part.is_some()))
}

fn conflict() -> io::Error {
    io::Error::other("it exists, and `writeMode` is nonConflict; move it away, or use truncate or append")
}
