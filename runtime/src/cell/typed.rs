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
pub struct Text<'a> {
    pub(crate) span: Span<'a>,
    pub(crate) holds: Holds,
}

/// What is known of a text's bytes, that may spare its writer some work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Anything,
    /// Each `"` twice, as in CSV. JSON has only to make a `\` of the first.
    DoubledQuotes,
    /// Nothing that JSON escapes.
    NoEscapes,
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub(crate) fn new(span: Span<'a>) -> Self {
        Self { span, holds: Holds::Anything }
    }
}

/// UTF-8 that JSON carries as base64.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub(crate) Span<'a>);

macro_rules! as_text {
    ($($kind:ident),*) => {$(
        impl<'a> From<$kind<'a>> for Text<'a> {
            #[inline(always)]
            fn from(value: $kind<'a>) -> Self {
                Self { span: value.0, holds: Holds::NoEscapes }
            }
        }
    )*};
}
as_text!(Long, Double, Date);

impl<'a> From<Long<'a>> for Double<'a> {
    #[inline(always)]
    fn from(value: Long<'a>) -> Self {
        Self(value.0)
    }
}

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
        Self { span: [literal!(b"false"), literal!(b"true")][usize::from(value)], holds: Holds::NoEscapes }
    }
}
