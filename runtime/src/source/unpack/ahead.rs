//! Runs a decoder on a thread of its own, a few buffers ahead of whoever reads from it.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::{mem, thread};

use super::explain;
use crate::source::Stream;
use crate::{Error, Result};

/// Large enough that inflating seldom reaches back into its window, small enough to stay in the cache.
const BUFFER: usize = 256 << 10;
/// How many full buffers may wait for the reader.
const QUEUE: usize = 8;

/// The stream of what `decode` puts out. Dropping it never waits: the thread ends when it next hands over a buffer.
pub fn spawn(name: String, decode: impl FnOnce(&mut Outlet) -> io::Result<()> + Send + 'static) -> Result<Ahead> {
    let (full, messages) = mpsc::sync_channel(QUEUE);
    let (recycle, spare) = mpsc::channel();
    thread::Builder::new().name("unpack".into()).spawn(move || {
        let mut outlet = Outlet { buffer: Vec::new(), filled: 0, full, spare };
        let outcome = decode(&mut outlet).and_then(|()| outlet.flush());
        // It fails only when nobody is left to tell.
        let _ = outlet.full.send(Message::End(outcome.map_err(|error| explain(error, &name))));
    })?;
    Ok(Ahead { buffer: Vec::new(), taken: 0, filled: 0, end: None, messages, recycle })
}

enum Message {
    Bytes { buffer: Vec<u8>, filled: usize },
    End(Result<()>),
}

/// Where a decoder puts its output.
pub struct Outlet {
    buffer: Vec<u8>,
    filled: usize,
    full: SyncSender<Message>,
    spare: Receiver<Vec<u8>>,
}

impl Outlet {
    /// Lets `decoder` read once, straight into a buffer, and gives the count.
    pub fn pull(&mut self, decoder: &mut impl Read) -> io::Result<usize> {
        if self.filled == BUFFER {
            self.flush()?;
        }
        if self.buffer.is_empty() {
            self.buffer = self.spare.try_iter().find(|spare| !spare.is_empty()).unwrap_or_else(|| vec![0; BUFFER]);
        }
        let count = decoder.read(&mut self.buffer[self.filled..])?;
        self.filled += count;
        Ok(count)
    }

    /// Pulls all of `decoder`, and hands over what each read gives at once, since the next may wait for input.
    pub fn pour(&mut self, mut decoder: impl Read) -> io::Result<()> {
        while self.pull(&mut decoder)? > 0 {
            self.flush()?;
        }
        Ok(())
    }

    /// Hands over what has been pulled. Call it before waiting for input.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.filled == 0 {
            return Ok(());
        }
        let bytes = Message::Bytes { buffer: mem::take(&mut self.buffer), filled: mem::take(&mut self.filled) };
        self.full.send(bytes).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

pub struct Ahead {
    buffer: Vec<u8>,
    taken: usize,
    filled: usize,
    end: Option<Result<()>>,
    messages: Receiver<Message>,
    recycle: Sender<Vec<u8>>,
}

impl Ahead {
    /// Whether the next read may have to wait.
    pub fn is_drained(&self) -> bool {
        self.taken == self.filled
    }
}

impl BufRead for Ahead {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.is_drained() {
            if let Some(end) = &self.end {
                end.clone()?;
                break;
            }
            match self.messages.recv() {
                Ok(Message::Bytes { buffer, filled }) => {
                    // A decoder that has finished needs no more buffers.
                    let _ = self.recycle.send(mem::replace(&mut self.buffer, buffer));
                    (self.taken, self.filled) = (0, filled);
                }
                Ok(Message::End(outcome)) => self.end = Some(outcome),
                Err(_) => self.end = Some(Err(Error::failed("decompression stopped unexpectedly"))),
            }
        }
        Ok(&self.buffer[self.taken..self.filled])
    }

    fn consume(&mut self, count: usize) {
        self.taken += count;
    }
}

impl Read for Ahead {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl Stream for Ahead {}
