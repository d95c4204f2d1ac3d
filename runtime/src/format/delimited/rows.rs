//! The row loop: the only code that is compiled anew for each job.

use std::marker::PhantomData;

use super::index::{Index, NO_QUOTE, Window};
use super::{Cells, DecodeDelimited, Dialect, Found, Layout, Record};
use crate::cell::{Scratch, Span};
use crate::format::{BAD_BYTES, Buffer, Column, Converted, LineEnd};
use crate::simd::{Kernel, Level};

/// The work of converting one chunk.
pub struct Conversion<'a, J> {
    pub job: &'a J,
    pub layout: &'a Layout,
    pub text: &'a Buffer,
    pub last: bool,
    pub converted: &'a mut Converted,
}

impl<J: DecodeDelimited> Kernel for Conversion<'_, J> {
    type Output = ();
    const WIDE: bool = J::WIDE;

    #[inline(always)]
    fn run<L: Level>(self, level: L) {
        let Self { job, layout, text, last, converted } = self;
        let (mut index, mut cells, mut scratch) =
            (Index::new(layout.usual_width), Cells::default(), Scratch::default());
        let all_utf8 = simdutf8::basic::from_utf8(text).is_ok();
        let (mut at, mut lines) = (0, Some(0));
        while at < text.len() && !converted.is_full() {
            scratch.reset();
            let mut window = index.scan(level, &J::DIALECT, text, at);
            lines = lines.zip(window.lines).map(|(before, more)| before + more);
            let last_cell;
            let mut split = None;
            if window.lasts.is_empty() {
                lines = None;
                match split_one(&J::DIALECT, &mut cells, text, at, last, converted) {
                    Step::Convert { stop, next } => split = Some((stop, next)),
                    Step::Pass { next } => {
                        at = next;
                        continue;
                    }
                    Step::Stop => break,
                }
                last_cell = [cells.ends.len() as u32 - 1];
                window = Window {
                    text: cells.text.span(),
                    start: 0,
                    ends: &cells.ends,
                    lasts: &last_cell,
                    verbatim: false,
                    quote: NO_QUOTE,
                    has_doubled_quotes: false,
                    ..window
                };
            }
            let (reached, fitted) = level.call(
                #[inline(always)]
                || convert_window(level, job, layout, window, all_utf8, &scratch, converted),
            );
            match (split, converted.marks.last_mut()) {
                // A CR at the very end may have stale padding after it that looks like its LF.
                (None, _) => at = text.len().min(reached as usize),
                (Some((stop, next)), Some(mark)) if fitted => {
                    (mark.start, mark.stop, at) = (at as u32, stop as u32, next)
                }
                _ => {}
            }
            if !fitted {
                lines = None;
                converted.grow();
            }
        }
        converted.consumed = at;
        converted.lines = lines;
    }
}

/// Gives where the next record starts, and whether all the rows fitted in the output.
#[inline(always)]
fn convert_window<J: DecodeDelimited>(
    level: impl Level,
    job: &J,
    layout: &Layout,
    window: Window,
    all_utf8: bool,
    scratch: &Scratch,
    converted: &mut Converted,
) -> (u32, bool) {
    // With bad bytes about, no width is usual: every row needs the closer look.
    let usual_width = if all_utf8 { layout.usual_width } else { 0 };
    let mut rows = converted.rows();
    let (mut first, mut start) = (0, window.start);
    for &last in window.lasts {
        let ends = &window.ends[first..=last as usize];
        let stop = ends[ends.len() - 1];
        let text = window.text.slice(start as usize, stop as usize);
        if may_be_blank(&J::DIALECT, text) && J::DIALECT.is_blank(text.bytes()) && window.verbatim {
            rows.blank();
        } else if ends.len() != usual_width
            && let Some((column, reason)) = layout.misfit(&J::DIALECT, window, start, ends)
        {
            rows.reject((start, stop), column, reason);
        } else {
            // Said once here, this spares a check for each cell.
            assert!(ends.len() >= J::COLUMNS.least);
            let record = Record { window, start, ends, headed: &layout.headed, level, scratch, job: PhantomData };
            if !rows.push((job, level, scratch), &job.decode(&record), (start, stop), Column::Index) {
                return (start, false);
            }
        }
        first = last as usize + 1;
        start = stop + line_end_len(J::DIALECT.line_end, window.text.ahead(stop as usize));
    }
    (start, true)
}

/// Rules most records out by their first byte.
#[inline(always)]
fn may_be_blank(dialect: &Dialect, record: Span) -> bool {
    let first = record.block()[0];
    first <= b' ' || first == dialect.delimiter[0] || matches!(dialect.line_end, LineEnd::Exactly(_))
}

#[inline(always)]
fn line_end_len(line_end: LineEnd, text: &[u8; 2]) -> u32 {
    match line_end {
        LineEnd::Any => 1 + u32::from(text == b"\r\n"),
        LineEnd::Exactly(bytes) => bytes.len() as u32,
    }
}

enum Step {
    /// `cells` holds a record for the job.
    Convert {
        stop: usize,
        next: usize,
    },
    /// It has been dealt with.
    Pass {
        next: usize,
    },
    Stop,
}

/// Gives the record at `at` to the general parser.
fn split_one(
    dialect: &Dialect,
    cells: &mut Cells,
    text: &[u8],
    at: usize,
    last: bool,
    converted: &mut Converted,
) -> Step {
    let (stop, next) = match cells.split(dialect, &text[at..], last) {
        Found::Record { stop, next } => (at + stop, at + next),
        Found::Comment { next } => return Step::Pass { next: at + next },
        Found::Unfinished => {
            converted.failure = last.then(|| super::head::UNCLOSED_QUOTE.to_owned());
            return Step::Stop;
        }
    };
    let (mut rows, place) = (converted.rows(), (at as u32, stop as u32));
    if dialect.is_blank(&text[at..stop]) {
        rows.blank();
    } else if simdutf8::basic::from_utf8(&text[at..stop]).is_err() {
        rows.reject(place, None, format!("the record {BAD_BYTES}"));
    } else if let Some((cell, why)) = cells.flaw {
        rows.reject(place, Some(Column::Index(cell)), format!("{} {why}", Column::Index(cell)));
    } else {
        return Step::Convert { stop, next };
    }
    Step::Pass { next }
}
