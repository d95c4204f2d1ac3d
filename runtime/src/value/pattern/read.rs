//! Reads a cell by a pattern: all of the cell, and nothing leniently.

use super::{Field, MONTHS, Pattern, WEEKDAYS};
use crate::value::Unfit;
use crate::value::moment::{Day, Fraction, Moment, Time, scan_offset};
use crate::value::scanner::Scanner;

const CHINESE_MONTHS: [&str; 12] =
    ["一月", "二月", "三月", "四月", "五月", "六月", "七月", "八月", "九月", "十月", "十一月", "十二月"];

/// `yy` means a year from this one to 99 after it. Java's window moves with the clock; ours must not.
const FIRST_TWO_DIGIT_YEAR: u16 = 1947;

struct Found {
    day: Day,
    time: Time,
    offset: Option<i32>,
    day_of_year: Option<i16>,
    weekday: Option<usize>,
    afternoon: Option<bool>,
}

impl Pattern {
    #[inline(always)]
    pub fn read(&self, cell: &[u8]) -> Result<Moment, Unfit> {
        let mut found = self.scan(cell).ok_or(
            "does not match its column's `format`; if it means null, add it to `nullFormat` \
             (headings are passed over with `skipHeader` and `skipLines`)",
        )?;
        if let Some(ordinal) = found.day_of_year {
            let date = found.day.civil()?.with().day_of_year(ordinal).build();
            found.day = date.map_err(|_| "is not a day of that year")?.into();
        }
        if let Some(weekday) = found.weekday
            && found.day.civil()?.weekday().to_monday_zero_offset() as usize != weekday
        {
            return Err("names the wrong day of the week for its date");
        }
        if let Some(afternoon) = found.afternoon {
            let hour = found.time.hour;
            if self.has(Field::ClockHour) && (1..=12).contains(&hour) {
                found.time.hour = hour % 12 + if afternoon { 12 } else { 0 };
            } else if self.has(Field::ClockHour) || afternoon != (hour >= 12) {
                return Err("has an hour that contradicts its AM or PM; in `format`, hh is 1 to 12 and HH is 0 to 23");
            }
        }
        let day = self.has(Field::Year).then_some(found.day);
        let offset = found.offset.or(self.says_utc().then_some(0));
        Moment { day, time: self.has_hour().then_some(found.time), offset }.checked()
    }

    #[inline(always)]
    fn scan(&self, cell: &[u8]) -> Option<Found> {
        let scan = &mut Scanner(cell);
        let mut found = Found {
            day: Day::EPOCH,
            time: Time::default(),
            offset: None,
            day_of_year: None,
            weekday: None,
            afternoon: None,
        };
        // The cell has lost its outer spaces, so the pattern's do not count.
        let mut items = self.items();
        while let [(Field::Literal, b' ' | b'\t'), rest @ ..] | [rest @ .., (Field::Literal, b' ' | b'\t')] = items {
            items = rest;
        }
        let is_number = |at: usize| items.get(at).is_some_and(|item| item.0.is_number());
        for (at, &(field, size)) in items.iter().enumerate() {
            // Numbers that touch are told apart only by their widths.
            let least = || if is_number(at.wrapping_sub(1)) || is_number(at + 1) { usize::from(size) } else { 1 };
            match field {
                Field::Literal if size == b' ' && items.get(at + 1) != Some(&(field, size)) => {
                    scan.spaces().then_some(())?
                }
                Field::Literal => scan.byte(size).then_some(())?,
                Field::Year if size == 2 => {
                    let digits = u16::from(scan.small(2)?);
                    found.day.year = FIRST_TWO_DIGIT_YEAR + (digits + 100 - FIRST_TWO_DIGIT_YEAR % 100) % 100;
                }
                Field::Year => found.day.year = scan.number(4..=4)? as u16,
                Field::Month => found.day.month = scan.small(least())?,
                Field::MonthName => {
                    let month = name(scan, &MONTHS).or_else(|| CHINESE_MONTHS.iter().position(|name| scan.word(name)));
                    found.day.month = month? as u8 + 1;
                }
                Field::Day => found.day.day = scan.small(least())?,
                Field::DayOfYear => found.day_of_year = Some(scan.number(least()..=3)? as i16),
                Field::Weekday => found.weekday = Some(name(scan, &WEEKDAYS)?),
                Field::Hour | Field::ClockHour => found.time.hour = scan.small(least())?,
                Field::HalfOfDay => {
                    found.afternoon =
                        Some(["AM", "PM", "上午", "下午"].iter().position(|word| scan.word(word))? % 2 == 1);
                }
                Field::Minute => found.time.minute = scan.small(least())?,
                Field::Second => found.time.second = scan.small(least())?,
                Field::Fraction => {
                    let most = if is_number(at + 1) { size.into() } else { Fraction::MOST_DIGITS };
                    found.time.fraction = Fraction::scan(scan, least()..=most)?;
                }
                Field::IsoOffset | Field::Offset => found.offset = Some(scan_offset(scan)?),
            }
        }
        scan.0.is_empty().then_some(found)
    }
}

/// Takes an English name, whole or by its first three letters.
#[inline(always)]
fn name(scan: &mut Scanner, names: &[&str]) -> Option<usize> {
    let folded = |[a, b, c]: [u8; 3]| u32::from_le_bytes([a, b, c, 0]) | 0x20_2020;
    let (&head, rest) = scan.0.split_first_chunk()?;
    let is_head = |name: &&str| name.as_bytes().first_chunk().is_some_and(|&name| folded(name) == folded(head));
    // Names come at random, so all are compared, with no branch.
    let found = names
        .iter()
        .enumerate()
        .fold(0u32, |bits, (at, name)| bits | u32::from(is_head(name)) << at)
        .checked_ilog2()?;
    scan.0 = rest;
    if rest.first().is_some_and(u8::is_ascii_alphabetic) {
        scan.word(&names[found as usize][3..]);
    }
    Some(found as usize)
}
