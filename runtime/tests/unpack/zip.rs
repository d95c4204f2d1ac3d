use std::io::{Cursor, Read, Seek, Write};

use jobc_runtime::source::unpack::{Compression, unpack};
use memchr::memmem;
use zip::CompressionMethod::{Deflated, Stored};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::served::{BROKEN, Served, ZIP, rows, served};

type Entries<'a> = &'a [(&'a str, &'a [u8])];

fn write<W: Write + Seek>(mut writer: ZipWriter<W>, options: SimpleFileOptions, entries: Entries<'_>) -> W {
    for (name, bytes) in entries {
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap()
}

fn zipped_with(options: SimpleFileOptions, entries: Entries<'_>) -> Vec<u8> {
    write(ZipWriter::new(Cursor::new(Vec::new())), options, entries).into_inner()
}

pub fn zipped(entries: Entries<'_>) -> Vec<u8> {
    zipped_with(SimpleFileOptions::default(), entries)
}

fn stored(entries: Entries<'_>) -> Vec<u8> {
    zipped_with(SimpleFileOptions::default().compression_method(Stored), entries)
}

// Where fields stand in an entry of the list.
const FLAGS: usize = 8;
const METHOD: usize = 10;
const CRC: usize = 16;
const SIZE: usize = 24;
const NAME: usize = 46;

/// Overwrites a field of the last entry in the list.
fn patched(mut zip: Vec<u8>, field: usize, value: &[u8]) -> Vec<u8> {
    let at = memmem::rfind(&zip, b"PK\x01\x02").unwrap() + field;
    zip[at..at + value.len()].copy_from_slice(value);
    zip
}

fn names(zip: &[u8], entries: &'static str) -> Vec<String> {
    served(zip).files(Compression::Zip { entries }).unwrap().into_iter().map(|(name, _)| name).collect()
}

#[test]
fn every_form_gives_its_files_in_order() {
    let text = rows(30_000);
    let entries: Entries<'_> = &[("z.csv", &text), ("empty.csv", b""), ("d/订单.csv", b"1,a")];
    let expected: Vec<_> = entries.iter().map(|(name, bytes)| (format!("file!{name}"), bytes.to_vec())).collect();
    for (method, zip64) in [(Stored, false), (Stored, true), (Deflated, false), (Deflated, true)] {
        let options = SimpleFileOptions::default().compression_method(method).large_file(zip64);
        let with_descriptors = write(ZipWriter::new_stream(Vec::new()), options, entries).into_inner();
        for zip in [zipped_with(options, entries), with_descriptors] {
            for jumpable in [false, true] {
                assert!(Served { jumpable, step: 5000, ..served(&zip) }.files(ZIP).unwrap() == expected);
            }
        }
    }
}

#[test]
fn a_zip64_ending_is_read() {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.set_raw_zip64_extensible_data_sector(Box::default());
    let zip = write(writer, SimpleFileOptions::default(), &[("a", b"1,a\n")]).into_inner();
    assert!(memmem::find(&zip, b"PK\x06\x06").is_some());
    assert_eq!(served(zip).text(ZIP).unwrap(), b"1,a\n");
}

#[test]
fn deflate64_is_read() {
    // One block of fixed codes, in the order they are read: `a`; then length code 285, which only in Deflate64 has
    // 16 extra bits, here for a length of 3 + 1024; a distance of 1; the end.
    let bits = ["110", "10010001", "11000101", "0000000000100000", "00000", "0000000"].concat();
    let byte = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | (bit - b'0'));
    let packed: Vec<u8> = bits.as_bytes().chunks(8).map(byte).collect();
    let text = [b'a'; 1028];
    let zip = patched(stored(&[("a", &packed)]), METHOD, &[9]);
    let zip = patched(patched(zip, SIZE, &1028u32.to_le_bytes()), CRC, &crc32fast::hash(&text).to_le_bytes());
    assert_eq!(served(zip).text(ZIP).unwrap(), text);
}

#[test]
fn an_entry_has_the_archives_version_and_its_own_size() {
    let part = Served { jumpable: true, ..served(zipped(&[("a", b"1,a\n")])) }.part();
    let file = unpack(part, ZIP).unwrap().next().unwrap().unwrap();
    assert_eq!((file.version.as_deref(), file.size, file.stream.can_jump()), (Some("v1"), Some(4), false));
}

#[test]
fn clutter_is_passed_over_and_entries_picks() {
    let paths = ["d/", "d/a.csv", "__MACOSX/d/a.csv", "d/.DS_Store", ".x.csv", "./b.csv", "d/e/c.csv", r"w\n.txt"];
    let zip = zipped(&paths.map(|path| (path, &b""[..])));
    assert_eq!(names(&zip, ""), ["file!d/a.csv", "file!./b.csv", "file!d/e/c.csv", "file!w/n.txt"]);
    assert_eq!(names(&zip, "*.csv"), ["file!d/a.csv", "file!./b.csv", "file!d/e/c.csv"]);
    assert_eq!(names(&zip, "d/*.csv"), ["file!d/a.csv"]);
    assert_eq!(names(&zip, "d/**/*.csv"), ["file!d/a.csv", "file!d/e/c.csv"]);
    served(&zip)
        .fails(Compression::Zip { entries: "*.tsv" }, r#"matches no file of the zip; it holds ["d/", "d/a.csv""#);
    served(&zip).fails(Compression::Zip { entries: "[" }, "`entries` is not a glob");
    served(zipped(&[(".x", b"1")])).fails(ZIP, r#"it holds [".x"]"#);
    served(zipped(&[])).fails(ZIP, "no file to read");
}

#[test]
fn what_cannot_be_read_is_refused_before_the_first_entry() {
    let zip = stored(&[("a", b"1\n"), ("b", b"2\n")]);
    for (field, value, expected) in
        [(FLAGS, 1, "b: the entry is encrypted"), (METHOD, 14, "method"), (NAME, b'a', "same name")]
    {
        let error = unpack(served(patched(zip.clone(), field, &[value])).part(), ZIP).err().unwrap();
        assert!(error.message.contains(expected), "{error}");
    }
    assert_eq!(names(&patched(zip, FLAGS, &[1]), "a"), ["file!a"]);
}

#[test]
fn a_wrong_sum_or_size_names_the_entry() {
    for text in [rows(1), rows(5000)] {
        let size = text.len() as u32;
        for zip in [stored(&[("a", &text)]), zipped(&[("a", &text)])] {
            for (field, value) in [(CRC, 0), (SIZE, size - 1), (SIZE, size + 1)] {
                let zip = patched(zip.clone(), field, &value.to_le_bytes());
                served(zip).fails(ZIP, "file!a: the compressed data is corrupt");
            }
        }
    }
}

#[test]
fn no_entry_goes_missing_in_silence() {
    let inner = zipped(&[("inner", b"1\n")]);
    let zip = stored(&[("a", b"2\n"), ("b.zip", &inner), ("c", b"3\n")]);
    for end in 0..zip.len() {
        assert!(unpack(served(&zip[..end]).part(), ZIP).is_err(), "cut at {end}");
    }
    served([&inner[..], &inner].concat()).fails(ZIP, "another zip");

    let mut undercounted = zip;
    let counts = undercounted.len() - 14;
    undercounted[counts..][..4].copy_from_slice(&[1, 0, 1, 0]);
    served(undercounted).fails(ZIP, "more entries");
}

#[test]
fn a_changed_byte_fails_or_changes_no_data() {
    let text = rows(4);
    let sound = zipped(&[("a.csv", &text), ("b.csv", &text)]);
    for at in 0..sound.len() {
        let mut zip = sound.clone();
        zip[at] ^= 0x10;
        if let Ok(files) = served(zip).files(ZIP) {
            assert!(files.len() == 2 && files.iter().all(|(_, bytes)| *bytes == text), "byte {at}");
        }
    }
}

#[test]
fn a_download_takes_few_jumps() {
    let jumps = |zip: &[u8], entries| {
        let download = Served { jumpable: true, ..served(zip) };
        let jumps = download.jumps.clone();
        download.files(Compression::Zip { entries }).unwrap();
        jumps.lock().unwrap().len()
    };
    let text = rows(2000);
    let paths: Vec<String> = (0..100).map(|number| format!("{number}.csv")).collect();
    let zip = stored(&paths.iter().map(|path| (path.as_str(), &text[..])).collect::<Vec<_>>());
    assert_eq!(jumps(&zip, ""), 2, "to the list, and back");
    assert_eq!(jumps(&zip, "*[05].csv"), 2, "short gaps are read through");
    assert_eq!(jumps(&zip, "99.csv"), 1);
    assert_eq!(jumps(&stored(&[("a", &text)]), ""), 0);
}

#[test]
fn an_entry_may_be_dropped_half_read() {
    let zip = stored(&[("a", &b"1,a\n".repeat(2_000_000)), ("b", b"2,b\n")]);
    let mut files = unpack(Served { jumpable: true, ..served(zip) }.part(), ZIP).unwrap();
    files.next().unwrap().unwrap().stream.read_exact(&mut [0; 10]).unwrap();
    assert_eq!(std::io::read_to_string(files.next().unwrap().unwrap().stream).unwrap(), "2,b\n");
}

#[test]
fn a_break_inside_an_entry_comes_out_unchanged() {
    let zip = stored(&[("a", &b"1,a\n".repeat(600_000))]);
    let part = Served { jumpable: true, breaks_at: Some(400_000), ..served(zip) }.part();
    let mut file = unpack(part, ZIP).unwrap().next().unwrap().unwrap();
    assert_eq!(file.stream.read_to_end(&mut Vec::new()).unwrap_err().to_string(), BROKEN);
}
