//! A date, a time or both, as a cell gave them: nothing is shifted, rounded or rolled over.

use super::scanner::Scanner;
use super::{Pen, Unfit, number};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub day: Option<Day>,
    pub time: Option<Time>,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Day {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Time {
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub fraction: Fraction,
}

/// A fraction of a second, which remembers how many digits it had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fraction {
    pub value: u64,
    pub digits: u8,
}

impl Fraction {
    pub const MOST_DIGITS: usize = 18;

    pub(super) fn scan(scan: &mut Scanner, width: std::ops::RangeInclusive<usize>) -> Option<Self> {
        let before = scan.0.len();
        Some(Self { value: scan.number(width)?, digits: (before - scan.0.len()) as u8 })
    }

    /// The first `digits` digits, filled out with zeros.
    pub fn leading(self, digits: u8) -> u64 {
        match digits.checked_sub(self.digits) {
            Some(more) => self.value * 10u64.pow(more.into()),
            None => self.value / 10u64.pow((self.digits - digits).into()),
        }
    }
}

impl Day {
    /// What stands in for the date of a time alone.
    pub const EPOCH: Self = Self { year: 1970, month: 1, day: 1 };

    pub fn civil(self) -> Result<jiff::civil::Date, Unfit> {
        (jiff::civil::Date::new(self.year as i16, self.month as i8, self.day as i8).ok())
            .filter(|_| self.year > 0)
            .ok_or("is not a day of the calendar; if it means null, add it to `nullFormat`")
    }
}

impl From<jiff::civil::Date> for Day {
    fn from(date: jiff::civil::Date) -> Self {
        Self { year: date.year().max(0) as u16, month: date.month() as u8, day: date.day() as u8 }
    }
}

impl Moment {
    /// The most that the canonical text takes.
    pub const ROOM: usize = "0000-00-00 00:00:00.+00:00".len() + Fraction::MOST_DIGITS;

    /// Reads the spellings that cannot be taken in two ways, canonical text among them.
    #[inline(always)]
    pub fn parse(cell: &[u8]) -> Result<Self, Unfit> {
        let mut scan = Scanner(cell);
        Self::scan(&mut scan).filter(|_| scan.0.is_empty()).ok_or_else(|| why_not_a_date(cell))?.checked()
    }

    #[inline(always)]
    fn scan(scan: &mut Scanner) -> Option<Self> {
        let time_alone = matches!(scan.0, [_, b':', ..] | [_, _, b':', ..]);
        let day = if time_alone { None } else { Some(scan_day(scan)?) };
        if scan.0.is_empty() {
            return Some(Self { day, ..Self::default() });
        }
        (time_alone || scan.byte(b'T') || scan.spaces()).then_some(())?;
        let mut time = Time { hour: scan.small(1)?, ..Time::default() };
        scan.byte(b':').then_some(())?;
        time.minute = scan.small(1)?;
        if scan.byte(b':') {
            time.second = scan.small(1)?;
            if scan.byte(b'.') {
                time.fraction = Fraction::scan(scan, 1..=Fraction::MOST_DIGITS)?;
            }
        } else if time_alone {
            return None;
        }
        scan.spaces();
        let offset = if scan.0.is_empty() { None } else { Some(scan_offset(scan)?) };
        Some(Self { day, time: Some(time), offset })
    }

    #[inline(always)]
    pub(super) fn checked(self) -> Result<Self, Unfit> {
        self.day.map(Day::civil).transpose()?;
        match self.time {
            Some(time) if time.hour > 23 || time.minute > 59 || time.second > 59 => {
                Err("is not a time of day; read the column as a `string` to keep it")
            }
            _ => Ok(self),
        }
    }

    /// Writes the canonical text: `yyyy-MM-dd HH:mm:ss.fraction+HH:mm`, as far as the cell had it.
    #[inline(always)]
    pub fn write(&self, pen: &mut Pen) {
        if let Some(Day { year, month, day }) = self.day {
            let ([a, b], [c, d]) = (two_digits((year / 100) as u8), two_digits((year % 100) as u8));
            let ([e, f], [g, h]) = (two_digits(month), two_digits(day));
            pen.extend(&[a, b, c, d, b'-', e, f, b'-', g, h]);
        }
        if let Some(time) = self.time {
            if self.day.is_some() {
                pen.push(b' ');
            }
            let ([a, b], [c, d], [e, f]) = (two_digits(time.hour), two_digits(time.minute), two_digits(time.second));
            pen.extend(&[a, b, b':', c, d, b':', e, f]);
            if time.fraction.digits > 0 {
                pen.push(b'.');
                pen.digits(time.fraction.value, time.fraction.digits.into());
            }
        }
        if let Some(offset) = self.offset {
            write_offset(offset, b":", pen);
        }
    }
}

#[inline(always)]
fn two_digits(value: u8) -> [u8; 2] {
    [b'0' + value / 10, b'0' + value % 10]
}

#[cold]
fn why_not_a_date(cell: &[u8]) -> Unfit {
    if number::is_plain(cell) {
        "is a number, not a date; digits such as yyyyMMddHHmmss need a `format`, epoch milliseconds are read as a \
         `long` and written as a `date`, and a spreadsheet's day numbers must be saved again as dates"
    } else {
        "is not a date that can be read without a `format` on its column, such as \"dd/MM/yyyy HH:mm\" \
         (or, if it means null, add it to `nullFormat`)"
    }
}

#[inline(always)]
fn scan_day(scan: &mut Scanner) -> Option<Day> {
    let year = scan.number(4..=4)? as u16;
    let (month, day);
    match *scan.0.first()? {
        b'0'..=b'9' => (month, day) = (scan.small(2)?, scan.small(2)?),
        mark @ (b'-' | b'/' | b'.') => {
            scan.byte(mark);
            month = scan.small(1)?;
            scan.byte(mark).then_some(())?;
            day = scan.small(1)?;
        }
        _ => {
            scan.word("年").then_some(())?;
            month = scan.small(1).filter(|_| scan.word("月"))?;
            day = scan.small(1).filter(|_| scan.word("日"))?;
        }
    }
    Some(Day { year, month, day })
}

/// `Z`, `+02`, `+0200` or `+02:00`.
pub(super) fn scan_offset(scan: &mut Scanner) -> Option<i32> {
    if scan.byte(b'Z') {
        return Some(0);
    }
    matches!(scan.0, [b'+' | b'-', ..]).then_some(())?;
    let negative = scan.sign();
    let hours = scan.small(2)?;
    let minutes = if scan.byte(b':') || matches!(scan.0, [b'0'..=b'9', ..]) { scan.small(2)? } else { 0 };
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    (minutes < 60 && seconds <= 18 * 3600).then_some(if negative { -seconds } else { seconds })
}

pub(super) fn write_offset(offset: i32, separator: &[u8], pen: &mut Pen) {
    let minutes = offset.unsigned_abs() / 60;
    pen.push(if offset < 0 { b'-' } else { b'+' });
    pen.digits(minutes / 60, 2);
    pen.extend(separator);
    pen.digits(minutes % 60, 2);
}
