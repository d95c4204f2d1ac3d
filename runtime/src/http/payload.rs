//! A request's body in pieces, so that records go to the socket from where they were written.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, SizeHint};

/// Pieces shorter than this cost more to pass along than to copy.
const SHORT_PIECE: usize = 2 << 10;

#[derive(Clone, Default)]
pub struct Payload {
    pieces: VecDeque<Bytes>,
    len: usize,
}

impl Payload {
    pub fn push(&mut self, piece: Bytes) {
        if !piece.is_empty() {
            self.len += piece.len();
            self.pieces.push_back(piece);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The same, in one piece unless its pieces are long.
    pub(super) fn compact(self) -> Self {
        if self.pieces.len() > 1 + self.len / SHORT_PIECE { self.join().into() } else { self }
    }

    pub(super) fn join(mut self) -> Bytes {
        match self.pieces.make_contiguous() {
            [whole] => std::mem::take(whole),
            pieces => pieces.concat().into(),
        }
    }
}

impl<T: Into<Bytes>> From<T> for Payload {
    fn from(whole: T) -> Self {
        let mut payload = Self::default();
        payload.push(whole.into());
        payload
    }
}

impl Body for Payload {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let piece = self.pieces.pop_front().inspect(|piece| self.len -= piece.len());
        Poll::Ready(piece.map(Frame::data).map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.len == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.len as u64)
    }
}
