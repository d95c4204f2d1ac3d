//! Tells, in a few vector instructions, that a cell is in its output form already.
//!
//! A `false` decides nothing: the cell goes to [`crate::value`], which holds the rules.

use super::Span;
use crate::simd::{BLOCK, Level, first};
use crate::value::Shape;

#[inline(always)]
pub fn is_long(level: impl Level, cell: Span) -> bool {
    let (block, len) = (cell.block(), cell.len());
    let sign = usize::from(block[0] == b'-');
    let end = (!(level.load(block).digits() | sign as u32)).trailing_zeros() as usize;
    let digits = len.wrapping_sub(sign);
    let no_leading_zero = (block[sign] != b'0') | (len == 1);
    if !((end >= len) & no_leading_zero) {
        return false;
    }
    // Equally long runs of digits compare as their numbers do.
    digits.wrapping_sub(1) < 18 || digits == 19 && block[sign..][..19] <= b"9223372036854775807"[..]
}

/// For a decimal separator of `point`, which is then all that may need mending.
#[inline(always)]
pub fn is_double(level: impl Level, cell: Span, point: u8) -> bool {
    let (block, len) = (cell.block(), cell.len());
    if len.wrapping_sub(1) >= BLOCK - 1 {
        return false;
    }
    let vector = level.load(block);
    let sign = u32::from(block[0] == b'-');
    let inside = first(len);
    let digits = vector.digits() & inside;
    let mut others = inside & !digits & !sign;
    // One point, with a digit on each side, may be the first of the other bytes.
    let points = vector.equal(point) & (digits << 1) & (digits >> 1);
    others &= !(points & others & others.wrapping_neg());
    let leading = 1 << sign;
    let leading_zero = vector.equal(b'0') & (digits >> 1) & leading;
    if digits & leading & !leading_zero == 0 {
        return false;
    }
    // An exponent of two digits cannot take so few digits out of a double's range.
    others == 0 || {
        let at = others.trailing_zeros() as usize;
        let exponent = cell.bytes().get(at..).unwrap_or_default();
        matches!(
            exponent,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', b'0'..=b'9']
                | [b'e' | b'E', b'+' | b'-' | b'0'..=b'9', b'0'..=b'9']
                | [b'e' | b'E', b'0'..=b'9']
        )
    }
}

/// The common spellings of a boolean, without a branch on which one it is.
#[inline(always)]
pub fn boolean(cell: Span) -> Option<bool> {
    let letters = u64::from_le_bytes(*cell.ahead(0)) | 0x20_2020_2020;
    let is_true = (cell.len() == 4) & (letters as u32 == u32::from_le_bytes(*b"true"));
    let is_false = (cell.len() == 5) & (letters << 24 == u64::from_le_bytes(*b"\0\0\0false"));
    let is_digit = (cell.len() == 1) & (cell.block()[0] & !1 == b'0');
    (is_true | is_false | is_digit).then_some(is_true | (cell.block()[0] == b'1'))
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
