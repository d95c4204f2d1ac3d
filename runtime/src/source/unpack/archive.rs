//! zip: which entries are read.

use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use glob::{MatchOptions, Pattern};
use zip::read::{ZipArchiveMetadata, ZipFileEntry};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::entry::{Entry, to_io};
use super::seekable::Seekable;
use super::{explain, plain};
use crate::source::Part;
use crate::{Error, Result};

/// The files of the zip in `part` that `glob` picks, in the archive's order.
/// Whatever its list of entries shows to be unreadable is refused here, before any of them is read.
pub fn files(part: Part, glob: &str) -> Result<impl Iterator<Item = Result<Part>> + Send + use<>> {
    let (name, version) = (part.name.clone(), part.version.clone());
    let mut bytes = Seekable::new(part)?;
    let listing = list(&mut bytes).map_err(|error| bytes.fault.take().unwrap_or_else(|| explain(error, &name)))?;
    let entries = choose(&listing, glob).map_err(|error| error.within(&name))?;
    let bytes = Arc::new(Mutex::new(bytes));
    Ok(entries.into_iter().map(move |Chosen { index, path, size }| {
        let name = format!("{name}!{path}");
        let stream =
            Entry { name: name.clone(), index, listing: Arc::clone(&listing), archive: Arc::clone(&bytes) }.open()?;
        let file = Part { version: version.clone(), size: Some(size), ..Part::plain(name, stream) };
        plain(file, "pick the data files with `entries`, or unpack it first")
    }))
}

/// Reads the list of entries. The zip crate is content with one that covers only a piece of the file; this is not.
fn list(bytes: &mut Seekable) -> io::Result<Arc<ZipArchiveMetadata>> {
    let archive = ZipArchive::new(&mut *bytes).map_err(|error| match error {
        ZipError::InvalidArchive(why) => io::Error::other(format!("it may be cut short: {why}")),
        other => to_io(other),
    })?;
    if archive.offset() != 0 {
        return Err(io::Error::other("its list of entries belongs to another zip, inside it or joined to it"));
    }
    let listing = archive.metadata();
    let mut next = [0; 4];
    if !listing.is_empty() {
        bytes.read_exact(&mut next)?;
    }
    if &next == b"PK\x01\x02" {
        return Err(io::Error::other("it has more entries than it counts"));
    }
    Ok(listing)
}

struct Chosen {
    index: usize,
    path: String,
    size: u64,
}

fn choose(listing: &ZipArchiveMetadata, glob: &str) -> Result<Vec<Chosen>> {
    if listing.has_duplicate_names() {
        return Err(Error::failed("two entries of the zip have the same name; pack it again with each file once"));
    }
    let pattern = Pattern::new(glob).map_err(|error| Error::failed(format!("`entries` is not a glob: {error}")))?;
    let (mut chosen, mut others) = (Vec::new(), Vec::new());
    for index in 0..listing.len() {
        let entry = listing.entry(index).map_err(to_io)?;
        // Some Windows tools write their own separator.
        let path = entry.name().map_err(to_io)?.replace('\\', "/");
        if path == "xl/workbook.xml" && glob.is_empty() {
            return Err(Error::failed("this is an Excel workbook (xlsx), which no `compress` reads; save it as CSV"));
        }
        if entry.is_file() && !is_clutter(&path) && picks(&pattern, &path) {
            check_readable(&entry).map_err(|error| error.within(&path))?;
            chosen.push(Chosen { index, path, size: entry.size() });
        } else {
            others.push(path);
        }
    }
    if chosen.is_empty() {
        let problem = match glob {
            "" => "the zip has no file to read (folders, links, dot files and __MACOSX/ are passed over)".into(),
            _ => format!("`entries` is {glob:?}, which matches no file of the zip"),
        };
        return Err(Error::failed(format!("{problem}; it holds {}", some_of(&others))));
    }
    Ok(chosen)
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn is_clutter(path: &str) -> bool {
    file_name(path).starts_with('.') || path.split('/').any(|folder| folder == "__MACOSX")
}

fn picks(pattern: &Pattern, path: &str) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let subject = if pattern.as_str().contains('/') { path } else { file_name(path) };
    pattern.as_str().is_empty() || pattern.matches_with(subject, options)
}

fn check_readable(entry: &ZipFileEntry<'_>) -> Result<()> {
    if entry.encrypted() {
        return Err(Error::failed("the entry is encrypted; pack it again without a password"));
    }
    match entry.compression() {
        CompressionMethod::Stored | CompressionMethod::Deflated | CompressionMethod::Deflate64 => Ok(()),
        method => Err(Error::failed(format!(
            "the entry's compression method is {method}; pack it again with deflate or Deflate64, or stored"
        ))),
    }
}

fn some_of(paths: &[String]) -> String {
    const SHOWN: usize = 20;
    match paths.split_at_checked(SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{first:?} and {} more", rest.len()),
        _ if paths.is_empty() => "nothing".into(),
        _ => format!("{paths:?}"),
    }
}
