//! Text in which each quote is doubled.

use super::Out;
use crate::cell::{Scratch, Span};
use crate::raw::SLACK;
use crate::simd::{Level, Stripe};

/// Tells the first quote of each pair from the second, stripe after stripe.
#[derive(Default)]
pub(super) struct Pairs {
    /// 1 if the last stripe ended within a pair.
    open: u64,
}

impl Pairs {
    #[inline(always)]
    pub fn firsts(&mut self, quotes: u64) -> u64 {
        const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let quotes = quotes & !self.open;
        // The subtraction borrows through each run that starts on an even bit, which shifts its alternation by one.
        let firsts = ((quotes << 1 | ODD).wrapping_sub(quotes) ^ ODD) & quotes;
        self.open = firsts >> 63;
        firsts
    }
}

/// Makes one quote of each two.
#[inline(always)]
pub fn undouble<'a>(level: impl Level, text: Span<'a>, quote: u8, scratch: &'a Scratch) -> Span<'a> {
    // Most quoted cells are short and hold no quote, which is not worth a call to find out.
    if Stripe::load(level, text.ahead(0)).equal(quote).trailing_zeros() as usize >= text.len() {
        return text;
    }
    level.call(
        #[inline(always)]
        move || {
            let room = scratch.room(text.len() + SLACK);
            let mut out = Out::new(room, level, scratch);
            let (capacity, mut pairs) = (out.room_left(), Pairs::default());
            out.rewrite(
                text,
                #[inline(always)]
                |stripe| pairs.firsts(stripe.equal(quote)),
                |_, _| {},
            );
            let len = capacity - out.room_left();
            Span::new(room, len)
        },
    )
}
