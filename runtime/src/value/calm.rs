//! Remembers the days around which a zone's offset does not change. Working it out from the zone's rules takes
//! longer than all else in a row.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use jiff::Timestamp;
use jiff::tz::TimeZone;

const DAY: i64 = 24 * 3600;
/// From 1970 to 2100.
const DAYS: usize = 130 * 365;
const UNKNOWN: i32 = i32::MIN;
const CHANGING: i32 = i32::MAX;

#[derive(Debug)]
pub struct CalmDays(Box<[AtomicI32]>);

impl Default for CalmDays {
    fn default() -> Self {
        Self((0..DAYS).map(|_| UNKNOWN.into()).collect())
    }
}

impl CalmDays {
    /// The offset, if it is the same for two days on either side. No offset is as large as that, so it does not
    /// matter whether `seconds` since 1970 are counted in UTC or on the zone's clocks.
    #[inline]
    pub fn offset(&self, zone: &TimeZone, seconds: i64) -> Option<i32> {
        let day = seconds.div_euclid(DAY);
        let slot = self.0.get(usize::try_from(day).ok()?)?;
        let mut offset = slot.load(Relaxed);
        if offset == UNKNOWN {
            let from = Timestamp::from_second((day - 2) * DAY).ok()?;
            let is_calm = zone.following(from).next().is_none_or(|next| next.timestamp().as_second() > (day + 3) * DAY);
            offset = if is_calm { zone.to_offset(from).seconds() } else { CHANGING };
            slot.store(offset, Relaxed);
        }
        (offset != CHANGING).then_some(offset)
    }
}
