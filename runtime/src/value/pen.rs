//! Writes canonical text into room that the caller has measured.

use crate::cell::Span;

pub struct Pen<'a> {
    room: &'a mut [u8],
    len: usize,
}

impl<'a> Pen<'a> {
    #[inline(always)]
    pub fn new(room: &'a mut [u8]) -> Self {
        Self { room, len: 0 }
    }

    /// What was written. The room must have had padding beyond that.
    #[inline(always)]
    pub fn finish(self) -> Span<'a> {
        Span::new(self.room, self.len)
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.room[self.len] = byte;
        self.len += 1;
    }

    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) {
        self.room[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    pub fn character(&mut self, character: char) {
        self.len += character.encode_utf8(&mut self.room[self.len..]).len();
    }

    /// The last `width` digits of `value`.
    #[inline(always)]
    pub fn digits(&mut self, value: impl Into<u64>, width: usize) {
        let mut value = value.into();
        for slot in self.room[self.len..][..width].iter_mut().rev() {
            *slot = b'0' + (value % 10) as u8;
            value /= 10;
        }
        self.len += width;
    }

    pub fn integer(&mut self, value: i64) {
        self.extend(itoa::Buffer::new().format(value).as_bytes());
    }
}
