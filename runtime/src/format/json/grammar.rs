//! JSON's structure, for both the record parser and the reader of what surrounds the records.

pub const MOST_DEPTH: u32 = 128;

/// What was expected, and not found.
pub type Broken = &'static str;

pub trait Tokens {
    /// The next byte that is not white space, which stays unread.
    fn peek(&mut self) -> u8;

    fn bump(&mut self);

    /// Passes over a string, a number, `true`, `false` or `null`.
    fn scalar(&mut self) -> Result<(), Broken>;

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.bump();
        }
        found
    }

    /// Moves to the next member of what `close` ends, and says whether there is one.
    #[inline(always)]
    fn next_member(&mut self, first: bool, close: u8) -> Result<bool, Broken> {
        if !first && self.take(b',') {
            Ok(true)
        } else if self.take(close) {
            Ok(false)
        } else {
            if first { Ok(true) } else { Err(if close == b'}' { "a comma or }" } else { "a comma or ]" }) }
        }
    }

    #[inline(always)]
    fn expect_key(&mut self) -> Result<(), Broken> {
        if self.peek() == b'"' { Ok(()) } else { Err("a key in double quotes") }
    }

    #[inline(always)]
    fn colon(&mut self) -> Result<(), Broken> {
        if self.take(b':') { Ok(()) } else { Err("a colon") }
    }

    /// Checks and passes over any value that lies `depth` deep.
    #[inline(always)]
    fn skip_value(&mut self, depth: u32) -> Result<(), Broken> {
        // A bit for each open container, innermost lowest: set for an object.
        let (mut objects, mut open) = (0u128, 0);
        loop {
            let mut first = matches!(self.peek(), b'{' | b'[');
            if !first {
                self.scalar()?;
            } else if depth + open < MOST_DEPTH {
                (objects, open) = (objects << 1 | u128::from(self.peek() == b'{'), open + 1);
                self.bump();
            } else {
                return Err("no more than the limit of 128 levels of nesting");
            }
            while open > 0 && !self.next_member(first, if objects & 1 == 1 { b'}' } else { b']' })? {
                (objects, open, first) = (objects >> 1, open - 1, false);
            }
            if open == 0 {
                return Ok(());
            }
            if objects & 1 == 1 {
                self.expect_key()?;
                self.scalar()?;
                self.colon()?;
            }
        }
    }
}
