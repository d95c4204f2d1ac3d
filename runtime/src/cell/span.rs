//! What cells need of a [`Span`], beyond its few raw operations.

use super::Span;
use crate::simd::BLOCK;

impl<'a> Span<'a> {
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

    /// The first block, which runs into the padding when the text is shorter.
    #[inline(always)]
    pub fn block(self) -> &'a [u8; BLOCK] {
        self.ahead(0)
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
