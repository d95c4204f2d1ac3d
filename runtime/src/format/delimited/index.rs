//! The fast splitter: finds where the cells of ordinary records end, 64 bytes at a time.
//!
//! It takes every quote to open or close a quoted cell. That is wrong for a quote in mid-cell, so it
//! checks what stands beside each one, and stops before the first record that is not ordinary.

use super::Dialect;
use crate::cell::Span;
use crate::format::{Buffer, LineEnd};
use crate::simd::{Level, STRIPE, Stripe, prefix_parity};

/// A window's text and its index are meant to stay in the first-level cache.
const WINDOW: usize = 12 << 10;
const MOST_CELLS: usize = 4096;
const MOST_ROWS: usize = 512;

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
    pub has_quoted_line_ends: bool,
}

pub struct Index {
    ends: [u32; MOST_CELLS + STRIPE],
    lasts: [u32; MOST_ROWS + STRIPE],
    /// How many ends a stripe seldom exceeds, judging by the last window.
    usual_ends: usize,
    /// Few stripes hold a line end, so a branch on that is seldom wrong.
    long_rows: bool,
}

impl Default for Index {
    fn default() -> Self {
        Self { ends: [0; _], lasts: [0; _], usual_ends: 8, long_rows: false }
    }
}

/// A bit for each byte of a stripe.
#[derive(Clone, Copy)]
struct Separators {
    /// The first byte of each delimiter and line end.
    starts: u64,
    /// The line ends among those.
    lines: u64,
    /// All of their bytes.
    covered: u64,
}

/// What one stripe tells the next. Each mask is already shifted to the next stripe's bits.
#[derive(Default)]
struct Carry {
    /// All ones within quotes.
    inside: u64,
    after_closing: u64,
    after_separator: u64,
    after_return: u64,
    /// The rest of a long separator.
    covered: u128,
    /// Not zero once the window has a quote, a doubled quote, or a line end within quotes.
    quotes: u64,
    doubled: u64,
    quoted_lines: u64,
}

/// A dialect whose stripes mean nothing more than they seem to, as long as they hold no quote and no CR.
#[derive(Clone, Copy)]
struct Plain {
    delimiter: u8,
    quote: u8,
}

impl Plain {
    #[inline(always)]
    fn of(dialect: &Dialect) -> Option<Self> {
        match *dialect {
            Dialect {
                delimiter: &[delimiter], line_end: LineEnd::Any, backslash: false, comment: None, quote, ..
            } => Some(Self { delimiter, quote: quote.unwrap_or(b'\r') }),
            _ => None,
        }
    }

    #[inline(always)]
    fn separators(self, stripe: Stripe<impl Level>) -> Option<Separators> {
        let (starts, lines) = (stripe.either(self.delimiter, b'\n'), stripe.equal(b'\n'));
        (!stripe.holds_either(self.quote, b'\r')).then_some(Separators { starts, lines, covered: starts })
    }
}

impl Index {
    /// Indexes records from `start`, where one begins. The window is empty if that one is not ordinary.
    #[inline(always)]
    pub fn scan<'a>(&'a mut self, level: impl Level, dialect: &Dialect, text: &'a Buffer, start: usize) -> Window<'a> {
        let (mut at, mut cells, mut rows) = (start, 0, 0);
        let mut carry = Carry { after_separator: 1, ..Carry::default() };
        let (usual_ends, long_rows, padded) = (self.usual_ends, self.long_rows, text.padded());
        let end = if is_indexable(dialect) { text.len() } else { start };
        // Most of most files has only delimiters and line feeds to look for. Once a stripe has more, so will its neighbours.
        if let Some(plain) = Plain::of(dialect) {
            for bytes in padded[start..end.min(start + WINDOW)].as_chunks().0 {
                let Some(found) = plain.separators(Stripe::load(level, bytes)) else { break };
                if cells > MOST_CELLS || rows > MOST_ROWS {
                    break;
                }
                rows += list_lasts(&mut self.lasts[rows..], found, cells as u32, long_rows);
                cells += list_ends(&mut self.ends[cells..], found.starts, at as u32, usual_ends);
                (at, carry.after_separator) = (at + STRIPE, found.covered >> 63);
            }
        }
        while at < end && cells <= MOST_CELLS && rows <= MOST_ROWS && (rows == 0 || at < start + WINDOW) {
            let (found, is_ordinary) = classify(level, dialect, text, at, &mut carry);
            rows += list_lasts(&mut self.lasts[rows..], found, cells as u32, long_rows);
            cells += list_ends(&mut self.ends[cells..], found.starts, at as u32, usual_ends);
            if !is_ordinary {
                break;
            }
            at += STRIPE;
        }
        self.usual_ends = (cells * STRIPE).checked_div(at - start).map_or(usual_ends, |mean| mean + mean / 8 + 1);
        self.long_rows = at - start > 6 * STRIPE * rows;
        Window {
            text: text.span(),
            start: start as u32,
            ends: &self.ends[..cells],
            lasts: &self.lasts[..rows],
            verbatim: true,
            quote: dialect.quote.map_or(NO_QUOTE, u32::from),
            has_doubled_quotes: carry.doubled != 0,
            has_quoted_line_ends: carry.quoted_lines != 0,
        }
    }
}

/// The separators of the stripe at `at`, up to anything that is not ordinary, and whether all of it was.
#[inline(always)]
fn classify(level: impl Level, dialect: &Dialect, text: &Buffer, at: usize, carry: &mut Carry) -> (Separators, bool) {
    let stripe = load(level, text, at);
    let (mut inside, quotes) = (0, if let Some(quote) = dialect.quote { stripe.equal(quote) } else { 0 });
    // After a window's first quote the next come at random, and doing without a branch is the cheaper.
    carry.quotes |= quotes;
    if carry.quotes != 0 {
        inside = prefix_parity(quotes) ^ carry.inside;
        carry.inside = (inside as i64 >> 63) as u64;
        carry.quoted_lines |= line_end_starts(dialect, stripe) & inside;
    }
    let mut found = separators(level, dialect, text, at, stripe, !inside, carry);
    let after_separator = found.covered << 1 | carry.after_separator;
    carry.after_separator = found.covered >> 63;

    let mut unusual = if text.len() - at < STRIPE { u64::MAX << (text.len() - at) } else { 0 };
    if carry.quotes != 0 {
        let (opening, closing) = (quotes & inside, quotes & !inside);
        let after_closing = closing << 1 | carry.after_closing;
        carry.after_closing = closing >> 63;
        let doubling = if dialect.backslash { 0 } else { opening & after_closing };
        unusual |= opening & !(after_separator | doubling) | after_closing & !(found.starts | doubling);
        carry.doubled |= doubling;
    }
    if dialect.backslash {
        unusual |= stripe.equal(b'\\');
    }
    if let Some(comment) = dialect.comment {
        let after_space = if dialect.trim { stripe.either(b' ', b'\t') << 1 | 1 } else { 0 };
        unusual |= stripe.equal(comment) & (after_separator | after_space) & !inside;
    }
    if unusual != 0 {
        let before = !unusual & (unusual - 1);
        (found.starts, found.lines) = (found.starts & before, found.lines & before);
    }
    (found, unusual == 0)
}

#[inline(always)]
fn is_indexable(dialect: &Dialect) -> bool {
    dialect.delimiter.len() <= STRIPE && !matches!(dialect.line_end, LineEnd::Exactly(bytes) if bytes.len() > STRIPE)
}

#[inline(always)]
fn load<L: Level>(level: L, text: &Buffer, at: usize) -> Stripe<L> {
    Stripe::load(level, text.padded()[at..].first_chunk().expect("a buffer is padded"))
}

#[inline(always)]
fn line_end_starts(dialect: &Dialect, stripe: Stripe<impl Level>) -> u64 {
    match dialect.line_end {
        LineEnd::Any => stripe.either(b'\n', b'\r'),
        LineEnd::Exactly(bytes) => stripe.equal(bytes[0]),
    }
}

#[inline(always)]
fn separators<L: Level>(
    level: L,
    dialect: &Dialect,
    text: &Buffer,
    at: usize,
    stripe: Stripe<L>,
    outside: u64,
    carry: &mut Carry,
) -> Separators {
    let mut found = match dialect.line_end {
        LineEnd::Any => {
            let (feeds, returns) = (stripe.equal(b'\n') & outside, stripe.equal(b'\r') & outside);
            let lines = returns | feeds & !(returns << 1 | carry.after_return);
            carry.after_return = returns >> 63;
            Separators { starts: lines, lines, covered: returns | feeds }
        }
        LineEnd::Exactly(&[byte]) => {
            let lines = stripe.equal(byte) & outside;
            Separators { starts: lines, lines, covered: lines }
        }
        LineEnd::Exactly(_) => Separators { starts: 0, lines: 0, covered: 0 },
    };
    let long_line_end = match dialect.line_end {
        LineEnd::Exactly(bytes @ [_, _, ..]) => Some(bytes),
        _ => None,
    };
    if let (&[byte], None) = (dialect.delimiter, long_line_end) {
        let delimiters = stripe.equal(byte) & outside;
        return Separators { starts: found.starts | delimiters, covered: found.covered | delimiters, ..found };
    }

    // Long separators can overlap, as in `|||`, so they are taken one by one from the left.
    let mut likely = likely_starts(level, dialect.delimiter, text, at, stripe);
    if let Some(bytes) = long_line_end {
        likely |= likely_starts(level, bytes, text, at, stripe);
    }
    let mut covered = carry.covered;
    likely &= outside & !covered as u64;
    while likely != 0 {
        let place = likely.trailing_zeros();
        likely &= likely - 1;
        let rest = text.get(at + place as usize..).unwrap_or_default();
        let len = match long_line_end {
            Some(bytes) if rest.starts_with(bytes) => {
                found.lines |= 1 << place;
                bytes.len()
            }
            _ if rest.starts_with(dialect.delimiter) => dialect.delimiter.len(),
            _ => continue,
        };
        found.starts |= 1 << place;
        covered |= ((1u128 << len) - 1) << place;
        likely &= !covered as u64;
    }
    carry.covered = covered >> STRIPE;
    Separators { covered: found.covered | covered as u64, ..found }
}

/// Where the first two bytes of `separator` stand.
#[inline(always)]
fn likely_starts<L: Level>(level: L, separator: &[u8], text: &Buffer, at: usize, stripe: Stripe<L>) -> u64 {
    match *separator {
        [first, second, ..] => stripe.equal(first) & load(level, text, at + 1).equal(second),
        _ => stripe.equal(separator[0]),
    }
}

/// Lists the set bits. Listing `usual` of them even when there are fewer makes the loop's end predictable.
#[inline(always)]
fn list_ends(list: &mut [u32], mut bits: u64, base: u32, usual: usize) -> usize {
    let count = bits.count_ones() as usize;
    let enough = count.max(usual);
    let list: &mut [u32; STRIPE] = list.first_chunk_mut().expect("the list has a stripe to spare");
    for (group, slots) in list.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        for slot in slots {
            *slot = base + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if enough <= 4 * (group + 1) {
            break;
        }
    }
    count
}

/// Lists, for each line end, its number among the separators.
#[inline(always)]
fn list_lasts(list: &mut [u32], found: Separators, base: u32, are_rare: bool) -> usize {
    let (mut lines, count) = (found.lines, found.lines.count_ones() as usize);
    let list: &mut [u32; STRIPE] = list.first_chunk_mut().expect("the list has a stripe to spare");
    if lines == 0 && are_rare {
        return 0;
    }
    for slots in list.as_chunks_mut::<2>().0 {
        for slot in slots {
            *slot = base + (found.starts & !lines & lines.wrapping_sub(1)).count_ones();
            lines &= lines.wrapping_sub(1);
        }
        if lines == 0 {
            break;
        }
    }
    count
}
