//! A cursor over a cell, for the number and date parsers.

use std::ops::RangeInclusive;

pub struct Scanner<'a>(pub &'a [u8]);

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn byte(&mut self, byte: u8) -> bool {
        let found = self.0.first() == Some(&byte);
        self.0 = &self.0[usize::from(found)..];
        found
    }

    /// Takes `word`, in any letter case. The empty word is never found.
    #[inline(always)]
    pub fn word(&mut self, word: &str) -> bool {
        match self.0.split_at_checked(word.len()) {
            Some((head, rest)) if !word.is_empty() && head.eq_ignore_ascii_case(word.as_bytes()) => {
                self.0 = rest;
                true
            }
            _ => false,
        }
    }

    pub fn spaces(&mut self) -> bool {
        let found = self.byte(b' ');
        while self.byte(b' ') {}
        found
    }

    /// Takes an optional sign, and says whether it was a minus.
    #[inline(always)]
    pub fn sign(&mut self) -> bool {
        !self.byte(b'+') && self.byte(b'-')
    }

    #[inline(always)]
    pub fn digits(&mut self) -> &'a [u8] {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_digit()).count());
        digits
    }

    /// Takes a number of as many digits as there are, within `width`.
    #[inline(always)]
    pub fn number(&mut self, width: RangeInclusive<usize>) -> Option<u64> {
        let (mut value, mut taken) = (0, 0);
        while taken < *width.end()
            && let Some(digit @ b'0'..=b'9') = self.0.get(taken)
        {
            value = value * 10 + u64::from(digit - b'0');
            taken += 1;
        }
        self.0 = &self.0[taken..];
        (taken >= *width.start()).then_some(value)
    }

    /// A field of a date: `least` to two digits.
    #[inline(always)]
    pub fn small(&mut self, least: usize) -> Option<u8> {
        match *self.0 {
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ref rest @ ..] => {
                self.0 = rest;
                Some((tens - b'0') * 10 + (ones - b'0'))
            }
            _ => self.number(least..=1).map(|value| value as u8),
        }
    }
}
