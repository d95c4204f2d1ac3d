//! One record, as generated code sees it.

use std::marker::PhantomData;

use super::DecodeDelimited;
use super::index::Window;
use crate::cell::{Cell, Rules, Scratch, Span, Text};
use crate::encode::Out;
use crate::raw::SLACK;
use crate::simd::{Level, Stripe, prefix_parity};

pub struct Record<'a, J, L> {
    pub(super) window: Window<'a>,
    pub(super) start: u32,
    /// Where each of its cells ends.
    pub(super) ends: &'a [u32],
    /// The index of each column that the job finds by its header.
    pub(super) headed: &'a [usize],
    pub(super) level: L,
    pub(super) scratch: &'a Scratch,
    pub(super) job: PhantomData<J>,
}

impl<'a, J: DecodeDelimited, L: Level> Record<'a, J, L> {
    /// The cell at `index`, which the job's `COLUMNS` must cover.
    #[inline(always)]
    pub fn at(&self, index: usize) -> impl Cell<'a> {
        Place { record: self, index }
    }

    /// The cell under the header that has this place in the job's `COLUMNS`.
    #[inline(always)]
    pub fn headed(&self, header: usize) -> impl Cell<'a> {
        self.at(self.headed[header])
    }

    /// Every cell, as a string.
    #[inline(always)]
    pub fn all(&self) -> &'a [Option<Text<'a>>] {
        let row = self.scratch.row(self.ends.len(), None);
        for (index, value) in row.iter_mut().enumerate() {
            *value = self.at(index).string();
        }
        row
    }
}

struct Place<'r, 'a, J, L> {
    record: &'r Record<'a, J, L>,
    index: usize,
}

impl<J, L> Clone for Place<'_, '_, J, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<J, L> Copy for Place<'_, '_, J, L> {}

impl<'a, J: DecodeDelimited, L: Level> Cell<'a> for Place<'_, 'a, J, L> {
    type Level = L;

    #[inline(always)]
    fn level(self) -> Option<L> {
        Some(self.record.level)
    }

    #[inline(always)]
    fn rules(self) -> Rules<'a> {
        J::RULES
    }

    #[inline(always)]
    fn scratch(self) -> &'a Scratch {
        self.record.scratch
    }

    #[inline(always)]
    fn column(self) -> usize {
        self.index
    }

    #[inline(always)]
    fn text(self) -> Option<Span<'a>> {
        let Record { window, start, ends, level, scratch, .. } = *self.record;
        let start = if self.index == 0 { start } else { ends[self.index - 1] + J::DIALECT.delimiter.len() as u32 };
        let cell = window.text.slice(start as usize, ends[self.index] as usize);
        Some(match J::DIALECT.quote {
            Some(_) if u32::from(cell.block()[0]) == window.quote => {
                let inner = cell.slice(1, cell.len() - 1);
                if window.has_doubled_quotes { undouble::<J>(level, inner, scratch) } else { inner }
            }
            _ if J::DIALECT.trim && window.verbatim => cell.trim(),
            _ => cell,
        })
    }
}

/// Makes one quote of each two.
#[inline(always)]
fn undouble<'a, J: DecodeDelimited>(level: impl Level, text: Span<'a>, scratch: &'a Scratch) -> Span<'a> {
    let quote = || J::DIALECT.quote.unwrap_or_default();
    // Most quoted cells are short and hold no quote, which is not worth a call to find out.
    if Stripe::load(level, text.ahead(0)).equal(quote()).trailing_zeros() as usize >= text.len() {
        return text;
    }
    level.call(
        #[inline(always)]
        move || {
            let room = scratch.room(text.len() + SLACK);
            let mut out = Out::new(room, level, scratch);
            let (capacity, mut odd) = (out.room_left(), 0);
            out.rewrite(
                text,
                #[inline(always)]
                |stripe| {
                    let quotes = stripe.equal(quote());
                    let firsts = prefix_parity(quotes) ^ odd;
                    odd = (firsts as i64 >> 63) as u64;
                    quotes & firsts
                },
                |_, _| {},
            );
            let len = capacity - out.room_left();
            Span::new(room, len)
        },
    )
}
