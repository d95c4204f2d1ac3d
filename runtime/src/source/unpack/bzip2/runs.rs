//! The last step: four equal bytes are followed by a count of how many more there are.

use std::io::{self, Read};

const RUN: usize = 4;

/// Reads a block's text with its runs written out.
pub struct Expander<'a> {
    literal: &'a [u8],
    /// What follows `literal`: a byte so many times, then `rest`.
    byte: u8,
    repeats: usize,
    rest: &'a [u8],
}

impl<'a> Expander<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { literal: &[], byte: 0, repeats: 0, rest: text }
    }

    fn fill(&mut self, into: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < into.len() {
            let room = &mut into[filled..];
            if !self.literal.is_empty() {
                let (now, later) = self.literal.split_at(self.literal.len().min(room.len()));
                room[..now.len()].copy_from_slice(now);
                self.literal = later;
                filled += now.len();
            } else if self.repeats > 0 {
                let count = self.repeats.min(room.len());
                room[..count].fill(self.byte);
                self.repeats -= count;
                filled += count;
            } else if !self.rest.is_empty() {
                let (literal, rest) = self.rest.split_at(find_run(self.rest).map_or(self.rest.len(), |at| at + RUN));
                let (&repeats, rest) = rest.split_first().unwrap_or((&0, &[]));
                *self = Self { literal, byte: literal[literal.len() - 1], repeats: repeats.into(), rest };
            } else {
                break;
            }
        }
        filled
    }
}

impl Read for Expander<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        Ok(self.fill(into))
    }
}

fn find_run(text: &[u8]) -> Option<usize> {
    const STEP: usize = 32;
    let is_run = |four: &[u8]| (four[0] == four[1]) & (four[1] == four[2]) & (four[2] == four[3]);
    // With a fixed size and no early exit, this compiles to vector compares.
    let has_run = |some: &[u8; STEP + RUN - 1]| (0..STEP).fold(false, |any, at| any | is_run(&some[at..at + RUN]));
    let mut clear = 0;
    while text[clear..].first_chunk().is_some_and(|some| !has_run(some)) {
        clear += STEP;
    }
    text[clear..].windows(RUN).position(is_run).map(|at| clear + at)
}

/// The checksum of the expanded text. It is gzip's with the bits of each byte, and of the sum, the other way round.
pub fn crc(text: &[u8]) -> u32 {
    let mut expander = Expander::new(text);
    let mut hasher = crc32fast::Hasher::new();
    let mut buffer = [0; 8 << 10];
    while let count @ 1.. = expander.fill(&mut buffer) {
        buffer[..count].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        hasher.update(&buffer[..count]);
    }
    hasher.finalize().reverse_bits()
}
