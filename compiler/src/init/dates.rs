//! Finds the one pattern that reads a column of dates.

use std::sync::LazyLock;

use jobc_runtime::value::{Moment, Pattern};

use super::draft::{Choice, shown};

const DAYS: [&str; 14] = [
    "dd/MM/yyyy",
    "MM/dd/yyyy",
    "dd-MM-yyyy",
    "MM-dd-yyyy",
    "dd.MM.yyyy",
    "MM.dd.yyyy",
    "yyyy-MM-dd",
    "yyyy/MM/dd",
    "dd MMM yyyy",
    "dd-MMM-yyyy",
    "MMM dd yyyy",
    "MMM dd, yyyy",
    "EEE, dd MMM yyyy",
    "dd/MMM/yyyy",
];
/// Their century is not in the sample.
const SHORT_DAYS: [&str; 6] = ["dd/MM/yy", "MM/dd/yy", "yy/MM/dd", "dd.MM.yy", "dd-MM-yy", "dd-MMM-yy"];
const TIMES: [&str; 8] =
    ["", " HH:mm", " HH:mm:ss", " HH:mm:ss.SSS", " HH.mm.ss", " hh:mm a", " hh:mm:ss a", " HH:mm:ss Z"];
/// These may as well be durations, scores or versions.
const LONE_TIMES: [&str; 3] = ["HH:mm", "HH.mm.ss", "hh:mm a"];

struct Candidate {
    text: String,
    pattern: Pattern,
    /// Fitting it, and no other, is proof.
    is_sure: bool,
}

static CANDIDATES: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
    let timed = |day: &'static str| TIMES.map(|time| format!("{day}{time}"));
    let sure = DAYS.into_iter().flat_map(timed).map(|text| (text, true));
    let unsure = SHORT_DAYS.into_iter().flat_map(timed).chain(LONE_TIMES.map(String::from)).map(|text| (text, false));
    let candidate =
        |(text, is_sure): (String, _)| Some(Candidate { pattern: Pattern::parse(&text).ok()?, text, is_sure });
    sure.chain(unsure).filter_map(candidate).collect()
});

impl Candidate {
    fn reads(&self, cell: &str) -> bool {
        self.pattern.read(cell.as_bytes()).is_ok()
    }
}

fn needs_no_pattern(cell: &str) -> bool {
    Moment::parse(cell.as_bytes()).is_ok()
}

pub fn is_any_date(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
        && (needs_no_pattern(cell) || CANDIDATES.iter().any(|candidate| candidate.reads(cell)))
}

/// `None` unless the cells all look like dates.
pub fn choose(cells: &[&str]) -> Option<Choice> {
    if cells.iter().all(|cell| needs_no_pattern(cell)) {
        return Some(Choice::of("date"));
    }
    let fitting: Vec<_> = CANDIDATES.iter().filter(|it| cells.iter().all(|cell| it.reads(cell))).collect();
    match fitting[..] {
        [] => None,
        [only] if only.is_sure => Some(Choice { format: Some(only.text.clone()), ..Choice::of("date") }),
        _ => {
            let formats: Vec<_> = fitting.iter().map(|candidate| format!("\"{}\"", candidate.text)).collect();
            Some(Choice::STRING.noting(format!(
                "The sample does not prove how to read {}. For a date, change this type and add \"format\": {}.",
                shown(cells.first()?),
                formats.join(" or ")
            )))
        }
    }
}
