//! The fast splitter: lists where the cells of ordinary records end, and stops before the first unusual one.

use super::Dialect;
use super::stripe::{Carry, Plain, classify, is_indexable};
use crate::cell::Span;
use crate::format::{Buffer, LineEnd};
use crate::simd::{Level, STRIPE, Stripe, list_bits};

/// A window's text and its index are meant to stay in the first-level cache.
const WINDOW: usize = 12 << 10;
const MOST_CELLS: usize = 4096;
const MOST_ROWS: usize = 512;
/// So few ends in a stripe are quicker to list one by one.
const FEW: usize = 5;

/// Equal to no byte.
pub const NO_QUOTE: u32 = 256;

/// Some whole records, and where their cells end.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub text: Span<'a>,
    pub start: u32,
    pub ends: &'a [u32],
    /// For each record, the place in `ends` of its last cell.
    pub lasts: &'a [u32],
    /// `text` is the file's own, so cells still have their quotes and spaces.
    pub verbatim: bool,
    /// The byte that a quoted cell starts with, or [`NO_QUOTE`].
    pub quote: u32,
    pub has_doubled_quotes: bool,
    /// How many lines the records take, where that is known.
    pub lines: Option<u64>,
}

pub struct Index {
    ends: [u32; MOST_CELLS + STRIPE],
    lasts: [u32; MOST_ROWS + STRIPE],
    /// How many cells most records have.
    usual_width: usize,
    /// Few stripes of the last window had more than [`FEW`] ends.
    are_sparse: bool,
}

impl Index {
    pub fn new(usual_width: usize) -> Self {
        Self { ends: [0; _], lasts: [0; _], usual_width: usual_width.max(1), are_sparse: false }
    }

    /// Indexes records from `start`, where one begins. The window is empty if that one is not ordinary.
    #[inline(always)]
    pub fn scan<'a>(&'a mut self, level: impl Level, dialect: &Dialect, text: &'a Buffer, start: usize) -> Window<'a> {
        let (mut at, mut cells, mut rows) = (start, 0, 0);
        let (mut carry, are_sparse) = (Carry::after(true), self.are_sparse);
        let end = if is_indexable(dialect) { text.len() } else { start };
        // Most of most files has only delimiters and line feeds to look for. Once a stripe has more, so will its neighbours.
        if let Some(plain) = Plain::of(dialect) {
            for bytes in text[start..end.min(start + WINDOW)].as_chunks().0 {
                let Some(found) = plain.separators(&text[start..at], Stripe::load(level, bytes)) else { break };
                if cells > MOST_CELLS || rows > MOST_ROWS {
                    break;
                }
                rows += found.lines.count_ones() as usize;
                cells += list_ends(level, &mut self.ends[cells..], found.starts, at, are_sparse);
                at += STRIPE;
            }
            carry = Carry::after(at == start || cells > 0 && self.ends[cells - 1] as usize == at - 1);
        }
        let mut is_all_ordinary = true;
        while at < end && cells <= MOST_CELLS && rows <= MOST_ROWS && (rows == 0 || at < start + WINDOW) {
            let (found, unusual) = classify(level, dialect, text, at, &mut carry);
            rows += found.lines.count_ones() as usize;
            cells += list_ends(level, &mut self.ends[cells..], found.starts, at, are_sparse);
            at += STRIPE;
            if let Some(place) = unusual {
                is_all_ordinary = false;
                if !is_quote_in_mid_cell(dialect, text, start, &self.ends[..cells], place) {
                    break;
                }
                carry.restart();
                at = place + 1;
            }
        }
        self.are_sparse = 2 * cells * STRIPE <= FEW * (at - start);
        // The last stripe may have run into the padding.
        let ends = &self.ends[..cells];
        let ends = if at > end { &ends[..ends.partition_point(|&place| (place as usize) < end)] } else { ends };
        let lasts = list_lasts(&mut self.lasts, dialect.line_end, text.span(), ends, rows, self.usual_width);
        let lines = match (lasts.last(), dialect.line_end) {
            _ if carry.quoted_lines == 0 => Some(lasts.len() as u64),
            (Some(&last), LineEnd::Any | LineEnd::Exactly([_])) if is_all_ordinary => {
                let from_last_end = &text.padded()[ends[last as usize] as usize..at];
                Some(rows as u64 + carry.quoted_lines + 1 - dialect.line_end.count(from_last_end))
            }
            _ => None,
        };
        Window {
            text: text.span(),
            start: start as u32,
            ends,
            lasts,
            verbatim: true,
            quote: dialect.quote.map_or(NO_QUOTE, u32::from),
            has_doubled_quotes: carry.doubled != 0,
            lines,
        }
    }
}

/// Whether the unusual byte at `place` is a quote that is data, as in `5" disk`. `ends` are those since `start`.
#[inline]
fn is_quote_in_mid_cell(dialect: &Dialect, text: &[u8], start: usize, ends: &[u32], place: usize) -> bool {
    let after = |&end: &u32| {
        let rest = text.get(end as usize..).unwrap_or_default();
        end as usize + dialect.line_end.at_start(rest).unwrap_or(dialect.delimiter.len())
    };
    match text.get(ends.last().map_or(start, after)..=place) {
        Some([before @ .., last]) => {
            Some(*last) == dialect.quote
                && !dialect.backslash
                && before.iter().rev().any(|byte| !matches!(byte, b' ' | b'\t'))
        }
        _ => false,
    }
}

/// Lists the set bits. Where they `are_sparse`, the branch to the shorter way is seldom wrong.
#[inline(always)]
fn list_ends(level: impl Level, list: &mut [u32], mut bits: u64, base: usize, are_sparse: bool) -> usize {
    let (list, count) = (list.first_chunk_mut().expect("the list has a stripe to spare"), bits.count_ones() as usize);
    if count >= usize::from(are_sparse) * (FEW + 1) {
        list_bits(level, bits, base as u32, list);
    } else {
        for slot in &mut list[..FEW] {
            *slot = base as u32 + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
    }
    count
}

/// Lists the places in `ends` of the line ends, of which there are at most `rows`.
#[inline(always)]
fn list_lasts<'a>(
    list: &'a mut [u32],
    line_end: LineEnd,
    text: Span,
    ends: &[u32],
    rows: usize,
    width: usize,
) -> &'a [u32] {
    let ends_line = |place: u32| match line_end {
        LineEnd::Any => matches!(text.ahead(place as usize), b"\n" | b"\r"),
        LineEnd::Exactly(bytes) => text.bytes()[place as usize..].starts_with(bytes),
    };
    // If a line ends wherever the usual width puts one, there are none left to end anywhere else.
    let (list, mut found) = (&mut list[..rows], 0);
    for (slot, row) in list.iter_mut().zip(ends.chunks_exact(width)) {
        if !ends_line(row[width - 1]) {
            break;
        }
        found += 1;
        *slot = (found * width - 1) as u32;
    }
    if found < rows {
        found = 0;
        for (cell, &place) in ends.iter().enumerate() {
            let Some(slot) = list.get_mut(found) else { break };
            *slot = cell as u32;
            found += usize::from(ends_line(place));
        }
    }
    &list[..found]
}
