//! A reusable buffer that can always be read a little past its end.

use std::io::{self, Read};

use crate::cell::{PADDING, Span};

/// Room for a span's padding, and for a vector loaded one byte further on.
const SLACK: usize = 2 * PADDING;

pub struct Buffer {
    /// All initialised, so that reading into it needs no clearing.
    storage: Vec<u8>,
    len: usize,
}

impl Default for Buffer {
    fn default() -> Self {
        Self { storage: vec![0; SLACK], len: 0 }
    }
}

impl Buffer {
    #[inline(always)]
    pub fn span(&self) -> Span<'_> {
        Span::new(&self.storage, self.len)
    }

    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.storage
    }

    /// The next `len` bytes, to be written and then kept with `advance`.
    #[inline]
    pub fn spare(&mut self, len: usize) -> &mut [u8] {
        if self.storage.len() < self.len + len + SLACK {
            self.storage.resize(self.len + len + SLACK, 0);
        }
        &mut self.storage[self.len..][..len]
    }

    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.len += len;
    }

    #[inline]
    pub fn extend(&mut self, bytes: &[u8]) {
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.advance(bytes.len());
    }

    /// One read, of at most `len` bytes.
    pub fn read_from(&mut self, stream: &mut dyn Read, len: usize) -> io::Result<usize> {
        loop {
            match stream.read(self.spare(len)) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.inspect(|&read| self.advance(read)),
            }
        }
    }

    /// Reads until it holds `len` bytes, and says whether the stream ended first.
    pub fn fill_from(&mut self, stream: &mut dyn Read, len: usize) -> io::Result<bool> {
        while self.len < len {
            if self.read_from(stream, len - self.len)? == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn drop_front(&mut self, len: usize) {
        self.storage.copy_within(len..self.len, 0);
        self.len -= len;
    }

    /// Empties it, and gives back the memory that a rare giant record took.
    pub fn clear(&mut self) {
        self.len = 0;
        if self.storage.len() > 4 << 20 {
            *self = Self::default();
        }
    }
}

impl std::ops::Deref for Buffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.storage[..self.len]
    }
}

impl From<&[u8]> for Buffer {
    fn from(bytes: &[u8]) -> Self {
        let mut buffer = Self::default();
        buffer.extend(bytes);
        buffer
    }
}
