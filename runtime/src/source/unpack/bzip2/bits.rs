//! Reads bits, highest first.

/// Past the end it reads zeros, so that a hot loop need not check: ask [`Bits::overran`] afterwards.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    /// The first byte that is not counted in `held`.
    next: usize,
    /// The coming bits, from the top down.
    buffer: u64,
    held: u32,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        let mut bits = Self { bytes, next: position / 8, buffer: 0, held: 0 };
        bits.refill();
        bits.skip((position % 8) as u32);
        bits
    }

    pub fn position(&self) -> usize {
        self.next * 8 - self.held as usize
    }

    pub fn overran(&self) -> bool {
        self.position() > self.bytes.len() * 8
    }

    /// The next 1 to 56 bits.
    #[inline]
    pub fn peek(&mut self, count: u32) -> u64 {
        self.refill();
        self.buffer >> (64 - count)
    }

    /// Passes over bits that have been peeked at.
    #[inline]
    pub fn skip(&mut self, count: u32) {
        self.buffer <<= count;
        self.held -= count;
    }

    pub fn take(&mut self, count: u32) -> u64 {
        let value = self.peek(count);
        self.skip(count);
        value
    }

    pub fn flag(&mut self) -> bool {
        self.take(1) == 1
    }

    /// Tops up every time: that costs less than a branch that is hard to predict.
    #[inline]
    fn refill(&mut self) {
        let rest = self.bytes.get(self.next..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        self.buffer |= u64::from_be_bytes(word) >> self.held;
        self.next += (63 - self.held as usize) / 8;
        self.held |= 56;
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))
}
