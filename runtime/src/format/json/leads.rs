//! The text that led to each value of the last record, such as `, "name":`. Most records repeat it, and to compare
//! it is several times quicker than to parse it again.

use std::cell::Cell;
use std::ops::Range;

use crate::cell::Span;
use crate::simd::{BLOCK, Level, first};

/// Later keys share the places of the first ones.
const MOST_KEYS: usize = 512;

/// By the key's number in its record.
pub struct Leads {
    leads: [Cell<Lead>; MOST_KEYS],
    places: [Cell<usize>; MOST_KEYS],
}

#[derive(Clone, Copy)]
struct Lead {
    text: [u8; BLOCK],
    /// A bit for each of its bytes.
    mask: u32,
    len: u8,
    key: (u8, u8),
    /// How it may stand: `Some(true)` first in its object, with no comma; `None` nowhere.
    is_first: Option<bool>,
}

impl Default for Leads {
    fn default() -> Self {
        const NONE: Lead = Lead { text: [0; _], mask: 0, len: 0, key: (0, 0), is_first: None };
        Self { leads: [const { Cell::new(NONE) }; _], places: [const { Cell::new(0) }; _] }
    }
}

impl Leads {
    /// The key and the lead's length, if `text` repeats the lead of key number `number`.
    #[inline(always)]
    pub fn recall<'a>(
        &self,
        level: impl Level,
        (number, is_first): (usize, bool),
        text: &'a [u8; BLOCK],
    ) -> Option<(&'a [u8], usize)> {
        let lead = self.leads[number % MOST_KEYS].get();
        let repeats =
            lead.is_first == Some(is_first) && !level.load(text).same(level.load(&lead.text)) & lead.mask == 0;
        repeats.then_some((text.get(lead.key.0.into()..lead.key.1.into())?, lead.len.into()))
    }

    /// Where a [`Tree`](super::Tree) last found the key of that number.
    #[inline(always)]
    pub fn place(&self, number: usize) -> &Cell<usize> {
        &self.places[number % MOST_KEYS]
    }

    /// Notes a lead that has been parsed, with a `key` in it that has no escapes.
    #[inline(always)]
    pub fn learn(&self, (number, is_first): (usize, bool), lead: Span, key: Range<usize>) {
        if lead.len() <= BLOCK {
            let (text, mask, len, key) =
                (*lead.block(), first(lead.len()), lead.len() as u8, (key.start as u8, key.end as u8));
            self.leads[number % MOST_KEYS].set(Lead { text, mask, len, key, is_first: Some(is_first) });
        }
    }
}
