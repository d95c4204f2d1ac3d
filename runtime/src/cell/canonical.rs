//! Tells, in a few vector instructions, that a cell is in its output form already.
//!
//! A `false` decides nothing: the cell goes to [`crate::value`], which holds the rules.

use super::Span;
use crate::simd::{BLOCK, Level, first};
use crate::value::Shape;

/// An empty cell passes too, here and for a double: nulls come at random, so a branch on them is costly.
#[inline(always)]
pub fn is_long(level: impl Level, cell: Span) -> bool {
    let (block, len) = (cell.block(), cell.len());
    let sign = usize::from(block[0] == b'-');
    let end = (!(level.load(block).digits() | sign as u32)).trailing_zeros() as usize;
    if !((end >= len) & ((block[sign] != b'0') | (len == 1))) {
        return false;
    }
    len.wrapping_sub(2 * sign) < 18 || {
        // Digits compare as their numbers do, and `i64::MAX` begins with these.
        let (digits, start) = (len.wrapping_sub(sign), u64::from_be_bytes(std::array::from_fn(|at| block[sign + at])));
        (digits == 18) | (digits == 19) & (start < u64::from_be_bytes(*b"92233720"))
    }
}

/// For a decimal separator of `point`, which is then all that may need mending.
#[inline(always)]
pub fn is_double(level: impl Level, cell: Span, point: u8) -> bool {
    if cell.len() >= BLOCK {
        return false;
    }
    let (block, inside) = (level.load(cell.block()), first(cell.len()));
    let digits = block.digits() & inside;
    let (before_digit, after_digit) = (digits >> 1, digits << 1);
    let sign = block.equal(b'-') & before_digit & 1;
    let leading_zero = block.equal(b'0') & before_digit & (sign + 1);
    let others = inside ^ digits ^ sign;
    // One point, with a digit on each side, may be the first of the other bytes.
    let others = others & !(block.equal(point) & before_digit & after_digit & others.wrapping_neg());
    others | leading_zero == 0 || {
        // An exponent of two digits cannot take so few digits out of a double's range.
        let at = others.trailing_zeros() as usize;
        let exponent = match cell.bytes().get(at..) {
            Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) => exponent,
            _ => return false,
        };
        leading_zero == 0
            && after_digit >> at & 1 == 1
            && matches!(exponent, [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'])
    }
}

/// The common spellings of a boolean, without a branch on which one it is.
#[inline(always)]
pub fn boolean(cell: Span) -> Option<bool> {
    /// By length: the bits that must match, and what they must be. No text of another length can match.
    static WORDS: [(u64, u64); 8] = {
        let mut words = [(0, 1); 8];
        words[1] = (0xfe, b'0' as u64);
        words[4] = (0xdfdf_dfdf, u64::from_le_bytes(*b"TRUE\0\0\0\0"));
        words[5] = (0xdf_dfdf_dfdf, u64::from_le_bytes(*b"FALSE\0\0\0"));
        words
    };
    let (bytes, (mask, word)) = (u64::from_le_bytes(*cell.ahead(0)), WORDS[cell.len().min(7)]);
    (bytes & mask == word).then_some((cell.len() == 4) | (bytes as u8 == b'1'))
}

#[inline(always)]
pub fn has_shape(level: impl Level, cell: Span, shape: &Shape) -> bool {
    let fitting = level.load(cell.block()).within(level.load(&shape.template), level.load(&shape.slack));
    (cell.len() == shape.len) & (!fitting & first(shape.len) == 0)
}

/// Whether canonical digits make a real date, and time if `len` has one. Leaves February 29 undecided.
#[inline(always)]
pub fn is_on_the_calendar(text: &[u8; BLOCK], len: usize) -> bool {
    /// Indexed by the low five bits of a month's two digits, read as hexadecimal.
    const LAST_DAY: [u8; 32] = {
        let days = [0, 0x31, 0x28, 0x31, 0x30, 0x31, 0x30, 0x31, 0x31, 0x30, 0, 0, 0, 0, 0, 0, 0x31, 0x30, 0x31];
        let mut table = [0; 32];
        table.split_at_mut(days.len()).0.copy_from_slice(&days);
        table
    };
    let pair = |at: usize| text[at] << 4 | text[at + 1] & 0xf;
    let month = pair(5);
    let date = (month < 0x13) & (pair(8).wrapping_sub(1) < LAST_DAY[usize::from(month & 31)]) & (text[..4] != *b"0000");
    date & (len == 10 || (pair(11) < 0x24) & (text[14] < b'6') & (text[17] < b'6'))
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
