//! What the text writers write reads back as the same cells, or its record is dirty.

use fastrand::Rng;
use jobc_runtime::cell::{Constant, Scratch};
use jobc_runtime::prelude::*;
use jobc_runtime::simd::Kernel;

use crate::checks::isa::Isa;
use crate::checks::run::Way;
use crate::checks::splitter;
use crate::{for_seeds, jumble};

const CSV: usize = 0;
const TEXT: usize = 1;
const LONG_MARKS: usize = 2;
const DASHES: usize = 3;
const STYLES: [Style; 4] = [
    Style { delimiter: b";", line_end: b"\r\n", null: b"", quoting: Quoting::Csv },
    Style { delimiter: b"\t", line_end: b"\n", null: b"\\N", quoting: Quoting::Refuse },
    Style { delimiter: b"|;|", line_end: b"~~", null: b"null", quoting: Quoting::Refuse },
    Style { delimiter: b"-", line_end: b"\n", null: b"null", quoting: Quoting::Csv },
];

/// Writes strings, and then a long, a date and a boolean, if it is given them.
#[derive(Clone, Copy)]
struct Line<'a, const STYLE: usize>(&'a [String], Option<[&'a str; 3]>);

impl<const STYLE: usize> TextWriter for Line<'_, STYLE> {
    const STYLE: Style = STYLES[STYLE];
}

impl<const STYLE: usize> Kernel for Line<'_, STYLE> {
    /// `None` when it is dirty.
    type Output = Option<String>;
    const WIDE: bool = STYLE % 2 == 1;

    #[inline(always)]
    fn run<L: Level>(self, level: L) -> Self::Output {
        let (scratch, mut room) = (&Scratch::default(), [0; 8192]);
        let (mut out, cell) = (Out::new(&mut room, level, scratch), |text| Constant::new(text, Rules::PLAIN, scratch));
        let capacity = out.room_left();
        out.cells(&self, &self.0.iter().map(|text| cell(text).string()).collect::<Vec<_>>());
        if let Some([long, date, boolean]) = self.1 {
            out.cell(&self, self.0.len(), cell(long).long());
            out.cell(&self, self.0.len() + 1, cell(date).date(None));
            out.cell(&self, self.0.len() + 2, cell(boolean).boolean());
        }
        out.end_line(&self);
        let left = out.room_left();
        (!scratch.is_faulty()).then(|| str::from_utf8(&room[..capacity - left]).unwrap().into())
    }
}

fn write<const STYLE: usize>(line: Line<STYLE>) -> Option<String> {
    let written = Isa::Portable.run(line);
    Isa::ALL.iter().for_each(|isa| assert_eq!(isa.run(line), written, "{isa:?} on {:?}", line.0));
    written
}

fn any_row(rng: &mut Rng) -> Vec<String> {
    let plain = &"x".repeat(rng.usize(..70));
    let pieces = ["\"", ";", "|", "|;", "~", "\t", "\r", "\n", " ", "é", plain, plain, plain];
    (0..rng.usize(1..4)).map(|_| jumble(rng, &pieces, 3)).collect()
}

#[test]
fn csv_reads_back_with_the_csv_crate() {
    for_seeds(1000, |rng| {
        let row = any_row(rng);
        let line = write(Line::<CSV>(&row, None)).unwrap();
        let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(b';').from_reader(line.as_bytes());
        assert_eq!(reader.deserialize::<Vec<String>>().map(Result::unwrap).collect::<Vec<_>>(), [row], "{line:?}");
    });
}

fn splits_back_or_is_dirty<const STYLE: usize>(row: &[String]) {
    let [delimiter, line_end] =
        [STYLES[STYLE].delimiter, STYLES[STYLE].line_end].map(|mark| str::from_utf8(mark).unwrap());
    let joined = row.join(delimiter) + line_end;
    let first_line = if line_end == "\n" { joined.split(['\r', '\n']).next() } else { joined.split(line_end).next() };
    let splits_back = first_line.unwrap().split(delimiter).eq(row);
    match write(Line::<STYLE>(row, None)) {
        Some(line) => assert!(splits_back && line == joined, "{row:?} as {line:?}"),
        // A cell that ends in part of a mark may be refused whatever follows it.
        None => assert!(!splits_back || row.iter().any(|cell| cell.ends_with(['|', ';', '~'])), "{row:?}"),
    }
}

#[test]
fn text_splits_back_or_is_dirty() {
    for_seeds(1000, |rng| {
        splits_back_or_is_dirty::<TEXT>(&any_row(rng));
        splits_back_or_is_dirty::<LONG_MARKS>(&any_row(rng));
    });
}

#[test]
fn typed_cells_are_filled_out_and_quoted() {
    let row = &[" a ".to_owned()];
    assert_eq!(write(Line::<CSV>(row, Some(["+1", "20240325", "y"]))).unwrap(), " a ;1;2024-03-25 00:00:00;true\r\n");
    assert_eq!(write(Line::<TEXT>(row, Some(["", "1:2:3.5", ""]))).unwrap(), " a \t\\N\t1970-01-01 01:02:03.5\t\\N\n");
    let dashes = write(Line::<DASHES>(row, Some(["-1", "2024-03-25 17:06:54", "0"])));
    assert_eq!(dashes.unwrap(), " a -\"-1\"-\"2024-03-25 17:06:54\"-false\n");
}

#[test]
fn a_character_that_the_encoding_lacks_is_dirty() {
    use encoding_rs::{GBK, SHIFT_JIS, UTF_16BE, WINDOWS_1252};
    // Shift_JIS would write ¥ as the byte of a backslash.
    let rows = ["é", "亅", "😀", "¥", "a"];
    for (output_encoding, kept) in [(WINDOWS_1252, "é¥a"), (GBK, "é亅a"), (SHIFT_JIS, "亅a"), (UTF_16BE, "é亅😀¥a")]
    {
        let outcome = splitter::CSV.run(rows.join("\n").as_bytes(), &Way { output_encoding, ..Way::default() });
        assert_eq!(outcome.output.replace(['[', ']', '"', '\n'], ""), kept);
        let lacking: Vec<_> = rows.into_iter().filter(|row| !kept.contains(row)).collect();
        assert_eq!(outcome.rejects.iter().map(|reject| &reject.raw).collect::<Vec<_>>(), lacking);
    }
}
