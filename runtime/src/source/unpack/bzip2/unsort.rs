//! The inverse Burrows-Wheeler transform.
//!
//! Each row gives one byte of the text and leads to the row of the byte before it. Followed from end to end, that
//! chain waits for a cache miss at every step. So it is cut at evenly spaced rows, several walkers follow the
//! stretches at once, their misses overlapping, and what they wrote is put in order afterwards.

use std::ops::Range;

const WALKERS: usize = 16;
/// A stretch begins at the origin and at every row a multiple of this away.
const STRIDE: usize = 2048;
/// No stretch's length is known beforehand, so a walker takes room a page at a time.
const PAGE: usize = 4096 + 64;

/// A row: its last byte, and how many rows above it end in the same.
pub fn row(byte: u8, rank: u32) -> u32 {
    rank << 8 | u32::from(byte)
}

#[derive(Default)]
pub struct Unsorter {
    /// The walkers' pages, each filled from its end.
    pages: Vec<u8>,
    /// First those that open a stretch, by row; then those that continue one on a new page.
    spans: Vec<Span>,
}

/// Some of the text, and which span holds the text before it.
#[derive(Clone, Default)]
struct Span {
    bytes: Range<usize>,
    before: usize,
}

struct Walker {
    row: usize,
    /// The free part of its page.
    room: Range<usize>,
    span: usize,
    span_end: usize,
}

impl Unsorter {
    /// `counts` says how many `rows` end in each byte, and `origin` is one of them.
    pub fn text(&mut self, rows: &[u32], counts: &[u32; 256], origin: usize) -> Vec<u8> {
        self.walk(rows, counts, origin % STRIDE);
        let mut text = vec![0; rows.len()];
        let mut left = text.len();
        // For a text that repeats itself, the chain is a shorter loop, and this goes round it again.
        let mut span = &self.spans[origin / STRIDE];
        while left > 0 {
            let count = span.bytes.len().min(left);
            text[left - count..left].copy_from_slice(&self.pages[span.bytes.end - count..span.bytes.end]);
            left -= count;
            span = &self.spans[span.before];
        }
        text
    }

    /// No two rows lead to the same one, whatever the input: so each is visited once at most, and every walk ends.
    fn walk(&mut self, rows: &[u32], counts: &[u32; 256], phase: usize) {
        let mut total = 0;
        let first_row = counts.map(|count| {
            total += count;
            total - count
        });
        let mut starts = (phase..rows.len()).step_by(STRIDE);
        self.spans.clear();
        self.spans.resize(starts.len(), Span::default());
        self.pages.resize(self.pages.len().max(rows.len() + (WALKERS + 1) * PAGE), 0);
        let pages = self.pages.as_mut_slice();
        let mut used = 0;
        let mut new_page = || {
            used += PAGE;
            used - PAGE..used
        };
        let mut walkers = Vec::new();
        for row in starts.by_ref().take(WALKERS) {
            let room = new_page();
            walkers.push(Walker { row, span: row / STRIDE, span_end: room.end, room });
        }
        while !walkers.is_empty() {
            let index = step_until_stop(&mut walkers, rows, &first_row, pages, phase);
            let walker = &mut walkers[index];
            let arrived = walker.row % STRIDE == phase;
            let before = if arrived { walker.row / STRIDE } else { self.spans.len() };
            self.spans[walker.span] = Span { bytes: walker.room.end..walker.span_end, before };
            if !arrived {
                self.spans.push(Span::default());
                walker.span = before;
            } else if let Some(row) = starts.next() {
                (walker.row, walker.span) = (row, row / STRIDE);
            } else {
                walkers.swap_remove(index);
                continue;
            }
            if walker.room.is_empty() {
                walker.room = new_page();
            }
            walker.span_end = walker.room.end;
        }
    }
}

/// Moves the walkers in turn until one reaches another stretch or fills its page, and says which.
fn step_until_stop(
    walkers: &mut [Walker],
    rows: &[u32],
    first_row: &[u32; 256],
    pages: &mut [u8],
    phase: usize,
) -> usize {
    loop {
        for (index, walker) in walkers.iter_mut().enumerate() {
            let row = rows[walker.row];
            let byte = row as u8;
            walker.room.end -= 1;
            pages[walker.room.end] = byte;
            walker.row = (first_row[usize::from(byte)] + (row >> 8)) as usize;
            if walker.row % STRIDE == phase || walker.room.end == walker.room.start {
                return index;
            }
        }
    }
}
