//! Finds the dialect that splits a sample most evenly.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jobc_runtime::format::delimited::{Cells, Dialect, Found};
use serde_json::json;

use super::draft::Keys;
use super::names::literal;
use super::sample::Sample;

/// Of two that split equally well the earlier wins, being less likely to be data.
const DELIMITERS: [&str; 11] = ["\t", "\u{1}", "\u{1b}", "\u{1f}", "¦", "；", ";", "|", ",", "^", "~"];
/// What delimiters of several characters are made of.
const SYMBOLS: &str = "|@#~^$*!:";
const QUOTINGS: [Dialect; 3] = [Dialect::CSV, Dialect { backslash: true, ..Dialect::CSV }, Dialect::TEXT];
/// How many rows each dialect is tried on.
const TRIAL_ROWS: usize = 1000;
const MOST_TITLES: usize = 10;

pub struct Row {
    /// Where it begins in the sample.
    pub start: usize,
    pub cells: Vec<String>,
    /// Its quotes are not as the dialect has them.
    pub is_flawed: bool,
}

impl Row {
    /// The places of the cells that hold something.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.trim_ascii().is_empty()).map(|(index, _)| index)
    }

    /// Its width, less the empty cells at its end.
    pub fn reach(&self) -> usize {
        self.filled().last().map_or(0, |index| index + 1)
    }
}

/// The whole rows that are not blank.
pub fn rows(sample: &Sample, dialect: Dialect) -> impl Iterator<Item = Row> {
    let (text, mut at, mut cells) = (sample.text.as_bytes(), 0, Cells::default());
    std::iter::from_fn(move || {
        while at < text.len() {
            let start = at;
            let Found::Record { stop, next } = cells.split(&dialect, &text[start..], sample.is_whole) else {
                at = text.len();
                return sample.is_whole.then(|| Row { start, cells: Vec::new(), is_flawed: true });
            };
            at += next;
            if !dialect.is_blank(&text[start..start + stop]) {
                let texts = cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned());
                return Some(Row { start, cells: texts.collect(), is_flawed: cells.flaw.is_some() });
            }
        }
        None
    })
}

/// The best dialect, whose keys are added to `keys`. `None` when each row is one cell.
pub fn dialect(sample: &Sample, keys: &mut Keys) -> Option<Dialect> {
    let delimiters = long_delimiter(&sample.text).into_iter().chain(DELIMITERS);
    let dialects = (delimiters.filter(|delimiter| sample.text.contains(delimiter)))
        .flat_map(|delimiter| QUOTINGS.map(|quoting| Dialect { delimiter: delimiter.as_bytes(), ..quoting }));
    let mut scored: Vec<_> = dialects.filter_map(|dialect| Some((evenness(sample, dialect)?, dialect))).collect();
    scored.sort_by_key(|&(score, _)| Reverse(score));
    let Some(&(best, mut dialect)) = scored.first() else {
        keys.note("No usual delimiter splits the rows evenly, so each is one cell. If that is wrong, set this.");
        keys.set("fieldDelimiter", ",");
        return None;
    };

    let text = |dialect: &Dialect| String::from_utf8_lossy(dialect.delimiter).into_owned();
    let delimiter = text(&dialect);
    if let Some((_, rival)) = scored.iter().find(|(score, other)| *score == best && !delimiter.contains(&text(other))) {
        keys.note(format!("{:?} splits the rows just as evenly: check this.", text(rival)));
    }
    keys.set("fieldDelimiter", literal(&delimiter));
    if delimiter.chars().count() > 1 {
        keys.set("useMultiCharDelimiter", true);
    }
    if dialect.quote.is_none() {
        keys.note("The file's quotes do not enclose cells, so they are read as data.");
        keys.set("fileFormat", "text");
        return Some(dialect);
    }
    let mut config = serde_json::Map::new();
    if dialect.backslash {
        keys.note("Within quotes, the file escapes with a backslash.");
        config.insert("escapeMode".into(), json!(2));
    }
    let is_spaced = |row: &Row| row.cells.len() > 1 && row.cells.iter().skip(1).all(|cell| cell.starts_with(' '));
    if rows(sample, dialect).take(TRIAL_ROWS).filter(is_spaced).count() * 2 > best {
        keys.note("A space follows each delimiter, so the spaces around unquoted cells are dropped.");
        config.insert("trimWhitespace".into(), json!(true));
        dialect.trim = true;
    }
    if !config.is_empty() {
        keys.set("csvReaderConfig", config);
    }
    Some(dialect)
}

/// A run of symbols such as `|@|`, where a line holds no other run that begins like it.
fn long_delimiter(text: &str) -> Option<&'static str> {
    text.lines().take(20).find_map(|line| {
        let runs = || line.split(|c| !SYMBOLS.contains(c)).filter(|run| !run.is_empty());
        let run = runs().find(|run| (2..=4).contains(&run.len()) && !line.starts_with(run))?;
        let is_alone = runs().filter(|other| other[..1] == run[..1]).all(|other| other.contains(run));
        is_alone.then(|| &*run.to_owned().leak())
    })
}

/// How many rows have the usual width. `None` where that is a single cell.
fn evenness(sample: &Sample, dialect: Dialect) -> Option<usize> {
    let is_quoted = |cell: &String| cell.len() > 1 && cell.starts_with('"') && cell.ends_with('"');
    let is_sound = |row: &Row| !row.is_flawed && (dialect.quote.is_some() || !row.cells.iter().any(is_quoted));
    let widths: Vec<_> = rows(sample, dialect).take(TRIAL_ROWS).filter(is_sound).map(|row| row.cells.len()).collect();
    let mut counts = BTreeMap::<usize, usize>::new();
    widths.iter().filter(|&&width| width > 1).for_each(|&width| *counts.entry(width).or_default() += 1);
    let (split, usual) = (counts.values().sum::<usize>(), counts.into_values().max()?);
    // Titles are single cells too, and a short table may have more of those than of rows.
    let titles = widths.iter().take(MOST_TITLES).take_while(|&&width| width == 1).count();
    (split * 2 >= widths.len() || usual >= 2 && titles + split == widths.len()).then_some(usual)
}
