//! The job's time zone, and the conversions that need one. Zone data is built in, never the host's.

use std::sync::Arc;

use jiff::civil::{self, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};

use super::Unfit;
use super::calm::CalmDays;
use super::moment::{Fraction, Moment, Time};
use super::scanner::Scanner;

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const OUT_OF_RANGE: Unfit = "is outside the years 1 to 9999; dates are counted in milliseconds since 1970";

#[derive(Clone, Debug)]
pub struct Zone {
    rules: Option<TimeZone>,
    calm_days: Option<Arc<CalmDays>>,
}

impl Zone {
    /// For a job that names no zone: whatever needs one is refused.
    pub const UNSET: Self = Self { rules: None, calm_days: None };

    /// An IANA name, or an offset as Java spells it: `GMT+8`, `GMT-03:30`.
    pub fn named(name: &str) -> Result<Self, &'static str> {
        (fixed_offset(name).map(TimeZone::fixed).or_else(|| TimeZoneDatabase::bundled().get(name).ok()))
            .filter(|zone| !zone.is_unknown())
            .map(|zone| Self { rules: Some(zone), calm_days: Some(Arc::default()) })
            .ok_or("is not a time zone; use an IANA name such as Asia/Shanghai, or an offset such as GMT+8")
    }

    fn get(&self) -> Result<&TimeZone, Unfit> {
        self.rules.as_ref().ok_or("needs a zone to go between a local time and an offset; set `common.column.timeZone`")
    }

    fn calm_offset(&self, seconds: i64) -> Option<i32> {
        self.calm_days.as_ref()?.offset(self.rules.as_ref()?, seconds)
    }

    /// The moment's own offset, or else this zone's at that wall-clock time.
    pub fn offset_of(&self, moment: &Moment) -> Result<i32, Unfit> {
        moment.offset.map_or_else(|| self.locate(moment).map(|(_, offset)| offset), Ok)
    }

    /// Seconds since 1970 on the moment's own clock, and that clock's offset.
    fn locate(&self, moment: &Moment) -> Result<(i64, i32), Unfit> {
        let clock = wall_clock(moment)?;
        let local = clock.duration_since(EPOCH).as_secs();
        if let Some(offset) = moment.offset.or_else(|| self.calm_offset(local)) {
            return Ok((local, offset));
        }
        match self.get()?.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Fold { before: offset, .. } => {
                Ok((local, offset.seconds()))
            }
            AmbiguousOffset::Gap { .. } => Err("falls in a daylight-saving gap of the job's `timeZone`"),
        }
    }

    fn seconds(&self, moment: &Moment) -> Result<i64, Unfit> {
        self.locate(moment).map(|(local, offset)| local - i64::from(offset))
    }

    pub fn epoch_millis(&self, moment: &Moment) -> Result<i64, Unfit> {
        let fraction = moment.time.unwrap_or_default().fraction;
        let millis = fraction.leading(3);
        if (Fraction { value: millis, digits: 3 }).leading(fraction.digits) != fraction.value {
            return Err("is finer than the milliseconds that a long holds; write the column as a `date`");
        }
        Ok(self.seconds(moment)? * 1000 + millis as i64)
    }

    /// This zone's wall-clock time at an instant, with its offset.
    pub fn at_epoch_millis(&self, millis: i64) -> Result<Moment, Unfit> {
        let value = millis.rem_euclid(1000) as u64;
        self.at(millis.div_euclid(1000), Fraction { value, digits: if value == 0 { 0 } else { 3 } })
    }

    /// The same instant on this zone's clocks.
    pub fn localise(&self, moment: &Moment) -> Result<Moment, Unfit> {
        self.at(self.seconds(moment)?, moment.time.unwrap_or_default().fraction)
    }

    pub(super) fn utc() -> Self {
        Self { rules: Some(TimeZone::UTC), calm_days: None }
    }

    fn at(&self, seconds: i64, fraction: Fraction) -> Result<Moment, Unfit> {
        // A `Timestamp` stops a day short of the year 9999's end; no zone changes its offset in that day.
        let instant = Timestamp::from_second(seconds.min(Timestamp::MAX.as_second())).map_err(|_| OUT_OF_RANGE)?;
        let offset =
            self.calm_offset(seconds).map_or_else(|| self.get().map(|zone| zone.to_offset(instant).seconds()), Ok)?;
        let local = SignedDuration::from_secs(seconds.saturating_add(offset.into()));
        let clock = EPOCH.checked_add(local).ok().filter(|clock| clock.year() > 0).ok_or(OUT_OF_RANGE)?;
        let time =
            Time { hour: clock.hour() as u8, minute: clock.minute() as u8, second: clock.second() as u8, fraction };
        Ok(Moment { day: Some(clock.date().into()), time: Some(time), offset: Some(offset) })
    }
}

fn wall_clock(moment: &Moment) -> Result<DateTime, Unfit> {
    let day = moment.day.ok_or("is a time without a date, so it is no instant; write the column as a `date`")?;
    let time = moment.time.unwrap_or_default();
    Ok(day.civil()?.at(time.hour as i8, time.minute as i8, time.second as i8, 0))
}

fn fixed_offset(name: &str) -> Option<Offset> {
    let mut scan = Scanner(name.as_bytes());
    let _optional = scan.word("GMT") || scan.word("UTC");
    matches!(scan.0, [b'+' | b'-', ..]).then_some(())?;
    let sign = if scan.sign() { -1 } else { 1 };
    let hours = scan.small(1)?;
    let minutes = if scan.byte(b':') || !scan.0.is_empty() { scan.small(2)? } else { 0 };
    (scan.0.is_empty() && hours <= 18 && minutes < 60).then_some(())?;
    Offset::from_seconds(sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60)).ok()
}
