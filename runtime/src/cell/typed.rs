//! The values in a row. Each is its canonical text, borrowed, under a type that says how to write it.

use super::Span;
use super::span::literal;

/// An `i64` as JSON writes it.
#[derive(Clone, Copy)]
pub struct Long<'a>(pub(crate) Span<'a>);

/// A JSON number, digit for digit as it was read.
#[derive(Clone, Copy)]
pub struct Double<'a>(pub(crate) Span<'a>);

/// `yyyy-MM-dd HH:mm:ss`, or either half, then any fraction and offset.
#[derive(Clone, Copy)]
pub struct Date<'a>(pub(crate) Span<'a>);

/// Any UTF-8.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub(crate) Span<'a>);

/// UTF-8 that JSON carries as base64.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub(crate) Span<'a>);

/// The casts that leave the text as it is.
macro_rules! relabel {
    ($($from:ident => $to:ident),*) => {$(
        impl<'a> From<$from<'a>> for $to<'a> {
            #[inline(always)]
            fn from(value: $from<'a>) -> Self {
                Self(value.0)
            }
        }
    )*};
}
relabel!(Long => Double, Long => Text, Double => Text, Date => Text, Text => Bytes);

impl From<bool> for Long<'_> {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self([literal!(b"0"), literal!(b"1")][usize::from(value)])
    }
}

impl From<bool> for Double<'_> {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Long::from(value).into()
    }
}

impl From<bool> for Text<'_> {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self([literal!(b"false"), literal!(b"true")][usize::from(value)])
    }
}
