//! Tells, in a few vector instructions, that a cell is in its output form already.
//!
//! A `false` decides nothing: the cell goes to [`crate::value`], which holds the rules.

use super::Span;
use crate::simd::{BLOCK, Level, first};
use crate::value::number::SAFE_DIGITS;
use crate::value::{BOOLEANS, Shape};

/// How long a number's sign and whole part may be, by its first two bytes: that rules out leading zeros with no branch.
type Lengths = [u8; 1 << 16];

static LONG_LENGTHS: Lengths = lengths(SAFE_DIGITS, false);
static DOUBLE_LENGTHS: Lengths = lengths(BLOCK as u8, true);

const fn lengths(digits: u8, minus_zero: bool) -> Lengths {
    let (mut lengths, mut start) = ([0; _], 0);
    while start < lengths.len() {
        lengths[start] = match (start as u16).to_le_bytes() {
            [b'0', _] => 1,
            [b'1'..=b'9', _] => digits,
            [b'-', b'0'] if minus_zero => 2,
            [b'-', b'1'..=b'9'] => digits + 1,
            _ => 0,
        };
        start += 1;
    }
    lengths
}

/// The bytes that are not digits, but for a leading sign, and how early the first of them must come.
///
/// The padding counts too, so a cell passes only if a byte that is no digit follows it, as a separator does.
#[inline(always)]
fn number_start(level: impl Level, cell: Span, lengths: &Lengths) -> (u32, usize) {
    // The first byte may also be `-`, or `.` or `/`, which lie between and which `lengths` rules out.
    const LOW: [u8; BLOCK] = *b"-0000000000000000000000000000000";
    const SLACK: [u8; BLOCK] = {
        let mut slack = [9; BLOCK];
        slack[0] = b'9' - b'-';
        slack
    };
    let others = !level.load(cell.block()).within(level.load(&LOW), level.load(&SLACK));
    (others, lengths[usize::from(u16::from_le_bytes(*cell.ahead(0)))].into())
}

/// An empty cell passes too, here and for a double: nulls come at random, so a branch on them is costly.
#[inline(always)]
pub fn is_long(level: impl Level, cell: Span) -> bool {
    let (others, most) = number_start(level, cell, &LONG_LENGTHS);
    others.trailing_zeros() as usize == cell.len()
        && (cell.len() <= most || {
            // Digits compare as their numbers do, and `i64::MAX` begins with these.
            let sign = usize::from(cell.block()[0] == b'-');
            let is_small = u64::from_be_bytes(*cell.ahead(sign)) < u64::from_be_bytes(*b"92233720");
            most >= SAFE_DIGITS.into() && cell.len() == most + 1 && is_small
        })
}

/// For a decimal separator of `point`, which is then all that may need mending.
#[inline(always)]
pub fn is_double(level: impl Level, cell: Span, point: u8) -> bool {
    let (others, most) = number_start(level, cell, &DOUBLE_LENGTHS);
    // The first of the other bytes may be a point, if digits stand on both sides.
    let points = level.load(cell.block()).equal(point) & (!others >> 1) & !1;
    let end = (others & !(points & others.wrapping_neg())).trailing_zeros() as usize;
    others.trailing_zeros() as usize <= most
        && (end == cell.len() || {
            // An exponent of two digits cannot take so few digits out of a double's range.
            let exponent = match cell.bytes().get(end..) {
                Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) => exponent,
                _ => return false,
            };
            most > 0 && matches!(exponent, [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'])
        })
}

/// Any spelling of a boolean, without a branch on which one it is.
#[inline(always)]
pub fn boolean(cell: Span) -> Option<bool> {
    /// No two words share a place, and no text of another length comes to a word's.
    #[inline(always)]
    const fn place(len: usize, first: u8) -> usize {
        (if len < 7 { len } else { 7 }) << 5 | first as usize & 31
    }
    /// The bits that must match, what they must be, and what that means.
    static WORDS: [(u64, u64, bool); 256] = {
        let (mut table, mut number) = ([(0, 1, false); 256], 0);
        while number < BOOLEANS.as_flattened().len() {
            let (word, mut at) = (BOOLEANS.as_flattened()[number], 0);
            let mut entry = (0, 0, number >= BOOLEANS[0].len());
            while at < word.len() {
                entry.0 |= (if word[at].is_ascii_digit() { 0xff } else { 0xdf }) << (8 * at);
                entry.1 |= (word[at].to_ascii_uppercase() as u64) << (8 * at);
                at += 1;
            }
            table[place(word.len(), word[0])] = entry;
            number += 1;
        }
        table
    };
    let bytes = u64::from_le_bytes(*cell.ahead(0));
    let (mask, word, value) = WORDS[place(cell.len(), bytes as u8)];
    (bytes & mask == word).then_some(value)
}

#[inline(always)]
pub fn has_shape(level: impl Level, cell: Span, shape: &Shape) -> bool {
    let fitting = level.load(cell.block()).within(level.load(&shape.template), level.load(&shape.slack));
    (cell.len() == shape.len) & (!fitting & first(shape.len) == 0)
}

/// Whether canonical digits, which a shape has passed, make a real date and hour. Leaves February 29 undecided.
#[inline(always)]
pub fn is_on_the_calendar(date: Span, has_time: bool) -> bool {
    const DAYS: [u8; 256] = {
        let mut days = [0; 256];
        days.split_at_mut(13).0.copy_from_slice(&[0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
        days
    };
    // One multiplication makes a number of each pair of digits in `MM-dd HH`.
    let digits = u64::from_le_bytes(*date.ahead(5)) & 0x0f0f_000f_0f00_0f0f;
    let [_, month, _, _, day, _, _, hour] = digits.wrapping_mul(10 << 8 | 1).to_le_bytes();
    day.wrapping_sub(1) < DAYS[usize::from(month)] && (hour < 24 || !has_time) && date.ahead(0) != b"0000"
}

/// For ISO 8601's `yyyy-MM-ddTHH:mm:ss`, with a `T` or a space: how much of the cell is canonical if its
/// `T` is made a space. That is all of it, or all but a `Z`.
#[inline(always)]
pub fn iso_len(level: impl Level, cell: Span) -> Option<usize> {
    const SECONDS_END: usize = 19;
    let (bytes, block, shape) = (cell.block(), level.load(cell.block()), &Shape::DATE_AND_TIME);
    let fitting = block.within(level.load(&shape.template), level.load(&shape.slack)) | block.equal(b'T') & 1 << 10;
    (!fitting & first(SECONDS_END) == 0).then_some(())?;
    let fraction = (block.digits() >> (SECONDS_END + 1)).trailing_ones() as usize;
    let end = SECONDS_END + if bytes[SECONDS_END] == b'.' && fraction > 0 { 1 + fraction } else { 0 };
    match *cell.bytes().get(end..)? {
        [] | [b'Z'] => Some(end),
        // The general way writes `-00:00` as `+00:00`.
        [b'-', b'0', b'0', ..] => None,
        [b'+' | b'-', tens @ b'0'..=b'1', ones @ b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']
            if [tens, ones] < *b"18" =>
        {
            Some(end + 6)
        }
        _ => None,
    }
}
