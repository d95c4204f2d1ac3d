//! The start of a file as text, and the keys that it took to get there.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use jobc_runtime::format::LineEnd;
use jobc_runtime::source::unpack::{Compression, peek, unpack};
use jobc_runtime::source::{Layout, Part};

use super::draft::{Keys, shown};
use super::location::Location;
use super::names::literal;
use crate::plan::encoding_named;
use crate::{Error, Result};

/// How much of a file is looked at, once unpacked.
const MOST_BYTES: usize = 2 << 20;
/// How many entries of a zip are looked at.
const MOST_ENTRIES: usize = 64;
const DATA_EXTENSIONS: [&str; 5] = ["csv", "tsv", "json", "jsonl", "ndjson"];

pub struct Sample {
    pub name: String,
    pub text: String,
    /// The file ends where the text does.
    pub is_whole: bool,
    pub keys: Keys,
}

/// The start of one unpacked file.
struct Head {
    name: String,
    bytes: Vec<u8>,
}

impl Sample {
    pub fn take(location: &Location, label: Option<&str>) -> Result<Self> {
        let encoding = label.map(named).transpose()?;
        let (mut source, mut keys) = (location.open()?, Keys::default());
        let part = source.open(0, None)?.ok_or_else(Error::internal)?;
        if let Layout::Files(count @ 2..) = source.layout() {
            keys.note(format!("The job reads {count} files, of which only {} was sampled.", shown(&part.name)));
        }
        let Head { name, mut bytes } = unpacked(part, &mut keys)?;
        let is_whole = bytes.len() <= MOST_BYTES;
        bytes.truncate(MOST_BYTES);
        let text = decode(&bytes, is_whole, encoding, &mut keys).map_err(|error| error.within(&name))?;
        Ok(Self { name, text, is_whole, keys })
    }

    pub fn is_named(&self, extensions: &[&str]) -> bool {
        extensions.contains(&extension(&self.name))
    }

    /// Why it shows no record.
    pub fn lacks_records(&self) -> Error {
        Error::failed(match self.is_whole {
            true => "there is no record to learn from; give a file that has some".into(),
            false => format!("no record ends within the first {} MiB; write this job by hand", MOST_BYTES >> 20),
        })
    }
}

fn named(label: &str) -> Result<&'static Encoding> {
    encoding_named(label).ok_or_else(|| Error::usage(format!("{label:?} is not an encoding that jobc knows; {ADVICE}")))
}

const ADVICE: &str = "give --encoding the file's, such as GBK, Big5, Shift_JIS, windows-1252 or UTF-16LE";

/// The first bytes only choose what to try: `unpack` refuses a file that is not what they suggest.
fn unpacked(mut part: Part, keys: &mut Keys) -> Result<Head> {
    let (compression, name) = match peek(&mut part, 4)?[..] {
        [0x1f, 0x8b, ..] => (Compression::Gzip, "gzip"),
        [b'B', b'Z', b'h', b'1'..=b'9'] => (Compression::Bzip2, "bzip2"),
        [b'P', b'K', 3 | 5 | 7, 4 | 6 | 8] => (Compression::Zip { entries: "" }, "zip"),
        _ => (Compression::None, ""),
    };
    if compression != Compression::None {
        keys.set("compress", name);
    }
    choose(unpack(part, compression)?, keys)
}

/// The one file or, of a zip's entries, the largest that looks like data.
fn choose(files: impl Iterator<Item = Result<Part>>, keys: &mut Keys) -> Result<Head> {
    let (mut best, mut refusal, mut extensions, mut count) = (None, None, BTreeSet::new(), 0);
    for file in files.take(MOST_ENTRIES) {
        count += 1;
        let Ok(file) = file.map_err(|error| refusal = Some(error)) else { continue };
        let extension = extension(&file.name).to_owned();
        let rank = (DATA_EXTENSIONS.contains(&&*extension.to_lowercase()), file.size);
        extensions.insert(extension);
        if best.as_ref().is_none_or(|&(best, _)| rank > best) {
            let mut bytes = Vec::new();
            file.stream.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            best = Some((rank, Head { name: file.name, bytes }));
        }
    }
    let Some((_, head)) = best else { return Err(refusal.unwrap_or_else(Error::internal)) };
    let entry = head.name.rsplit_once('!').map_or("", |(_, entry)| entry);
    if (extensions.len() > 1 || refusal.is_some()) && !extension(entry).is_empty() {
        keys.note(format!("The zip holds several kinds of file. Only those named like {} are read.", shown(entry)));
        keys.set("entries", literal(&format!("*.{}", glob::Pattern::escape(extension(entry)))));
    } else if count > 1 {
        keys.note(format!("Only {} was sampled. Every entry is read, unless `entries` picks some.", shown(entry)));
    }
    Ok(head)
}

fn extension(name: &str) -> &str {
    Path::new(name).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn decode(bytes: &[u8], is_whole: bool, given: Option<&'static Encoding>, keys: &mut Keys) -> Result<String> {
    let mut decoder = given.unwrap_or(UTF_8).new_decoder();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).ok_or_else(Error::internal)?);
    let (_, _, malformed) = decoder.decode_to_string(bytes, &mut text, is_whole);
    let encoding = decoder.encoding();
    if text.matches('\0').count() * 4 > text.len() {
        return Err(Error::failed(format!("it is full of NUL bytes, as UTF-16 is; {ADVICE}")));
    }
    if let Some(at) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
        let line = LineEnd::Any.count(&text.as_bytes()[..at]) + 1;
        let problem = format!("line {line} has bytes that are not {}", encoding.name());
        let damaged = text.lines().filter(|line| line.contains(char::REPLACEMENT_CHARACTER)).count();
        // Someone who names the encoding may know of a few damaged records.
        if given.is_none() || damaged * 100 > text.lines().count() {
            return Err(Error::failed(format!("{problem}; {ADVICE}")));
        }
        keys.note(format!("In the sample, {problem}. Such a record is dirty."));
    }
    if encoding != UTF_8 {
        if !bytes.is_ascii() && str::from_utf8(bytes).is_ok() {
            keys.note("The sample is also valid UTF-8, which is seldom chance: check this.");
        }
        keys.set("encoding", encoding.name());
    }
    // GB18030 has a byte order mark too, which the decoder leaves in.
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned())
}
