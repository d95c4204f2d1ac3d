//! From a row to its bytes: the calls that a writer's generated code makes.

mod json;
mod text;

pub use json::ToJson;
pub use text::{Quoting, Style, TextWriter, ToText};

use crate::cell::{Scratch, Span};
use crate::simd::{BLOCK, Level, STRIPE, Stripe};

/// The writer's half of a job.
pub trait Encode: Send + Sync + 'static {
    /// What the reader's half decodes. It borrows from the input.
    type Row<'a>;

    /// Whether the job has so many columns that each cell is better served by a call.
    const WIDE: bool = false;

    /// Writes one record, with whatever follows each record.
    fn encode(&self, row: &Self::Row<'_>, out: &mut Out<'_, impl Level>);
}

/// The free end of an output buffer.
///
/// Nothing here can fail. Once a write does not fit, no room is left and all later ones do nothing;
/// the row loop sees that after the row, and does it again in a larger buffer.
pub struct Out<'a, L> {
    room: &'a mut [u8],
    level: L,
    scratch: &'a Scratch,
    /// An object or array has been opened and is still empty.
    at_first_member: bool,
}

impl<'a, L: Level> Out<'a, L> {
    #[inline(always)]
    pub fn new(room: &'a mut [u8], level: L, scratch: &'a Scratch) -> Self {
        Self { room, level, scratch, at_first_member: false }
    }

    /// Zero means that something did not fit.
    #[inline(always)]
    pub fn room_left(&self) -> usize {
        self.room.len()
    }

    #[inline(always)]
    pub fn raw<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.put(bytes, N);
    }

    /// Stores all of `bytes`, which takes no loop, but keeps only the first `len`.
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        let room = std::mem::take(&mut self.room);
        if let Some(front) = room.first_chunk_mut() {
            *front = *bytes;
            self.room = &mut room[len..];
        }
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        if let Some(front) = self.take(bytes.len()) {
            front.copy_from_slice(bytes);
        }
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Option<&'a mut [u8]> {
        let front;
        (front, self.room) = std::mem::take(&mut self.room).split_at_mut_checked(len)?;
        Some(front)
    }

    #[inline(always)]
    fn span(&mut self, text: Span) {
        if text.len() <= BLOCK { self.put(text.block(), text.len()) } else { self.bytes(text.bytes()) }
    }

    /// Does rare or lengthy work in a call, on a copy, so that `self` can stay in registers.
    #[inline(always)]
    fn aside(&mut self, work: impl FnOnce(&mut Self)) {
        let mut copy = Self::new(std::mem::take(&mut self.room), self.level, self.scratch);
        self.room = self.level.call(
            #[inline(always)]
            move || {
                work(&mut copy);
                copy.room
            },
        );
    }

    /// Copies `text`, but has `replace` write each byte that `special` picks out.
    #[inline(always)]
    pub(crate) fn rewrite(
        &mut self,
        text: Span,
        mut special: impl FnMut(Stripe<L>) -> u64,
        mut replace: impl FnMut(&mut Self, u8),
    ) {
        let mut at = 0;
        while at < text.len() {
            let len = (text.len() - at).min(STRIPE);
            let stripe = text.ahead(at);
            let mut specials = special(Stripe::load(self.level, stripe)) & u64::MAX >> (STRIPE - len);
            let mut done = 0;
            while specials != 0 {
                let next = specials.trailing_zeros() as usize;
                self.put::<STRIPE>(text.ahead(at + done), next - done);
                replace(self, stripe[next]);
                done = next + 1;
                specials &= specials - 1;
            }
            self.put::<STRIPE>(text.ahead(at + done), len - done);
            at += len;
        }
    }
}
