//! Finding and counting line ends, with no thought for quotes.

use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnd {
    /// LF, CRLF or CR, mixed.
    Any,
    /// Exactly these bytes; never empty.
    Exactly(&'static [u8]),
}

impl LineEnd {
    /// The length of the line end that `text` starts with.
    #[inline(always)]
    pub fn at_start(self, text: &[u8]) -> Option<usize> {
        match (self, text) {
            (Self::Any, [b'\r', b'\n', ..]) => Some(2),
            (Self::Any, [b'\r' | b'\n', ..]) => Some(1),
            (Self::Exactly(bytes), _) if text.starts_with(bytes) => Some(bytes.len()),
            _ => None,
        }
    }

    /// Where the second line starts.
    pub fn after_first(self, text: &[u8]) -> Option<usize> {
        let at = match self {
            Self::Any => memchr2(b'\n', b'\r', text),
            Self::Exactly(bytes) => memmem::find(text, bytes),
        }?;
        Some(at + self.at_start(&text[at..])?)
    }

    /// Where the last line starts, in text that goes on.
    pub fn after_last(self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Any => memrchr2(b'\n', b'\r', Self::decided(text)).map(|at| at + 1),
            Self::Exactly(bytes) => memmem::rfind(text, bytes).map(|at| at + bytes.len()),
        }
    }

    /// Text that goes on, less a final CR: whether that is half of a CRLF is not known yet.
    pub fn decided(text: &[u8]) -> &[u8] {
        text.strip_suffix(b"\r").unwrap_or(text)
    }

    pub fn count(self, text: &[u8]) -> u64 {
        let count = match self {
            Self::Any if memchr(b'\r', text).is_none() => memchr_iter(b'\n', text).count(),
            Self::Any => memchr_iter(b'\n', text).count() + memchr_iter(b'\r', text).count() - count_crlf(text),
            Self::Exactly(&[byte]) => memchr_iter(byte, text).count(),
            Self::Exactly(bytes) => memmem::find_iter(text, bytes).count(),
        };
        count as u64
    }

    /// Whether it can be found in undecoded bytes: no ASCII-compatible encoding uses a byte below `0` within a character.
    pub fn survives_encoding(self) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(bytes) => bytes.iter().all(|&byte| byte < b'0'),
        }
    }
}

fn count_crlf(text: &[u8]) -> usize {
    // Sums of bytes over short runs are what the compiler turns into vector code.
    let runs = text.chunks(128).zip(text[1..].chunks(128));
    let pairs = |(run, next): (&[u8], &[u8])| {
        run.iter().zip(next).map(|(&a, &b)| u8::from((a == b'\r') & (b == b'\n'))).sum::<u8>()
    };
    runs.map(pairs).map(usize::from).sum()
}
