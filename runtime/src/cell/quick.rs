//! Cells that are canonical once a few bytes are moved. `None` leaves a cell to the general way.

use super::{PADDING, Scratch, Span, canonical};
use crate::simd::{BLOCK, Level};
use crate::value::{Pattern, Rearrangement, Separators, Shape};

#[inline(always)]
pub fn long(level: impl Level, text: Span<'_>) -> Option<Span<'_>> {
    canonical::is_long(level, text).then_some(text)
}

/// A number less the spaces and zeros that pad it on the left, if there are some and more follows.
#[inline(always)]
pub fn unpadded(level: impl Level, text: Span<'_>) -> Option<Span<'_>> {
    let block = level.load(text.block());
    let spaces = block.equal(b' ').trailing_ones();
    let zeros = (block.equal(b'0') & block.digits() >> 1).unbounded_shr(spaces).trailing_ones();
    let padding = (spaces + zeros) as usize;
    (1..text.len()).contains(&padding).then(|| text.slice(padding, text.len()))
}

#[inline(always)]
pub fn double<'a>(level: impl Level, text: Span<'a>, separators: Separators, scratch: &'a Scratch) -> Option<Span<'a>> {
    let &[point] = separators.decimal.as_bytes() else { return None };
    if !canonical::is_double(level, text, point) {
        return None;
    }
    if point == b'.' {
        return Some(text);
    }
    // An exponent may lie beyond the block.
    (text.len() <= BLOCK).then_some(())?;
    let room = scratch.room(BLOCK);
    room[..BLOCK].copy_from_slice(&text.block().map(|byte| if byte == point { b'.' } else { byte }));
    Some(Span::new(room, text.len()))
}

#[inline(always)]
pub fn date<'a>(level: impl Level, text: Span<'a>, format: Option<&Pattern>, scratch: &'a Scratch) -> Option<Span<'a>> {
    const UTC: &[u8] = b"+00:00";
    match format {
        Some(pattern) => shaped(level, text, pattern.shape.as_ref()?, scratch),
        None if canonical::has_shape(level, text, &Shape::DATE_AND_TIME) => {
            canonical::is_on_the_calendar(text, true).then_some(text)
        }
        None if text.len() == Shape::DATE.len => shaped(level, text, &Shape::DATE, scratch),
        None => {
            let len = canonical::iso_len(level, text).filter(|_| canonical::is_on_the_calendar(text, true))?;
            let room = scratch.room(len + UTC.len());
            room[..PADDING].copy_from_slice(text.ahead::<PADDING>(0));
            room[10] = b' ';
            room[len..][..UTC.len()].copy_from_slice(UTC);
            Some(Span::new(room, if len < text.len() { len + UTC.len() } else { len }))
        }
    }
}

#[inline(always)]
fn shaped<'a>(level: impl Level, text: Span<'a>, shape: &Shape, scratch: &'a Scratch) -> Option<Span<'a>> {
    canonical::has_shape(level, text, shape).then_some(())?;
    let date =
        if shape.is_canonical { text } else { rearranged(level, text, &shape.reading, shape.canonical_len, scratch) };
    canonical::is_on_the_calendar(date, shape.canonical_len > Shape::DATE.len).then_some(date)
}

/// Writes a canonical date in a shape, unless it has too little for that, or an offset that may count.
#[inline(always)]
pub fn reshape<'a>(level: impl Level, date: Span<'a>, shape: &Shape, scratch: &'a Scratch) -> Option<Span<'a>> {
    if !(shape.canonical_len..=Shape::DATE_AND_TIME.len).contains(&date.len()) {
        return None;
    }
    Some(if shape.is_canonical {
        date.slice(0, shape.len)
    } else {
        rearranged(level, date, &shape.writing, shape.len, scratch)
    })
}

#[inline(always)]
fn rearranged<'a>(level: impl Level, text: Span, how: &Rearrangement, len: usize, scratch: &'a Scratch) -> Span<'a> {
    let room = scratch.room(BLOCK);
    room[..BLOCK]
        .copy_from_slice(&level.load(text.block()).rearrange(level.load(&how.sources), level.load(&how.fixed)));
    Span::new(room, len)
}
