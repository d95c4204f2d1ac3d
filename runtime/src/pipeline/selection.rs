//! Which records are this run's: `--skip`, `--limit`, and a shard's turn where a file cannot be divided.

use crate::source::Shard;

/// Records are numbered from 0 as they are read, dirty ones too.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub skip: u64,
    pub limit: Option<u64>,
    /// Shards take one record each, in turn.
    pub turns: Shard,
}

impl Selection {
    /// The number of the first record that is not wanted by any shard.
    pub fn end(&self) -> u64 {
        self.limit.map_or(u64::MAX, |limit| self.skip.saturating_add(limit))
    }

    /// Whether `record` is wanted, and how many from it on have the same answer.
    pub fn run_from(&self, record: u64) -> (bool, u64) {
        let Shard { index, count } = self.turns;
        match (index + count - record % count) % count {
            _ if record < self.skip => (false, self.skip - record),
            _ if record >= self.end() => (false, u64::MAX),
            _ if count == 1 => (true, self.end() - record),
            0 => (true, 1),
            wait => (false, wait),
        }
    }

    /// How many records before `record` are wanted.
    pub fn count_before(&self, record: u64) -> u64 {
        let turns_before = |record: u64| record.saturating_sub(self.turns.index).div_ceil(self.turns.count);
        turns_before(record.min(self.end())).saturating_sub(turns_before(self.skip))
    }
}
