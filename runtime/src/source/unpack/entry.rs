//! zip: the bytes of one entry.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard};

use flate2::bufread::DeflateDecoder;
use zip::CompressionMethod;
use zip::read::{ZipArchiveMetadata, ZipFile, ZipReadOptions};
use zip::result::ZipError;

use super::ahead::{self, Outlet};
use super::explain;
use super::seekable::Seekable;
use crate::Result;
use crate::source::Stream;

/// An entry up to this size is read in less time than it takes to start threads for it.
const SMALL: u64 = 64 << 10;

/// One entry, with all that it takes to read it on another thread.
pub struct Entry {
    pub name: String,
    pub index: usize,
    pub listing: Arc<ZipArchiveMetadata>,
    pub archive: Arc<Mutex<Seekable>>,
}

impl Entry {
    pub fn open(self) -> Result<Box<dyn Stream>> {
        let listed = self.listing.entry(self.index).map_err(to_io)?;
        let (name, crc, size) = (self.name.clone(), listed.crc32(), listed.size());
        let bytes: Box<dyn Read + Send> = if size <= SMALL {
            let mut bytes = Vec::new();
            self.read(|file| file.take(size + 1).read_to_end(&mut bytes)).map_err(|error| explain(error, &name))?;
            Box::new(Cursor::new(bytes))
        } else if listed.compression() == CompressionMethod::Deflated {
            // The zip crate's small input buffer makes inflating a fifth slower. This way, too, the inflating thread
            // has nothing else to do: another fetches, and the reader checks the sum.
            let deflated = ahead::spawn(name.clone(), move |outlet| self.pour_raw(outlet))?;
            Box::new(ahead::spawn(name.clone(), move |outlet| outlet.pour(DeflateDecoder::new(deflated)))?)
        } else {
            Box::new(ahead::spawn(name.clone(), move |outlet| self.read(|file| outlet.pour(file)))?)
        };
        Ok(Box::new(Checked { name, bytes, crc, size, hasher: crc32fast::Hasher::new(), read: 0 }))
    }

    fn read<T>(&self, reader: impl FnOnce(ZipFile<'_, Seekable>) -> io::Result<T>) -> io::Result<T> {
        let mut archive = self.lock()?;
        let listed = self.listing.entry(self.index).map_err(to_io)?;
        reader(listed.with_reader(&mut *archive, ZipReadOptions::new().ignore_crc32(true)).map_err(to_io)?)
    }

    fn pour_raw(&self, outlet: &mut Outlet) -> io::Result<()> {
        let place = self.read(|file| Ok(file.data_start().zip(Some(file.compressed_size()))))?;
        let (start, size) = place.ok_or_else(|| io::Error::other("an entry has no data"))?;
        let mut archive = self.lock()?;
        archive.seek(SeekFrom::Start(start))?;
        outlet.pour(archive.by_ref().take(size))
    }

    /// The thread of an entry that was dropped half read may hold the archive a moment longer.
    fn lock(&self) -> io::Result<MutexGuard<'_, Seekable>> {
        self.archive.lock().map_err(|_| io::Error::other("an earlier entry failed"))
    }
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
    bytes: Box<dyn Read + Send>,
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
