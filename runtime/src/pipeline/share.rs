//! How the work is divided among shards. Every shard comes to the same answer on its own.

use crate::source::{Layout, Shard};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// This shard opens every `count`th part from `index`.
    pub parts: Shard,
    /// The shards that have the same part divide it: by bytes if they can, else by records.
    pub within: Shard,
    /// `--skip` and `--limit` count the records of the whole run, which takes reading them all.
    pub by_records_only: bool,
}

impl Share {
    pub fn new(shard: Shard, layout: Layout, counts_records: bool) -> Result<Self> {
        let Shard { index, count } = shard;
        let (parts, within) = match layout {
            Layout::Sequence(what) if count > 1 => return Err(Self::refusal(what)),
            _ if counts_records => (Shard::WHOLE, shard),
            Layout::Files(files @ 1..) if (files as u64) < count => {
                let (files, file) = (files as u64, index % files as u64);
                (
                    Shard { index: file, count: files },
                    Shard { index: index / files, count: (count - file).div_ceil(files) },
                )
            }
            _ => (shard, Shard::WHOLE),
        };
        Ok(Self { parts, within, by_records_only: counts_records })
    }

    pub fn refusal(what: &str) -> Error {
        Error::usage(format!("{what} cannot be divided among shards; run the job without --shard"))
    }

    /// The indexes of this shard's parts.
    pub fn indexes(&self) -> impl Iterator<Item = usize> + Send + use<> {
        (self.parts.index as usize..).step_by(self.parts.count as usize)
    }
}
