//! The way of every cell that is not canonical: out of line, by the rules in [`crate::value`].

use super::{Scratch, Span};
use crate::value::{self, Moment, Pattern, Pen, Separators, Unfit, Zone, number};

/// A cell that needs more than a look, and where to put its text or its fault.
#[derive(Clone, Copy)]
pub struct Unusual<'a> {
    pub cell: Span<'a>,
    pub column: usize,
    pub scratch: &'a Scratch,
}

impl<'a> Unusual<'a> {
    /// Null for an empty cell, and for a dirty one.
    #[inline(always)]
    fn convert<T>(self, rule: impl FnOnce(&[u8]) -> Result<T, Unfit>) -> Option<T> {
        let text = Some(value::trim(self.cell.bytes())).filter(|text| !text.is_empty())?;
        rule(text).map_err(|why| self.scratch.fail(self.column, self.cell.bytes(), why)).ok()
    }

    fn integer(self, value: i64) -> Result<Span<'a>, Unfit> {
        self.scratch.write(number::LONG_ROOM, |pen| {
            pen.integer(value);
            Ok(())
        })
    }

    #[inline(always)]
    fn moment(self, moment: Moment) -> Span<'a> {
        let mut pen = Pen::new(self.scratch.room(Moment::ROOM));
        moment.write(&mut pen);
        pen.finish()
    }

    fn formatted(self, moment: Moment, pattern: &Pattern, zone: &Zone) -> Result<Span<'a>, Unfit> {
        self.scratch.write(pattern.room(), |pen| pattern.write(moment, zone, pen))
    }

    #[inline(never)]
    pub fn long(self, separators: &Separators) -> Option<Span<'a>> {
        self.convert(|text| self.integer(number::long(text, separators)?))
    }

    #[inline(never)]
    pub fn double(self, separators: &Separators) -> Option<Span<'a>> {
        self.convert(|text| self.scratch.write(text.len() + 1, |pen| number::double(text, separators, pen)))
    }

    #[inline(never)]
    pub fn boolean(self) -> Option<bool> {
        self.convert(value::boolean)
    }

    #[inline(never)]
    pub fn number_as_boolean(self, separators: &Separators) -> Option<bool> {
        self.convert(|text| match number::long(text, separators)? {
            number @ (0 | 1) => Ok(number == 1),
            _ => Err("is neither 0 nor 1, so it cannot be written as a `boolean`"),
        })
    }

    #[inline(never)]
    pub fn date(self, read: Option<&Pattern>) -> Option<Span<'a>> {
        self.convert(
            #[inline(always)]
            |text| Ok(self.moment(read_moment(text, read)?)),
        )
    }

    #[inline(never)]
    pub fn date_as_text(self, read: Option<&Pattern>, write: &Pattern, zone: &Zone) -> Option<Span<'a>> {
        self.convert(|text| self.formatted(read_moment(text, read)?, write, zone))
    }

    #[inline(never)]
    pub fn date_as_epoch(self, read: Option<&Pattern>, zone: &Zone) -> Option<Span<'a>> {
        self.convert(|text| self.integer(zone.epoch_millis(&read_moment(text, read)?)?))
    }

    #[inline(never)]
    pub fn epoch_as_date(self, separators: &Separators, write: Option<&Pattern>, zone: &Zone) -> Option<Span<'a>> {
        self.convert(|text| {
            let moment = zone.at_epoch_millis(number::long(text, separators)?)?;
            match write {
                Some(pattern) => self.formatted(moment, pattern, zone),
                None => Ok(self.moment(Moment { offset: None, ..moment })),
            }
        })
    }
}

#[inline(always)]
fn read_moment(text: &[u8], pattern: Option<&Pattern>) -> Result<Moment, Unfit> {
    match pattern {
        Some(pattern) => pattern.read(text),
        None => Moment::parse(text),
    }
}
