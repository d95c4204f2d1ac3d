//! What a cell of each type may hold: every rule, once, in plain code.
//!
//! Values stay text from input to output. These functions check a cell and write its canonical
//! text; [`crate::cell`] skips them for a cell that is canonical already.

mod calm;
mod conversion;
mod moment;
pub mod number;
mod pattern;
mod pen;
mod scanner;
mod shape;
mod zone;

pub use conversion::{Conversion, Type, Typed, check_constant};
pub use moment::Moment;
pub use number::Separators;
pub use pattern::Pattern;
pub use pen::Pen;
pub use shape::{Rearrangement, Shape};
pub use zone::Zone;

/// Why a cell does not fit, worded to follow the value: `"1.9"` *is not a whole number*.
pub type Unfit = &'static str;

/// Drops the outer spaces and tabs, which every type but string ignores.
pub fn trim(mut cell: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] | [rest @ .., b' ' | b'\t'] = cell {
        cell = rest;
    }
    cell
}

/// The words for false and for true, in any letter case.
pub const BOOLEANS: [[&[u8]; 5]; 2] = [[b"0", b"f", b"n", b"false", b"no"], [b"1", b"t", b"y", b"true", b"yes"]];

pub fn boolean(cell: &[u8]) -> Result<bool, Unfit> {
    let found = BOOLEANS.iter().position(|words| words.iter().any(|word| word.eq_ignore_ascii_case(cell)));
    found
        .map(|value| value == 1)
        .ok_or("is not a boolean (true, false, t, f, yes, no, y, n, 1 or 0); if it means null, add it to `nullFormat`")
}
