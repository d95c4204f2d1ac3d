//! Text that can be loaded a whole vector at a time, with no check on where it ends.

use crate::simd::{BLOCK, STRIPE};

/// How many readable bytes follow every span. They may hold anything.
pub const PADDING: usize = STRIPE;

/// The text together with its padding.
#[derive(Clone, Copy)]
pub struct Span<'a>(&'a [u8]);

impl<'a> Span<'a> {
    /// `buffer[start..end]`. The buffer must go on for `PADDING` bytes.
    #[inline(always)]
    pub fn within(buffer: &'a [u8], start: u32, end: u32) -> Self {
        Self(&buffer[start as usize..][..end.wrapping_sub(start) as usize + PADDING])
    }

    /// The first `len` bytes of a buffer that goes on for `PADDING` more.
    #[inline(always)]
    pub const fn new(buffer: &'a [u8], len: usize) -> Self {
        Self(buffer.split_at(len + PADDING).0)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len() - PADDING
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn unless_empty(self) -> Option<Self> {
        std::hint::select_unpredictable(self.is_empty(), None, Some(self))
    }

    /// The text or else `other`, without a branch.
    #[inline(always)]
    pub fn or(text: Option<Self>, other: Self) -> Self {
        std::hint::select_unpredictable(text.is_some(), text, Some(other)).unwrap_or(other)
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.0[..self.len()]
    }

    #[inline(always)]
    pub fn padded(self) -> &'a [u8] {
        self.0
    }

    /// The first block, which runs into the padding when the text is shorter.
    #[inline(always)]
    pub fn block(self) -> &'a [u8; BLOCK] {
        self.ahead(0)
    }

    /// The `N` bytes from `at`, which must not be past the end of the text.
    #[inline(always)]
    pub fn ahead<const N: usize>(self, at: usize) -> &'a [u8; N] {
        const { assert!(N <= PADDING) };
        self.0[at..].first_chunk().expect("a span is padded")
    }

    #[inline(always)]
    pub fn slice(self, start: usize, end: usize) -> Self {
        Self(&self.0[start..end + PADDING])
    }

    /// Without outer spaces and tabs.
    #[inline]
    pub fn trim(self) -> Self {
        let start = self.bytes().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.slice(start, start + crate::value::trim(&self.bytes()[start..]).len())
    }
}

/// A span of a short literal.
macro_rules! literal {
    ($text:literal) => {
        const {
            const BUFFER: [u8; $text.len() + $crate::cell::PADDING] = {
                let mut buffer = [0; _];
                buffer.split_at_mut($text.len()).0.copy_from_slice($text);
                buffer
            };
            $crate::cell::Span::new(&BUFFER, $text.len())
        }
    };
}
pub(crate) use literal;
