//! One record, as generated code sees it.

use std::marker::PhantomData;

use super::DecodeDelimited;
use super::index::Window;
use crate::cell::{Cell, Holds, Rules, Scratch, Span, Text};
use crate::encode::undouble;
use crate::simd::Level;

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
        let (text, is_quoted) = self.within_quotes();
        Some(match J::DIALECT.quote {
            Some(quote) if is_quoted && self.record.window.has_doubled_quotes => {
                undouble(self.record.level, text, quote, self.record.scratch)
            }
            _ => text,
        })
    }

    #[inline(always)]
    fn string(self) -> Option<Text<'a>> {
        if const { !matches!(J::DIALECT.quote, Some(b'"')) || holds_a_quote(J::RULES.null_formats) } {
            return self.bytes().map(|bytes| Text::new(bytes.0));
        }
        let (text, is_quoted) = self.within_quotes();
        let holds =
            if is_quoted && self.record.window.has_doubled_quotes { Holds::DoubledQuotes } else { Holds::Anything };
        J::RULES.unless_null(text).map(|span| Text { span, holds })
    }
}

impl<'a, J: DecodeDelimited, L> Place<'_, 'a, J, L> {
    /// Its text, with any quotes in it still doubled, and whether it was quoted.
    #[inline(always)]
    fn within_quotes(self) -> (Span<'a>, bool) {
        let Record { window, start, ends, .. } = *self.record;
        let start = if self.index == 0 { start } else { ends[self.index - 1] + J::DIALECT.delimiter.len() as u32 };
        let cell = window.text.slice(start as usize, ends[self.index] as usize);
        match J::DIALECT.quote {
            Some(_) if u32::from(cell.block()[0]) == window.quote => (cell.slice(1, cell.len() - 1), true),
            _ if J::DIALECT.trim && window.verbatim => (cell.trim(), false),
            _ => (cell, false),
        }
    }
}

const fn holds_a_quote(texts: &[&str]) -> bool {
    let (mut text, mut at) = (0, 0);
    while text < texts.len() {
        match texts[text].as_bytes().split_at(at).1 {
            [b'"', ..] => return true,
            [_, ..] => at += 1,
            [] => (text, at) = (text + 1, 0),
        }
    }
    false
}
