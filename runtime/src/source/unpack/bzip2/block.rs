//! One block: its tables, then symbols that spell the last column of the text's sorted rotations.

use std::hint::select_unpredictable;
use std::io;

use super::bits::Bits;
use super::huffman::Table;
use super::unsort::{self, Unsorter};
use super::{BLOCK_MARK, MARK_BITS, randomised, runs};

const MAX_TEXT: usize = 900_000;
/// How many symbols in a row share a table.
const GROUP: usize = 50;
/// Rows are written this many at a time, wanted or not, so that a short run needs no loop.
const BURST: usize = 8;

pub struct Block {
    /// Its runs are still shortened, which bounds it: expanded, it can be 45 MB.
    pub text: Vec<u8>,
    /// Of the expanded text, and already checked.
    pub crc: u32,
    /// How much of the input it took.
    pub bits: usize,
}

#[derive(Debug)]
pub enum Fault {
    /// The input ends too soon.
    Short,
    Corrupt(&'static str),
}

impl Fault {
    pub const TOO_LONG: Self = Self::Corrupt("a block is too long");
}

impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Short => Self::new(io::ErrorKind::UnexpectedEof, "a bzip2 stream has no end"),
            Fault::Corrupt(why) => Self::other(why),
        }
    }
}

/// Keeps its large buffers from one block to the next.
#[derive(Default)]
pub struct Decoder {
    rows: Vec<u32>,
    unsorter: Unsorter,
}

impl Decoder {
    /// Decodes the block whose mark is at bit `start`.
    pub fn decode(&mut self, bytes: &[u8], start: usize) -> Result<Block, Fault> {
        let mut bits = Bits::new(bytes, start);
        let read = Header::read(&mut bits).and_then(|header| Ok((self.read_rows(&header, &mut bits)?, header)));
        if bits.overran() {
            return Err(Fault::Short);
        }
        let (counts, header) = read?;
        let rows = &self.rows[..counts.iter().sum::<u32>() as usize];
        if header.origin >= rows.len() {
            return Err(Fault::Corrupt("a block's first row lies outside it"));
        }
        let mut text = self.unsorter.text(rows, &counts, header.origin);
        if header.randomised {
            randomised::restore(&mut text);
        }
        if runs::crc(&text) != header.crc {
            return Err(Fault::Corrupt("a block's checksum is wrong"));
        }
        Ok(Block { text, crc: header.crc, bits: bits.position() - start })
    }

    /// Fills `rows`, and gives how often each byte occurs.
    fn read_rows(&mut self, header: &Header, input: &mut Bits<'_>) -> Result<[u32; 256], Fault> {
        if self.rows.is_empty() {
            self.rows = vec![0; MAX_TEXT + BURST];
        }
        let rows = self.rows.as_mut_slice();
        let end_symbol = header.alphabet.len() + 1;
        let mut recent = Recent::new(&header.alphabet);
        let mut counts = [0; 256];
        let mut length = 0;
        let mut place = 0;
        for &selector in &header.selectors {
            let table = &header.tables[usize::from(selector)];
            for _ in 0..GROUP {
                let symbol = table.decode(input)?;
                if symbol == end_symbol {
                    return Ok(counts);
                }
                // Symbols 0 and 1 are the digits 1 and 2 of a count in base two, lowest first, of repeats of the
                // latest byte. Any other picks a byte by how recent it is. One path serves both, with no branch.
                let is_digit = symbol < 2;
                let count = select_unpredictable(is_digit, (symbol + 1) << place, 1);
                place = select_unpredictable(is_digit, place + 1, 0);
                if length + count > MAX_TEXT {
                    return Err(Fault::TOO_LONG);
                }
                let byte = recent.take(symbol.saturating_sub(1));
                let seen = &mut counts[usize::from(byte)];
                for done in (0..count).step_by(BURST) {
                    let first = unsort::row(byte, *seen + done as u32);
                    let burst: [u32; BURST] = std::array::from_fn(|step| first + unsort::row(0, step as u32));
                    rows[length + done..][..BURST].copy_from_slice(&burst);
                }
                *seen += count as u32;
                length += count;
            }
        }
        Err(Fault::Corrupt("a block has no end"))
    }
}

struct Header {
    crc: u32,
    randomised: bool,
    /// The row that is the text itself.
    origin: usize,
    /// The bytes in use, rising.
    alphabet: Vec<u8>,
    /// For each group of symbols, an index into `tables`.
    selectors: Vec<u8>,
    tables: Vec<Table>,
}

impl Header {
    fn read(bits: &mut Bits<'_>) -> Result<Self, Fault> {
        if bits.take(MARK_BITS) != BLOCK_MARK {
            return Err(Fault::Corrupt("a block has no mark"));
        }
        let crc = bits.take(32) as u32;
        let randomised = bits.flag();
        let origin = bits.take(24) as usize;
        let mut alphabet = Vec::new();
        for high in members(bits.take(16)) {
            alphabet.extend(members(bits.take(16)).map(|low| high * 16 + low));
        }
        let table_count = bits.take(3) as usize;
        if alphabet.is_empty() || !(2..=6).contains(&table_count) {
            return Err(Fault::Corrupt("a block has impossible tables"));
        }
        let selectors = read_selectors(bits, table_count)?;
        let symbols = alphabet.len() as u16 + 2;
        let tables = (0..table_count).map(|_| Table::read(bits, symbols)).collect::<Result<_, _>>()?;
        Ok(Self { crc, randomised, origin, alphabet, selectors, tables })
    }
}

/// Which of 16 bits are set, counting from the highest.
fn members(set: u64) -> impl Iterator<Item = u8> {
    (0..16).filter(move |index| set & (0x8000 >> index) != 0)
}

/// Each is written in unary, as how recent its table is.
fn read_selectors(bits: &mut Bits<'_>, table_count: usize) -> Result<Vec<u8>, Fault> {
    let mut recent = Recent::new(&[0, 1, 2, 3, 4, 5]);
    let count = bits.take(15);
    let selector = |_| {
        let age = (0..table_count).find(|_| !bits.flag());
        age.map(|age| recent.take(age)).ok_or(Fault::Corrupt("a block names a table that it lacks"))
    };
    (0..count).map(selector).collect()
}

/// A move-to-front list. Nearly every pick is among the first 16, which are moved as one number.
struct Recent {
    front: u128,
    back: [u8; 240],
}

impl Recent {
    fn new(bytes: &[u8]) -> Self {
        let at = |index| bytes.get(index).copied().unwrap_or(0);
        Self { front: u128::from_le_bytes(std::array::from_fn(at)), back: std::array::from_fn(|index| at(16 + index)) }
    }

    /// Moves the byte at `age`, which is below 256, to the front.
    #[inline]
    fn take(&mut self, age: usize) -> u8 {
        let (byte, moved) = match age.checked_sub(16) {
            None => ((self.front >> (8 * age)) as u8, u128::MAX >> (120 - 8 * age)),
            Some(index) => {
                let byte = self.back[index];
                self.back.copy_within(..index, 1);
                self.back[0] = (self.front >> 120) as u8;
                (byte, u128::MAX)
            }
        };
        self.front = (self.front & !moved) | (self.front << 8 & moved) | u128::from(byte);
        byte
    }
}
