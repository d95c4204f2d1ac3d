//! The txtfile reader: local files.

mod find;

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Context, Layout, Part, Reader, Source, Stream};
use crate::{Error, Result};

pub struct LocalFiles {
    /// Files, folders and globs.
    pub paths: &'static [&'static str],
}

impl Reader for LocalFiles {
    fn prepare(&self, context: &Context) -> Result<Box<dyn Source>> {
        let wanted =
            self.paths.iter().map(|path| find::Wanted::new(path, &context.params)).collect::<Result<Vec<_>>>()?;
        let identity = wanted.iter().map(|path| format!("{}\0", path.glob)).collect();
        Ok(Box::new(Found { identity, paths: find::files(&wanted)? }))
    }
}

struct Found {
    identity: String,
    paths: Vec<PathBuf>,
}

impl Source for Found {
    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn layout(&self) -> Layout {
        Layout::Files(self.paths.len())
    }

    fn open(&mut self, index: usize, _: Option<u64>) -> Result<Option<Part>> {
        self.paths.get(index).map(|path| open(path)).transpose()
    }

    fn size(&self) -> Option<u64> {
        self.paths.iter().map(|path| Some(path.metadata().ok().filter(Metadata::is_file)?.len())).sum()
    }
}

pub fn open(path: &Path) -> Result<Part> {
    let file = File::open(path).map_err(|error| cannot_read(path, error))?;
    let metadata = file.metadata()?;
    let (version, size) = (version(&metadata), metadata.is_file().then_some(metadata.len()));
    let stream = Box::new(Local { file, path: path.into(), version: version.clone() });
    Ok(Part { version, size, ..Part::plain(path.display().to_string(), stream) })
}

/// A pipe or a device has none.
fn version(metadata: &Metadata) -> Option<String> {
    metadata.is_file().then(|| format!("{}-{}.{:09}", metadata.len(), metadata.mtime(), metadata.mtime_nsec()))
}

struct Local {
    file: File,
    path: PathBuf,
    version: Option<String>,
}

impl Read for Local {
    /// Checks after every read, so that no byte of a second version is handed out.
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(into).map_err(|error| cannot_read(&self.path, error))?;
        if self.version.is_some() && version(&self.file.metadata()?) != self.version {
            return Err(
                cannot_read(&self.path, "it changed while it was being read; run the job once it is complete").into()
            );
        }
        Ok(read)
    }
}

impl Stream for Local {
    fn can_jump(&self) -> bool {
        self.version.is_some()
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        self.file.seek(SeekFrom::Start(wanted.start)).map(drop).map_err(|error| cannot_read(&self.path, error))
    }
}

fn cannot_read(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot read {}: {why}", path.display()))
}
