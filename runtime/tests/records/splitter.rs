//! The splitter gives the same records however a file arrives, and whoever reads which part of it.

use encoding_rs::UTF_8;
use fastrand::Rng;
use jobc_runtime::prelude::{Dialect, LineEnd};

use crate::checks::run::{Way, shards_add_up};
use crate::checks::splitter::{CSV, JOBS};
use crate::{any_way, for_seeds, jumble, pick};

/// In GBK, 亅 ends in the byte of `|`, and 乗 in that of a backslash.
const WORDS: &[&str] = &["a", "42", "é", "亅", "乗", "😀", "\u{1}", " ", "a cell long enough to fill a vector"];

/// Writes files in a dialect.
struct Author<'r> {
    rng: &'r mut Rng,
    dialect: Dialect,
    /// One cell in this many has anything at all put in it.
    slip_rate: u32,
    /// The most pieces in a quoted cell.
    longest: usize,
}

impl Author<'_> {
    fn line_end(&mut self) -> &'static str {
        match self.dialect.line_end {
            LineEnd::Any => pick(self.rng, &["\n", "\n", "\r\n", "\r"]),
            LineEnd::Exactly(bytes) => str::from_utf8(bytes).unwrap(),
        }
    }

    fn cell(&mut self) -> String {
        let (delimiter, line_end) = (str::from_utf8(self.dialect.delimiter).unwrap(), self.line_end());
        let quote = &char::from(self.dialect.quote.unwrap_or(b'"')).to_string();
        if self.rng.u32(..self.slip_rate) == 0 {
            let halves = [delimiter, line_end].map(|mark| &mark[..mark.floor_char_boundary(1)]);
            let marks =
                [quote, quote, delimiter, line_end, halves[0], halves[1], "\r", "\n", "\t", " ", " ", "#", "\\"];
            return jumble(self.rng, &[&marks[..], &["x", "\\u00e9", "\\x4", BAD]].concat(), 5);
        } else if self.dialect.quote.is_none() || self.rng.bool() {
            return jumble(self.rng, WORDS, 2);
        }
        let escaped = &format!("{}{quote}", if self.dialect.backslash { "\\" } else { quote });
        // Lines that look like records, with quoted cells of their own.
        let decoy = &[line_end, "1", delimiter, escaped, "x", escaped, delimiter, "2", line_end].concat();
        let most = pick(self.rng, &[1, 3, 3, self.longest]);
        let pieces = [escaped, delimiter, line_end, decoy, "#", " ", "a", "亅"];
        // Some have no quote at all, which hides where they began.
        let pieces = if self.rng.bool() { &pieces[..] } else { &pieces[1..3] };
        [quote.as_str(), &jumble(self.rng, pieces, most), quote].concat()
    }

    fn text(&mut self, len: usize) -> String {
        let delimiter = str::from_utf8(self.dialect.delimiter).unwrap();
        let width = if self.dialect.skip_header { 2 } else { pick(self.rng, &[1, 2, 2, 3, 7, 70]) };
        let mut text = if self.dialect.skip_header { format!("title\na{delimiter}b\n") } else { String::new() };
        while text.len() < len {
            text += &(0..width).map(|_| self.cell()).collect::<Vec<_>>().join(delimiter);
            if text.len() < len || self.rng.bool() {
                text += self.line_end();
            }
        }
        text
    }
}

/// Stands for bytes that are invalid in the file's encoding.
const BAD: &str = "\u{7}";

type Encoder = fn(&str) -> Vec<u8>;

fn any_file(rng: &mut Rng, dialect: Dialect, len: usize) -> Vec<u8> {
    let (slip_rate, longest) = (pick(rng, &[2, 10, 100, u32::MAX]), 3 + len / 20);
    let text = Author { rng, dialect, slip_rate, longest }.text(len);
    let (bom, bad, encode): (&[u8], &[u8], Encoder) = match rng.u8(..10) {
        0 => (b"\xef\xbb\xbf", b"\xe4\xb8", |text| text.into()),
        1 => (b"\xff\xfe", b"\x00\xd8", |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        _ if dialect.encoding == UTF_8 => (b"", b"\xff", |text| text.into()),
        _ => (b"", pick(rng, &[b"\x81", b"\x81\x30", b"\xff"]), |text| encoding_rs::GB18030.encode(text).0.into()),
    };
    [bom, &text.split(BAD).map(encode).collect::<Vec<_>>().join(bad)].concat()
}

fn equals_the_csv_crate(text: &str, way: &Way) {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let rows = reader.deserialize::<Vec<String>>().map(Result::unwrap);
    let outcome = CSV.run(text.as_bytes(), way);
    let ours = outcome.output.lines().map(|line| serde_json::from_str(line).unwrap());
    // Blank rows are skipped, unless quotes show that they are meant; the crate does not say which had quotes.
    let has_text = |row: &Vec<String>| !row.concat().trim_matches(' ').is_empty();
    let (ours, theirs): (Vec<_>, Vec<_>) = (ours.filter(has_text).collect(), rows.filter(has_text).collect());
    assert_eq!((ours, outcome.rejects, outcome.failure), (theirs, vec![], None), "{way:?} on {text:?}");
}

#[test]
fn well_formed_csv_equals_the_csv_crate() {
    for_seeds(200, |rng| {
        let len = if rng.u8(..60) == 0 { 300_000 } else { pick(rng, &[20, 200, 2000]) };
        let text = Author { rng, dialect: Dialect::CSV, slip_rate: u32::MAX, longest: 60 }.text(len);
        equals_the_csv_crate(&text, &any_way(rng, len));
    });
}

#[test]
fn a_chunk_may_end_at_any_byte() {
    let text = "id,note\r\n1,\"a,\r\n\"\"b\"\"\"\r\n\"\",\"\n\"\r2,é😀\n\"\"\"\",\",\"\r\n3,";
    for first in 1..text.len() {
        for second in [1, 2, usize::MAX] {
            equals_the_csv_crate(text, &Way { reads: vec![first, second, usize::MAX], workers: 2, ..Way::default() });
        }
    }
}

#[test]
fn any_file_equals_the_general_parser() {
    for_seeds(800, |rng| {
        let (job, len) = (pick(rng, &JOBS), pick(rng, &[10, 70, 150, 600]));
        job.check(&any_file(rng, job.dialect, len), &any_way(rng, len));
    });
}

#[test]
fn any_file_of_many_windows_equals_the_general_parser() {
    for_seeds(3, |rng| {
        for job in JOBS {
            let len = pick(rng, &[15_000, 30_000, 150_000]);
            job.check(&any_file(rng, job.dialect, len), &any_way(rng, len));
        }
    });
}

#[test]
fn rows_may_outgrow_the_index_and_the_output() {
    let (cells, escapes) = (",a".repeat(9000) + "\n", "\u{1}".repeat(40_000) + "\n");
    for file in [cells.repeat(3), "a\n".repeat(3000), escapes.repeat(6), "a\n".to_owned() + &"a,b\n".repeat(4500)] {
        CSV.check(file.as_bytes(), &Way { reads: vec![5000], workers: 3, ..Way::default() });
    }
}

/// A last record with no line end goes to the general parser, and so must be worded as the fast one does.
#[test]
fn the_last_line_end_changes_no_reason() {
    for last in [&b"1,2,\"x\""[..], b"1,2,\"x\"\"\"", b"1,2,\" \"", b"1,2, x ", b"1,\xff", b"\"1\",\"\xff\""] {
        let [without, with] = [&b""[..], b"\n"].map(|end| CSV.run(&[b"a,b\n", last, end].concat(), &Way::default()));
        assert_eq!(without, with);
    }
}

#[test]
fn shards_add_up_to_one_run() {
    for_seeds(150, |rng| {
        let (job, len) = (pick(rng, &JOBS), if rng.u8(..12) == 0 { 30_000 } else { pick(rng, &[10, 100, 600]) });
        let file = any_file(rng, job.dialect, len);
        shards_add_up(&(job.format)(), &[&file], &any_way(rng, len), rng.u64(2..=9));
    });
}

#[test]
fn shards_add_up_over_several_files_and_a_selection() {
    for_seeds(50, |rng| {
        let job = pick(rng, &JOBS);
        let files: Vec<_> = (0..rng.usize(1..=4)).map(|_| any_file(rng, job.dialect, 100)).collect();
        let way = Way { skip: pick(rng, &[0, 0, 1, 5]), limit: pick(rng, &[None, None, Some(7)]), ..any_way(rng, 0) };
        shards_add_up(&(job.format)(), &files.iter().map(Vec::as_slice).collect::<Vec<_>>(), &way, rng.u64(2..=7));
    });
}

#[test]
fn skip_and_limit_count_dirty_records_but_not_blank_rows() {
    let outcome = CSV.run(b"1\n\n2,x\n3\n\n4,x\n5\n6\n", &Way { skip: 2, limit: Some(3), ..Way::default() });
    let raws: Vec<_> = outcome.rejects.iter().map(|reject| &*reject.raw).collect();
    assert_eq!((&*outcome.output, raws), ("[\"3\"]\n[\"5\"]\n", vec!["4,x"]));
}
