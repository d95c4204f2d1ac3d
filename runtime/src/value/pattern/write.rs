//! Writes a moment by a pattern.

use super::{Field, MONTHS, Pattern, WEEKDAYS};
use crate::value::moment::{Day, Fraction, Moment, write_offset};
use crate::value::{Pen, Unfit, Zone};

impl Pattern {
    /// The most that `write` takes: a byte an item, and what each field can add to that.
    pub const fn room(&self) -> usize {
        self.len + 48 + Fraction::MOST_DIGITS
    }

    /// What the moment lacks is written as 1970-01-01 or as midnight.
    pub fn write(&self, moment: Moment, zone: &Zone, pen: &mut Pen) -> Result<(), Unfit> {
        let moment = match moment.offset {
            // Dropping an offset would change the instant, so it is given on the clock that the pattern implies.
            Some(_) if self.says_utc() => Zone::utc().localise(&moment)?,
            Some(_) if !self.has_offset() => zone.localise(&moment)?,
            _ => moment,
        };
        let (day, time) = (moment.day.unwrap_or(Day::EPOCH), moment.time.unwrap_or_default());
        for &(field, size) in self.items() {
            let mut number = |value: u16| pen.digits(value, usize::from(size).max(value.max(1).ilog10() as usize + 1));
            let name = |name: &'static str| &name.as_bytes()[..if size < 4 { 3 } else { name.len() }];
            match field {
                Field::Literal => pen.push(size),
                Field::Year => pen.digits(day.year, if size == 2 { 2 } else { 4 }),
                Field::Month => number(day.month.into()),
                Field::MonthName => pen.extend(name(MONTHS[usize::from(day.month) - 1])),
                Field::Day => number(day.day.into()),
                Field::DayOfYear => number(day.civil()?.day_of_year() as u16),
                Field::Weekday => pen.extend(name(WEEKDAYS[day.civil()?.weekday().to_monday_zero_offset() as usize])),
                Field::Hour => number(time.hour.into()),
                Field::ClockHour => number(((time.hour + 11) % 12 + 1).into()),
                Field::HalfOfDay => pen.extend(if time.hour < 12 { b"AM" } else { b"PM" }),
                Field::Minute => number(time.minute.into()),
                Field::Second => number(time.second.into()),
                Field::Fraction => pen.digits(time.fraction.leading(size), size.into()),
                Field::IsoOffset | Field::Offset => match zone.offset_of(&moment)? {
                    0 if field == Field::IsoOffset => pen.push(b'Z'),
                    offset if offset % 60 != 0 => {
                        return Err("is from a time when the job's `timeZone` was not whole minutes from UTC");
                    }
                    offset if size == 1 && offset % 3600 == 0 => {
                        pen.push(if offset < 0 { b'-' } else { b'+' });
                        pen.digits(offset.unsigned_abs() / 3600, 2);
                    }
                    offset => write_offset(offset, if size == 3 { b":" } else { b"" }, pen),
                },
            }
        }
        Ok(())
    }
}
