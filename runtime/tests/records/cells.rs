//! Strings, numbers and booleans. Every reading here also holds the fast paths equal to the general one.

use base64::Engine;
use fastrand::Rng;
use jobc_runtime::prelude::{Rules, Separators};
use jobc_runtime::value::{Conversion, Type};

use crate::checks::cells::{Call, SEPARATORS, check_number, read};
use crate::{for_seeds, jumble, pick, slip};

const DIRTY: &str = "dirty";

fn shown(call: Call, rules: Rules, cell: &str) -> String {
    read(call, rules, cell).unwrap_or(DIRTY.into())
}

fn any_number(rng: &mut Rng, Separators { decimal, thousands }: Separators) -> String {
    let digits = |rng: &mut Rng| {
        let most = pick(rng, &[1, 3, 3, 10, 20, 35, 330]);
        jumble(rng, &["0", "0", "1", "5", "9"], most)
    };
    let whole = match rng.u8(..6) {
        0 => (i128::from(i64::MAX) + rng.i128(-2..=2) * 10i128.pow(rng.u32(..18))).to_string(),
        1 => rng.u32(..1200).to_string() + &jumble(rng, &[&format!("{thousands}000"), &format!("{thousands}125")], 6),
        _ => digits(rng),
    };
    let fraction = if rng.bool() { String::new() } else { decimal.to_owned() + &digits(rng) };
    let power = pick(rng, &[3, 3, 20, 110, 330, u64::MAX]);
    let exponent = format!("{}{}", pick(rng, &["e", "E", "e+", "e-", "E-0"]), rng.u64(power - power.min(30)..power));
    [pick(rng, &["", "", "-", "+"]), &whole, &fraction, pick(rng, &["", "", &exponent])].concat()
}

#[test]
fn numbers_equal_an_independent_reading() {
    for_seeds(4000, |rng| {
        let separators = if rng.bool() { Separators::PLAIN } else { pick(rng, &SEPARATORS) };
        let number = any_number(rng, separators);
        check_number(&number, separators);
        check_number(&slip(rng, &number, &["0", "-", "+", ".", ",", "e", " ", "\t", "/", ":", "１"]), separators);
    });
}

#[test]
fn every_short_number_equals_an_independent_reading() {
    let mut texts = vec![String::new()];
    for _ in 0..5 {
        texts = texts.iter().flat_map(|text| "01-.e".chars().map(move |next| format!("{text}{next}"))).collect();
        texts.iter().for_each(|text| check_number(text, Separators::PLAIN));
    }
}

#[test]
fn so_does_a_number_of_every_length_around_a_vectors() {
    for (separators, len) in SEPARATORS.into_iter().flat_map(|separators| (1..70).map(move |len| (separators, len))) {
        for (lead, exponent) in [("", ""), ("-", "e5"), (" 00", "e-83")] {
            check_number(&format!("{lead}1{}{}{exponent}", separators.decimal, "7".repeat(len)), separators);
            check_number(&format!("{lead}{}1{exponent}", "0".repeat(len)), separators);
        }
    }
}

#[test]
fn longs_and_doubles() {
    let same = |cell| (cell, cell, cell);
    let only_double = |cell| (cell, DIRTY, cell);
    let cases = [
        ("", "null", "null"),
        (" \t", "null", "null"),
        (" 5\t", "5", "5"),
        ("+5", "5", "5"),
        ("007", "7", "7"),
        ("-0", "0", "-0"),
        ("-0.0", "0", "-0.0"),
        ("1.0", "1", "1.0"),
        ("5.", "5", "5"),
        ("1e3", "1000", "1e3"),
        ("1E+3", "1000", "1E+3"),
        ("1.5e1", "15", "1.5e1"),
        (".5", DIRTY, "0.5"),
    ];
    let exact = ["9223372036854775807", "-9223372036854775808", "9007199254740993"].map(same);
    let fractions = ["1.9", "-1.9", "-0.5", "0.10", "1e-3", "0.1234567890123456789012"].map(only_double);
    let large = ["9223372036854775808", "-9223372036854775809", "1.7976931348623157e308", "5e-324"].map(only_double);
    let neither = "1e400 1e-400 1.8e308 NaN nan Infinity -Infinity inf 1,000 1,5 1_000 5% 0x1F 0x1p3 1d 1f 1L 1e . - --5 \
                   +-5 1e9999999999 true null \\N １２ ١٢";
    let neither = neither.split(' ').map(|cell| (cell, DIRTY, DIRTY));
    for (cell, long, double) in cases.into_iter().chain(exact).chain(fractions).chain(large).chain(neither) {
        assert_eq!([Call::Long, Call::Double].map(|call| shown(call, Rules::PLAIN, cell)), [long, double], "{cell:?}");
    }
}

#[test]
fn separators_are_read_in_groups_of_three() {
    let rules = Rules { separators: Separators { decimal: ",", thousands: "." }, ..Rules::PLAIN };
    let cases = [("1.234,5", DIRTY, "1234.5"), ("-1.234.567", "-1234567", "-1234567"), ("1234,0", "1234", "1234.0")];
    let misgrouped =
        ["1.5", "1.2345", "1234.567", "0.123", ".123", "1,234.5", "1..234"].map(|cell| (cell, DIRTY, DIRTY));
    for (cell, long, double) in cases.into_iter().chain(misgrouped) {
        assert_eq!([Call::Long, Call::Double].map(|call| shown(call, rules, cell)), [long, double], "{cell:?}");
    }
}

#[test]
fn booleans() {
    const TRUE: [&str; 5] = ["true", "t", "yes", "y", "1"];
    const FALSE: [&str; 5] = ["false", "f", "no", "n", "0"];
    for_seeds(1500, |rng| {
        let word = pick(rng, &[TRUE, FALSE].concat()).chars();
        let word: String = word.map(|letter| if rng.bool() { letter.to_ascii_uppercase() } else { letter }).collect();
        let other = rng.char('\0'..='\x7f').to_string();
        for cell in [slip(rng, &word, &[" ", "\t", &other, &other]), word] {
            let expected = match &*cell.trim_matches([' ', '\t']).to_lowercase() {
                "" => "null",
                word if TRUE.contains(&word) => "true",
                word if FALSE.contains(&word) => "false",
                _ => DIRTY,
            };
            assert_eq!(shown(Call::Boolean, Rules::PLAIN, &cell), expected, "{cell:?}");
        }
    });
    for (cell, expected) in [("1", "true"), ("0.0", "false"), ("2", DIRTY), ("0.5", DIRTY), ("true", DIRTY)] {
        assert_eq!(shown(Call::NumberAsBoolean, Rules::PLAIN, cell), expected, "{cell:?}");
    }
}

#[test]
fn strings_and_bytes_parse_back() {
    for_seeds(1000, |rng| {
        let (other, plain) = (rng.char('\0'..='\u{ff}').to_string(), "x".repeat(rng.usize(..70)));
        let cell = jumble(rng, &["\"", "\\", "\n", " ", "😀", "\u{2028}", &other, &other, &plain, &plain], 6);
        let back = |call| serde_json::from_str::<String>(&shown(call, Rules::PLAIN, &cell)).unwrap();
        assert_eq!(back(Call::String), cell);
        assert_eq!(base64::engine::general_purpose::STANDARD.decode(back(Call::Bytes)).unwrap(), cell.as_bytes());
    });
}

#[test]
fn null_formats_match_whole_cells() {
    let rules = Rules { null_formats: &["\\N", "-1"], ..Rules::PLAIN };
    for call in [Call::String, Call::Long, Call::Double, Call::Boolean, Call::Date(None)] {
        assert_eq!(["\\N", "-1"].map(|cell| shown(call, rules, cell)), ["null"; 2], "{call:?}");
    }
    for cell in ["", "\\n", " \\N", "-10"] {
        assert_eq!(shown(Call::String, rules, cell), format!("{cell:?}"));
    }
}

#[test]
fn a_reason_names_the_key_that_would_read_the_cell() {
    let cases = [
        (Call::Double, "1,5", "`decimalSeparator`"),
        (Call::Long, "1,000", "`thousandsSeparator`"),
        (Call::Long, "1.9", "`double`"),
        (Call::Long, "N/A", "`nullFormat`"),
        (Call::Long, "id", "`skipHeader`"),
        (Call::Date(None), "03/04/2024", "`format`"),
        (Call::Date(None), "1711357614000", "`long`"),
        (Call::Date(None), "45376.5", "spreadsheet"),
        (Call::Date(None), "0000-00-00", "`nullFormat`"),
    ];
    for (call, cell, key) in cases {
        assert!(read(call, Rules::PLAIN, cell).unwrap_err().contains(key), "{cell:?}");
    }
}

#[test]
fn casts() {
    use Type::*;
    let types = [Long, Double, Boolean, String, Date, Bytes];
    for (read, write) in types.into_iter().flat_map(|read| types.map(|write| (read, write))) {
        let both_among = |kinds: &[Type]| kinds.contains(&read) && kinds.contains(&write);
        let exists = read == write || read == String || write == String;
        let exists = exists || both_among(&[Long, Double, Boolean]) || both_among(&[Date, Long]);
        assert_eq!(Conversion::between(read, write).is_some(), exists, "{read:?} to {write:?}");
    }
}
