//! Values as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Out;
use crate::cell::{Bytes, Date, Double, Long, Span, Text, literal};
use crate::simd::{BLOCK, Level, STRIPE, Stripe};

pub trait ToJson: Copy {
    fn write(self, out: &mut Out<impl Level>);

    #[inline(always)]
    fn write_or_null(value: Option<Self>, out: &mut Out<impl Level>) {
        match value {
            Some(value) => value.write(out),
            None => out.raw(b"null"),
        }
    }
}

impl<L: Level> Out<'_, L> {
    #[inline(always)]
    pub fn json(&mut self, value: Option<impl ToJson>) {
        self.level.step(
            #[inline(always)]
            || ToJson::write_or_null(value, self),
        );
    }

    /// The same after some `text`, in a single call from a wide row.
    #[inline(never)]
    pub fn json_after<const N: usize>(&mut self, text: &[u8; N], value: Option<impl ToJson>) {
        self.raw(text);
        self.json(value);
    }

    /// For `omitNulls`, where commas depend on the row: writes `"key":value` unless the value is null.
    #[inline(always)]
    pub fn member<const N: usize>(&mut self, key: &[u8; N], value: Option<impl ToJson>) {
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

    /// Text of no more than `N` bytes, that needs no escapes.
    #[inline(always)]
    fn quoted<const N: usize>(&mut self, text: Span) {
        let len = text.len();
        self.room.window(
            N + 2,
            len + 2,
            #[inline(always)]
            |front| {
                front[0] = b'"';
                front[1..=N].copy_from_slice(text.ahead::<N>(0));
                front[len + 1] = b'"';
            },
        );
    }

    #[inline(always)]
    fn escaped(&mut self, text: Span) {
        self.raw(b"\"");
        self.rewrite(
            text,
            #[inline(always)]
            |stripe| stripe.json_specials(),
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
            fn write(self, out: &mut Out<impl Level>) {
                out.span(self.0);
            }

            #[inline(always)]
            fn write_or_null(value: Option<Self>, out: &mut Out<impl Level>) {
                out.span(Span::or(value.map(|number| number.0), literal!(b"null")));
            }
        }
    )*};
}
number!(Long, Double);

impl ToJson for bool {
    #[inline(always)]
    fn write(self, out: &mut Out<impl Level>) {
        const WORDS: [[u8; 8]; 2] = [*b"false   ", *b"true    "];
        out.put(&WORDS[usize::from(self)], 5 - usize::from(self));
    }
}

impl ToJson for Date<'_> {
    #[inline(always)]
    fn write(self, out: &mut Out<impl Level>) {
        if self.0.len() <= BLOCK { out.quoted::<BLOCK>(self.0) } else { out.quoted::<STRIPE>(self.0) }
    }
}

impl ToJson for Text<'_> {
    #[inline(always)]
    fn write(self, out: &mut Out<impl Level>) {
        let text = self.0;
        if out.level.load(text.block()).json_specials().trailing_zeros() as usize >= text.len() {
            out.quoted::<BLOCK>(text);
        } else if Stripe::load(out.level, text.ahead(0)).json_specials().trailing_zeros() as usize >= text.len() {
            out.quoted::<STRIPE>(text);
        } else {
            out.aside(
                #[inline(always)]
                |out| out.escaped(text),
            );
        }
    }
}

impl ToJson for Bytes<'_> {
    #[inline(always)]
    fn write(self, out: &mut Out<impl Level>) {
        out.raw(b"\"");
        if let Some(room) = out.room.take(self.0.len().div_ceil(3) * 4) {
            STANDARD.encode_slice(self.0.bytes(), room).expect("the room was measured");
        }
        out.raw(b"\"");
    }
}
