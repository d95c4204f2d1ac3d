//! Other encodings, to and from UTF-8.
//!
//! A byte that is not valid becomes 0xFF, which is never valid UTF-8 either. So the check that every
//! chunk gets anyway finds it, and only its own record is dirty.

use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

use crate::Result;
use crate::format::{Buffer, Format};
use crate::source::unpack::peek;
use crate::source::{Part, Stream};

/// A file that is ready to be cut into chunks.
pub struct Opened {
    pub part: Part,
    /// What its chunks are in.
    pub encoding: &'static Encoding,
    /// The length of its BOM, which has been read.
    pub offset: u64,
}

/// Honours a BOM. Most encodings are left to be decoded chunk by chunk, side by side; the others are decoded as they are read.
pub fn open(mut part: Part, format: &dyn Format) -> Result<Opened> {
    const GB18030_BOM: &[u8] = b"\x84\x31\x95\x33";
    let labelled = format.encoding();
    let may_have_bom = matches!(peek(&mut part, 1)?[..], [0xef | 0xfe | 0xff | 0x84]);
    let start = if may_have_bom { peek(&mut part, 4)? } else { Vec::new() };
    let chinese_bom = [GBK, GB18030].contains(&labelled) && start == GB18030_BOM;
    let (encoding, bom) = Encoding::for_bom(&start).unwrap_or((labelled, if chinese_bom { start.len() } else { 0 }));
    part.stream.read_exact(&mut [0; 4][..bom])?;
    if is_cut_undecoded(encoding, format) {
        return Ok(Opened { part, encoding, offset: bom as u64 });
    }
    let decoder = Some(encoding.new_decoder_without_bom_handling());
    let stream =
        Box::new(Decoding { source: part.stream, decoder, raw: Buffer::default(), text: Buffer::default(), given: 0 });
    Ok(Opened { part: Part { stream, size: None, ..part }, encoding: UTF_8, offset: 0 })
}

pub fn is_cut_undecoded(encoding: &'static Encoding, format: &dyn Format) -> bool {
    encoding == UTF_8 || encoding.is_ascii_compatible() && format.can_cut_undecoded()
}

/// `raw` itself if it is UTF-8, and else its decoding in `decoded`.
pub fn utf8<'a>(encoding: &'static Encoding, raw: &'a Buffer, decoded: &'a mut Buffer) -> &'a Buffer {
    if encoding == UTF_8 {
        return raw;
    }
    decoded.clear();
    append(&mut encoding.new_decoder_without_bom_handling(), raw, true, decoded);
    decoded
}

fn append(decoder: &mut Decoder, mut raw: &[u8], last: bool, text: &mut Buffer) {
    loop {
        let room = text.spare(raw.len() + raw.len() / 2 + 16);
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(raw, room, last);
        text.advance(written);
        raw = &raw[read..];
        match result {
            DecoderResult::InputEmpty => return,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => text.extend(&[0xff]),
        }
    }
}

struct Decoding {
    source: Box<dyn Stream>,
    /// `None` at the end.
    decoder: Option<Decoder>,
    raw: Buffer,
    text: Buffer,
    given: usize,
}

impl Read for Decoding {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.given == self.text.len()
            && let Some(decoder) = &mut self.decoder
        {
            self.raw.clear();
            let last = self.raw.read_from(&mut self.source, 128 << 10)? == 0;
            self.text.clear();
            self.given = 0;
            append(decoder, &self.raw, last, &mut self.text);
            self.decoder.take_if(|_| last);
        }
        (&self.text[self.given..]).read(into).inspect(|read| self.given += read)
    }
}

impl Stream for Decoding {}

/// Writes UTF-8 in a writer's encoding, or says why it would not read back the same.
pub fn encode(encoding: &'static Encoding, text: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    if encoding.is_ascii_compatible() && text.is_ascii() {
        out.extend_from_slice(text);
        return Ok(());
    }
    let text = simdutf8::basic::from_utf8(text).map_err(|error| error.to_string())?;
    if encoding == UTF_16LE || encoding == UTF_16BE {
        out.extend(text.encode_utf16().flat_map(if encoding == UTF_16LE {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        }));
        return Ok(());
    }
    let exactly = |text: &str| {
        let bytes = encoding.encode(text).0;
        (encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.into_owned())
    };
    out.extend(exactly(text).ok_or_else(|| {
        let lacking = text.chars().find(|character| exactly(character.encode_utf8(&mut [0; 4])).is_none());
        format!("the writer's `encoding`, {}, has no {:?}; write UTF-8", encoding.name(), lacking.unwrap_or_default())
    })?);
    Ok(())
}
