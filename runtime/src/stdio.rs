//! Files that are standard output or error by another name, such as `/dev/stdout`.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The stream that `path` names. Opened anew, a redirected one would be emptied, or written over from its start.
pub fn named_by(path: &Path) -> Option<File> {
    let id = |metadata: io::Result<Metadata>| metadata.ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let wanted = id(path.metadata())?;
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    streams.into_iter().flatten().map(File::from).find(|stream| id(stream.metadata()) == Some(wanted))
}
