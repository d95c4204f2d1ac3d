//! The job's `setting`, with its parameters filled and a shard's share worked out.

use std::num::NonZeroU64;

use crate::ledger::ErrorLimit;
use crate::params::Params;
use crate::pipeline::Throttle;
use crate::source::Shard;
use crate::{Error, Result};

/// The highest `speed.concurrent`.
pub const MOST_CONCURRENT: u64 = 10_000;

/// Each is a template; empty means no limit, or for `concurrent`, 1.
pub struct Settings {
    pub error_records: &'static str,
    pub error_percentage: &'static str,
    pub concurrent: &'static str,
    pub throttle: &'static str,
    pub mbps: &'static str,
    pub records_per_second: &'static str,
}

pub(super) struct Limits {
    pub errors: ErrorLimit,
    pub concurrent: usize,
    pub bytes: Option<Throttle>,
    pub records: Option<Throttle>,
}

impl Settings {
    pub const DEFAULT: Self = Self {
        error_records: "",
        error_percentage: "",
        concurrent: "",
        throttle: "",
        mbps: "",
        records_per_second: "",
    };

    pub(super) fn resolve(&self, params: &Params, shard: Shard) -> Result<Limits> {
        let percentage = params.number("errorLimit.percentage", self.error_percentage)?;
        if percentage.is_some_and(|share: f64| !(0.0..=1.0).contains(&share)) {
            return Err(Error::usage("errorLimit.percentage is a fraction from 0 to 1; write 2% as 0.02"));
        }
        let record = params.number("errorLimit.record", self.error_records)?;
        // A percentage alone lifts the limit on the count, so one that turns out empty must put it back.
        let is_unstated = self.error_records.is_empty() && !self.error_percentage.is_empty() && percentage.is_none();
        let concurrent = params.number("speed.concurrent", self.concurrent)?.map_or(1, NonZeroU64::get);
        if concurrent > MOST_CONCURRENT {
            return Err(Error::usage(format!("speed.concurrent must be at most {MOST_CONCURRENT}, not {concurrent}")));
        }
        let throttle = |key: &str, template: &str, unit: f64| match params.number::<f64>(key, template)? {
            Some(rate) if rate <= 0.0 => Err(Error::usage(format!("{key} must be above 0, not {rate}"))),
            rate => Ok(rate.map(|rate| Throttle::new(rate * unit / shard.count as f64))),
        };
        let throttled = params.flag("speed.throttle", self.throttle)? == Some(true);
        Ok(Limits {
            errors: ErrorLimit { record: record.or(is_unstated.then_some(0)), percentage },
            concurrent: concurrent.saturating_sub(shard.index).div_ceil(shard.count).max(1) as usize,
            bytes: if throttled { throttle("speed.mbps", self.mbps, f64::from(1 << 20))? } else { None },
            records: throttle("speed.record", self.records_per_second, 1.0)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn an_empty_percentage_lifts_no_limit() {
        let params = Params::from(BTreeMap::from([("empty".into(), String::new())]));
        let cases = [("", "${empty}", Some(0)), ("", "0.5", None), ("", "", None), ("3", "${empty}", Some(3))];
        for (error_records, error_percentage, expected) in cases {
            let settings = Settings { error_records, error_percentage, ..Settings::DEFAULT };
            assert_eq!(settings.resolve(&params, Shard::WHOLE).unwrap().errors.record, expected);
        }
    }
}
