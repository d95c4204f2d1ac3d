//! An answer, and the ways in which it can go wrong on the wire.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use crate::Request;

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    headers: String,
    /// After how many bytes, head included, the server falls silent, and for how long before it hangs up.
    cut: Option<(usize, Duration)>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), headers: String::new(), cut: None }
    }

    pub fn ok() -> Self {
        Self::new(200, "{}")
    }

    /// A file with an ETag, sent whole whatever was asked for.
    pub fn tagged(file: &[u8]) -> Self {
        Self::new(200, file).header("ETag", &etag(file))
    }

    /// A file with an ETag, or the range of it that was asked for.
    pub fn ranged(file: &[u8], request: &Request) -> Self {
        let (whole, size) = (Self::tagged(file).header("Accept-Ranges", "bytes"), file.len());
        let is_current = request.header("If-Range").is_none_or(|version| version == etag(file));
        let range = request.header("Range").and_then(|range| range.strip_prefix("bytes=")?.split_once('-'));
        let Some((first, last)) = range.filter(|_| is_current) else { return whole };
        let (start, end) = (first.parse().unwrap(), last.parse().map_or(size, |last: usize| size.min(last + 1)));
        if start >= end {
            return Self::new(416, "").header("Content-Range", &format!("bytes */{size}"));
        }
        Self { status: 206, body: file[start..end].into(), ..whole }
            .header("Content-Range", &format!("bytes {start}-{}/{size}", end - 1))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn cut(self, bytes: usize) -> Self {
        self.stall(bytes, Duration::ZERO)
    }

    pub fn stall(self, bytes: usize, silence: Duration) -> Self {
        Self { cut: Some((bytes, silence)), ..self }
    }

    /// Fails if the connection is to be closed.
    pub(crate) fn send(&self, stream: &mut impl Write) -> io::Result<()> {
        let Self { status, headers, body, cut } = self;
        let head = format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        let message = [head.as_bytes(), body].concat();
        let Some((bytes, silence)) = *cut else { return stream.write_all(&message) };
        stream.write_all(&message[..bytes.min(message.len() - 1)])?;
        thread::sleep(silence);
        Err(io::ErrorKind::ConnectionAborted.into())
    }
}

fn etag(file: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(file);
    format!("\"{:x}\"", hasher.finish())
}
