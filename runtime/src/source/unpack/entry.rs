//! zip: the bytes of one entry.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use flate2::bufread::DeflateDecoder;
use zip::CompressionMethod;
use zip::read::{ZipArchiveMetadata, ZipReadOptions};
use zip::result::ZipError;

use super::ahead::{self, Ahead};
use super::explain;
use super::seekable::Seekable;
use crate::Result;
use crate::source::Stream;

/// Deflate is undone here and not by the zip crate, whose small input buffer makes it a fifth slower.
/// That also leaves the inflating thread nothing else to do: another fetches, and the reader checks the sum.
pub fn open(
    name: &str,
    listing: Arc<ZipArchiveMetadata>,
    index: usize,
    archive: Arc<Mutex<Seekable>>,
) -> Result<Box<dyn Stream>> {
    let entry = listing.entry(index).map_err(to_io)?;
    let (crc, size) = (entry.crc32(), entry.size());
    let deflated_size = (entry.compression() == CompressionMethod::Deflated).then(|| entry.compressed_size());
    let mut bytes = ahead::spawn(name.into(), move |feed| {
        // The thread of an entry that was dropped half read may hold this a moment longer.
        let mut archive = archive.lock().map_err(|_| io::Error::other("an earlier entry failed"))?;
        let entry = listing.entry(index).map_err(to_io)?;
        let file = entry.with_reader(&mut *archive, ZipReadOptions::new().ignore_crc32(true)).map_err(to_io)?;
        let Some((start, size)) = file.data_start().zip(deflated_size) else { return feed.pour(file) };
        drop(file);
        archive.seek(SeekFrom::Start(start))?;
        feed.pour(archive.by_ref().take(size))
    })?;
    if deflated_size.is_some() {
        bytes = ahead::spawn(name.into(), move |feed| feed.pour(DeflateDecoder::new(bytes)))?;
    }
    Ok(Box::new(Checked { name: name.into(), bytes, crc, size, hasher: crc32fast::Hasher::new(), read: 0 }))
}

pub fn to_io(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => error,
        other => io::Error::other(other.to_string()),
    }
}

/// Holds an entry to the size and checksum that the archive lists for it.
struct Checked {
    name: String,
    bytes: Ahead,
    crc: u32,
    size: u64,
    hasher: crc32fast::Hasher,
    read: u64,
}

impl Read for Checked {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(into)?;
        self.hasher.update(&into[..count]);
        self.read += count as u64;
        let ended = count == 0 && !into.is_empty();
        let problem = if self.read > self.size || (ended && self.read < self.size) {
            "its size is wrong"
        } else if self.read == self.size && self.hasher.clone().finalize() != self.crc {
            "its checksum is wrong"
        } else {
            return Ok(count);
        };
        Err(explain(io::Error::other(problem), &self.name).into())
    }
}

impl Stream for Checked {}
