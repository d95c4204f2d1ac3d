//! Dates, patterns and zones: against jiff's own formatting and parsing, and case by case.

use fastrand::Rng;
use jiff::civil::{self, DateTime};
use jiff::tz::{Offset, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};
use jobc_runtime::prelude::{Pattern, Rules, Zone};

use crate::checks::cells::{Call, check_date, read};
use crate::{for_seeds, jumble, pick, slip};

const DIRTY: &str = "dirty";

fn shown(call: Call, cell: &str) -> String {
    read(call, Rules::PLAIN, cell).map_or(DIRTY.into(), |json| json.trim_matches('"').into())
}

fn any_time(rng: &mut Rng) -> DateTime {
    let years = pick(rng, &[(2, 9998), (1900, 2100), (2000, 2040)]);
    let start = civil::date(rng.i16(years.0..=years.1), 1, 1).at(0, 0, 0, 0);
    start + SignedDuration::from_millis(rng.i64(0..366 * 86_400_000))
}

/// A Java pattern, the same for `strftime`, and how much of the canonical text it fills.
const PATTERNS: [(&str, &str, &str); 14] = [
    ("yyyy-MM-dd", "%Y-%m-%d", "%F"),
    ("yyyy-MM-dd HH:mm:ss", "%Y-%m-%d %H:%M:%S", "%F %T"),
    ("yyyyMMddHHmmss", "%Y%m%d%H%M%S", "%F %T"),
    ("dd.MM.yyyy", "%d.%m.%Y", "%F"),
    ("HH:mm MM/dd/yyyy", "%H:%M %m/%d/%Y", "%F %H:%M:00"),
    ("yyyy年MM月dd日 HH时", "%Y年%m月%d日 %H时", "%F %H:00:00"),
    ("yyyy-MM-dd '00:00'", "%Y-%m-%d 00:00", "%F"),
    (" dd/MM/yyyy ", " %d/%m/%Y ", "%F"),
    ("M/d/yyyy h:mm:ss a", "%-m/%-d/%Y %-I:%M:%S %p", "%F %T"),
    ("EEE, dd MMM yyyy hh:mm a", "%a, %d %b %Y %I:%M %p", "%F %H:%M:00"),
    ("EEEE MMMM d, yyyy 'at' H 'o''clock'", "%A %B %-d, %Y at %-H o'clock", "%F %H:00:00"),
    ("yyyy-DDD", "%Y-%j", "%F"),
    ("yyyy-MM-dd'T'HH:mm:ss.SSS", "%Y-%m-%dT%H:%M:%S%.3f", "%F %T%.3f"),
    ("HH:mm:ss", "%H:%M:%S", "%T"),
];

#[test]
fn patterns_read_and_write_as_strftime_does() {
    for_seeds(1000, |rng| {
        let (time, (java, strftime, canonical)) = (any_time(rng), pick(rng, &PATTERNS));
        let (pattern, text) = (&Pattern::new(java), |format| time.strftime(format).to_string());
        pattern.check_readable().unwrap();
        assert_eq!(check_date(&text(strftime), Some(pattern)), Some(text(canonical)), "{java}");
        let cell = text(if java.contains('S') { "%F %T%.3f" } else { "%F %T" });
        assert_eq!(shown(Call::DateAsText(None, pattern, &Zone::UNSET), &cell), text(strftime));
    });
}

#[test]
fn a_slip_is_read_only_as_strptime_reads_it() {
    for_seeds(3000, |rng| {
        let (java, strftime, canonical) = pick(rng, &PATTERNS[..8]);
        let cell = any_time(rng).strftime(strftime).to_string();
        let cell = slip(rng, &cell, &["0", "1", "2", "3", "6", "9", "/", ":", "-", " ", "T"]);
        if let Some(date) = check_date(&cell, Some(&Pattern::new(java))) {
            let time = DateTime::strptime(strftime.trim(), cell.trim());
            assert_eq!(time.ok().map(|time| time.strftime(canonical).to_string()), Some(date), "{cell:?} as {java}");
        }
    });
}

#[test]
fn only_days_and_times_that_exist_are_read() {
    let days = [
        (0..=20).flat_map(|month| [0, 1, 9, 10, 28, 29, 30, 31, 32, 40].map(|day| (2023, month, day))).collect(),
        [1, 1900, 2000, 2024, 2100, 9999].map(|year| (year, 2, 29)).to_vec(),
        vec![(2023, 21, 1), (2023, 99, 1)],
    ];
    for (year, month, day) in days.concat() {
        let (cell, exists) = (format!("{year:04}-{month:02}-{day:02}"), civil::Date::new(year, month, day).is_ok());
        assert_eq!(check_date(&cell, None), exists.then_some(cell));
    }
    for number in 0..100 {
        for [hour, minute, second] in [[number, 0, 0], [0, number, 0], [0, 0, number]] {
            let cell = format!("2024-03-25 {hour:02}:{minute:02}:{second:02}");
            assert_eq!(check_date(&cell, None), civil::Time::new(hour, minute, second, 0).is_ok().then_some(cell));
        }
    }
}

#[test]
fn any_pattern_reads_what_it_writes() {
    const FIELDS: &[&str] =
        &["yyyy", "yy", "MM", "M", "MMM", "dd", "d", "DDD", "EEEE", "HH", "hha", "mm", "ss", "SSS", "XXX"];
    let zone = &Zone::named("UTC").unwrap();
    for_seeds(2000, |rng| {
        let mut fields = ["yyyy", "MM", "dd", "HH", "mm", "ss", "SSS"][..rng.usize(1..=7)].to_vec();
        fields.extend(rng.bool().then(|| pick(rng, FIELDS)));
        rng.shuffle(&mut fields);
        fields.truncate(rng.usize(1..20));
        let java: String = fields.iter().map(|field| jumble(rng, &["-", " ", "'T'", "''", "年"], 2) + field).collect();
        let Ok(pattern) = &Pattern::parse(&java) else { return };
        let text = shown(Call::DateAsText(None, pattern, zone), &any_time(rng).strftime("%F %T").to_string());
        // With part of the date left out, the day of the week or February 29 may not fit the rest.
        if pattern.check_readable().is_ok() && !java.contains(['E', 'D']) && !text.contains("29") {
            assert_eq!(shown(Call::DateAsText(Some(pattern), pattern, zone), &text), text, "{java:?}");
        }
    });
}

#[test]
fn epochs_equal_jiff() {
    const WITH_OFFSET: Pattern = Pattern::new("yyyy-MM-dd HH:mm:ss.SSSxxx");
    for_seeds(500, |rng| {
        let name = pick(rng, &["UTC", "Asia/Shanghai", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]);
        let (ours, theirs) = (&Zone::named(name).unwrap(), TimeZoneDatabase::bundled().get(name).unwrap());
        let mut instant = Offset::UTC.to_timestamp(any_time(rng)).unwrap();
        if let Some(change) = theirs.following(instant).next().filter(|_| rng.bool()) {
            instant = change.timestamp() + SignedDuration::from_mins(rng.i64(-90..90));
        }
        let (millis, offset) = (instant.as_millisecond().to_string(), theirs.to_offset(instant));
        let time = offset.to_datetime(instant);
        let local = time.strftime(if time.millisecond() == 0 { "%F %T" } else { "%F %T%.3f" }).to_string();
        assert_eq!(shown(Call::EpochAsDate(ours), &millis), local, "{name}");
        let earlier: Timestamp = theirs.to_ambiguous_timestamp(time).earlier().unwrap();
        assert_eq!(shown(Call::DateAsEpoch(None, ours), &local), earlier.as_millisecond().to_string(), "{name}");
        if offset.seconds() % 60 == 0 {
            let text = format!("{:.3}", instant.display_with_offset(offset)).replace('T', " ");
            assert_eq!(shown(Call::EpochAsText(&WITH_OFFSET, ours), &millis), text);
            assert_eq!(shown(Call::DateAsEpoch(None, &Zone::UNSET), &text), millis);
        }
    });
}

#[test]
fn dates_without_a_format() {
    let cases = [
        (" 2024-3-5\t", "2024-03-05"),
        ("2024/03/25", "2024-03-25"),
        ("2024.3.25", "2024-03-25"),
        ("2024年3月25日 1:02", "2024-03-25 01:02:00"),
        ("20240325", "2024-03-25"),
        ("1582-10-10", "1582-10-10"),
        ("0001-01-01", "0001-01-01"),
        ("9999-12-31 23:59:59", "9999-12-31 23:59:59"),
        ("1:2:3", "01:02:03"),
        ("17:06:54.5", "17:06:54.5"),
        ("2024-03-25 17:06", "2024-03-25 17:06:00"),
        ("2024-03-25  17:06:54", "2024-03-25 17:06:54"),
        ("2024-03-25T17:06:54", "2024-03-25 17:06:54"),
        ("2024-03-25T17:06:54Z", "2024-03-25 17:06:54+00:00"),
        ("2024-03-25 17:06:54+02:00", "2024-03-25 17:06:54+02:00"),
        ("2024-03-25 17:06:54.7890 -0330", "2024-03-25 17:06:54.7890-03:30"),
        ("", "null"),
    ];
    let dirty = "2024-02-30|20240230|2023-02-29|2024-13-01|2024-00-00|0000-00-00|0000-01-01|2024-03-25 24:00:00|25:00:00|\
                 2024-03-25 25:61:61|2016-12-31 23:59:60|2024-03-25junk|2024-03-25 17:06:54junk|2024-03-25 17:06:54 UTC|\
                 2024-03-25 05:06:54 PM|24-03-25|99-01-01|25-03-2024|03-25-2024|03/04/2024|2024-03/25|20240325170654|\
                 1711357614|1711357614000|2024032|202403|2024-03|2024|17:06|-2024-03-25|12024-03-25|2024-03-25 17|\
                 2024-03-25 17:06:54.|2024-03-25 17:06:54+19:00|abc";
    for (cell, expected) in cases.into_iter().chain(dirty.split('|').map(|cell| (cell, DIRTY))) {
        assert_eq!(shown(Call::Date(None), cell), expected, "{cell:?}");
    }
}

#[test]
fn dates_with_a_format() {
    const WHOLE: &str = "yyyy-MM-dd HH:mm:ss";
    let cases = [
        (WHOLE, "2024-3-5  1:2:3", "2024-03-05 01:02:03"),
        (WHOLE, "2024-03-25", DIRTY),
        (WHOLE, "2024-03-25 17:06:54.789", DIRTY),
        (WHOLE, "2024-03-25 17:06:54+02:00", DIRTY),
        (WHOLE, "2024-02-30 17:06:54", DIRTY),
        (WHOLE, "24-03-25 17:06:54", DIRTY),
        (WHOLE, "0000-00-00 00:00:00", DIRTY),
        (WHOLE, "2024-03-25 25:61:61", DIRTY),
        (WHOLE, "2024--3-25 17:06:54", DIRTY),
        ("yyyy/MM/dd", "2024/03/25 17:06", DIRTY),
        ("yyyy/MM/dd", "25/03/2024", DIRTY),
        ("yyyyMMdd", "2024-03-25", DIRTY),
        ("yyyyMMdd", "20241325", DIRTY),
        ("yyyyMMdd", "2024325", DIRTY),
        ("HH:mm:ss.SSS", "17:06:54.5", "17:06:54.5"),
        ("HH:mm:ss.SSS", "17:06:54.123456", "17:06:54.123456"),
        ("yyyy-MM-dd'T'HH:mm:ssXXX", "2024-03-25T17:06:54+02:00", "2024-03-25 17:06:54+02:00"),
        ("yyyy-MM-dd'T'HH:mm:ss'Z'", "2024-03-25T17:06:54Z", "2024-03-25 17:06:54+00:00"),
        ("dd MMM yyyy", "25 MAR 2024", "2024-03-25"),
        ("dd MMM yyyy", "25 十一月 2024", "2024-11-25"),
        ("EEE yyyy-MM-dd", "Tue 2024-03-25", DIRTY),
        ("hh:mm a", "12:30 AM", "00:30:00"),
        ("hh:mm a", "17:06 PM", DIRTY),
        ("HH:mm a", "05:06 PM", DIRTY),
        ("yy-MM-dd", "46-03-25", "2046-03-25"),
        ("yy-MM-dd", "48-03-25", "1948-03-25"),
        ("yyyy-DDD", "2023-366", DIRTY),
    ];
    for (pattern, cell, expected) in cases {
        assert_eq!(shown(Call::Date(Some(&Pattern::new(pattern))), cell), expected, "{cell:?} as {pattern}");
    }
}

#[test]
fn patterns_that_would_mislead_are_refused() {
    let never = "YYYY-MM-dd|yyyy-MM-DD|yyyy-mm-dd|hh:mm:ss|HH:MM:ss|HH:MM|yyyy-MM-ddTHH:mm|HH:mm z|yyyy-'MM|--";
    never.split('|').for_each(|pattern| assert!(Pattern::parse(pattern).is_err(), "{pattern}"));
    for pattern in ["MM-dd", "yyyy-dd", "yyyyMd", "HH:mm:SS", "yyyy-MM-ddXXX"] {
        assert!(Pattern::new(pattern).check_readable().is_err(), "{pattern}");
    }
}

#[test]
fn zones() {
    const LOCAL: &Pattern = &Pattern::new("yyyy-MM-dd HH:mm");
    const OFFSET: &Pattern = &Pattern::new("HH:mmXXX");
    const UTC: &Pattern = &Pattern::new("HH:mm'Z'");
    let [york, east] = &["America/New_York", "GMT+8"].map(|name| Zone::named(name).unwrap());
    let unset = &Zone::UNSET;
    let cases = [
        (Call::DateAsEpoch(None, york), "2024-03-10 02:30:00", DIRTY),
        (Call::DateAsText(None, OFFSET, york), "2024-11-03 01:30:00", "01:30-04:00"),
        (Call::DateAsText(None, LOCAL, york), "2024-03-10 02:30:00", "2024-03-10 02:30"),
        (Call::DateAsText(None, LOCAL, east), "2024-03-25 17:06:54Z", "2024-03-26 01:06"),
        (Call::DateAsText(None, LOCAL, unset), "2024-03-25 17:06:54Z", DIRTY),
        (Call::DateAsText(None, OFFSET, unset), "2024-03-25 17:06:54", DIRTY),
        (Call::DateAsText(None, UTC, unset), "2024-03-25 17:06:54+02:00", "15:06Z"),
        (Call::DateAsEpoch(None, east), "1970-01-01", "-28800000"),
        (Call::DateAsEpoch(None, east), "1970-01-01 07:59:59.999000", "-1"),
        (Call::DateAsEpoch(None, east), "1970-01-01 08:00:00.0001", DIRTY),
        (Call::DateAsEpoch(None, east), "17:06:54", DIRTY),
        (Call::DateAsEpoch(None, york), "9999-12-31 23:59:59", "253402318799000"),
        (Call::EpochAsDate(york), "253402318799000", "9999-12-31 23:59:59"),
        (Call::EpochAsDate(york), "253402318800000", DIRTY),
        (Call::EpochAsDate(east), "-1", "1970-01-01 07:59:59.999"),
        (Call::EpochAsDate(east), "9223372036854775807", DIRTY),
        (Call::EpochAsDate(east), "-9223372036854775808", DIRTY),
    ];
    for (call, cell, expected) in cases {
        assert_eq!(shown(call, cell), expected, "{cell:?}");
    }
    for misspelt in ["Asia/Shangai", "GMT+19", "GMT+8:60", "+", "", "Etc/Unknown"] {
        assert!(Zone::named(misspelt).is_err(), "{misspelt}");
    }
}
