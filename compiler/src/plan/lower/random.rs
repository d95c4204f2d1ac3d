//! The ranges of the stream reader's random columns.

use std::str::FromStr;

use jobc_runtime::value::{Moment, Pattern, Zone};

use super::Lowering;
use crate::job::At;
use crate::plan::{Random, Type};

const LONGEST_TEXT: usize = 1 << 20;

impl Lowering<'_> {
    pub(super) fn random(&mut self, text: &str, kind: Type, format: &str, format_key: &str, at: At) -> Option<Random> {
        let pattern = self.pattern(format, at.key(format_key), true).ok()?;
        let (random, example) = match kind {
            Type::Long => (range(text, number).map(|(low, high)| Random::Long { low, high }), "whole numbers: `1,100`"),
            Type::Double => {
                let ends = range(text, number).filter(|&(low, high): &(f64, f64)| (high - low).is_finite());
                (ends.map(|(low, high)| Random::Double { low, high }), "numbers: `0,1.5`")
            }
            Type::String | Type::Bytes => {
                let ends = range(text, number).filter(|&(_, high)| high <= LONGEST_TEXT);
                (ends.map(|(low, high)| Random::Text { low, high }), "lengths up to 1048576: `5,10`")
            }
            Type::Boolean => {
                let weights = pair(text, number).filter(|&weights| weights != (0, 0));
                (weights.map(|(falses, trues)| Random::Boolean { falses, trues }), "weights of false and true: `1,3`")
            }
            Type::Date => {
                let ends = range(text, |end| wall_seconds(end, pattern.as_ref()));
                (ends.map(|(low, high)| Random::Date { low, high }), "dates in the column's `dateFormat`")
            }
        };
        if random.is_none() {
            let help = format!("give the low end, a comma and the high end, as {example}");
            self.faults.error(at.key("random"), format!("`{text}` is not a range for this column"), help);
        }
        random
    }
}

fn number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn wall_seconds(text: &str, pattern: Option<&Pattern>) -> Option<i64> {
    let moment =
        pattern.map_or_else(|| Moment::parse(text.as_bytes()), |pattern| pattern.read(text.as_bytes())).ok()?;
    let millis = Zone::UNSET.epoch_millis(&Moment { offset: Some(0), ..moment }).ok()?;
    moment.offset.is_none().then_some(millis.div_euclid(1000))
}

/// A date's pattern may have commas of its own, so the ends part at the middle one.
fn pair<T>(text: &str, read: impl Fn(&str) -> Option<T>) -> Option<(T, T)> {
    let (middle, _) = text.match_indices(',').nth(text.matches(',').count() / 2)?;
    read(text[..middle].trim()).zip(read(text[middle + 1..].trim()))
}

fn range<T: PartialOrd>(text: &str, read: impl Fn(&str) -> Option<T>) -> Option<(T, T)> {
    pair(text, read).filter(|(low, high)| low <= high)
}
