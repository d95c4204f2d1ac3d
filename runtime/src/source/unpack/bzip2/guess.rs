//! Cuts the input at whatever looks like the start of a block, and decodes the pieces side by side.

use std::io::{self, BufRead};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;

use memchr::memmem::Finder;

use super::block::{Block, Decoder};
use super::{BLOCK_MARK, MAX_BLOCK_BYTES};
use crate::source::unpack::ahead::Ahead;

/// Each holds 4.5 MB of tables, and up to 2 MB more in the queue.
const MAX_WORKERS: usize = 4;

/// How many whole bytes a mark covers at any bit offset.
const NEEDLE: usize = 5;

#[derive(Clone)]
pub struct Piece {
    /// Counted from the start of the file.
    pub bits: Range<u64>,
    /// Every byte that holds one of those bits.
    pub bytes: Arc<[u8]>,
}

/// Gives the block that a piece begins with, or hangs up if the piece holds no whole, sound block.
pub type Guess = Receiver<Block>;

type Job = (Piece, SyncSender<Block>);

/// All of the input, in order. The threads end once the receiver is dropped.
pub fn spawn(input: Ahead) -> io::Result<Receiver<io::Result<(Piece, Guess)>>> {
    let workers = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    let (jobs, queue) = mpsc::channel();
    let queue = Arc::new(Mutex::new(queue));
    for _ in 0..workers {
        let queue = Arc::clone(&queue);
        thread::Builder::new().name("bzip2".into()).spawn(move || work(&queue))?;
    }
    let (pieces, receiver) = mpsc::sync_channel(workers + 1);
    thread::Builder::new().name("bzip2 input".into()).spawn(move || {
        let outcome = cut(input, |piece| {
            let guess = submit(&jobs, piece.clone())?;
            pieces.send(Ok((piece, guess))).map_err(|_| io::ErrorKind::BrokenPipe.into())
        });
        if let Err(error) = outcome {
            // It fails only when nobody is left to tell.
            let _ = pieces.send(Err(error));
        }
    })?;
    Ok(receiver)
}

fn submit(jobs: &Sender<Job>, piece: Piece) -> io::Result<Guess> {
    let (answer, guess) = mpsc::sync_channel(1);
    jobs.send((piece, answer)).map_err(|_| io::Error::other("the decoders have stopped"))?;
    Ok(guess)
}

fn work(queue: &Mutex<Receiver<Job>>) {
    let mut decoder = Decoder::default();
    let next = || queue.lock().ok()?.recv().ok();
    while let Some((piece, answer)) = next() {
        if let Ok(block) = decoder.decode(&piece.bytes, (piece.bits.start % 8) as usize) {
            // Nobody waits for a guess that has turned out wrong.
            let _ = answer.send(block);
        }
    }
}

fn cut(mut input: Ahead, mut emit: impl FnMut(Piece) -> io::Result<()>) -> io::Result<()> {
    let finders = finders();

    // The input from the byte that holds bit `start`.
    let mut pending = Vec::new();
    let mut start = 0;
    loop {
        let arrived = input.fill_buf()?;
        let count = arrived.len();
        let searched = pending.len().saturating_sub(NEEDLE);
        pending.extend_from_slice(arrived);
        input.consume(count);
        let base = start / 8;
        let mut cuts: Vec<u64> = marks(&finders, &pending[searched..], base + searched as u64).collect();
        if count == 0 || (cuts.is_empty() && pending.len() > MAX_BLOCK_BYTES) {
            cuts.push((base + pending.len() as u64) * 8);
        }
        cuts.sort_unstable();
        for end in cuts {
            if end > start {
                let bytes = pending[(start / 8 - base) as usize..(end.div_ceil(8) - base) as usize].into();
                emit(Piece { bits: start..end, bytes })?;
                start = end;
            }
        }
        if count == 0 {
            return Ok(());
        }
        pending.drain(..(start / 8 - base) as usize);
    }
}

/// For each bit offset of a mark within its first byte, a search for the whole bytes after that one.
fn finders() -> [Finder<'static>; 8] {
    std::array::from_fn(|shift| Finder::new(&(BLOCK_MARK << (16 - shift)).to_be_bytes()[1..=NEEDLE]).into_owned())
}

/// The bit positions of likely marks in `bytes`, which begin at byte `base` of the file.
fn marks(finders: &[Finder<'_>], bytes: &[u8], base: u64) -> impl Iterator<Item = u64> {
    let after_first = bytes.get(1..).unwrap_or_default();
    (0..)
        .zip(finders)
        .flat_map(move |(shift, finder)| finder.find_iter(after_first).map(move |at| (base + at as u64) * 8 + shift))
}
