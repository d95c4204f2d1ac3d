//! Finds the commas between an array's elements, 64 bytes at a time. The row loop checks the elements themselves.

use super::SEPARATOR;
use super::grammar::Broken;
use crate::simd::{Kernel, Level, STRIPE, Stripe, prefix_parity};

/// Where a scan has got to.
pub struct Elements {
    /// Otherwise there is one record, which the first comma ends.
    in_array: bool,
    depth: u64,
    in_string: bool,
    after_backslash: bool,
    /// Something other than white space has come since the last comma.
    has_value: bool,
    /// The scan has stopped for good, at the records' end or at a fault.
    stopped: Option<Option<Broken>>,
}

impl Elements {
    pub fn new(in_array: bool) -> Self {
        Self { in_array, depth: 0, in_string: false, after_backslash: false, has_value: false, stopped: None }
    }

    /// The bytes that a backslash escapes, among the first `len`.
    #[inline(always)]
    fn escaped(&mut self, backslashes: u64, len: usize) -> u64 {
        let mut escaped = u128::from(self.after_backslash);
        let mut rest = backslashes & !escaped as u64;
        while rest != 0 {
            let backslash = rest & rest.wrapping_neg();
            escaped |= u128::from(backslash) << 1;
            rest &= !(backslash | backslash << 1);
        }
        self.after_backslash = escaped >> len & 1 == 1;
        escaped as u64
    }
}

/// Replaces those commas in `text`. Gives how much of it holds records and, if less than all, any fault there.
pub struct Scan<'a> {
    pub elements: &'a mut Elements,
    pub text: &'a mut [u8],
}

impl Kernel for Scan<'_> {
    type Output = (usize, Option<Broken>);

    #[inline(always)]
    fn run<L: Level>(self, level: L) -> Self::Output {
        let Self { elements: state, text } = self;
        if let Some(broken) = state.stopped {
            return (0, broken);
        }
        let end = memchr::memchr(SEPARATOR, text);
        let mut at = 0;
        for bytes in text.split_at_mut(end.unwrap_or(text.len())).0.chunks_mut(STRIPE) {
            let stripe = match bytes.first_chunk() {
                Some(whole) => Stripe::load(level, whole),
                None => Stripe::load(level, &std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(b' '))),
            };
            let quotes = stripe.equal(b'"') & !state.escaped(stripe.equal(b'\\'), bytes.len());
            let outside = !(prefix_parity(quotes) ^ 0u64.wrapping_sub(state.in_string.into()));
            state.in_string = outside >> 63 == 0;
            let (opening, closing) = (stripe.either(b'{', b'[') & outside, stripe.either(b'}', b']') & outside);
            let (commas, mut solid) = (stripe.equal(b',') & outside, !stripe.at_most(b' '));
            let mut ahead = u64::MAX;
            loop {
                let events = ahead & (opening | closing | if state.depth == 0 { commas } else { 0 });
                if events == 0 {
                    break;
                }
                let (event, place) = (events & events.wrapping_neg(), events.trailing_zeros() as usize);
                ahead = !(event | (event - 1));
                if event & opening != 0 {
                    state.depth += 1;
                } else if state.depth > 0 {
                    state.depth -= 1;
                } else {
                    let has_value = std::mem::take(&mut state.has_value) || solid & (event - 1) != 0;
                    if !has_value || event & closing != 0 || !state.in_array {
                        let broken = (!has_value).then_some("a value");
                        state.stopped = Some(broken);
                        return (at + place, broken);
                    }
                    bytes[place] = SEPARATOR;
                    solid &= ahead;
                }
            }
            state.has_value |= solid != 0;
            at += bytes.len();
        }
        let broken = match end {
            Some(_) => Some("no control character"),
            None => (at == 0 && !state.has_value).then_some("a value"),
        };
        state.stopped = broken.map(Some);
        (at, broken)
    }
}
