//! Longs and doubles, read as decimal text. No digit ever passes through a float.

use super::scanner::Scanner;
use super::{Pen, Unfit};

/// The most that the text of a long takes.
pub const LONG_ROOM: usize = 20;
/// So many digits always fit in a long.
pub const SAFE_DIGITS: u8 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separators<'a> {
    pub decimal: &'a str,
    /// Empty when digits are not grouped.
    pub thousands: &'a str,
}

impl Separators<'_> {
    pub const PLAIN: Self = Self { decimal: ".", thousands: "" };
}

/// The parts of a number, as the cell has them.
struct Decimal<'a> {
    negative: bool,
    /// May hold thousands separators.
    whole: &'a [u8],
    fraction: &'a [u8],
    /// From the `e` on.
    exponent: &'a [u8],
}

impl<'a> Decimal<'a> {
    #[inline(always)]
    fn parse(cell: &'a [u8], separators: &Separators) -> Result<Self, Unfit> {
        let mut scan = Scanner(cell);
        let negative = scan.sign();
        let unsigned = scan.0;
        let first = scan.digits();
        while scan.word(separators.thousands) {
            if !matches!(first, [b'1'..=b'9', rest @ ..] if rest.len() < 3) || scan.digits().len() != 3 {
                return Err("is not in groups of three digits; check `thousandsSeparator` and `decimalSeparator`");
            }
        }
        let whole = &unsigned[..unsigned.len() - scan.0.len()];
        let fraction = if scan.word(separators.decimal) { scan.digits() } else { &[] };
        let exponent = scan.0;
        let exponent_is_whole = !scan.word("e") || {
            scan.sign();
            !scan.digits().is_empty()
        };
        if scan.0.is_empty() && exponent_is_whole && whole.len() + fraction.len() > 0 {
            Ok(Self { negative, whole, fraction, exponent })
        } else {
            Err(why_not_a_number(cell))
        }
    }

    fn whole_digits(&self) -> impl DoubleEndedIterator<Item = u8> + Clone {
        self.whole.iter().copied().filter(u8::is_ascii_digit)
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> + Clone {
        self.whole_digits().chain(self.fraction.iter().copied())
    }

    /// The power of ten, capped far beyond what any record's digits could make up for.
    fn power(&self) -> i64 {
        let mut scan = Scanner(self.exponent.get(1..).unwrap_or_default());
        let negative = scan.sign();
        let size = scan.0.iter().fold(0, |size: i64, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
        if negative { -size } else { size }
    }
}

#[cold]
fn why_not_a_number(cell: &[u8]) -> Unfit {
    let numeric = |byte: &u8| byte.is_ascii_digit() || b"+-.,' ".contains(byte) || !byte.is_ascii();
    if cell.iter().any(u8::is_ascii_digit) && cell.iter().all(numeric) {
        "is not a number as written; `decimalSeparator` and `thousandsSeparator` say how the file writes numbers"
    } else {
        "is not a number; if it means null, add it to `nullFormat` \
         (headings are passed over with `skipHeader` and `skipLines`, and a row of totals with `errorLimit`)"
    }
}

pub(super) fn is_plain(cell: &[u8]) -> bool {
    Decimal::parse(cell, &Separators::PLAIN).is_ok()
}

/// Any spelling of an exact `i64`.
pub fn long(cell: &[u8], separators: &Separators) -> Result<i64, Unfit> {
    const TOO_BIG: Unfit = "does not fit in a long (64 bits); read the column as a `double` or a `string`";
    let number = Decimal::parse(cell, separators)?;
    if number.fraction.is_empty() && number.exponent.is_empty() && number.whole.len() <= SAFE_DIGITS.into() {
        let size = number.whole_digits().fold(0, |size, digit| size * 10 + i64::from(digit - b'0'));
        return Ok(if number.negative { -size } else { size });
    }
    let count = number.digits().count();
    let zeros = number.digits().rev().take_while(|&digit| digit == b'0').count();
    if zeros == count {
        return Ok(0);
    }
    let scale = number.power() + zeros as i64 - number.fraction.len() as i64;
    if scale < 0 {
        return Err("is not a whole number; read the column as a `double`");
    }
    let size = (number.digits().take(count - zeros))
        .try_fold(0u64, |size, digit| size.checked_mul(10)?.checked_add(u64::from(digit - b'0')))
        .and_then(|size| size.checked_mul(10u64.checked_pow(scale.try_into().ok()?)?))
        .ok_or(TOO_BIG)?;
    if number.negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() }.ok_or(TOO_BIG)
}

/// Writes the same digits as a JSON number, in at most one byte more than the cell.
pub fn double(cell: &[u8], separators: &Separators, pen: &mut Pen) -> Result<(), Unfit> {
    let number = Decimal::parse(cell, separators)?;
    if number.negative {
        pen.push(b'-');
    }
    let mut whole = number.whole_digits().skip_while(|&digit| digit == b'0');
    pen.push(whole.next().unwrap_or(b'0'));
    whole.for_each(|digit| pen.push(digit));
    if !number.fraction.is_empty() {
        pen.push(b'.');
    }
    number.fraction.iter().chain(number.exponent).for_each(|&byte| pen.push(byte));
    let near_the_limits = cell.len() > 200 || number.power().abs() > 99;
    if near_the_limits { check_range(&number) } else { Ok(()) }
}

/// Refuses what the receiver would read as infinity, or as zero when it is not.
#[cold]
fn check_range(number: &Decimal) -> Result<(), Unfit> {
    let significant = number.digits().skip_while(|&digit| digit == b'0');
    let power = number.power() - number.fraction.len() as i64 + significant.clone().count() as i64;
    let digits: String = significant.take(800).map(char::from).collect();
    let in_range = format!("0.{digits}e{power}").parse().is_ok_and(|value: f64| value.is_finite() && value != 0.0);
    if digits.is_empty() || in_range {
        Ok(())
    } else {
        Err("is beyond a double's range; read the column as a `string`")
    }
}
