//! Which of 64 bytes separate cells.
//!
//! Every quote is taken to open or close a quoted cell. That is wrong for a quote in mid-cell, so what
//! stands beside each one is checked, and anything else is called unusual.

use super::Dialect;
use crate::format::{Buffer, LineEnd};
use crate::simd::{Level, STRIPE, Stripe, prefix_parity};

/// A bit for each byte of a stripe.
#[derive(Clone, Copy)]
pub struct Separators {
    /// The first byte of each delimiter and line end.
    pub starts: u64,
    /// The line ends among those.
    pub lines: u64,
    /// All of their bytes.
    covered: u64,
}

/// What one stripe tells the next. Each mask is already shifted to the next stripe's bits.
#[derive(Default)]
pub struct Carry {
    /// All ones within quotes.
    inside: u64,
    after_closing: u64,
    after_separator: u64,
    after_return: u64,
    /// The rest of a long separator.
    covered: u128,
    /// Not zero once the window has a quote, or a doubled quote.
    quotes: u64,
    pub doubled: u64,
    /// How many line ends it has within quotes. Of a long line end, this counts the first byte wherever it stands.
    pub quoted_lines: u64,
}

impl Carry {
    /// Outside quotes, after a separator or within a cell.
    #[inline(always)]
    pub fn after(separator: bool) -> Self {
        Self { after_separator: separator.into(), ..Self::default() }
    }

    /// For going on from within an unquoted cell.
    #[inline(always)]
    pub fn restart(&mut self) {
        *self = Self { doubled: self.doubled, quoted_lines: self.quoted_lines, ..Self::default() };
    }
}

/// A dialect whose stripes mean nothing more than they seem to, as long as they hold no CR and no quote that may open a cell.
#[derive(Clone, Copy)]
pub struct Plain {
    delimiter: u8,
    quote: u8,
}

impl Plain {
    #[inline(always)]
    pub fn of(dialect: &Dialect) -> Option<Self> {
        match *dialect {
            Dialect {
                delimiter: &[delimiter], line_end: LineEnd::Any, backslash: false, comment: None, quote, ..
            } => Some(Self { delimiter, quote: quote.unwrap_or(b'\r') }),
            _ => None,
        }
    }

    /// For the stripe that follows `before`, which starts a record.
    #[inline(always)]
    pub fn separators(self, before: &[u8], stripe: Stripe<impl Level>) -> Option<Separators> {
        let (starts, lines) = (stripe.either(self.delimiter, b'\n'), stripe.equal(b'\n'));
        if stripe.holds_either(self.quote, b'\r') {
            std::hint::cold_path();
            let first_may_open = before.last().is_none_or(|byte| [self.delimiter, b'\n', b' ', b'\t'].contains(byte));
            let may_open = (starts | stripe.either(b' ', b'\t')) << 1 | u64::from(first_may_open);
            (stripe.equal(self.quote) & may_open | stripe.equal(b'\r') == 0).then_some(())?;
        }
        Some(Separators { starts, lines, covered: starts })
    }
}

/// The separators of the stripe at `at`, up to anything that is not ordinary, and where in `text` that is.
#[inline(always)]
pub fn classify(
    level: impl Level,
    dialect: &Dialect,
    text: &Buffer,
    at: usize,
    carry: &mut Carry,
) -> (Separators, Option<usize>) {
    let stripe = load(level, text, at);
    let (mut inside, quotes) = (0, if let Some(quote) = dialect.quote { stripe.equal(quote) } else { 0 });
    // After a window's first quote the next come at random, and doing without a branch is the cheaper.
    carry.quotes |= quotes;
    if carry.quotes != 0 {
        inside = prefix_parity(quotes) ^ carry.inside;
        carry.inside = (inside as i64 >> 63) as u64;
    }
    let mut found = separators(level, dialect, text, at, stripe, !inside, carry);
    let after_separator = found.covered << 1 | carry.after_separator;
    carry.after_separator = found.covered >> 63;

    let mut unusual = 0;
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
    (found, (unusual != 0).then(|| at + unusual.trailing_zeros() as usize))
}

#[inline(always)]
pub fn is_indexable(dialect: &Dialect) -> bool {
    dialect.delimiter.len() <= STRIPE && !matches!(dialect.line_end, LineEnd::Exactly(bytes) if bytes.len() > STRIPE)
}

#[inline(always)]
fn load<L: Level>(level: L, text: &Buffer, at: usize) -> Stripe<L> {
    Stripe::load(level, text.padded()[at..].first_chunk().expect("a buffer is padded"))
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
    let (lines, covered) = match dialect.line_end {
        LineEnd::Any => {
            let (feeds, returns) = (stripe.equal(b'\n'), stripe.equal(b'\r'));
            let lines = returns | feeds & !(returns << 1 | carry.after_return);
            carry.after_return = returns >> 63;
            (lines, returns | feeds)
        }
        LineEnd::Exactly(bytes) => (stripe.equal(bytes[0]), stripe.equal(bytes[0])),
    };
    carry.quoted_lines += u64::from((lines & !outside).count_ones());
    let long_line_end = match dialect.line_end {
        LineEnd::Exactly(bytes @ [_, _, ..]) => Some(bytes),
        _ => None,
    };
    let outside_and_short = if long_line_end.is_none() { outside } else { 0 };
    let (lines, covered) = (lines & outside_and_short, covered & outside_and_short);
    let mut found = Separators { starts: lines, lines, covered };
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
