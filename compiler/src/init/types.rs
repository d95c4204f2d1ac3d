//! Chooses each column's type: the narrowest that all of its cells fit, and that loses nothing.

use std::collections::BTreeSet;

use jobc_runtime::value::{self, Separators};

use super::draft::{Choice, Keys, shown};
use super::{dates, numbers};

/// What files write for a missing value.
const MARKERS: [&str; 16] =
    [r"\N", "NULL", "null", "Null", "(null)", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "nil", "-", "--", "?"];
/// The markers that are hardly ever a text of their own, as `NA` is for Namibia.
const SURE_MARKERS: [&str; 4] = [r"\N", "NULL", "null", "(null)"];

/// One column of a sample.
pub struct Values<'a> {
    pub label: &'a str,
    pub cells: Vec<&'a str>,
}

impl<'a> Values<'a> {
    /// The cells that are neither empty nor `nulls`, as a type other than string sees them.
    fn without(&self, nulls: &[&str]) -> Vec<&'a str> {
        let cells = self.cells.iter().filter(|cell| !nulls.contains(cell));
        cells.map(|cell| trim(cell)).filter(|cell| !cell.is_empty()).collect()
    }

    fn markers(&self) -> impl Iterator<Item = &'static str> {
        MARKERS.into_iter().filter(|marker| self.cells.contains(marker))
    }
}

fn trim(cell: &str) -> &str {
    cell.trim_matches([' ', '\t'])
}

/// Whether a cell says nothing about its column.
pub fn is_void(cell: &str) -> bool {
    trim(cell).is_empty() || MARKERS.contains(&trim(cell))
}

/// Whether a cell looks like a record's value, as a column's name does not.
pub fn is_value(cell: &str) -> bool {
    let cell = trim(cell);
    numbers::is_any_number(cell) || is_truth(cell) || dates::is_any_date(cell)
}

fn is_truth(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false")
}

/// A type for each column. What they take of the reader, which is the same for all, is added to `keys`.
pub fn choose(columns: &[Values], keys: &mut Keys) -> Vec<Choice> {
    let unmarked: Vec<_> = columns.iter().map(|column| column.without(&MARKERS)).collect();
    let separators = numbers::separators(&unmarked, keys);
    let choices: Vec<_> = columns.iter().zip(&unmarked).map(|(it, cells)| one(it.label, cells, &separators)).collect();

    // A marker is null in every column, so one that may be text somewhere is null nowhere.
    let found = |wanted: fn(&Choice, &[&str]) -> bool| -> BTreeSet<_> {
        let columns = columns.iter().zip(&choices).zip(&unmarked);
        let columns = columns.filter(|((_, choice), cells)| wanted(choice, cells));
        columns.flat_map(|((column, _), _)| column.markers()).collect()
    };
    let among_values = found(|choice, _| !choice.is_string());
    let among_texts = found(|choice, cells| choice.is_string() && !cells.is_empty());
    let is_null = |marker: &&str| match (among_values.contains(marker), among_texts.contains(marker)) {
        (true, true) => SURE_MARKERS.contains(marker),
        (among_values, among_texts) => among_values || among_texts && *marker == r"\N",
    };
    let nulls: Vec<_> = MARKERS.into_iter().filter(is_null).collect();
    if !nulls.is_empty() {
        keys.note("The sample seems to mark missing values so. Such a cell is null in every column, strings too.");
        keys.set("nullFormat", nulls.clone());
    }

    let settle = |(column, choice): (&Values, Choice)| match column.markers().find(|marker| !nulls.contains(marker)) {
        Some(marker) if !choice.is_string() => Choice::STRING.noting(format!(
            "A {} but for {marker:?}, which other columns may hold as text. If that means null everywhere, add it to \
             `nullFormat` and change this type.",
            choice.kind
        )),
        _ => choice,
    };
    columns.iter().zip(choices).map(settle).collect()
}

fn one(label: &str, cells: &[&str], separators: &Separators) -> Choice {
    if cells.is_empty() {
        return Choice::STRING.noting("The sample has no value here.");
    }
    (numbers::choose(label, cells, separators).or_else(|| boolean(cells)).or_else(|| dates::choose(cells)))
        .unwrap_or_else(|| text(cells))
}

/// Letters and yes or no must show both answers: `F` alone may be a sex, and `NO` a country.
fn boolean(cells: &[&str]) -> Option<Choice> {
    let answers: BTreeSet<bool> =
        cells.iter().map(|cell| value::boolean(cell.as_bytes()).ok()).collect::<Option<_>>()?;
    let spellings: BTreeSet<_> = cells.iter().map(|cell| cell.to_ascii_lowercase()).collect();
    let is_pair = [["n", "y"], ["f", "t"], ["no", "yes"]].iter().any(|pair| spellings.iter().eq(pair));
    let has_words = spellings.iter().any(|cell| is_truth(cell));
    (is_pair || has_words && (answers.len() == 2 || spellings.len() == 1)).then(|| Choice::of("boolean"))
}

/// A string, with the reason where it nearly was something else.
fn text(cells: &[&str]) -> Choice {
    let looks_typed = |cell: &&str| is_value(cell);
    let trial = &cells[..cells.len().min(100)];
    if trial.iter().copied().filter(looks_typed).count() * 2 <= trial.len() {
        return Choice::STRING;
    }
    Choice::STRING.noting(match cells.iter().find(|cell| !looks_typed(cell)) {
        Some(odd) => format!("Mostly numbers, dates or booleans, but kept as text for {}.", shown(odd)),
        None => "Kept as text: the values are not all written in one way.".into(),
    })
}
