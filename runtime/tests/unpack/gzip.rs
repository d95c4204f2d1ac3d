//! gzip, and the rules that bzip2 shares with it.

use std::io::{self, Read, Write};

use jobc_runtime::source::unpack::{Compression, unpack};
use jobc_runtime::source::{Part, Stream};

use crate::served::{Served, ZIP, bzipped, gzipped, rows, served};
use crate::zip::zipped;

type Pack = fn(&[u8]) -> Vec<u8>;

const FORMATS: [(Compression, Pack); 2] = [(Compression::Gzip, gzipped), (Compression::Bzip2, |text| bzipped(text, 1))];

#[test]
fn every_member_is_read() {
    let text = rows(15_000);
    for (compression, pack) in FORMATS {
        let file = [pack(b""), pack(&text[..1001]), pack(b""), pack(&text[1001..]), pack(b"")].concat();
        for step in [7, 4096, usize::MAX] {
            assert!(Served { step, ..served(&file) }.text(compression).unwrap() == text);
        }
        assert_eq!(served(pack(b"")).text(compression).unwrap(), b"");
    }
}

#[test]
fn only_zeros_may_follow_the_last_member() {
    for (compression, pack) in FORMATS {
        let member = pack(b"1,a\n");
        for zeros in [1, 2, 512, 3_000_000] {
            assert_eq!(served([&member[..], &vec![0; zeros]].concat()).text(compression).unwrap(), b"1,a\n");
        }
        for junk in [&b"\n"[..], b"2,b\n", b"\0\0x", &[&[0], &member[..]].concat()] {
            served([&member, junk].concat()).fails(compression, "other bytes follow");
        }
    }
}

#[test]
fn a_cut_anywhere_but_between_members_fails() {
    for (compression, pack) in FORMATS {
        let (first, second) = (pack(&rows(5)), pack(&rows(6)));
        let file = [&first[..], &second].concat();
        for end in 0..file.len() {
            assert_eq!(served(&file[..end]).text(compression).is_ok(), end == first.len(), "{compression:?} {end}");
        }
        served(&file[..file.len() - 20]).fails(compression, "file: the compressed data is cut short");
    }
}

#[test]
fn a_wrong_closing_sum_fails_every_later_read() {
    for (compression, pack) in FORMATS {
        let mut file = pack(&rows(15_000));
        *file.iter_mut().nth_back(2).unwrap() ^= 1;
        served(&file).fails(compression, "corrupt");
        let mut stream = unpack(served(&file).part(), compression).unwrap().next().unwrap().unwrap().stream;
        assert!(stream.read_to_end(&mut Vec::new()).is_err());
        assert!(stream.read(&mut [0]).is_err());
    }
}

#[test]
fn content_encoding_is_undone_as_often_as_it_was_done() {
    let encoded = |body: &[u8]| Served { content_gzip: true, ..served(gzipped(body)) };
    let text = b"1,a\n";
    assert_eq!(encoded(text).text(Compression::None).unwrap(), text);
    assert_eq!(encoded(text).text(Compression::Gzip).unwrap(), text);
    assert_eq!(encoded(&gzipped(text)).text(Compression::Gzip).unwrap(), text);
    assert_eq!(encoded(&bzipped(text, 1)).text(Compression::Bzip2).unwrap(), text);
    assert_eq!(Served { jumpable: true, ..encoded(&zipped(&[("a", text)])) }.text(ZIP).unwrap(), text);
    encoded(&gzipped(text)).fails(Compression::None, "`compress`");
    encoded(text).fails(Compression::Bzip2, "`compress`");
    Served { content_gzip: true, ..served(text) }.fails(Compression::None, "Content-Encoding");
    Served { content_gzip: true, ..served("") }.fails(Compression::Gzip, "empty");
}

struct Pipe(io::PipeReader);

impl Read for Pipe {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into)
    }
}

impl Stream for Pipe {}

#[test]
fn a_stalled_pipe_holds_up_neither_what_has_come_nor_a_drop() {
    for (compression, pack) in FORMATS {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(&[pack(b"1,a\n"), pack(b"2,b\n")].concat()).unwrap();
        let part = Part { stream: Box::new(Pipe(reader)), ..served("").part() };
        let mut file = unpack(part, compression).unwrap().next().unwrap().unwrap();
        let mut line = [0; 4];
        file.stream.read_exact(&mut line).unwrap();
        assert_eq!(&line, b"1,a\n");
        drop(file);
        drop(writer);
    }
}
