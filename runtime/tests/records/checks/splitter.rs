//! Jobs that print each record as a JSON array, and a plain model of what they must print.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use jobc_runtime::format::delimited::{Cells, Conversion, Found, Layout};
use jobc_runtime::format::{Buffer, Format};
use jobc_runtime::prelude::*;

use super::isa::all_convert_alike;
use super::run::{Outcome, Reject, Way, is_no_text, readable, run};

const ANY: Columns = Columns::at_least(0);

/// A job is a type that takes time to compile, so each of these tries several keys.
const SETUPS: [(Dialect, Columns); 8] = [
    (Dialect::CSV, ANY),
    (Dialect { trim: true, comment: Some(b'#'), ragged_rows: true, ..Dialect::CSV }, ANY),
    (Dialect { delimiter: b"\t", backslash: true, skip_blank_rows: false, ragged_rows: true, ..Dialect::CSV }, ANY),
    (Dialect { delimiter: b"||", ..Dialect::TEXT }, Columns::at_least(2)),
    (Dialect { line_end: LineEnd::Exactly(b";"), backslash: true, trim: true, ..Dialect::TEXT }, ANY),
    (Dialect { delimiter: b" | ", line_end: CRLF, quote: Some(b'\''), comment: Some(b'#'), ..Dialect::CSV }, ANY),
    (Dialect { delimiter: "，".as_bytes(), line_end: LineEnd::Exactly(b"~~"), ragged_rows: true, ..Dialect::CSV }, ANY),
    (
        Dialect { encoding: &encoding_rs::GBK_INIT, delimiter: b"|", skip_lines: 1, skip_header: true, ..Dialect::CSV },
        Columns { exact: true, ..Columns::at_least(2) },
    ),
];
const CRLF: LineEnd = LineEnd::Exactly(b"\r\n");

pub const JOBS: [Splitter; 8] = [CSV, TRIMMED, ESCAPED_TSV, PIPES, ESCAPED_TEXT, SPACED, TILDES, GBK];
pub const CSV: Splitter = Splitter::of::<0>();
pub const TRIMMED: Splitter = Splitter::of::<1>();
pub const ESCAPED_TSV: Splitter = Splitter::of::<2>();
pub const PIPES: Splitter = Splitter::of::<3>();
pub const ESCAPED_TEXT: Splitter = Splitter::of::<4>();
pub const SPACED: Splitter = Splitter::of::<5>();
pub const TILDES: Splitter = Splitter::of::<6>();
pub const GBK: Splitter = Splitter::of::<7>();

struct Codec<const SETUP: usize>;

impl<const SETUP: usize> DecodeDelimited for Codec<SETUP> {
    const DIALECT: Dialect = SETUPS[SETUP].0;
    const COLUMNS: Columns = SETUPS[SETUP].1;

    #[inline(always)]
    fn decode<'a>(&'a self, record: &Record<'a, Self, impl Level>) -> Self::Row<'a> {
        record.all()
    }
}

impl<const SETUP: usize> Encode for Codec<SETUP> {
    type Row<'a> = &'a [Option<Text<'a>>];
    const WIDE: bool = SETUP % 2 == 1;

    #[inline(always)]
    fn encode(&self, row: &Self::Row<'_>, out: &mut Out<impl Level>) {
        out.open(b"[");
        for &cell in *row {
            out.member(b"", cell);
        }
        out.raw(b"]\n");
    }
}

#[derive(Clone, Copy)]
pub struct Splitter {
    pub dialect: Dialect,
    columns: Columns,
    pub format: fn() -> Arc<dyn Format>,
    levels_agree: fn(&Layout, &Buffer),
}

impl Splitter {
    const fn of<const SETUP: usize>() -> Self {
        Self {
            dialect: SETUPS[SETUP].0,
            columns: SETUPS[SETUP].1,
            format: || Arc::new(Delimited(Codec::<SETUP>)),
            levels_agree: |layout, text| {
                all_convert_alike(text, |isa, converted| {
                    isa.run(Conversion { job: &Codec::<SETUP>, layout, text, last: true, converted });
                });
            },
        }
    }

    pub fn run(&self, file: &[u8], way: &Way) -> Outcome {
        run(&(self.format)(), &[file], way)
    }

    /// Asserts that the file gives the model's result: however it is read, and on every instruction set.
    pub fn check(&self, file: &[u8], way: &Way) {
        let context = || format!("{:?}, {way:?}, on {}", self.dialect, file.escape_ascii());
        let mut outcome = self.run(file, &Way::default());
        assert_eq!(self.run(file, way), outcome, "{}", context());
        if is_no_text(file) {
            return;
        }
        let decoded = Decoded::new(file, self.dialect.encoding);
        let Ok(layout) = Layout::read(&self.dialect, &self.columns, &decoded.text, true) else {
            return assert!(outcome.failure.is_some() && outcome.output.is_empty(), "{}", context());
        };
        let layout = layout.unwrap();
        (self.levels_agree)(&layout, &Buffer::from(&decoded.text[layout.head_len..]));

        // The model knows where a fault lies, but not how it is worded.
        outcome.rejects.iter_mut().for_each(|reject| reject.reason.clear());
        outcome.failure = outcome.failure.map(|failure| failure.split(": ").nth(1).unwrap().to_owned());
        assert_eq!(outcome, self.model(&decoded, &layout), "{}", context());
    }

    /// Gives each record in turn to the general parser.
    fn model(&self, decoded: &Decoded, layout: &Layout) -> Outcome {
        let (dialect, text) = (&self.dialect, &decoded.text);
        let mut outcome = Outcome { skipped: layout.blank_rows, ..Outcome::default() };
        let (mut at, mut cells) = (layout.head_len, Cells::default());
        let mut line = 1 + dialect.line_end.count(&text[..at]);
        let mut most =
            if dialect.ragged_rows { Some(usize::MAX) } else { self.columns.exact.then_some(self.columns.least) };
        while at < text.len() {
            let (raw, len) = match cells.split(dialect, &text[at..], true) {
                Found::Record { stop, next } => (Some(&text[at..][..stop]), next),
                Found::Comment { next } => (None, next),
                Found::Unfinished => return Outcome { failure: Some(format!("line {line}")), ..outcome },
            };
            if raw.is_some_and(|raw| dialect.is_blank(raw)) {
                outcome.skipped += 1;
            } else if let Some(raw) = raw {
                match self.judge(raw, &cells, *most.get_or_insert(cells.iter().len())) {
                    Ok(row) => outcome.output += &format!("{}\n", serde_json::json!(row)),
                    Err(column) => {
                        let (offset, raw, column) = (decoded.offset(at), readable(raw), column.into());
                        outcome.rejects.push(Reject { line: Some(line), offset, column, reason: String::new(), raw });
                    }
                }
            }
            line += dialect.line_end.count(&text[at..][..len]);
            at += len;
        }
        outcome
    }

    /// A record's cells, or the one that makes it dirty.
    fn judge<'a>(&self, raw: &[u8], cells: &'a Cells, most: usize) -> Result<Vec<&'a str>, Option<usize>> {
        str::from_utf8(raw).map_err(|_| None)?;
        let row: Vec<_> = cells.iter().map(|cell| str::from_utf8(cell).unwrap()).collect();
        let short = (row.len() < self.columns.least).then_some(row.len());
        let stray = (most..row.len()).find(|&index| !row[index].trim_matches([' ', '\t']).is_empty());
        cells.flaw.map(|(cell, _)| cell).or(short).or(stray).map_or(Ok(row), |cell| Err(Some(cell)))
    }
}

/// A file in UTF-8, with 0xFF for whatever is invalid.
struct Decoded<'a> {
    text: Cow<'a, [u8]>,
    /// Where lines start, in the text and in the file. From the last one on, the two run side by side.
    starts: Vec<(usize, usize)>,
}

impl<'a> Decoded<'a> {
    fn new(file: &'a [u8], labelled: &'static Encoding) -> Self {
        let chinese_bom = labelled == encoding_rs::GBK && file.starts_with(b"\x84\x31\x95\x33");
        let (encoding, bom) = Encoding::for_bom(file).unwrap_or((labelled, if chinese_bom { 4 } else { 0 }));
        let (mut text, mut starts, body) = (Vec::new(), vec![(0, bom)], &file[bom..]);
        if encoding == UTF_8 {
            return Self { text: body.into(), starts };
        } else if !encoding.is_ascii_compatible() {
            // Offsets in UTF-16 count the bytes of its decoding.
            return Self { text: decode(encoding, body).into(), starts: vec![(0, 0)] };
        }
        for line in body.split_inclusive(|byte| b"\r\n".contains(byte)) {
            text.extend(decode(encoding, line));
            starts.push((text.len(), starts[starts.len() - 1].1 + line.len()));
        }
        Self { text: text.into(), starts }
    }

    fn offset(&self, at: usize) -> u64 {
        let (in_text, in_file) = self.starts[self.starts.partition_point(|start| start.0 <= at) - 1];
        (in_file + at - in_text) as u64
    }
}

fn decode(encoding: &'static Encoding, mut bytes: &[u8]) -> Vec<u8> {
    let (mut decoder, mut text) = (encoding.new_decoder_without_bom_handling(), Vec::new());
    loop {
        let mut room = [0; 256];
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut room, true);
        text.extend(&room[..written]);
        bytes = &bytes[read..];
        match result {
            DecoderResult::InputEmpty => return text,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => text.push(0xff),
        }
    }
}
