//! The JSON reader finds what serde_json does, and nothing in what serde_json refuses.

use fastrand::Rng;

use crate::checks::json::{DOCUMENT, LINES, NESTED, check, format};
use crate::checks::run::{Outcome, Way, run, shards_add_up};
use crate::{any_way, for_seeds, jumble, pick, slip};

#[rustfmt::skip]
const IN_STRINGS: &[&str] = &[
    "a", "é", "😀", ",", "]", "}", "[", "{", " ", r#"\""#, r"\\", r"\\", r"\/", r"\b\f\n\r\t", r"\u0000", r"\u00E9",
    r"\ud83d\ude00", "a string long enough to fill a vector",
];
#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "null", "true", "false", "0", "-0", "-12", "0.10", "1E+400", "-1.5e-7", r#""\ud83d""#, r#""\ude00\ud83dx""#,
    "123456789012345678901234567890123456789012345678901234567890.123456789012345678901234567890123",
];
const SLIPS: &[&str] = &["\"", "\\", ",", ":", "{", "}", "[", "]", "0", ".", "e", "-", "n", "\n", "\t", "\u{1e}", "\0"];

struct Author<'r> {
    rng: &'r mut Rng,
    spaces: &'static [&'static str],
}

impl Author<'_> {
    fn spaced(&mut self, text: &str) -> String {
        [pick(self.rng, self.spaces), text, pick(self.rng, self.spaces)].concat()
    }

    fn value(&mut self, depth: u32) -> String {
        let value = match self.rng.u8(..if depth == 0 { 2 } else { 4 }) {
            0 => pick(self.rng, SCALARS).into(),
            1 => format!("\"{}\"", jumble(self.rng, IN_STRINGS, 5)),
            2 => format!("[{}]", (0..self.rng.u8(..4)).map(|_| self.value(depth - 1)).collect::<Vec<_>>().join(",")),
            _ => self.object(depth - 1),
        };
        self.spaced(&value)
    }

    fn object(&mut self, depth: u32) -> String {
        let mut keys =
            vec![pick(self.rng, &["a", "a", r"\u0061"]), "b", "c", pick(self.rng, &["", "ab", "\\udc00", "a"])];
        self.rng.shuffle(&mut keys);
        keys.truncate(self.rng.usize(..6));
        let members = keys.iter().map(|key| format!("{}:{}", self.spaced(&format!("\"{key}\"")), self.value(depth)));
        format!("{{{}}}", members.collect::<Vec<_>>().join(","))
    }

    fn file(&mut self, kind: usize, records: usize) -> String {
        let records = (0..records).map(|_| if self.rng.u8(..20) == 0 { self.value(1) } else { self.object(2) });
        let records: Vec<_> = records.collect();
        if kind == LINES {
            let ended = records.iter().map(|record| record.clone() + pick(self.rng, &["\n", "\n", "\r\n", "\n \n"]));
            return ended.collect();
        }
        let comma = self.spaced(",");
        let data = if records.len() == 1 && self.rng.bool() {
            records.concat()
        } else {
            format!("[{}]", records.join(&comma))
        };
        let [w, x, y, z] = [(); 4].map(|()| self.value(2));
        self.spaced(&if kind == DOCUMENT { data } else { format!(r#"{{"w":{w},"d":[{x},{data},{y}],"z":{z}}}"#) })
    }
}

fn any_file(rng: &mut Rng, kind: usize, records: usize) -> String {
    let spaces: &[_] = if kind == LINES { &["", "", "", " ", "\t\r"] } else { &["", "", "", " ", "\r\n\t", "\n\n"] };
    Author { rng, spaces }.file(kind, records)
}

fn read(kind: usize, file: &[u8]) -> Outcome {
    run(&format(kind), &[file], &Way::default())
}

#[test]
fn sound_files_equal_serde_json() {
    for_seeds(300, |rng| {
        let (kind, records) = (rng.usize(..3), if rng.u8(..100) == 0 { 1500 } else { rng.usize(..5) });
        let file = any_file(rng, kind, records);
        check(kind, file.as_bytes(), &any_way(rng, file.len()));
    });
}

#[test]
fn files_with_a_slip_equal_serde_json() {
    for_seeds(600, |rng| {
        let (kind, records) = (rng.usize(..3), rng.usize(..3));
        let file = any_file(rng, kind, records);
        check(kind, slip(rng, &file, SLIPS).as_bytes(), &any_way(rng, file.len()));
    });
}

#[test]
fn a_document_cut_short_fails() {
    let file = br#"{"d":[0,[{"a":"\"","b":1},{"a":2,"b":[]}]],"z":10}"#;
    assert_eq!(read(NESTED, file).output.lines().count(), 2);
    assert!((1..file.len()).all(|len| read(NESTED, &file[..len]).failure.is_some()));
}

#[test]
fn shards_add_up_to_one_run() {
    for_seeds(40, |rng| {
        let kind = rng.usize(..3);
        shards_add_up(&format(kind), &[any_file(rng, kind, 12).as_bytes()], &any_way(rng, 1000), rng.u64(2..=6));
    });
}

#[test]
fn a_fault_is_worded_alike_however_the_file_arrives() {
    for file in [r#"{"d":[0,[]] "z":"a missing comma"}"#, r#"{"d":[0,[{"a":1,"b":2},,{"a":1}]]}"#] {
        // Without a line end, the whole of so short a file is read ahead to see what it is.
        let file = format!("\n{file}");
        let trickled = run(&format(NESTED), &[file.as_bytes()], &Way { reads: vec![1], ..Way::default() });
        assert_eq!(trickled.failure.unwrap(), read(NESTED, file.as_bytes()).failure.unwrap());
    }
}

#[test]
fn a_fault_shows_its_cause() {
    assert!(read(NESTED, b"// exported\n{}").failure.unwrap().contains("\"// exported"));
    assert!(read(LINES, b"{}\r{}\r").rejects[0].reason.contains("CR alone"));
}

#[test]
fn nesting_stops_at_128_levels() {
    for key in ["a", "b", "skipped"] {
        let record = |depth: usize| format!(r#"{{"{key}":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
        assert_eq!(read(LINES, record(128).as_bytes()).output.lines().count(), 1);
        for depth in [129, 100_000] {
            assert!(read(LINES, record(depth).as_bytes()).rejects[0].reason.contains("128 levels"));
            assert!(read(DOCUMENT, record(depth).as_bytes()).failure.unwrap().contains("128 levels"));
        }
    }
    let around = format!(r#"{{"w":{}"#, "[".repeat(100_000));
    assert!(read(NESTED, around.as_bytes()).failure.unwrap().contains("128 levels"));
}

#[test]
fn bad_bytes_spoil_their_own_record_alone() {
    for (kind, file) in [(LINES, &b"{\"x\":\"\xff\"}\n{\"a\":1}"[..]), (DOCUMENT, b"[{\"x\":\"\xff\"},{\"a\":1}]")] {
        let outcome = read(kind, file);
        assert_eq!((&*outcome.output, outcome.rejects.len()), ("[\"1\",null,null,null]\n", 1));
        assert!(outcome.rejects[0].reason.contains("`encoding`"));
    }
}

#[test]
fn a_byte_order_mark_is_honoured() {
    let text = "\u{feff}{\"a\":\"é\"}";
    for file in [text.into(), text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()] {
        assert_eq!([LINES, DOCUMENT].map(|kind| read(kind, &file).output), ["[\"é\",null,null,null]\n"; 2]);
    }
}
