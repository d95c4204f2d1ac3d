//! Java date patterns. Generated code parses them in a `const`, so a job carries only the result.

mod read;
mod write;

use super::Shape;
use super::moment::Fraction;

const MOST_FIELDS: usize = 64;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Literal,
    Year,
    Month,
    MonthName,
    Day,
    DayOfYear,
    Weekday,
    Hour,
    ClockHour,
    HalfOfDay,
    Minute,
    Second,
    Fraction,
    /// `X`: `Z` for UTC.
    IsoOffset,
    /// `x` and `Z`: always digits.
    Offset,
}

impl Field {
    const fn is_number(self) -> bool {
        use Field::*;
        matches!(self, Year | Month | Day | DayOfYear | Hour | ClockHour | Minute | Second | Fraction)
    }
}

/// A field, with how often its letter is repeated or, for a literal, its byte.
pub(super) type Item = (Field, u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    items: [Item; MOST_FIELDS],
    len: usize,
    /// A bit for each kind of field in `items`.
    fields: u16,
    /// Set when every cell of the pattern has the same layout.
    pub shape: Option<Shape>,
    pub needs_json_escapes: bool,
}

impl Pattern {
    /// For generated code, whose patterns the compiler has checked.
    pub const fn new(text: &str) -> Self {
        match Self::parse(text) {
            Ok(pattern) => pattern,
            Err(why) => panic!("{}", why),
        }
    }

    pub const fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.as_bytes();
        let mut pattern = Self {
            items: [(Field::Literal, 0); MOST_FIELDS],
            len: 0,
            fields: 0,
            shape: None,
            needs_json_escapes: false,
        };
        let (mut at, mut quoted) = (0, false);
        while at < text.len() {
            let letter = text[at];
            let mut run = 1;
            while at + run < text.len() && text[at + run] == letter {
                run += 1;
            }
            let item = if letter == b'\'' && run == 1 {
                (quoted, at) = (!quoted, at + 1);
                continue;
            } else if quoted || !letter.is_ascii_alphabetic() {
                run = if letter == b'\'' { 2 } else { 1 };
                pattern.needs_json_escapes |= matches!(letter, ..b' ' | b'"' | b'\\');
                (Field::Literal, letter)
            } else {
                match field(letter, run) {
                    Ok(item) if pattern.has(item.0) => {
                        return Err("names a field twice; MM is the month and mm the minute");
                    }
                    Ok(item) => item,
                    Err(why) => return Err(why),
                }
            };
            if pattern.len == MOST_FIELDS {
                return Err("is longer than 64 fields and characters");
            }
            pattern.items[pattern.len] = item;
            pattern.len += 1;
            pattern.fields |= 1 << item.0 as u16;
            at += run;
        }
        if quoted {
            Err("has an unclosed ' quote")
        } else if pattern.fields & !(1 << Field::Literal as u16) == 0 {
            Err("has no date or time field")
        } else if pattern.has(Field::ClockHour) && !pattern.has(Field::HalfOfDay) {
            Err("has hh, the 12-hour clock, without `a` for AM or PM; use HH for 0 to 23")
        } else if pattern.has(Field::Minute) && !pattern.has_hour() && !pattern.has(Field::Second) {
            Err("has mm, the minute, without an hour; use MM for the month")
        } else if pattern.has(Field::DayOfYear) && pattern.has_month() {
            Err("has D, the day of the year, beside a month; use dd for the day of the month")
        } else if pattern.has(Field::Month)
            && pattern.has_hour()
            && (pattern.has(Field::Second) || !pattern.has(Field::Year) && !pattern.has(Field::Day))
            && !pattern.has(Field::Minute)
        {
            Err("has MM, the month, but no minute; use mm for the minute")
        } else {
            pattern.shape = Shape::of(pattern.items());
            Ok(pattern)
        }
    }

    /// Whether cells can be read with it: a pattern for writing may leave out more.
    pub fn check_readable(&self) -> Result<(), &'static str> {
        let has_day = self.has(Field::Day) || self.has(Field::DayOfYear);
        let runs_together = |pair: &[Item]| pair[0].0.is_number() && pair[1].0.is_number();
        let loose = |&(field, width): &Item| width == 1 && !matches!(field, Field::Year | Field::Fraction);
        if (self.has_month() || has_day || self.has(Field::Weekday)) && !self.has(Field::Year) {
            Err("has no year, which would have to be guessed")
        } else if self.has(Field::Day) && !self.has_month() {
            Err("has a day but no month; MM is the month and mm the minute")
        } else if self.has(Field::Minute) && !self.has_hour()
            || self.has(Field::Second) && !self.has(Field::Minute)
            || self.has(Field::Fraction) && !self.has(Field::Second)
            || (self.has(Field::HalfOfDay) || self.has_offset()) && !self.has_hour()
        {
            Err("leaves out part of the time; the whole is HH:mm:ss.SSS")
        } else if self.has(Field::Hour) && self.has(Field::ClockHour)
            || self.has(Field::Month) && self.has(Field::MonthName)
        {
            Err("names a field twice")
        } else if self.items().windows(2).any(|pair| runs_together(pair) && pair.iter().any(loose)) {
            Err("runs numbers of no fixed width together; double the letters, as in yyyyMMdd")
        } else {
            Ok(())
        }
    }

    pub const fn has_offset(&self) -> bool {
        self.has(Field::IsoOffset) || self.has(Field::Offset)
    }

    /// Whether it ends in a literal `'Z'` after a time, which says UTC as surely as an offset does.
    pub const fn says_utc(&self) -> bool {
        self.has_hour() && !self.has_offset() && matches!(self.items(), [.., (Field::Literal, b'Z')])
    }

    const fn has(&self, field: Field) -> bool {
        self.fields & (1 << field as u16) != 0
    }

    const fn has_hour(&self) -> bool {
        self.has(Field::Hour) || self.has(Field::ClockHour)
    }

    const fn has_month(&self) -> bool {
        self.has(Field::Month) || self.has(Field::MonthName)
    }

    const fn items(&self) -> &[Item] {
        self.items.split_at(self.len).0
    }
}

const fn field(letter: u8, run: usize) -> Result<Item, &'static str> {
    let field = match (letter, run) {
        (b'y', 1..=4) => Field::Year,
        (b'M', 1..=2) => Field::Month,
        (b'M', 3..=4) => Field::MonthName,
        (b'd', 1..=2) => Field::Day,
        (b'D', 1..=3) => Field::DayOfYear,
        (b'E', 1..=4) => Field::Weekday,
        (b'H', 1..=2) => Field::Hour,
        (b'h', 1..=2) => Field::ClockHour,
        (b'a', 1..=2) => Field::HalfOfDay,
        (b'm', 1..=2) => Field::Minute,
        (b's', 1..=2) => Field::Second,
        (b'S', 1..=Fraction::MOST_DIGITS) => Field::Fraction,
        (b'X', 1..=3) => Field::IsoOffset,
        (b'x', 1..=3) => Field::Offset,
        (b'Z', 1..=3) => return Ok((Field::Offset, 2)),
        (b'Y', _) => return Err("has Y, the week-based year, which is wrong around New Year; use yyyy"),
        (b'T', _) => return Err("has a bare T; put it in quotes: 'T'"),
        (b'z', _) => {
            return Err("has z, a zone name, and those are ambiguous; use XXX for an offset, or quote the text: 'GMT'");
        }
        _ => {
            return Err(
                "has a letter, or a run of one, that is not read; use y M d D E H h a m s S X x Z, and 'quote' other text",
            );
        }
    };
    Ok((field, run as u8))
}
