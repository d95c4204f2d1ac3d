//! Values as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Out;
use super::doubled::Pairs;
use crate::cell::{Bytes, Date, Double, Holds, Long, Span, Text, literal};
use crate::raw::SLACK;
use crate::simd::{BLOCK, Level, STRIPE, Stripe};

pub trait ToJson: Copy {
    /// Writes `before`, and then the value. Doing both at once takes one check on the room.
    fn write(self, before: &[u8], out: &mut Out<impl Level>);

    #[inline(always)]
    fn write_or_null(value: Option<Self>, before: &[u8], out: &mut Out<impl Level>) {
        match value {
            Some(value) => value.write(before, out),
            None => out.after(before, b"null", 4),
        }
    }
}

impl<L: Level> Out<'_, L> {
    #[inline(always)]
    pub fn json(&mut self, value: Option<impl ToJson>) {
        self.json_after(b"", value);
    }

    /// Writes all that comes between the last value and this one, and then this one.
    #[inline(always)]
    pub fn json_after<const N: usize>(&mut self, before: &[u8; N], value: Option<impl ToJson>) {
        if L::IS_OUTLINED { self.json_in_a_call(before, value) } else { ToJson::write_or_null(value, before, self) }
    }

    /// One copy of this for each length of text, and one of the value's own code.
    #[inline(never)]
    fn json_in_a_call<const N: usize>(&mut self, before: &[u8; N], value: Option<impl ToJson>) {
        self.raw(before);
        self.json_alone(value);
    }

    #[inline(always)]
    fn json_alone(&mut self, value: Option<impl ToJson>) {
        self.level.call(
            #[inline(always)]
            || ToJson::write_or_null(value, b"", self),
        );
    }

    /// For `omitNulls`, where commas depend on the row: writes `"key":value` unless the value is null.
    #[inline(always)]
    pub fn member<const N: usize>(&mut self, key: &[u8; N], value: Option<impl ToJson>) {
        if L::IS_OUTLINED { self.member_in_a_call(key, value) } else { self.member_here(key, value) }
    }

    #[inline(never)]
    fn member_in_a_call<const N: usize>(&mut self, key: &[u8; N], value: Option<impl ToJson>) {
        self.member_here(key, value);
    }

    #[inline(always)]
    fn member_here<const N: usize>(&mut self, key: &[u8; N], value: Option<impl ToJson>) {
        if value.is_some() {
            self.item(key);
            self.json(value);
        }
    }

    /// Begins a member that is always written: a comma where one is due, then `start`.
    #[inline(always)]
    pub fn item<const N: usize>(&mut self, start: &[u8; N]) {
        self.put(b",", usize::from(!self.at_first_member));
        self.raw(start);
        self.at_first_member = false;
    }

    /// Opens an object or an array for `member` and `item`.
    #[inline(always)]
    pub fn open(&mut self, bracket: &[u8; 1]) {
        self.raw(bracket);
        self.at_first_member = true;
    }

    #[inline(always)]
    pub fn close(&mut self, bracket: &[u8; 1]) {
        self.raw(bracket);
        self.at_first_member = false;
    }

    /// Has `write` fill a window of `size` bytes, and keeps `len` of them, all after the literal `before`.
    #[inline(always)]
    fn window_after(&mut self, mut before: &[u8], size: usize, len: usize, write: impl FnOnce(&mut [u8])) {
        if before.len() + size > SLACK {
            self.bytes(std::mem::take(&mut before));
        }
        assert!(len <= size);
        self.room.window(
            before.len() + size,
            before.len() + len,
            #[inline(always)]
            |window| {
                let (front, rest) = window.split_at_mut(before.len());
                front.copy_from_slice(before);
                write(rest);
            },
        );
    }

    /// The first `len` of `bytes`.
    #[inline(always)]
    fn after<const N: usize>(&mut self, before: &[u8], bytes: &[u8; N], len: usize) {
        self.window_after(
            before,
            N,
            len,
            #[inline(always)]
            |window| window.copy_from_slice(bytes),
        );
    }

    #[inline(always)]
    fn number(&mut self, before: &[u8], text: Span) {
        if text.len() <= BLOCK {
            self.after(before, text.block(), text.len());
        } else {
            std::hint::cold_path();
            self.bytes(before);
            self.bytes(text.bytes());
        }
    }

    /// Text of no more than `N` bytes, that needs no escapes.
    #[inline(always)]
    fn quoted<const N: usize>(&mut self, before: &[u8], text: Span) {
        assert!(text.len() <= N);
        self.window_after(
            before,
            N + 2,
            text.len() + 2,
            #[inline(always)]
            |window| {
                window[0] = b'"';
                window[1..=N].copy_from_slice(text.ahead::<N>(0));
                window[text.len() + 1] = b'"';
            },
        );
    }

    #[inline(always)]
    fn escaped(&mut self, text: Text) {
        let mut pairs = Pairs::default();
        self.raw(b"\"");
        self.rewrite(
            text.span,
            #[inline(always)]
            |stripe| {
                let specials = stripe.json_specials();
                if text.holds != Holds::DoubledQuotes {
                    return specials;
                }
                let quotes = stripe.equal(b'"');
                *stripe = stripe.with(b'\\', pairs.firsts(quotes));
                specials & !quotes
            },
            #[inline(always)]
            |out, byte| {
                let escape = &ESCAPES[usize::from(byte & 0x7f)];
                out.put(escape, usize::from(escape[7] & 7));
            },
        );
        self.raw(b"\"");
    }
}

/// How each byte is escaped, with the escape's length in the last place.
static ESCAPES: [[u8; 8]; 128] = {
    let (mut table, mut byte) = ([[0; 8]; 128], 0);
    while byte < table.len() {
        let hex = b"0123456789abcdef";
        let short = match byte as u8 {
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            0x08 => b'b',
            0x0c => b'f',
            other => other,
        };
        table[byte] = match short {
            0x20.. => [b'\\', short, 0, 0, 0, 0, 0, 2],
            _ => [b'\\', b'u', b'0', b'0', hex[byte >> 4], hex[byte & 15], 0, 6],
        };
        byte += 1;
    }
    table
};

macro_rules! number {
    ($($kind:ident),*) => {$(
        impl ToJson for $kind<'_> {
            #[inline(always)]
            fn write(self, before: &[u8], out: &mut Out<impl Level>) {
                out.number(before, self.0);
            }

            #[inline(always)]
            fn write_or_null(value: Option<Self>, before: &[u8], out: &mut Out<impl Level>) {
                out.number(before, Span::or(value.map(|number| number.0), literal!(b"null")));
            }
        }
    )*};
}
number!(Long, Double);

impl ToJson for bool {
    #[inline(always)]
    fn write(self, before: &[u8], out: &mut Out<impl Level>) {
        const WORDS: [[u8; 8]; 2] = [*b"false   ", *b"true    "];
        out.after(before, &WORDS[usize::from(self)], 5 - usize::from(self));
    }
}

impl ToJson for Date<'_> {
    #[inline(always)]
    fn write(self, before: &[u8], out: &mut Out<impl Level>) {
        if self.0.len() <= BLOCK { out.quoted::<BLOCK>(before, self.0) } else { out.quoted::<STRIPE>(before, self.0) }
    }
}

impl ToJson for Text<'_> {
    #[inline(always)]
    fn write(self, before: &[u8], out: &mut Out<impl Level>) {
        let text = self.span;
        let specials = if self.holds == Holds::NoEscapes { 0 } else { out.level.load(text.block()).json_specials() };
        if specials.trailing_zeros() as usize >= text.len() {
            out.quoted::<BLOCK>(before, text);
        } else if Stripe::load(out.level, text.ahead(0)).json_specials().trailing_zeros() as usize >= text.len() {
            out.quoted::<STRIPE>(before, text);
        } else {
            out.bytes(before);
            out.aside(
                #[inline(always)]
                move |out| out.escaped(self),
            );
        }
    }
}

impl ToJson for Bytes<'_> {
    #[inline(always)]
    fn write(self, before: &[u8], out: &mut Out<impl Level>) {
        out.after(before, b"\"", 1);
        if let Some(room) = out.room.take(self.0.len().div_ceil(3) * 4) {
            STANDARD.encode_slice(self.0.bytes(), room).expect("the room was measured");
        }
        out.raw(b"\"");
    }
}
