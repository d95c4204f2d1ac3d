//! A piece of a file, and what became of it.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::{File, Passage, encoding};
use crate::format::{Buffer, Converted};

/// A chunk and its output are meant to fit in the second-level cache together.
pub const CHUNK: usize = 128 << 10;

#[derive(Default)]
pub struct Chunk {
    /// The file's bytes.
    pub raw: Buffer,
    /// The same as UTF-8, when they are not.
    pub decoded: Buffer,
    pub converted: Converted,
    /// It is its file's first, or last.
    pub first: bool,
    pub last: bool,
}

impl Chunk {
    pub fn convert(&mut self, file: &File) {
        self.converted.clear();
        let text = encoding::utf8(file.encoding, &self.raw, &mut self.decoded);
        file.converter.convert(text, self.last, &mut self.converted);
        if self.converted.lines.is_none() {
            self.converted.lines = Some(file.format.count_lines(&text[..self.converted.consumed]));
        }
        if file.output_encoding != UTF_8 {
            self.converted.rewrite(|record, out| encoding::encode(file.output_encoding, record, out));
        }
    }

    /// Drops the first `done` bytes, so that the rest can be converted again: in a new chunk if a sink holds this one.
    pub fn reopen(this: &mut Arc<Self>, done: usize) -> &mut Self {
        match Arc::get_mut(this) {
            Some(chunk) => chunk.raw.drop_front(done),
            None => *this = Arc::new(Self { raw: this.raw[done..].into(), last: this.last, ..Self::default() }),
        }
        Arc::get_mut(this).expect("nothing else holds it")
    }

    /// The memory that it holds.
    pub fn size(&self) -> usize {
        self.raw.padded().len() + self.decoded.padded().len() + self.converted.size()
    }

    pub fn passage(&self, encoding: &'static Encoding) -> Passage<'_> {
        if encoding == UTF_8 { Passage::utf8(&self.raw) } else { Passage::decoded(&self.raw, &self.decoded) }
    }
}
