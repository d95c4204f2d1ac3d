//! A stretch of the output file that is whole in itself. Compressed members can follow one another.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use bzip2::write::BzEncoder;
use flate2::write::GzEncoder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputCompression {
    Gzip,
    Bzip2,
}

pub struct Member(Option<Box<dyn Finish>>);

trait Finish: Write + Send {
    fn finish(self: Box<Self>) -> io::Result<File>;
}

impl Member {
    pub fn begin(file: File, compress: Option<OutputCompression>) -> Self {
        Self(Some(match compress {
            None => Box::new(BufWriter::new(file)),
            Some(OutputCompression::Gzip) => Box::new(GzEncoder::new(file, flate2::Compression::default())),
            Some(OutputCompression::Bzip2) => Box::new(BzEncoder::new(file, bzip2::Compression::best())),
        }))
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
    }

    pub fn finish(&mut self) -> io::Result<File> {
        self.0.take().ok_or(io::ErrorKind::BrokenPipe)?.finish()
    }
}

impl Finish for BufWriter<File> {
    fn finish(self: Box<Self>) -> io::Result<File> {
        Ok(self.into_inner()?)
    }
}

impl Finish for GzEncoder<File> {
    fn finish(self: Box<Self>) -> io::Result<File> {
        (*self).finish()
    }
}

impl Finish for BzEncoder<File> {
    fn finish(self: Box<Self>) -> io::Result<File> {
        (*self).finish()
    }
}
