//! The chunks that no worker holds: those that wait for their turn, and those that have had it.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::Chunk;
use super::feed::Filled;
use crate::lock;

/// What a rare giant record took is given back.
const LARGEST_KEPT: usize = 4 << 20;

pub struct Rack {
    shelves: Mutex<Shelves>,
    has_room: Condvar,
}

#[derive(Default)]
struct Shelves {
    /// How many more chunks may be under way.
    room: usize,
    /// By number.
    early: BTreeMap<u64, (Filled, Chunk)>,
    /// The number of the chunk that goes next. Whoever takes that one out of `early` has the turn.
    next: u64,
    /// The sink may still hold some of these. The last is the likeliest to be in a cache.
    used: Vec<Arc<Chunk>>,
    ended: bool,
}

impl Rack {
    pub fn new(room: usize) -> Self {
        Self { shelves: Mutex::new(Shelves { room, ..Shelves::default() }), has_room: Condvar::new() }
    }

    /// A chunk to fill, once there is room for it; `None` when no more are wanted.
    pub fn take(&self) -> Option<Chunk> {
        let shelves = self.has_room.wait_while(lock(&self.shelves), |shelves| shelves.room == 0 && !shelves.ended);
        let mut shelves = Some(shelves.unwrap_or_else(PoisonError::into_inner)).filter(|shelves| !shelves.ended)?;
        shelves.room -= 1;
        let free = shelves.used.iter().rposition(|chunk| Arc::strong_count(chunk) == 1);
        Some(free.and_then(|at| Arc::into_inner(shelves.used.remove(at))).unwrap_or_default())
    }

    /// Leaves a chunk for its turn, and gives all whose turn has come to `hand_on`, which says whether more are wanted.
    pub fn hand_in(&self, number: u64, done: (Filled, Chunk), hand_on: impl Fn(Filled, &mut Arc<Chunk>) -> bool) {
        let mut shelves = lock(&self.shelves);
        shelves.early.insert(number, done);
        while let Shelves { early, next, ended: false, .. } = &mut *shelves
            && let Some((filled, chunk)) = early.remove(next)
        {
            drop(shelves);
            let mut chunk = Arc::new(chunk);
            let goes_on = hand_on(filled, &mut chunk);
            shelves = lock(&self.shelves);
            if shelves.room == 0 {
                self.has_room.notify_all();
            }
            shelves.used.extend(Some(chunk).filter(|chunk| chunk.size() <= LARGEST_KEPT));
            (shelves.room, shelves.next, shelves.ended) = (shelves.room + 1, shelves.next + 1, !goes_on);
        }
    }
}
