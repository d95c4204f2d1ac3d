//! Looking at a part's first bytes without using them up.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::mem;
use std::ops::Range;

use crate::Result;
use crate::source::{Part, Stream};

/// The next `n` bytes, or all that are left. They are still there for the next read.
pub fn peek(part: &mut Part, n: usize) -> Result<Vec<u8>> {
    look(part, n, |head, last| last.then(|| head.to_vec())).map(Option::unwrap_or_default)
}

/// Shows `judge` ever more of the next bytes until it answers, and says when they are the last that it will see.
pub fn look<T>(part: &mut Part, limit: usize, judge: impl Fn(&[u8], bool) -> Option<T>) -> Result<Option<T>> {
    let mut head = vec![0; limit];
    let mut length = 0;
    let answer = loop {
        let count = if length < limit { part.stream.read(&mut head[length..])? } else { 0 };
        length += count;
        let answer = judge(&head[..length], count == 0);
        if answer.is_some() || count == 0 {
            break answer;
        }
    };
    head.truncate(length);
    let rest = mem::replace(&mut part.stream, Box::new(io::empty()));
    part.stream = Box::new(Replay { head: head.into(), rest });
    Ok(answer)
}

/// Bytes that were looked at, then the stream that they came from.
struct Replay {
    head: VecDeque<u8>,
    rest: Box<dyn Stream>,
}

impl Read for Replay {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.head.is_empty() { self.rest.read(into) } else { self.head.read(into) }
    }
}

impl Stream for Replay {
    fn can_jump(&self) -> bool {
        self.rest.can_jump()
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        self.rest.jump(wanted)?;
        self.head.clear();
        Ok(())
    }
}
