//! Values as the cells of a delimited line.

use super::{Out, undouble};
use crate::cell::{Bytes, Date, Double, Holds, Long, Scratch, Span, Text};
use crate::simd::{Level, STRIPE, Stripe};

/// What happens to a cell that holds a delimiter or a line break.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// It is printed as it is, for people to read.
    Never,
    /// Its record is dirty.
    Refuse,
    /// It is quoted, as RFC 4180 says.
    Csv,
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub delimiter: &'static [u8],
    pub line_end: &'static [u8],
    pub null: &'static [u8],
    pub quoting: Quoting,
}

/// A job that writes delimited lines.
pub trait TextWriter {
    const STYLE: Style;

    /// Whether a number, a boolean or a date could hold a delimiter, as `1.5` holds `.`.
    const CHECK_EVERY_TYPE: bool =
        could_begin_in_a_value(Self::STYLE.delimiter) || could_begin_in_a_value(Self::STYLE.line_end);
}

const fn could_begin_in_a_value(delimiter: &[u8]) -> bool {
    matches!(delimiter, [b'0'..=b'9' | b'a'..=b'z' | b'E' | b'+' | b'-' | b'.' | b':' | b' ', ..])
}

pub trait ToText: Copy {
    /// Whether it can hold any character at all.
    const FREE_TEXT: bool = false;

    fn text<'a>(self, level: impl Level, scratch: &'a Scratch) -> Span<'a>
    where
        Self: 'a;
}

impl<L: Level> Out<'_, L> {
    /// Writes the cell of column number `column`, after a delimiter unless it is the first.
    #[inline(always)]
    pub fn cell<W: TextWriter, T: ToText>(&mut self, _writer: &W, column: usize, value: Option<T>) {
        if L::IS_OUTLINED { self.cell_in_a_call::<W, T>(column, value) } else { self.cell_here::<W, T>(column, value) }
    }

    #[inline(never)]
    fn cell_in_a_call<W: TextWriter, T: ToText>(&mut self, column: usize, value: Option<T>) {
        self.level.call(
            #[inline(always)]
            || self.cell_here::<W, T>(column, value),
        );
    }

    #[inline(always)]
    fn cell_here<W: TextWriter, T: ToText>(&mut self, column: usize, value: Option<T>) {
        if column > 0 {
            self.bytes(W::STYLE.delimiter);
        }
        let Some(value) = value else { return self.bytes(W::STYLE.null) };
        let text = value.text(self.level, self.scratch);
        if W::STYLE.quoting == Quoting::Never || !(T::FREE_TEXT || W::CHECK_EVERY_TYPE) {
            self.span(text);
        } else if specials(&W::STYLE, Stripe::load(self.level, text.ahead(0))).trailing_zeros() as usize >= text.len() {
            self.put::<STRIPE>(text.ahead(0), text.len());
        } else {
            self.aside(
                #[inline(always)]
                |out| out.guarded(&W::STYLE, column, text),
            );
        }
    }

    /// Writes the cell of a row that has no other. CSV quotes it when empty, or the line would read as blank.
    #[inline(always)]
    pub fn only_cell<W: TextWriter, T: ToText>(&mut self, writer: &W, value: Option<T>) {
        let before = self.room_left();
        self.cell(writer, 0, value);
        if W::STYLE.quoting == Quoting::Csv && self.room_left() == before {
            self.raw(b"\"\"");
        }
    }

    /// Writes a row of `["*"]`.
    #[inline(always)]
    pub fn cells<W: TextWriter>(&mut self, writer: &W, values: &[Option<Text>]) {
        match *values {
            [value] => self.only_cell(writer, value),
            _ => {
                for (column, &value) in values.iter().enumerate() {
                    self.cell(writer, column, value);
                }
            }
        }
    }

    #[inline(always)]
    pub fn end_line<W: TextWriter>(&mut self, _writer: &W) {
        self.bytes(W::STYLE.line_end);
    }

    #[inline(always)]
    fn guarded(&mut self, style: &Style, column: usize, text: Span) {
        let mut clean = 0;
        while clean < text.len() {
            let run = specials(style, Stripe::load(self.level, text.ahead(clean))).trailing_zeros() as usize;
            clean += run;
            if run < STRIPE {
                break;
            }
        }
        if clean < text.len() && style.quoting == Quoting::Csv {
            self.raw(b"\"");
            self.rewrite(
                text,
                #[inline(always)]
                |stripe| stripe.equal(b'"'),
                #[inline(always)]
                |out, _| out.raw(b"\"\""),
            );
            return self.raw(b"\"");
        }
        if clean < text.len() && would_split(style, text.bytes()) {
            let why =
                "holds the writer's delimiter or a line break, which `text` cannot quote; use \"fileFormat\": \"csv\"";
            self.scratch.fail_writing(column, text.bytes(), why);
        }
        self.bytes(text.bytes());
    }
}

/// The bytes that may need quoting, or may begin a delimiter.
#[inline(always)]
fn specials(style: &Style, stripe: Stripe<impl Level>) -> u64 {
    let delimiter = style.delimiter.first().map_or(0, |&byte| stripe.equal(byte));
    let other = match (style.quoting, style.line_end) {
        (Quoting::Csv, [b'\n' | b'\r', ..] | []) => stripe.equal(b'"'),
        (Quoting::Csv, &[byte, ..]) => stripe.either(b'"', byte),
        (_, [b'\n' | b'\r', ..] | []) => 0,
        (_, &[byte, ..]) => stripe.equal(byte),
    };
    delimiter | other | stripe.either(b'\n', b'\r')
}

/// Whether a reader would find a delimiter that begins inside the cell, even one that ends in what follows it.
fn would_split(style: &Style, cell: &[u8]) -> bool {
    let separators = [style.delimiter, style.line_end];
    let breaks_lines =
        matches!(style.line_end, b"\n" | b"\r\n" | b"\r") && memchr::memchr2(b'\n', b'\r', cell).is_some();
    breaks_lines
        || separators.iter().filter(|separator| !separator.is_empty()).any(|separator| {
            memchr::memchr_iter(separator[0], cell).any(|at| match separator.strip_prefix(&cell[at..]) {
                Some(rest) => separators.iter().any(|next| next.starts_with(rest)),
                None => cell[at..].starts_with(separator),
            })
        })
}

macro_rules! as_it_is {
    ($($kind:ident: $free:literal),*) => {$(
        impl ToText for $kind<'_> {
            const FREE_TEXT: bool = $free;

            #[inline(always)]
            fn text<'a>(self, _: impl Level, _: &'a Scratch) -> Span<'a> where Self: 'a {
                self.0
            }
        }
    )*};
}
as_it_is!(Long: false, Double: false, Bytes: true);

impl ToText for Text<'_> {
    const FREE_TEXT: bool = true;

    #[inline(always)]
    fn text<'a>(self, level: impl Level, scratch: &'a Scratch) -> Span<'a>
    where
        Self: 'a,
    {
        if self.holds == Holds::DoubledQuotes { undouble(level, self.span, b'"', scratch) } else { self.span }
    }
}

impl ToText for bool {
    #[inline(always)]
    fn text<'a>(self, _: impl Level, _: &'a Scratch) -> Span<'a>
    where
        Self: 'a,
    {
        Text::from(self).span
    }
}

/// Filled out to a date and a time, as DataX does.
impl ToText for Date<'_> {
    #[inline(always)]
    fn text<'a>(self, _: impl Level, scratch: &'a Scratch) -> Span<'a>
    where
        Self: 'a,
    {
        let text = self.0;
        if text.block()[2] == b':' {
            let room = scratch.room(11 + text.len());
            room[..11].copy_from_slice(b"1970-01-01 ");
            room[11..][..text.len()].copy_from_slice(text.bytes());
            Span::new(room, 11 + text.len())
        } else if text.len() == 10 {
            let room = scratch.room(19);
            room[..10].copy_from_slice(&text.block()[..10]);
            room[10..19].copy_from_slice(b" 00:00:00");
            Span::new(room, 19)
        } else {
            text
        }
    }
}
