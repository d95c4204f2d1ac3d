//! Our block decoder, held to the bzip2 crate.

use std::io::Read;

use jobc_runtime::source::unpack::Compression::Bzip2;
use jobc_runtime::source::unpack::unpack;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::served::{Served, bzipped, rows, seeded, served};

/// What the bzip2 crate gives, and whether it then ends well.
fn reference(file: &[u8]) -> (Vec<u8>, bool) {
    let mut text = Vec::new();
    let sound = bzip2::read::MultiBzDecoder::new(file).read_to_end(&mut text).is_ok();
    (text, sound)
}

/// Noise, runs and repeats over alphabets of any size, after a line that makes it text.
fn texts() -> impl Strategy<Value = Vec<u8>> {
    let stretch = prop_oneof![
        (0..=255u8).prop_flat_map(|top| vec(0..=top, 0..3000)),
        (any::<u8>(), prop_oneof![1..8usize, 250..270usize, 0..5000usize]).prop_map(|(byte, count)| vec![byte; count]),
        (vec(any::<u8>(), 1..9), 0..600usize).prop_map(|(word, count)| word.repeat(count)),
    ];
    vec(stretch, 0..8).prop_map(|stretches| [b"x\n".to_vec(), stretches.concat()].concat())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn what_the_crate_packs_comes_back(text in texts(), level in 1..=9u32, step in 1..5000usize) {
        let file = Served { step, ..served(bzipped(&text, level)) };
        prop_assert!(file.text(Bzip2).unwrap() == text);
    }
}

#[test]
fn a_flipped_bit_is_judged_as_the_crate_judges_it() {
    let text = [rows(6), vec![b'a'; 300]].concat();
    let sound = bzipped(&text, 1);
    for bit in 0..sound.len() * 8 {
        let mut file = sound.clone();
        file[bit / 8] ^= 0x80 >> (bit % 8);
        match served(&file).text(Bzip2) {
            Ok(ours) => assert_eq!((ours, true), reference(&file), "bit {bit}"),
            Err(error) => assert!(!reference(&file).1 && !error.message.contains("stopped"), "bit {bit}: {error}"),
        }
    }
}

#[test]
fn a_corrupt_block_is_never_handed_out() {
    let text = rows(12_000);
    let mut file = bzipped(&text, 1);
    let middle = file.len() / 2;
    file[middle] ^= 4;
    let mut parts = unpack(served(file).part(), Bzip2).unwrap();
    let mut read = Vec::new();
    assert!(parts.next().unwrap().unwrap().stream.read_to_end(&mut read).is_err());
    assert!(!read.is_empty() && text.starts_with(&read));
}

#[test]
fn texts_that_repeat_themselves_come_back() {
    for (word, count) in [("a", 1), ("a", 4), ("a", 3_000_000), ("ab", 2), ("ab", 5000), ("1,abc\n", 4096)] {
        let text = word.repeat(count).into_bytes();
        assert!(served(bzipped(&text, 1)).text(Bzip2).unwrap() == text, "{word:?} {count} times");
    }
}

#[test]
fn a_block_may_be_as_long_as_its_stream_says_and_no_longer() {
    let text = rows(38_000);
    let mut file = bzipped(&text, 9);
    assert!(text.len() > 900_000 && served(&file).text(Bzip2).unwrap() == text);
    file[3] = b'8';
    served(file).fails(Bzip2, "too long");
}

/// A block lists the bytes that it uses as a bitmap, so the right bytes spell the mark there.
#[test]
fn false_marks_inside_blocks_are_survived() {
    let mark = [0x31u8, 0x41, 0x59, 0x26, 0x53, 0x59];
    let bitmap = mark.repeat(4);
    let alphabet: Vec<u8> =
        (0..192).filter(|bit| bitmap[bit / 8] & (0x80 >> (bit % 8)) != 0).map(|bit| bit as u8 + 32).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let text: Vec<u8> = (0..350_000).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
    let file = [bzipped(&text, 1), bzipped(b"end", 1)].concat();
    let bits: String = file.iter().map(|byte| format!("{byte:08b}")).collect();
    let mark_bits: String = mark.iter().map(|byte| format!("{byte:08b}")).collect();
    assert_eq!(bits.matches(&mark_bits).count(), 4 * 5 + 1, "four false marks in each of four blocks");
    for step in [11, usize::MAX] {
        assert!(Served { step, ..served(&file) }.text(Bzip2).unwrap() == [&text[..], b"end"].concat());
    }
}

#[test]
fn a_randomised_block_is_restored() {
    const BLOCK_CRC: usize = 10;
    let crc_of = |text: &[u8]| <[u8; 4]>::try_from(&bzipped(text, 9)[BLOCK_CRC..][..4]).unwrap();
    // Long enough to use the whole table of gaps.
    let mut file = bzipped(&rows(13_000), 9);
    file[BLOCK_CRC + 4] |= 0x80;
    let mut restored = Vec::with_capacity(1 << 20);
    assert!(bzip2::Decompress::new(false).decompress_vec(&file, &mut restored).is_err());
    assert!(restored.len() > 300_000 && restored != rows(13_000));
    file[BLOCK_CRC..][..4].copy_from_slice(&crc_of(&restored));

    // The block is now sound, and only the stream's closing sum is wrong.
    let mut parts = unpack(served(file).part(), Bzip2).unwrap();
    let mut read = Vec::new();
    let error = parts.next().unwrap().unwrap().stream.read_to_end(&mut read).unwrap_err();
    assert!(error.to_string().contains("a stream's checksum") && read == restored);
}
