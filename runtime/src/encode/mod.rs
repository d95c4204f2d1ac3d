//! From a row to its bytes: the calls that a writer's generated code makes.

mod doubled;
mod json;
mod text;

pub(crate) use doubled::undouble;
pub use json::ToJson;
pub use text::{Quoting, Style, TextWriter, ToText};

use crate::cell::{Scratch, Span};
use crate::raw::{Room, SLACK};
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
    room: Room<'a>,
    level: L,
    scratch: &'a Scratch,
    /// An object or array has been opened and is still empty.
    at_first_member: bool,
}

impl<'a, L: Level> Out<'a, L> {
    #[inline(always)]
    pub fn new(buffer: &'a mut [u8], level: L, scratch: &'a Scratch) -> Self {
        Self { room: Room::new(buffer), level, scratch, at_first_member: false }
    }

    /// Zero means that something did not fit.
    #[inline(always)]
    pub fn room_left(&self) -> usize {
        self.room.left()
    }

    #[inline(always)]
    pub fn raw<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.bytes(bytes);
    }

    /// Writes some of a wide row's cells in a function of their own: one long function takes quadratic time to build.
    #[inline(never)]
    pub fn part(&mut self, write: impl FnOnce(&mut Self)) {
        write(self);
    }

    /// Stores all of `bytes`, which takes no loop, but keeps only the first `len`.
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        self.room.window(N, len, |window| window.copy_from_slice(bytes));
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        let len = bytes.len();
        if len <= SLACK {
            self.room.window(len, len, |window| window.copy_from_slice(bytes));
        } else if let Some(front) = self.room.take(len) {
            front.copy_from_slice(bytes);
        }
    }

    #[inline(always)]
    fn span(&mut self, text: Span) {
        if text.len() <= BLOCK {
            self.put(text.block(), text.len());
        } else {
            std::hint::cold_path();
            self.bytes(text.bytes());
        }
    }

    /// Does rare or lengthy work in a call, on a copy, so that `self` can stay in registers.
    #[inline(always)]
    fn aside(&mut self, work: impl FnOnce(&mut Self)) {
        let mut copy = Self { room: std::mem::take(&mut self.room), ..*self };
        self.room = self.level.call(
            #[inline(always)]
            move || {
                work(&mut copy);
                copy.room
            },
        );
    }

    /// Copies `text`, but has `replace` write each byte that `special` picks out. `special` may also change others.
    #[inline(always)]
    fn rewrite(
        &mut self,
        text: Span,
        mut special: impl FnMut(&mut Stripe<L>) -> u64,
        mut replace: impl FnMut(&mut Self, u8),
    ) {
        let (mut rest, mut copy) = (text, [0; 2 * STRIPE]);
        loop {
            let len = rest.len().min(STRIPE);
            let mut stripe = Stripe::load(self.level, rest.ahead(0));
            let (mut specials, mut done) = (special(&mut stripe), 0);
            copy[..STRIPE].copy_from_slice(&stripe.bytes());
            let copy = Span::new(&copy, STRIPE);
            // A special byte beyond the text ends the loop, just as having none does.
            while (specials.trailing_zeros() as usize) < len {
                let next = specials.trailing_zeros() as usize;
                self.put::<STRIPE>(copy.ahead(done), next.wrapping_sub(done));
                replace(self, copy.bytes()[next]);
                done = next + 1;
                specials &= specials - 1;
            }
            self.put::<STRIPE>(copy.ahead(done), len.wrapping_sub(done));
            if rest.len() <= STRIPE {
                return;
            }
            rest = rest.slice(STRIPE, rest.len());
        }
    }
}
