//! The row loop for JSON.

use super::grammar::{Broken, Tokens};
use super::leads::Leads;
use super::{DecodeJson, Parser};
use crate::cell::Scratch;
use crate::format::{BAD_BYTES, Buffer, Column, Converted};
use crate::simd::{Kernel, Level};

/// How many records share one stretch of scratch room, and one check on the output's size.
const STRETCH: usize = 256;

/// The work of converting one chunk.
pub struct Conversion<'a, J> {
    pub job: &'a J,
    pub text: &'a Buffer,
    pub last: bool,
    pub converted: &'a mut Converted,
}

impl<J: DecodeJson> Kernel for Conversion<'_, J> {
    type Output = ();
    const WIDE: bool = J::WIDE;

    #[inline(always)]
    fn run<L: Level>(self, level: L) {
        let Self { job, text: given, last, converted } = self;
        let ended = (last && given.last().is_some_and(|&byte| byte != J::END))
            .then(|| Buffer::from(&[given, &[J::END][..]].concat()[..]));
        let text = ended.as_ref().unwrap_or(given);
        let end = memchr::memrchr(J::END, text).map_or(0, |last| last + 1);
        let all_utf8 = simdutf8::basic::from_utf8(&text[..end]).is_ok();
        let (mut at, mut scratch, leads) = (0, Scratch::default(), Leads::default());
        while at < end && !converted.is_full() && converted.failure.is_none() {
            scratch.reset();
            let (mut rows, mut fitted, mut failure) = (converted.rows(), true, None);
            for _ in 0..STRETCH {
                let mut json = Parser::<J, L>::new(text.span(), at, level, &scratch, &leads);
                if json.peek() == J::END {
                    if J::IS_LINES {
                        rows.blank();
                    }
                    at = json.at + 1;
                } else {
                    let start = if J::IS_LINES { at } else { json.at };
                    let row = job.decode(&mut json);
                    let value_end = json.at;
                    let broken = json.broken.or_else(|| (json.peek() != J::END).then_some("the record's end"));
                    let next = if broken.is_none() {
                        json.at
                    } else {
                        json.at + memchr::memchr(J::END, &text[json.at..]).unwrap_or(0)
                    } + 1;
                    let stop =
                        if J::IS_LINES { next - 1 - usize::from(text[..next - 1].ends_with(b"\r")) } else { value_end };
                    let place = (start as u32, stop as u32);
                    if broken.is_none() && !json.misshapen && (all_utf8 || is_utf8(&text[start..stop])) {
                        fitted = rows.push((job, level, &scratch), &row, place, |path| Column::Name(J::PATHS[path]));
                    } else {
                        scratch.take_fault();
                        let reason = explain(broken, &text[start..next - 1], json.at - start);
                        if broken.is_some() && !J::IS_LINES {
                            (failure, at) = (Some(reason), json.at);
                            break;
                        }
                        rows.reject(place, None, reason);
                    }
                    at = if fitted { next } else { at };
                }
                if at == end || !fitted {
                    break;
                }
            }
            converted.failure = failure;
            if !fitted {
                converted.grow();
            }
        }
        converted.consumed = at.min(given.len());
        converted.lines = J::IS_LINES.then(|| (converted.marks.len() + converted.blank_rows.len()) as u64);
    }
}

fn is_utf8(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok()
}

#[cold]
fn explain(broken: Option<Broken>, record: &[u8], at: usize) -> String {
    match broken {
        _ if !is_utf8(record) => format!("the record {BAD_BYTES}"),
        Some(_) if record[..at].ends_with(b"}\r") && record[at..].starts_with(b"{") => {
            "broken JSON: a CR alone stands between two records; save the file with LF or CRLF line ends".into()
        }
        Some(expected) => {
            let found: String =
                String::from_utf8_lossy(&record[at..record.len().min(at + 80)]).chars().take(20).collect();
            let found = if found.is_empty() { "the record ends".into() } else { format!("{found:?} stands") };
            format!(
                "broken JSON: expected {expected} where {found}; `fileFormat` is jsonl for a record on each line, and json for one document"
            )
        }
        None => {
            "the record is not the object or array that the columns' paths begin in; check `dataPath` and `dataMode`"
                .into()
        }
    }
}
