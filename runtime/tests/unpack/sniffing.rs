use std::io::Read;

use jobc_runtime::source::unpack::{Compression, peek, unpack};

use crate::served::{BROKEN, Served, ZIP, bzipped, gzipped, rows, served};
use crate::zip::zipped;

const STEPS: [usize; 3] = [1, 5, usize::MAX];

#[test]
fn a_plain_part_keeps_its_size_and_can_jump() {
    let part = Served { jumpable: true, ..served("0123456789\n") }.part();
    let mut file = unpack(part, Compression::None).unwrap().next().unwrap().unwrap();
    assert_eq!((file.size, file.stream.can_jump()), (Some(11), true));
    assert_eq!(peek(&mut file, 3).unwrap(), b"012");
    file.stream.jump(7..11).unwrap();
    assert_eq!(std::io::read_to_string(file.stream).unwrap(), "789\n");
}

#[test]
fn peeking_uses_nothing_up() {
    for step in STEPS {
        let mut part = Served { step, ..served("abcdefg") }.part();
        for (count, expected) in [(0, ""), (2, "ab"), (6, "abcdef"), (3, "abc"), (20, "abcdefg")] {
            assert_eq!(peek(&mut part, count).unwrap(), expected.as_bytes());
        }
        assert_eq!(std::io::read_to_string(part.stream).unwrap(), "abcdefg");
    }
}

#[test]
fn a_first_line_is_handed_out_without_waiting_for_more() {
    for line in ["1\n", "B\n", "PK\n", "<5\n"] {
        let part = Served { breaks_at: Some(line.len()), ..served(line) }.part();
        let mut file = unpack(part, Compression::None).unwrap().next().unwrap().unwrap();
        assert_eq!(file.stream.read(&mut [0; 9]).unwrap(), line.len());
    }
    let mut part = Served { breaks_at: Some(3), step: 1, ..served("abc") }.part();
    assert_eq!(peek(&mut part, 3).unwrap(), b"abc");
}

#[test]
fn text_that_only_resembles_something_else_is_text() {
    let blank = " ".repeat(40_000);
    let texts = [
        "",
        "B",
        "BZh",
        "BZh9,1\n",
        "PK,name\n",
        "PAR1,PAR2\n",
        "<",
        "<TICKER>,<DATE>\n",
        "<htmlish>,1\n",
        "a,<html>\n",
        &blank,
    ];
    for text in texts {
        for step in [5, usize::MAX] {
            assert_eq!(Served { step, ..served(text) }.text(Compression::None).unwrap(), text.as_bytes());
        }
    }
}

#[test]
fn a_wrong_setting_is_named_with_what_the_file_is() {
    let tar = [&b"a.csv"[..], &[0; 252], b"ustar\0"].concat();
    let cases: [(Vec<u8>, Compression, &str); 17] = [
        (gzipped(b"1"), Compression::None, r#""compress": "gzip""#),
        (bzipped(b"1", 1), Compression::None, r#""compress": "bzip2""#),
        (bzipped(b"", 1), Compression::Gzip, r#""compress": "bzip2""#),
        (zipped(&[("a", b"1")]), Compression::None, r#""compress": "zip""#),
        (zipped(&[("a", b"1")]), Compression::Gzip, r#""compress": "zip""#),
        (zipped(&[("[Content_Types].xml", b"1")]), Compression::None, "xlsx"),
        (zipped(&[("mimetype", b"1"), ("xl/workbook.xml", b"1")]), ZIP, "xlsx"),
        (b"\xfd7zXZ\0\0".into(), Compression::None, "xz"),
        (b"\x28\xb5\x2f\xfd\0".into(), Compression::Gzip, "zstd"),
        (b"1,a\n".into(), Compression::Gzip, "remove `compress`"),
        (b"1,a\n".into(), Compression::Bzip2, "remove `compress`"),
        (b"1,a\n".into(), ZIP, "remove `compress`"),
        (Vec::new(), Compression::Gzip, "empty"),
        (Vec::new(), ZIP, "empty"),
        (gzipped(&tar), Compression::Gzip, "tar"),
        (gzipped(&gzipped(b"1")), Compression::Gzip, "one layer"),
        (zipped(&[("a.gz", &gzipped(b"1"))]), ZIP, "file!a.gz"),
    ];
    for (bytes, compression, expected) in cases {
        for step in STEPS {
            Served { step, ..served(&bytes) }.fails(compression, expected);
            Served { step, ..served(&bytes) }.fails(compression, "`compress`");
        }
    }
}

#[test]
fn an_html_page_is_refused_before_any_byte() {
    let wide: Vec<u8> = "\u{feff}<html>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pages: [&[u8]; 5] = [
        b"<!DOCTYPE html>\n",
        b"\xef\xbb\xbf\r\n <HTML lang=en>",
        b"<?xml version='1.0'?>\n<!-- a > b -->\n<!doctype\n  HTML PUBLIC>",
        b"<!-- one --><!-- two --><html\n>",
        &wide,
    ];
    for page in pages {
        for step in STEPS {
            for compression in [Compression::None, Compression::Gzip, ZIP] {
                let error = unpack(Served { step, ..served(page) }.part(), compression).err().unwrap();
                assert!(error.message.contains("HTML"), "{error}");
            }
        }
        Served { content_gzip: true, ..served(gzipped(page)) }.fails(Compression::None, "HTML");
    }
}

#[test]
fn the_html_label_counts_only_with_a_tag() {
    for page in ["<h1>Sign in</h1>", "\n<br />", "<script src=a>"] {
        Served { labelled_html: true, step: 1, ..served(page) }.fails(Compression::None, "HTML");
    }
    for text in ["1,<b>a</b>\n", "<5,a\n", "<a@example.com>,1\n"] {
        assert_eq!(Served { labelled_html: true, ..served(text) }.text(Compression::None).unwrap(), text.as_bytes());
    }
}

#[test]
fn an_error_from_the_stream_comes_out_unchanged() {
    let text = rows(3000);
    let files = [
        (text.clone(), Compression::None),
        (gzipped(&text), Compression::Gzip),
        (bzipped(&text, 1), Compression::Bzip2),
        (zipped(&[("a", &text)]), ZIP),
    ];
    for (bytes, compression) in files {
        for end in [0, 1, 5, bytes.len() / 2, bytes.len() - 3, bytes.len()] {
            for jumpable in [false, true] {
                let error = Served { breaks_at: Some(end), jumpable, ..served(&bytes) }.text(compression).unwrap_err();
                assert_eq!(error.message, BROKEN, "{compression:?} at {end}");
            }
        }
    }
}
