//! The first line is a cell. Any second and third are date patterns, to read it by and to write it by.

#![no_main]

use std::sync::LazyLock;

use jobc_fuzz::cells::{Call, SEPARATORS, check_date, check_number, read};
use jobc_runtime::prelude::{Pattern, Rules, Zone};

static ZONE: LazyLock<Zone> = LazyLock::new(|| Zone::named("America/New_York").unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n');
    let cell = lines.next().unwrap();
    let from = lines.next().and_then(|text| Pattern::parse(text).ok()).filter(|from| from.check_readable().is_ok());
    let (from, to) = (from.as_ref(), lines.next().and_then(|text| Pattern::parse(text).ok()));
    check_date(cell, from);
    let calls = match &to {
        Some(to) => &[Call::DateAsText(from, to, &ZONE), Call::EpochAsText(to, &ZONE)][..],
        None if from.is_some() => &[Call::DateAsEpoch(from, &ZONE)],
        None => {
            SEPARATORS.into_iter().for_each(|separators| check_number(cell, separators));
            &[Call::String, Call::Boolean, Call::DateAsEpoch(None, &ZONE), Call::EpochAsDate(&ZONE)]
        }
    };
    for &call in calls {
        if let Ok(json) = read(call, Rules::PLAIN, cell) {
            serde_json::from_str::<serde_json::Value>(&json).unwrap();
        }
    }
});
