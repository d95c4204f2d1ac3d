//! Reads one cell the general way and on every fast path, and holds them equal.

use jobc_runtime::cell::{Constant, PADDING, Scratch, Span};
use jobc_runtime::prelude::*;
use jobc_runtime::simd::Kernel;
use jobc_runtime::value::Unfit;

use super::isa::Isa;
use super::numbers;

/// A call that generated code makes on a cell.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    String,
    Bytes,
    Long,
    Double,
    Boolean,
    NumberAsBoolean,
    Date(Option<&'a Pattern>),
    DateAsText(Option<&'a Pattern>, &'a Pattern, &'a Zone),
    DateAsEpoch(Option<&'a Pattern>, &'a Zone),
    EpochAsDate(&'a Zone),
    EpochAsText(&'a Pattern, &'a Zone),
}

pub const SEPARATORS: [Separators; 5] = [
    Separators::PLAIN,
    Separators { decimal: ".", thousands: "," },
    Separators { decimal: ",", thousands: "." },
    Separators { decimal: ",", thousands: " " },
    Separators { decimal: "٫", thousands: "\u{202f}" },
];

/// The cell as JSON, or why it is dirty.
pub fn read(call: Call, rules: Rules, text: &str) -> Result<String, Unfit> {
    let general = Isa::Portable.run(Probe::<true> { call, rules, text, after: None });
    // What follows a cell in its buffer must not count, even where it would carry the value on.
    for (&isa, after) in Isa::ALL.iter().cycle().zip(["0", "\"", ".5", "e1", "-01 00:00:00", "rue"]) {
        let inlined = isa.run(Probe::<false> { call, rules, text, after: Some(after) });
        let outlined = isa.run(Probe::<true> { call, rules, text, after: Some(after) });
        assert_eq!([&inlined, &outlined], [&general; 2], "{text:?} before {after:?}, {isa:?}, {rules:?}");
    }
    general
}

/// Asserts that a long and a double are what a plainer reading makes of the text.
pub fn check_number(text: &str, separators: Separators) {
    let rules = Rules { separators, ..Rules::PLAIN };
    assert_eq!(read(Call::Long, rules, text).ok(), numbers::long(text, separators), "{text:?}, {separators:?}");
    assert_eq!(read(Call::Double, rules, text).ok(), numbers::double(text, separators), "{text:?}, {separators:?}");
}

/// Asserts that a date, if the text is one, comes out in a form that reads back as itself.
pub fn check_date(text: &str, pattern: Option<&Pattern>) -> Option<String> {
    let date = serde_json::from_str::<Option<String>>(&read(Call::Date(pattern), Rules::PLAIN, text).ok()?).unwrap()?;
    assert_eq!(read(Call::Date(None), Rules::PLAIN, &date), Ok(format!("{date:?}")), "from {text:?}");
    Some(date)
}

struct Probe<'a, const WIDE: bool> {
    call: Call<'a>,
    rules: Rules<'a>,
    text: &'a str,
    /// What fills the padding; `None` for the general way.
    after: Option<&'a str>,
}

impl<const WIDE: bool> Kernel for Probe<'_, WIDE> {
    type Output = Result<String, Unfit>;
    const WIDE: bool = WIDE;

    #[inline(always)]
    fn run<L: Level>(self, level: L) -> Self::Output {
        let Self { call, rules, text, after } = self;
        let (scratch, mut room) = (&Scratch::default(), vec![0; 6 * text.len() + 1024]);
        let mut out = Out::new(&mut room, level, scratch);
        let capacity = out.room_left();
        if let Some(after) = after {
            let padded = text.to_owned() + &after.repeat(PADDING);
            write(call, InBuffer { text: Span::new(padded.as_bytes(), text.len()), level, rules, scratch }, &mut out);
        } else {
            write_constant(call, Constant::new(text, rules, scratch), &mut out);
        }
        let len = capacity - out.room_left();
        room.truncate(len);
        scratch.take_fault().map_or_else(|| Ok(String::from_utf8(room).unwrap()), |fault| Err(fault.why))
    }
}

#[inline(never)]
fn write_constant(call: Call, cell: Constant, out: &mut Out<impl Level>) {
    write(call, cell, out);
}

#[inline(always)]
fn write<'a>(call: Call, cell: impl Cell<'a>, out: &mut Out<impl Level>) {
    match call {
        Call::String => out.json(cell.string()),
        Call::Bytes => out.json(cell.bytes()),
        Call::Long => out.json(cell.long()),
        Call::Double => out.json(cell.double()),
        Call::Boolean => out.json(cell.boolean()),
        Call::NumberAsBoolean => out.json(cell.number_as_boolean()),
        Call::Date(read) => out.json(cell.date(read)),
        Call::DateAsText(read, write, zone) => out.json(cell.date_as_text(read, write, zone)),
        Call::DateAsEpoch(read, zone) => out.json(cell.date_as_epoch(read, zone)),
        Call::EpochAsDate(zone) => out.json(cell.epoch_as_date(zone)),
        Call::EpochAsText(write, zone) => out.json(cell.epoch_as_text(write, zone)),
    }
}

/// A cell as a reader gives it, but with rules that need no job type of their own.
#[derive(Clone, Copy)]
struct InBuffer<'a, L> {
    text: Span<'a>,
    level: L,
    rules: Rules<'a>,
    scratch: &'a Scratch,
}

impl<'a, L: Level> Cell<'a> for InBuffer<'a, L> {
    type Level = L;

    fn level(self) -> Option<L> {
        Some(self.level)
    }

    fn rules(self) -> Rules<'a> {
        self.rules
    }

    fn scratch(self) -> &'a Scratch {
        self.scratch
    }

    fn column(self) -> usize {
        0
    }

    fn text(self) -> Option<Span<'a>> {
        Some(self.text)
    }
}
