//! The fixed layout of a pattern such as `dd.MM.yyyy`: reading or writing it only moves digits.

use super::pattern::{Field, Item};

const CANONICAL: &[u8; 19] = b"0000-00-00 00:00:00";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub len: usize,
    /// The pattern's text, with `0` for each digit.
    pub template: [u8; 32],
    /// How far each byte may lie above the template's.
    pub slack: [u8; 32],
    /// From the pattern's text to the canonical text, and back.
    pub reading: Rearrangement,
    pub writing: Rearrangement,
    /// The length of the canonical text: a date, or a date and a time.
    pub canonical_len: usize,
    /// The pattern's text is the canonical text.
    pub is_canonical: bool,
}

impl Shape {
    pub const DATE: Self = super::Pattern::new("yyyy-MM-dd").shape.unwrap();
    pub const DATE_AND_TIME: Self = super::Pattern::new("yyyy-MM-dd HH:mm:ss").shape.unwrap();

    /// Where each of `places` is in the canonical text.
    const CANONICAL_PLACES: [usize; 6] = [0, 5, 8, 11, 14, 17];

    pub(super) const fn of(mut items: &[Item]) -> Option<Self> {
        let (mut template, mut slack, mut places, mut len) = ([0; 32], [0; 32], [None; 6], 0);
        while let [item, rest @ ..] = items {
            let (place, width) = match *item {
                (Field::Literal, b'Z') if rest.is_empty() => return None,
                (Field::Literal, _) => (None, 1),
                (Field::Year, 4) => (Some(0), 4),
                (Field::Month, 2) => (Some(1), 2),
                (Field::Day, 2) => (Some(2), 2),
                (Field::Hour, 2) => (Some(3), 2),
                (Field::Minute, 2) => (Some(4), 2),
                (Field::Second, 2) => (Some(5), 2),
                _ => return None,
            };
            let end = len + width;
            if end >= 32 {
                return None;
            }
            if let Some(place) = place {
                places[place] = Some(len as u8);
            }
            while len < end {
                (template[len], slack[len]) = if place.is_some() { (b'0', 9) } else { (item.1, 0) };
                len += 1;
            }
            if matches!(item.0, Field::Minute | Field::Second) {
                slack[len - 2] = 5;
            }
            items = rest;
        }
        let canonical_len = match places {
            [Some(_), Some(_), Some(_), None, None, None] => 10,
            [Some(_), Some(_), Some(_), Some(_), _, _] => 19,
            _ => return None,
        };
        let mut is_canonical = len == canonical_len
            && matches!(places, [Some(0), Some(5), Some(8), None | Some(11), None | Some(14), None | Some(17)]);
        let mut at = 0;
        while is_canonical && at < len {
            is_canonical = template[at] == CANONICAL[at] && (slack[at] > 0) == (CANONICAL[at] == b'0');
            at += 1;
        }
        let (mut reading, mut writing) = (Rearrangement::onto(CANONICAL), Rearrangement::onto(&template));
        let mut field = 0;
        while field < places.len() {
            if let Some(here) = places[field] {
                let (here, there, width) =
                    (here as usize, Self::CANONICAL_PLACES[field], if field == 0 { 4 } else { 2 });
                reading.take(here, there, width);
                writing.take(there, here, width);
            }
            field += 1;
        }
        Some(Self { len, template, slack, reading, writing, canonical_len, is_canonical })
    }
}

/// Each byte of the result is the text's byte at that place in `sources`, or else that of `fixed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rearrangement {
    pub sources: [u8; 32],
    pub fixed: [u8; 32],
}

impl Rearrangement {
    const fn onto(text: &[u8]) -> Self {
        let mut fixed = [0; 32];
        fixed.split_at_mut(text.len()).0.copy_from_slice(text);
        Self { sources: [u8::MAX; 32], fixed }
    }

    const fn take(&mut self, from: usize, to: usize, mut width: usize) {
        while width > 0 {
            width -= 1;
            (self.sources[to + width], self.fixed[to + width]) = ((from + width) as u8, 0);
        }
    }
}
