//! Limits, speeds and the time zone.

use jobc_runtime::MOST_CONCURRENT;
use jobc_runtime::value::Zone;
use jobc_schema::{ColumnDefaults, ErrorLimit, Setting, Speed, Strategy};

use super::numbers::{ABOVE_ZERO, COUNT, WHOLE};
use super::{Lowering, encoding_named};
use crate::job::At;
use crate::plan::{Settings, Template};

const MIB: f64 = (1 << 20) as f64;

impl Lowering<'_> {
    pub(super) fn settings(&mut self, keys: &Setting, at: At) -> Settings {
        let (error_records, error_percentage) = self.error_limit(&keys.error_limit, at.key("errorLimit"));
        let (speed, defaults) = (at.key("speed"), at.key("common").key("column"));
        let (throttle, mbps) = self.throttle(&keys.speed, speed);
        self.refuse_changed_defaults(&keys.common.column, defaults);
        Settings {
            error_records,
            error_percentage,
            concurrent: self.concurrent(&keys.speed, speed),
            throttle,
            mbps,
            records_per_second: self.late_number(unless_off(&keys.speed.record), speed.key("record"), COUNT),
            time_zone: self.time_zone(&keys.common.column.time_zone, defaults.key("timeZone")),
        }
    }

    fn error_limit(&mut self, keys: &ErrorLimit, at: At) -> (Template, Template) {
        match keys.strategy {
            Some(Strategy::Ignore) => return (String::new(), String::new()),
            Some(Strategy::ZeroTolerance) => return ("0".into(), String::new()),
            Some(Strategy::Tolerance) | None => {}
        }
        if keys.percentage.parse::<f64>().is_ok_and(|share| share > 1.0) {
            self.faults.error(at.key("percentage"), "`percentage` is a share from 0 to 1", "write 2% as 0.02");
        }
        let records = match &keys.record {
            Some(records) => self.late_number(records, at.key("record"), WHOLE),
            None if at.key("record").is_given() || !keys.percentage.is_empty() => String::new(),
            None => "0".into(),
        };
        (records, self.template(&keys.percentage))
    }

    fn concurrent(&mut self, keys: &Speed, at: At) -> Template {
        if keys.concurrent.is_empty() {
            return self.late_number(&keys.channel, at.key("channel"), 1..=MOST_CONCURRENT);
        }
        self.no_effect(at, &["channel"], "beside `concurrent`");
        self.late_number(&keys.concurrent, at.key("concurrent"), 1..=MOST_CONCURRENT)
    }

    fn throttle(&mut self, keys: &Speed, at: At) -> (Template, Template) {
        if !unless_off(&keys.byte).is_empty() {
            self.no_effect(at, &["mbps"], "beside `byte`");
            let bytes = self.number(&keys.byte, at.key("byte"), 2.0..=1e15).unwrap_or(MIB);
            return ("true".into(), (bytes / MIB).to_string());
        }
        let throttle =
            if self.is_open(&keys.throttle) { keys.throttle.clone() } else { keys.throttle.to_ascii_lowercase() };
        if throttle.is_empty() && !at.key("throttle").is_given() {
            self.no_effect(at, &["mbps"], r#"without "throttle": true"#);
        } else if throttle == "true" && !at.key("mbps").is_given() {
            self.faults.warning(at.key("throttle"), "`throttle` has no effect without `mbps`", "add `mbps`");
        }
        if matches!(&*throttle, "" | "false") || keys.mbps.is_empty() {
            return (String::new(), String::new());
        }
        (self.template(&throttle), self.late_number(&keys.mbps, at.key("mbps"), ABOVE_ZERO))
    }

    fn time_zone(&mut self, name: &str, at: At) -> Option<String> {
        let name = if name.is_empty() && self.classic { "GMT+8" } else { name };
        if name.is_empty() {
            self.zone.take_if(|_| at.is_refused());
            return None;
        }
        self.has_zone = true;
        self.zone = Zone::named(name).ok();
        if self.zone.is_none() {
            let help = "give an IANA name such as `Asia/Shanghai`, or an offset such as `GMT+8`";
            self.faults.error(at, format!("`{name}` is not a time zone"), help);
        }
        Some(name.to_owned())
    }

    /// DataX lets a job change how every date is read and written. To pass over that would change values.
    fn refuse_changed_defaults(&mut self, keys: &ColumnDefaults, at: At) {
        let formats = [
            ("datetimeFormat", &keys.datetime_format, "yyyy-MM-dd HH:mm:ss"),
            ("dateFormat", &keys.date_format, "yyyy-MM-dd"),
            ("timeFormat", &keys.time_format, "HH:mm:ss"),
        ];
        let extra = keys.extra_formats.iter().map(|format| ("extraFormats", format, "yyyyMMdd"));
        for (key, format, usual) in formats.into_iter().chain(extra) {
            if !format.is_empty() && format != usual {
                let help = "remove it, and give each date column a `format`";
                self.faults.error(at.key(key), format!("jobc has no `{key}` for the whole job"), help);
            }
        }
        if !keys.encoding.is_empty() && encoding_named(&keys.encoding) != Some(encoding_rs::UTF_8) {
            let help = "remove it; a file's encoding is the `encoding` of its step";
            self.faults.error(at.key("encoding"), "a `bytes` column is always UTF-8", help);
        }
    }
}

/// To DataX a rate of 0 or less is no limit.
fn unless_off(rate: &str) -> &str {
    if rate.parse::<i64>().is_ok_and(|rate| rate <= 0) { "" } else { rate }
}
