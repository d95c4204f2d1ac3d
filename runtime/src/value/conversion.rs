//! Which reader types go to which writer types, and how.

use super::{Pattern, Separators, Unfit, Zone};
use crate::cell::{Cell, Constant, Rules, Scratch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Long,
    Double,
    Boolean,
    String,
    Date,
    Bytes,
}

/// One side of a column: its type and, for a date, its `format`.
#[derive(Clone, Copy, Debug)]
pub struct Typed<'a> {
    pub kind: Type,
    pub pattern: Option<&'a Pattern>,
}

/// The one [`Cell`] method that reads and casts a column. Its result then only needs the writer's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    String,
    Long,
    Double,
    Boolean,
    Date,
    NumberAsBoolean,
    DateAsEpoch,
    EpochAsDate,
}

impl Conversion {
    /// `None` where there is no such cast.
    pub fn between(read: Type, write: Type) -> Option<Self> {
        use Type::*;
        Some(match (read, write) {
            (String | Bytes, String | Bytes) => Self::String,
            (Long | Double | String, Long) | (Long, Double | String) => Self::Long,
            (Double | String, Double) | (Double, String) => Self::Double,
            (Boolean | String, Boolean) | (Boolean, Long | Double | String) => Self::Boolean,
            (Date | String, Date) | (Date, String) => Self::Date,
            (Long | Double, Boolean) => Self::NumberAsBoolean,
            (Date, Long) => Self::DateAsEpoch,
            (Long, Date) => Self::EpochAsDate,
            _ => return None,
        })
    }

    /// Whether no cell at all could be converted without `timeZone`.
    pub fn needs_zone(self, read: Option<&Pattern>, write: Option<&Pattern>) -> bool {
        let has_offset = read.map(|pattern| pattern.has_offset() || pattern.says_utc());
        match (self, write) {
            (Self::EpochAsDate, _) => true,
            (Self::DateAsEpoch, _) => has_offset != Some(true),
            (Self::Date, Some(write)) => !write.says_utc() && has_offset == Some(!write.has_offset()),
            _ => false,
        }
    }
}

/// Reads a constant just as the job will. The error is worded to follow the value.
pub fn check_constant(text: &str, read: Typed, write: Typed, null_formats: &[&str], zone: &Zone) -> Result<(), Unfit> {
    let scratch = Scratch::default();
    let cell = Constant::new(text, Rules { null_formats, separators: Separators::PLAIN }, &scratch);
    match Conversion::between(read.kind, write.kind).ok_or("cannot be cast to the writer's type")? {
        Conversion::String => {}
        Conversion::Long => _ = cell.long(),
        Conversion::Double => _ = cell.double(),
        Conversion::Boolean => _ = cell.boolean(),
        Conversion::NumberAsBoolean => _ = cell.number_as_boolean(),
        Conversion::DateAsEpoch => _ = cell.date_as_epoch(read.pattern, zone),
        Conversion::EpochAsDate => match write.pattern {
            Some(pattern) => _ = cell.epoch_as_text(pattern, zone),
            None => _ = cell.epoch_as_date(zone),
        },
        Conversion::Date => match write.pattern {
            Some(pattern) => _ = cell.date_as_text(read.pattern, pattern, zone),
            None => _ = cell.date(read.pattern),
        },
    }
    scratch.take_fault().map_or(Ok(()), |fault| Err(fault.why))
}
