//! Longs and doubles worked out another way: by rewriting the text, and the standard library's parsers.
//!
//! Each gives the JSON for a cell, or `None` where it is dirty.

use jobc_runtime::value::Separators;

pub fn long(cell: &str, separators: Separators) -> Option<String> {
    let Some(cell) = not_empty(cell) else { return Some("null".into()) };
    let Parts { sign, whole, fraction, exponent } = Parts::of(cell, separators)?;
    let digits = whole.clone() + fraction;
    if digits.bytes().all(|digit| digit == b'0') {
        return Some("0".into());
    }
    // Moves the point by the exponent. Beyond the added zeros, the number would be too large anyway.
    let power = if exponent.is_empty() { 0 } else { exponent[1..].parse::<i32>().ok()? };
    let digits = digits + &"0".repeat(20);
    let (before, after) = digits.split_at_checked(whole.len().checked_add_signed(power as isize)?)?;
    after.bytes().all(|digit| digit == b'0').then_some(())?;
    Some(format!("{sign}{before}").parse::<i64>().ok()?.to_string())
}

pub fn double(cell: &str, separators: Separators) -> Option<String> {
    let Some(cell) = not_empty(cell) else { return Some("null".into()) };
    let Parts { sign, whole, fraction, exponent } = Parts::of(cell, separators)?;
    let (whole, point) = (whole.trim_start_matches('0'), if fraction.is_empty() { "" } else { "." });
    let json = format!("{sign}{whole:0>1}{point}{fraction}{exponent}");
    serde_json::from_str::<serde::de::IgnoredAny>(&json).unwrap();
    let (value, is_zero) = (json.parse::<f64>().unwrap(), whole.is_empty() && fraction.trim_matches('0').is_empty());
    (value.is_finite() && (value == 0.0) == is_zero).then_some(json)
}

fn not_empty(cell: &str) -> Option<&str> {
    Some(cell.trim_matches([' ', '\t'])).filter(|cell| !cell.is_empty())
}

struct Parts<'a> {
    sign: &'a str,
    whole: String,
    fraction: &'a str,
    exponent: &'a str,
}

impl<'a> Parts<'a> {
    fn of(cell: &'a str, Separators { decimal, thousands }: Separators) -> Option<Self> {
        let unsigned = cell.strip_prefix(['+', '-']).unwrap_or(cell);
        let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
        let groups: Vec<_> = if thousands.is_empty() { vec![whole] } else { whole.split(thousands).collect() };
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
            && (!(1..=3).contains(&first.len()) || first.starts_with('0') || rest.iter().any(|group| group.len() != 3))
        {
            return None;
        }
        let whole = groups.concat();
        (whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())).then_some(())?;
        format!("{whole}.{fraction}{exponent}").parse::<f64>().ok()?;
        Some(Self { sign: if cell.starts_with('-') { "-" } else { "" }, whole, fraction, exponent })
    }
}
