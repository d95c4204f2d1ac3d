//! bzip2, on several cores.
//!
//! A file is streams, and a stream is independent blocks, each opened by a mark at any bit offset. [`guess`] cuts the
//! input wherever it sees that mark and decodes the pieces side by side. The mark can also occur by chance, so this
//! module walks the file in order, takes a guess only if it starts where the block before it ended, and otherwise
//! decodes the block itself.
//!
//! The blocks are not left to the bzip2 crate's decoder: run side by side on them it only tied lbzip2, and [`block`]
//! measured about twice that.

mod bits;
mod block;
mod guess;
mod huffman;
mod randomised;
mod runs;
mod unsort;

use std::sync::mpsc::Receiver;
use std::{io, iter};

use self::bits::Bits;
use self::block::{Block, Decoder, Fault};
use self::guess::{Guess, Piece};
use self::runs::Expander;
use super::ahead::{Ahead, Outlet};
use super::skip_padding;

const STREAM_MARK: u64 = u32::from_be_bytes(*b"\0BZh") as u64;
const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: u32 = 48;
/// No block is longer: 900,000 codes of 20 bits, and their tables.
const MAX_BLOCK_BYTES: usize = 2_400_000;

pub fn decode(input: Ahead, outlet: &mut Outlet) -> io::Result<()> {
    let mut file = Joined::new(guess::spawn(input)?);
    while file.peek(24)? == Some(STREAM_MARK) {
        decode_stream(&mut file, outlet)?;
    }
    skip_padding(iter::from_fn(|| file.next_byte().transpose()))
}

fn decode_stream(file: &mut Joined, outlet: &mut Outlet) -> io::Result<()> {
    let block_limit = match file.take(32)? as u8 {
        level @ b'1'..=b'9' => usize::from(level - b'0') * 100_000,
        _ => return Err(Fault::Corrupt("a stream has no block size").into()),
    };
    let mut crc = 0u32;
    while file.peek(MARK_BITS)?.ok_or(Fault::Short)? != END_MARK {
        let block = file.block()?;
        if block.text.len() > block_limit {
            return Err(Fault::TOO_LONG.into());
        }
        crc = crc.rotate_left(1) ^ block.crc;
        outlet.pour(Expander::new(&block.text))?;
    }
    file.take(MARK_BITS)?;
    if file.take(32)? != u64::from(crc) {
        return Err(Fault::Corrupt("a stream's checksum is wrong").into());
    }
    file.at = file.at.next_multiple_of(8);
    Ok(())
}

/// The pieces, joined up again. Positions count bits from the start of the file.
struct Joined {
    pieces: Receiver<io::Result<(Piece, Guess)>>,
    /// What has arrived and is not yet passed, from byte `base` to bit `end`.
    window: Vec<u8>,
    base: u64,
    end: u64,
    at: u64,
    /// Where the latest piece starts, and its guess.
    latest: Option<(u64, Guess)>,
    decoder: Decoder,
}

impl Joined {
    fn new(pieces: Receiver<io::Result<(Piece, Guess)>>) -> Self {
        Self { pieces, window: Vec::new(), base: 0, end: 0, at: 0, latest: None, decoder: Decoder::default() }
    }

    /// Adds a piece to the window, unless the file has ended.
    fn extend(&mut self) -> io::Result<bool> {
        let Some((piece, guess)) = self.pieces.recv().ok().transpose()? else { return Ok(false) };
        // Two pieces share the byte that they meet in.
        self.window.truncate((piece.bits.start / 8 - self.base) as usize);
        self.window.extend_from_slice(&piece.bytes);
        self.window.drain(..(self.at / 8 - self.base) as usize);
        self.base = self.at / 8;
        self.end = piece.bits.end;
        self.latest = Some((piece.bits.start, guess));
        Ok(true)
    }

    fn offset(&self) -> usize {
        (self.at - self.base * 8) as usize
    }

    fn peek(&mut self, count: u32) -> io::Result<Option<u64>> {
        while self.end < self.at + u64::from(count) {
            if !self.extend()? {
                return Ok(None);
            }
        }
        Ok(Some(Bits::new(&self.window, self.offset()).take(count)))
    }

    fn take(&mut self, count: u32) -> io::Result<u64> {
        let value = self.peek(count)?.ok_or(Fault::Short)?;
        self.at += u64::from(count);
        Ok(value)
    }

    fn next_byte(&mut self) -> io::Result<Option<u8>> {
        Ok(self.peek(8)?.inspect(|_| self.at += 8).map(|byte| byte as u8))
    }

    fn block(&mut self) -> io::Result<Block> {
        let guess = self.latest.take().filter(|(start, _)| *start == self.at);
        let block = match guess.and_then(|(_, guess)| guess.recv().ok()) {
            Some(block) => block,
            None => self.block_across_pieces()?,
        };
        self.at += block.bits as u64;
        Ok(block)
    }

    /// Tries with twice as many pieces each time, so that a block full of false marks still takes few tries.
    fn block_across_pieces(&mut self) -> io::Result<Block> {
        let mut more = 1;
        loop {
            let offset = self.offset();
            match self.decoder.decode(&self.window, offset) {
                Err(Fault::Short) => {}
                outcome => return Ok(outcome?),
            }
            let mut added = 0;
            while added < more && self.window.len() - self.offset() / 8 <= MAX_BLOCK_BYTES && self.extend()? {
                added += 1;
            }
            if added == 0 {
                return Err(Fault::Short.into());
            }
            more *= 2;
        }
    }
}
