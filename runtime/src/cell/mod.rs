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
pub(crate) use typed::Holds;
pub use typed::{Bytes, Date, Double, Long, Text};

pub use crate::raw::{PADDING, Span};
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

    #[inline(always)]
    pub(crate) fn unless_null(self, text: Span<'_>) -> Option<Span<'_>> {
        for null in self.null_formats {
            if null.as_bytes() == text.bytes() {
                return None;
            }
        }
        Some(text)
    }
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
        self.bytes().map(|bytes| Text::new(bytes.0))
    }

    #[inline(always)]
    fn bytes(self) -> Option<Bytes<'a>> {
        self.rules().unless_null(self.text()?).map(Bytes)
    }

    #[inline(always)]
    fn long(self) -> Option<Long<'a>> {
        number(
            self,
            #[inline(always)]
            |level, text| quick::long(level, text),
            |unusual| unusual.long(&self.rules().separators),
        )
        .map(Long)
    }

    #[inline(always)]
    fn double(self) -> Option<Double<'a>> {
        number(
            self,
            #[inline(always)]
            |level, text| quick::double(level, text, self.rules().separators, self.scratch()),
            |unusual| unusual.double(&self.rules().separators),
        )
        .map(Double)
    }

    #[inline(always)]
    fn boolean(self) -> Option<bool> {
        read(
            self,
            #[inline(always)]
            |_, text| canonical::boolean(text).map(Some),
            |unusual| unusual.boolean(),
        )
    }

    #[inline(always)]
    fn number_as_boolean(self) -> Option<bool> {
        read(self, |_, _| None, |unusual| unusual.number_as_boolean(&self.rules().separators))
    }

    #[inline(always)]
    fn date(self, format: Option<&Pattern>) -> Option<Date<'a>> {
        read(
            self,
            #[inline(always)]
            |level, text| quick::date(level, text, format, self.scratch()).map(Some),
            |unusual| unusual.date(format),
        )
        .map(Date)
    }

    /// A date, in the writer's `format`.
    #[inline(always)]
    fn date_as_text(self, format: Option<&Pattern>, write: &Pattern, zone: &Zone) -> Option<Text<'a>> {
        read(
            self,
            #[inline(always)]
            |level, text| {
                let shape = write.shape.as_ref()?;
                quick::reshape(level, quick::date(level, text, format, self.scratch())?, shape, self.scratch())
                    .map(Some)
            },
            |unusual| unusual.date_as_text(format, write, zone),
        )
        .map(|span| formatted(span, write))
    }

    #[inline(always)]
    fn date_as_epoch(self, format: Option<&Pattern>, zone: &Zone) -> Option<Long<'a>> {
        read(self, |_, _| None, |unusual| unusual.date_as_epoch(format, zone)).map(Long)
    }

    #[inline(always)]
    fn epoch_as_date(self, zone: &Zone) -> Option<Date<'a>> {
        read(self, |_, _| None, |unusual| unusual.epoch_as_date(&self.rules().separators, None, zone)).map(Date)
    }

    /// Epoch milliseconds, as a date in the writer's `format`.
    #[inline(always)]
    fn epoch_as_text(self, write: &Pattern, zone: &Zone) -> Option<Text<'a>> {
        read(self, |_, _| None, |unusual| unusual.epoch_as_date(&self.rules().separators, Some(write), zone))
            .map(|span| formatted(span, write))
    }
}

/// Tries the `quick` way, which gives `None` when it cannot tell, and else the `general` one.
#[inline(always)]
fn read<'a, C: Cell<'a>, T>(
    cell: C,
    quick: impl FnOnce(C::Level, Span<'a>) -> Option<Option<T>>,
    general: impl FnOnce(Unusual<'a>) -> Option<T>,
) -> Option<T> {
    let text = cell.bytes()?.0;
    if let Some(level) = cell.level() {
        match quick(level, text) {
            Some(value) => return value,
            None if text.is_empty() => return None,
            None => std::hint::cold_path(),
        }
    }
    general(Unusual { cell: text, column: cell.column(), scratch: cell.scratch() })
}

/// The same for a number, where the `quick` way is tried again without the padding that fixed-width exports have.
#[inline(always)]
fn number<'a, C: Cell<'a>>(
    cell: C,
    quick: impl Fn(C::Level, Span<'a>) -> Option<Span<'a>>,
    general: impl FnOnce(Unusual<'a>) -> Option<Span<'a>>,
) -> Option<Span<'a>> {
    read(
        cell,
        #[inline(always)]
        |level, mut text| loop {
            if let Some(number) = quick(level, text) {
                return Some(number.unless_empty());
            }
            std::hint::cold_path();
            text = quick::unpadded(level, text)?;
        },
        general,
    )
}

#[inline(always)]
fn formatted<'a>(span: Span<'a>, pattern: &Pattern) -> Text<'a> {
    Text { span, holds: if pattern.needs_json_escapes { Holds::Anything } else { Holds::NoEscapes } }
}
