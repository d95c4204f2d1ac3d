//! One of a block's prefix codes.

use super::bits::Bits;
use super::block::Fault;

const MAX_LENGTH: u32 = 20;
/// Codes up to this long take one look-up. Six such tables fit in the first-level cache.
const QUICK_LENGTH: u32 = 10;

/// A symbol, and the length of its code.
#[derive(Clone, Copy, Default)]
struct Code {
    symbol: u16,
    length: u16,
}

pub struct Table {
    /// By the next bits; of length 0 where the code is longer.
    quick: [Code; 1 << QUICK_LENGTH],
    /// The longer codes in rising order, each with the first value of `MAX_LENGTH` bits that lies past it.
    long: Vec<(u32, Code)>,
}

impl Table {
    /// Reads each symbol's length, written as steps up or down from the one before.
    pub fn read(bits: &mut Bits<'_>, symbols: u16) -> Result<Self, Fault> {
        let mut length = bits.take(5) as u16;
        let mut codes = Vec::with_capacity(symbols.into());
        for symbol in 0..symbols {
            loop {
                if !(1..=MAX_LENGTH).contains(&length.into()) {
                    return Err(Fault::Corrupt("a code has an impossible length"));
                }
                if !bits.flag() {
                    break;
                }
                length = if bits.flag() { length - 1 } else { length + 1 };
            }
            codes.push(Code { symbol, length });
        }
        Ok(Self::new(codes))
    }

    /// Codes are handed out shortest first. Lengths that leave gaps or overflow are no fault until the data shows it.
    fn new(mut codes: Vec<Code>) -> Self {
        codes.sort_by_key(|code| code.length);
        let mut table = Self { quick: [Code::default(); _], long: Vec::new() };
        let slot = |value: u32| (value >> (MAX_LENGTH - QUICK_LENGTH)) as usize;
        let mut start = 0;
        for code in codes {
            let end = start + (1 << (MAX_LENGTH - u32::from(code.length)));
            if u32::from(code.length) > QUICK_LENGTH {
                table.long.push((end, code));
            } else if let Some(slots) = table.quick.get_mut(slot(start)..slot(end)) {
                slots.fill(code);
            }
            start = end;
        }
        table
    }

    #[inline]
    pub fn decode(&self, bits: &mut Bits<'_>) -> Result<usize, Fault> {
        let mut code = self.quick[bits.peek(QUICK_LENGTH) as usize];
        if code.length == 0 {
            code = self.find_long(bits.peek(MAX_LENGTH) as u32).ok_or(Fault::Corrupt("a code means nothing"))?;
        }
        bits.skip(code.length.into());
        Ok(code.symbol.into())
    }

    #[cold]
    fn find_long(&self, value: u32) -> Option<Code> {
        self.long.get(self.long.partition_point(|&(end, _)| end <= value)).map(|&(_, code)| code)
    }
}
