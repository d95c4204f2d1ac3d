//! From a part as it arrives to the plain files inside it.

mod ahead;
mod archive;
mod bzip2;
mod entry;
mod gzip;
mod head;
mod seekable;
mod sniff;
mod spool;

use std::io::{self, Read};
use std::iter;

pub use head::peek;
pub(crate) use spool::spool;

use self::ahead::{Ahead, Outlet};
use self::sniff::{Content, sniff};
use super::{Part, Stream};
use crate::{Error, Result};

/// A reader's `compress`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    Gzip,
    Bzip2,
    Zip {
        /// A glob that picks among the entries, or `""` for all. Without a `/` it matches file names in any folder.
        entries: &'static str,
    },
}

/// The plain files inside `part`: one, except for zip. Read each to its end, or drop it, before asking for the next.
///
/// Errors from the part's stream come out unchanged; all others begin with the name of the part or entry.
pub fn unpack(mut part: Part, compression: Compression) -> Result<Box<dyn Iterator<Item = Result<Part>> + Send>> {
    let mut content = sniff(&mut part)?;
    let encoded = part.content_gzip && content != Content::Empty;
    if encoded {
        if content != Content::Gzip {
            let problem = "the server says `Content-Encoding: gzip`, but the body is not gzip; correct that header";
            return Err(Error::failed(problem).within(part.name));
        }
        part = decoded(part, gzip::decode)?;
        content = sniff(&mut part)?;
    }
    let file = match (compression, content) {
        (Compression::None, Content::Text | Content::Empty) => part,
        // Servers often give a .gz file a `Content-Encoding` as well, without compressing it again.
        (Compression::Gzip, Content::Text | Content::Empty) if encoded => part,
        (Compression::Gzip, Content::Gzip) => plain(decoded(part, gzip::decode)?, UNPACK_IT)?,
        (Compression::Bzip2, Content::Bzip2) => plain(decoded(part, bzip2::decode)?, UNPACK_IT)?,
        (Compression::Zip { entries }, Content::Zip | Content::Workbook) => {
            return Ok(Box::new(archive::files(part, entries)?));
        }
        _ => return Err(mismatch(compression, content).within(part.name)),
    };
    Ok(Box::new(iter::once(Ok(file))))
}

const UNPACK_IT: &str = "unpack it first";

/// The part that `decode` makes of this one. It has a thread to itself, and another fetches its input.
fn decoded(part: Part, decode: fn(Ahead, &mut Outlet) -> io::Result<()>) -> Result<Part> {
    let input = Input(part.stream);
    let input = ahead::spawn(part.name.clone(), move |outlet| outlet.pour(input))?;
    let stream = Box::new(ahead::spawn(part.name.clone(), move |outlet| decode(input, outlet))?);
    Ok(Part { size: None, content_gzip: false, stream, ..part })
}

/// Refuses an unpacked file that is itself packed.
fn plain(mut file: Part, advice: &str) -> Result<Part> {
    match sniff(&mut file)? {
        Content::Text | Content::Empty => Ok(file),
        inner => {
            let problem = format!("`compress` undoes one layer, and inside that is {inner}, not text; {advice}");
            Err(Error::failed(problem).within(file.name))
        }
    }
}

fn mismatch(compression: Compression, content: Content) -> Error {
    let setting = match compression {
        Compression::None => "not set",
        Compression::Gzip => "\"gzip\"",
        Compression::Bzip2 => "\"bzip2\"",
        Compression::Zip { .. } => "\"zip\"",
    };
    let advice = match content {
        Content::Empty => "check that it was written to the end",
        Content::Text => "remove `compress` from the reader",
        Content::Gzip => "give the reader \"compress\": \"gzip\"",
        Content::Bzip2 => "give the reader \"compress\": \"bzip2\"",
        Content::Zip => "give the reader \"compress\": \"zip\"",
        Content::Workbook => "save the sheet as CSV",
        Content::Other(_) => "only text is read, plain or in gzip, bzip2 or zip, so convert the file first",
    };
    Error::failed(format!("`compress` is {setting}, but the file is {content}; {advice}"))
}

/// A decoder's input. Its errors are all an [`Error`] inside, which tells them from the decoder's own.
struct Input(Box<dyn Stream>);

impl Read for Input {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.read(into).map_err(Error::from)?)
    }
}

/// Words a decoder's own error for the user, and leaves one from the [`Input`] as it is.
fn explain(error: io::Error, name: &str) -> Error {
    error.downcast().unwrap_or_else(|error| {
        let state = if error.kind() == io::ErrorKind::UnexpectedEof { "cut short" } else { "corrupt" };
        Error::failed(format!("the compressed data is {state} ({error}); get a sound copy of the file")).within(name)
    })
}

/// Reads to the end, where tapes and block devices leave zeros. Anything else may be data, so it is an error.
fn skip_padding(rest: impl Iterator<Item = io::Result<u8>>) -> io::Result<()> {
    for byte in rest {
        if byte? != 0 {
            return Err(io::Error::other("other bytes follow its end"));
        }
    }
    Ok(())
}
