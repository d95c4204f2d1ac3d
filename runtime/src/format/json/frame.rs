//! Turns a JSON document into records that each end in [`SEPARATOR`], as it is read.
//!
//! The commas between the elements become separators, and so does all around them but the line
//! feeds. So each record keeps its line and its offset.

use std::io::{self, Read};

use super::SEPARATOR;
use super::elements::{Elements, Scan};
use super::grammar::{Broken, Tokens};
use super::path::{Segment, opens_hollow};
use super::tap::{REPORTS_FAILURE, Tap};
use crate::http::{is_failure_flag, reports_failure};
use crate::source::{Part, Stream};
use crate::{Error, Result, simd};

/// How much is looked at of an object that an API gives in place of a list.
const LONGEST_NOTICE: usize = 1 << 20;

/// Reads up to the first record, so that a wrong `dataPath` fails before any is sent.
pub fn frame(file: Part, path: &'static [Segment], each: bool, is_answer: bool) -> Result<Part> {
    let mut tap = Tap::new(file.stream);
    // An API may say that it has no records with no body at all; an empty file is a failed export.
    if is_answer && tap.finish().is_ok() {
        return Ok(Part { stream: Box::new(io::empty()), ..file });
    }
    if !descend(&mut tap, path, is_answer).map_err(|expected| tap.explain(&file.name, expected))? {
        return Err(
            Error::failed("there is nothing at the reader's `dataPath`; check it against the JSON").within(file.name)
        );
    }
    let in_array = each && tap.take(b'[');
    let is_empty = match tap.peek() {
        next if in_array => next == b']',
        // It is one record, unless it is the API's way to say that it failed, or has none.
        b'{' if each && is_answer => {
            let object = String::from_utf8_lossy(tap.look_ahead(LONGEST_NOTICE)).into_owned();
            if path.is_empty() && reports_failure(&object) {
                return Err(tap.explain(&file.name, REPORTS_FAILURE));
            }
            opens_hollow(&object)
        }
        next => next == b'n',
    };
    let mut framed = Framed {
        tap,
        name: file.name.clone(),
        path,
        is_answer,
        in_array,
        elements: Some(Elements::new(in_array)),
        filler: Filler::default(),
    };
    framed.filler = Filler { lines: framed.tap.lines, bytes: framed.tap.bytes };
    if is_empty {
        framed.leave(!in_array)?;
    }
    Ok(Part { stream: Box::new(framed), ..file })
}

/// Moves to the value at `path`, and says whether there is one.
fn descend(tap: &mut Tap, path: &[Segment], is_answer: bool) -> Result<bool, Broken> {
    for (depth, segment) in (1..).zip(path) {
        let (open, close) = brackets(segment);
        if !tap.take(open) {
            return tap.skip_value(depth - 1).map(|()| false);
        }
        for index in 0.. {
            if !tap.next_member(index == 0, close)? {
                return Ok(false);
            }
            if enter_or_pass(tap, segment, Some(index), depth, is_answer)? {
                break;
            }
        }
    }
    Ok(true)
}

/// Checks the rest of the document.
fn ascend(tap: &mut Tap, path: &[Segment], is_answer: bool) -> Result<(), Broken> {
    for (depth, segment) in path.iter().enumerate().rev() {
        while tap.next_member(false, brackets(segment).1)? {
            if enter_or_pass(tap, segment, None, depth as u32 + 1, is_answer)? {
                return Err("no second key of the reader's `dataPath`");
            }
        }
    }
    tap.finish()
}

fn brackets(segment: &Segment) -> (u8, u8) {
    if matches!(segment, Segment::Key(_)) { (b'{', b'}') } else { (b'[', b']') }
}

/// Moves to the next member's value if it is the one wanted, and says so; otherwise passes over it.
/// At the top of an API's answer, one may say that the request failed.
fn enter_or_pass(
    tap: &mut Tap,
    wanted: &Segment,
    index: Option<usize>,
    depth: u32,
    is_answer: bool,
) -> Result<bool, Broken> {
    let key = if matches!(wanted, Segment::Key(_)) { tap.key()? } else { None };
    match (*wanted, key) {
        (Segment::Key(wanted), Some(key)) if key == wanted => Ok(true),
        (Segment::Index(wanted), _) if index == Some(wanted) => Ok(true),
        (_, Some(key)) if is_answer && depth == 1 && !matches!(tap.peek(), b'{' | b'[') => {
            let is_failure = is_failure_flag(&key, &String::from_utf8_lossy(&tap.scalar_text()?));
            if is_failure { Err(REPORTS_FAILURE) } else { Ok(false) }
        }
        _ => tap.skip_value(depth).map(|()| false),
    }
}

struct Framed {
    tap: Tap,
    name: String,
    path: &'static [Segment],
    is_answer: bool,
    in_array: bool,
    /// `None` after the last record.
    elements: Option<Elements>,
    filler: Filler,
}

/// What is owed for text that holds no record: this many bytes, line feeds among them.
#[derive(Default)]
struct Filler {
    bytes: u64,
    lines: u64,
}

impl Framed {
    /// Reads all that follows the records; `at_value` when there are none because the path leads to null or `{}`.
    fn leave(&mut self, at_value: bool) -> Result<()> {
        let tap = &mut self.tap;
        let mut rest = || {
            if at_value {
                tap.skip_value(0)?;
            } else if self.in_array && !tap.take(b']') {
                return Err("the ] that closes the records (or is a quote or a bracket left open in the last?)");
            }
            ascend(tap, self.path, self.is_answer)
        };
        rest().map_err(|expected| self.tap.explain(&self.name, expected))?;
        // No record follows, so one separator will do for all of it.
        (self.elements, self.filler) = (None, Filler { bytes: 1, lines: 0 });
        Ok(())
    }
}

impl Read for Framed {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let Filler { bytes, lines } = &mut self.filler;
        if *bytes > 0 {
            let len = into.len().min(usize::try_from(*bytes).unwrap_or(usize::MAX));
            // Separators go between the line feeds too, so that no run of those looks like a long record.
            for byte in &mut into[..len] {
                let is_feed = *lines > 0 && (*lines == *bytes || *bytes % 1024 != 0);
                *byte = if is_feed { b'\n' } else { SEPARATOR };
                (*bytes, *lines) = (*bytes - 1, *lines - u64::from(is_feed));
            }
            return Ok(len);
        }
        let Some(elements) = self.elements.as_mut().filter(|_| !into.is_empty()) else { return Ok(0) };
        let len = self.tap.fill().read(into)?;
        let (len, broken) = simd::dispatch(Scan { elements, text: &mut into[..len] });
        self.tap.consume(len);
        match broken {
            _ if len > 0 => Ok(len),
            Some(expected) => Err(self.tap.explain(&self.name, expected).into()),
            None => {
                self.leave(false)?;
                self.read(into)
            }
        }
    }
}

impl Stream for Framed {}
