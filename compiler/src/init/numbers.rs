//! How a file writes its numbers, and which digits are no number at all.

use jobc_runtime::params::words;
use jobc_runtime::value::{Pen, Separators, number};

use super::dates;
use super::draft::{Choice, Keys, shown};

/// Of two that read as many columns, the earlier wins.
const CONVENTIONS: [Separators; 8] = [
    Separators::PLAIN,
    Separators { decimal: ",", thousands: "" },
    Separators { decimal: ".", thousands: "," },
    Separators { decimal: ",", thousands: "." },
    Separators { decimal: ",", thousands: " " },
    Separators { decimal: ",", thousands: "\u{a0}" },
    Separators { decimal: ",", thousands: "\u{202f}" },
    Separators { decimal: ".", thousands: "'" },
];
/// A receiver that reads JSON numbers as floats changes any longer integer.
const MOST_DIGITS: usize = 15;
/// Words in the name of a column whose digits are a code.
const CODE_WORDS: [&str; 10] =
    ["phone", "telephone", "tel", "mobile", "fax", "zip", "zipcode", "postal", "postcode", "isbn"];
const CHINESE_CODE_WORDS: [&str; 4] = ["电话", "電話", "手机", "邮编"];

fn is_number(cell: &str, separators: &Separators) -> bool {
    let mut room = vec![0; cell.len() + 1];
    number::double(cell.as_bytes(), separators, &mut Pen::new(&mut room)).is_ok()
}

fn are_numbers(cells: &[&str], separators: &Separators) -> bool {
    cells.iter().all(|cell| is_number(cell, separators))
}

pub fn is_any_number(cell: &str) -> bool {
    CONVENTIONS.iter().any(|separators| is_number(cell, separators))
}

/// The convention that reads the most columns, unless another with the other decimal mark reads as many.
pub fn separators(columns: &[Vec<&str>], keys: &mut Keys) -> Separators<'static> {
    let readable = |separators: &Separators| {
        let read: Vec<_> = columns.iter().filter(|cells| are_numbers(cells, separators)).collect();
        // Points and spaces also group the digits of IP addresses and phone numbers, so only a fraction proves them.
        let has_mark = read.iter().copied().flatten().any(|cell| cell.contains(separators.decimal));
        if has_mark || separators.decimal == Separators::PLAIN.decimal { read.len() } else { 0 }
    };
    let scores = CONVENTIONS.map(|separators| readable(&separators));
    let best = scores.iter().max();
    let mut winners = CONVENTIONS.into_iter().zip(&scores).filter(|&(_, score)| Some(score) == best).map(|it| it.0);
    let first = winners.next().unwrap_or(Separators::PLAIN);
    if first == Separators::PLAIN || winners.any(|other| other.decimal != first.decimal) {
        return Separators::PLAIN;
    }
    keys.note(format!("The sample's numbers are written like 1{}234{}5.", first.thousands, first.decimal));
    if first.decimal != Separators::PLAIN.decimal {
        keys.set("decimalSeparator", first.decimal);
    }
    if !first.thousands.is_empty() {
        keys.set("thousandsSeparator", first.thousands);
    }
    first
}

/// `None` unless the cells are all numbers, by one convention or another.
pub fn choose(label: &str, cells: &[&str], separators: &Separators) -> Option<Choice> {
    let example = shown(cells.iter().find(|cell| cell.contains([',', '.'])).or(cells.first())?);
    if !are_numbers(cells, separators) {
        return CONVENTIONS.iter().any(|other| are_numbers(cells, other)).then(|| {
            Choice::STRING.noting(format!(
                "The sample does not prove how to read {example}. For a number, change this type and give the reader \
                 \"decimalSeparator\" or \"thousandsSeparator\", which hold for all of its columns."
            ))
        });
    }
    let is_whole = |cell: &&str| !cell.contains(separators.decimal) && !cell.contains(['e', 'E']);
    if let Some(why) = cells.iter().find_map(|cell| why_a_code(cell, is_whole(cell))) {
        return Some(Choice::STRING.noting(why));
    }
    Some(if !cells.iter().all(is_whole) {
        let grouped = Separators { decimal: ",", thousands: "." };
        match *separators == Separators::PLAIN && are_numbers(cells, &grouped) && example.contains('.') {
            true => Choice::of("double").noting(format!(
                "The point in {example} is read as a decimal point. If it groups thousands, give the reader \
                 \"thousandsSeparator\": \".\" and \"decimalSeparator\": \",\"."
            )),
            false => Choice::of("double"),
        }
    } else if names_a_code(label) {
        Choice::STRING.noting("By its name a code, so its digits are kept as text.")
    } else if cells.iter().all(|cell| cell.starts_with(['1', '2']) && dates::is_any_date(cell)) {
        Choice::of("long").noting("If these are days written as yyyyMMdd, make this a \"date\".")
    } else {
        Choice::of("long")
    })
}

fn why_a_code(cell: &str, is_whole: bool) -> Option<String> {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    let why = match cell.trim_start_matches(['+', '-']).as_bytes() {
        [b'0', b'0'..=b'9', ..] => "a number would lose the leading zero of",
        _ if is_whole && digits > 6 && cell.starts_with('+') => "a number would lose the + of",
        _ if is_whole && digits > MOST_DIGITS => "many receivers would round a number as long as",
        _ => return None,
    };
    Some(format!("Kept as text: {why} {}.", shown(cell)))
}

fn names_a_code(label: &str) -> bool {
    let words = words(label);
    // `PostCode` is two words.
    let mut runs = words.windows(1).chain(words.windows(2)).map(<[String]>::concat);
    runs.any(|run| CODE_WORDS.contains(&&*run)) || CHINESE_CODE_WORDS.iter().any(|word| label.contains(word))
}
