//! From a reader's cell to a row's value: the calls that generated code makes for each column.
//!
//! A cell that is canonical already is checked and borrowed. Any other takes the general way.

mod canonical;
mod constant;
mod general;
mod quick;
mod scratch;
mod span;
mod typed;

pub use constant::Constant;
pub use scratch::{Fault, Scratch};
pub(crate) use span::literal;
pub use span::{PADDING, Span};
pub use typed::{Bytes, Date, Double, Long, Text};

use crate::simd::Level;
use crate::value::{Pattern, Separators, Zone};
use general::Unusual;

/// The reader's keys that bear on every cell.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'a> {
    pub null_formats: &'a [&'a str],
    pub separators: Separators<'a>,
}

impl Rules<'_> {
    pub const PLAIN: Self = Self { null_formats: &[], separators: Separators::PLAIN };
}

/// One cell, not yet looked at. Each way to read it gives `None` for null, and for a dirty cell,
/// whose fault it notes in the [`Scratch`].
pub trait Cell<'a>: Copy {
    type Level: Level;

    /// `None` for a cell that is read only once, where vectors would gain nothing.
    fn level(self) -> Option<Self::Level>;
    fn rules(self) -> Rules<'a>;
    fn scratch(self) -> &'a Scratch;
    /// The number under which its faults are noted.
    fn column(self) -> usize;
    /// Its text, free of quotes and escapes; `None` where the format itself says null.
    fn text(self) -> Option<Span<'a>>;

    #[inline(always)]
    fn string(self) -> Option<Text<'a>> {
        read(
            self,
            #[inline(always)]
            |_, _, text| Some(Some(text)),
            |_, unusual| Some(unusual.cell),
        )
        .map(Text)
    }

    #[inline(always)]
    fn long(self) -> Option<Long<'a>> {
        read(
            self,
            #[inline(always)]
            |_, level, text| canonical::is_long(level, text).then_some(text.unless_empty()),
            |cell, unusual| unusual.long(&cell.rules().separators),
        )
        .map(Long)
    }

    #[inline(always)]
    fn double(self) -> Option<Double<'a>> {
        read(
            self,
            #[inline(always)]
            |cell, level, text| {
                quick::double(level, text, cell.rules().separators, cell.scratch()).map(Span::unless_empty)
            },
            |cell, unusual| unusual.double(&cell.rules().separators),
        )
        .map(Double)
    }

    #[inline(always)]
    fn boolean(self) -> Option<bool> {
        read(
            self,
            #[inline(always)]
            |_, _, text| canonical::boolean(text).map(Some),
            |_, unusual| unusual.boolean(),
        )
    }

    #[inline(always)]
    fn number_as_boolean(self) -> Option<bool> {
        read(self, |_, _, _| None, |cell, unusual| unusual.number_as_boolean(&cell.rules().separators))
    }

    #[inline(always)]
    fn date(self, format: Option<&Pattern>) -> Option<Date<'a>> {
        read(
            self,
            #[inline(always)]
            move |cell, level, text| quick::date(level, text, format, cell.scratch()).map(Some),
            move |_, unusual| unusual.date(format),
        )
        .map(Date)
    }

    /// A date, in the writer's `format`.
    #[inline(always)]
    fn date_as_text(self, format: Option<&Pattern>, write: &Pattern, zone: &Zone) -> Option<Text<'a>> {
        read(
            self,
            #[inline(always)]
            move |cell, level, text| {
                let shape = write.shape.as_ref()?;
                quick::reshape(quick::date(level, text, format, cell.scratch())?, shape, cell.scratch()).map(Some)
            },
            move |_, unusual| unusual.date_as_text(format, write, zone),
        )
        .map(Text)
    }

    #[inline(always)]
    fn date_as_epoch(self, format: Option<&Pattern>, zone: &Zone) -> Option<Long<'a>> {
        read(self, |_, _, _| None, move |_, unusual| unusual.date_as_epoch(format, zone)).map(Long)
    }

    #[inline(always)]
    fn epoch_as_date(self, zone: &Zone) -> Option<Date<'a>> {
        read(self, |_, _, _| None, move |cell, unusual| unusual.epoch_as_date(&cell.rules().separators, None, zone))
            .map(Date)
    }

    /// Epoch milliseconds, as a date in the writer's `format`.
    #[inline(always)]
    fn epoch_as_text(self, write: &Pattern, zone: &Zone) -> Option<Text<'a>> {
        read(
            self,
            |_, _, _| None,
            move |cell, unusual| unusual.epoch_as_date(&cell.rules().separators, Some(write), zone),
        )
        .map(Text)
    }
}

/// Tries the `quick` way, which gives `None` when it cannot tell, and else the `general` one.
///
/// Both are handed the cell rather than capture it, so that an outlined call passes it in registers.
#[inline(always)]
fn read<'a, C: Cell<'a>, T>(
    cell: C,
    quick: impl FnOnce(C, C::Level, Span<'a>) -> Option<Option<T>>,
    general: impl FnOnce(C, Unusual<'a>) -> Option<T>,
) -> Option<T> {
    let general =
        move |cell: C, text| general(cell, Unusual { cell: text, column: cell.column(), scratch: cell.scratch() });
    let Some(level) = cell.level() else { return general(cell, not_null(cell)?) };
    level.step(
        #[inline(always)]
        move || {
            let text = not_null(cell)?;
            match quick(cell, level, text) {
                Some(value) => value,
                None if text.is_empty() => None,
                None => {
                    std::hint::cold_path();
                    general(cell, text)
                }
            }
        },
    )
}

#[inline(always)]
fn not_null<'a>(cell: impl Cell<'a>) -> Option<Span<'a>> {
    let text = cell.text()?;
    for null in cell.rules().null_formats {
        if null.as_bytes() == text.bytes() {
            return None;
        }
    }
    Some(text)
}
