//! Numbers, which stay text where a parameter may fill them.

use std::ops::RangeInclusive;

use super::Lowering;
use crate::job::At;
use crate::plan::Template;

/// What fits the runtime's counters on any target.
pub(super) const COUNT: RangeInclusive<u64> = 1..=u32::MAX as u64;
pub(super) const WHOLE: RangeInclusive<u64> = 0..=i64::MAX as u64;

/// A wait or a rate. The bounds keep both it and its inverse within a `Duration`.
pub(super) const ABOVE_ZERO: RangeInclusive<f64> = 0.000_001..=1e9;
pub(super) const FROM_ZERO: RangeInclusive<f64> = 0.0..=1e9;

impl Lowering<'_> {
    /// A number that is known at compile time. `None` when it is unset or refused.
    pub(super) fn number<T>(&mut self, text: &str, at: At, range: RangeInclusive<T>) -> Option<T>
    where
        T: std::str::FromStr + PartialOrd + std::fmt::Display,
    {
        let number = text.parse().ok().filter(|number| range.contains(number));
        if number.is_none() && !text.is_empty() {
            let help = format!("give a number from {} to {}", range.start(), range.end());
            self.faults.error(at, format!("`{}` is out of range", at.name), help);
        }
        number
    }

    pub(super) fn late_number<T>(&mut self, text: &str, at: At, range: RangeInclusive<T>) -> Template
    where
        T: std::str::FromStr + PartialOrd + std::fmt::Display,
    {
        if !self.is_open(text) {
            self.number(text, at, range);
        }
        self.template(text)
    }
}
