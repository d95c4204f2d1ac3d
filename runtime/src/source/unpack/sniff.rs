//! Telling what a file is from its first bytes.

use std::fmt;

use memchr::memmem;

use super::head::look;
use crate::source::Part;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Empty,
    /// None of the others.
    Text,
    Gzip,
    Bzip2,
    Zip,
    /// A zip that begins as an .xlsx file does.
    Workbook,
    /// A format that is known only so as to be refused by name.
    Other(&'static str),
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::Text => "not compressed",
            Self::Gzip => "gzip data",
            Self::Bzip2 => "bzip2 data",
            Self::Zip => "a zip archive",
            Self::Workbook => "an Excel workbook (xlsx) or another Office document",
            Self::Other(name) => name,
        })
    }
}

/// How far to look for a page's first tag, past white space and comments.
const LIMIT: usize = 16 << 10;

/// Says what the part holds, waiting for no more bytes than that takes. An HTML page is an error.
pub fn sniff(part: &mut Part) -> Result<Content> {
    let labelled_html = part.labelled_html;
    let found = look(part, LIMIT, |bytes, last| {
        let opening = Opening { bytes, last };
        Some((opening.content()?, opening.is_html(labelled_html)?))
    })?;
    match found {
        Some((content, false)) => Ok(content),
        _ => Err(Error::failed(
            "this is an HTML page, not a data file; it may be a sign-in, error or preview page, so check the address \
             and the credentials (in a zip, pick the data files with `entries`)",
        )
        .within(&part.name)),
    }
}

/// Bytes that stand at given offsets.
type Signature = &'static [(usize, &'static [u8])];

const ZIP_ENTRY: (usize, &[u8]) = (0, b"PK\x03\x04");

/// The first match counts.
const SIGNATURES: &[(Signature, Content)] = &[
    (&[(0, b"\x1f\x8b")], Content::Gzip),
    (&[(0, b"BZh"), (4, b"1AY&SY")], Content::Bzip2),
    (&[(0, b"BZh"), (4, b"\x17\x72\x45\x38\x50\x90")], Content::Bzip2),
    (&[ZIP_ENTRY, (30, b"[Content_Types].xml")], Content::Workbook),
    (&[ZIP_ENTRY, (30, b"_rels/")], Content::Workbook),
    (&[ZIP_ENTRY, (30, b"docProps/")], Content::Workbook),
    (&[ZIP_ENTRY, (30, b"xl/")], Content::Workbook),
    (&[ZIP_ENTRY], Content::Zip),
    (&[(0, b"PK\x05\x06")], Content::Zip),
    (&[(0, b"PK\x07\x08")], Content::Zip),
    (&[(0, b"PK00PK\x03\x04")], Content::Zip),
    (&[(0, b"\xfd7zXZ\0")], Content::Other("xz data")),
    (&[(0, b"\x28\xb5\x2f\xfd")], Content::Other("zstd data")),
    (&[(0, b"\x04\x22\x4d\x18")], Content::Other("lz4 data")),
    (&[(0, b"7z\xbc\xaf\x27\x1c")], Content::Other("a 7z archive")),
    (&[(0, b"Rar!\x1a\x07")], Content::Other("a RAR archive")),
    (&[(0, b"PAR1\x15")], Content::Other("a Parquet table")),
    (&[(0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")], Content::Other("an Excel workbook (xls) or another Office document")),
];

/// The first bytes so far. Each question gives `None` while more of them could change the answer.
#[derive(Clone, Copy)]
struct Opening<'a> {
    bytes: &'a [u8],
    /// No more will come.
    last: bool,
}

impl Opening<'_> {
    fn content(self) -> Option<Content> {
        if self.bytes.is_empty() {
            return self.last.then_some(Content::Empty);
        }
        for &(signature, content) in SIGNATURES {
            if self.has(signature)? {
                return Some(content);
            }
        }
        Some(if self.is_tar()? { Content::Other("a tar archive") } else { Content::Text })
    }

    fn has(self, signature: Signature) -> Option<bool> {
        for &(offset, bytes) in signature {
            if !self.skip(offset).begins(bytes, u8::eq)? {
                return Some(false);
            }
        }
        Some(true)
    }

    /// A tar header has a name and a mode, ended by a zero, long before its mark: so one line of text rules it out.
    fn is_tar(self) -> Option<bool> {
        const MODE_END: usize = 107;
        if self.bytes.iter().take(MODE_END).any(|byte| b"\r\n".contains(byte)) {
            return Some(false);
        }
        self.has(&[(MODE_END, b"\0"), (257, b"ustar")])
    }

    fn is_html(self, labelled: bool) -> Option<bool> {
        if self.has(&[(0, b"\xff\xfe")])? || self.has(&[(0, b"\xfe\xff")])? {
            // Markup in UTF-16 is ASCII with zeros in between.
            let narrow: Vec<u8> = self.skip(2).bytes.iter().copied().filter(|&byte| byte != 0).collect();
            return Opening { bytes: &narrow, ..self }.opens_page(labelled);
        }
        self.skip(if self.has(&[(0, b"\xef\xbb\xbf")])? { 3 } else { 0 }).opens_page(labelled)
    }

    fn opens_page(mut self, labelled: bool) -> Option<bool> {
        loop {
            self = self.trim();
            let close: &[u8] = match () {
                () if self.says("<!--")? => b"-->",
                () if self.says("<?xml")? => b"?>",
                () => break,
            };
            match memmem::find(self.bytes, close) {
                Some(at) => self = self.skip(at + close.len()),
                None => return self.last.then_some(labelled),
            }
        }
        if self.says("<!doctype")? {
            return Some(labelled || self.skip("<!doctype".len()).trim().says("html")?);
        }
        if !self.says("<")? {
            return Some(false);
        }
        let tag = self.skip(1).bytes;
        let (name, rest) = tag.split_at(tag.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        let Some(end) = rest.first() else { return self.last.then_some(false) };
        let is_tag = name.first().is_some_and(u8::is_ascii_alphabetic) && b"/> \t\r\n".contains(end);
        Some(is_tag && (labelled || name.eq_ignore_ascii_case(b"html")))
    }

    fn says(self, text: &str) -> Option<bool> {
        self.begins(text.as_bytes(), u8::eq_ignore_ascii_case)
    }

    fn begins(self, prefix: &[u8], same: fn(&u8, &u8) -> bool) -> Option<bool> {
        let agrees = self.bytes.iter().zip(prefix).all(|(a, b)| same(a, b));
        if agrees && self.bytes.len() < prefix.len() { self.last.then_some(false) } else { Some(agrees) }
    }

    fn skip(self, count: usize) -> Self {
        Self { bytes: self.bytes.get(count..).unwrap_or_default(), ..self }
    }

    fn trim(self) -> Self {
        Self { bytes: self.bytes.trim_ascii_start(), ..self }
    }
}
