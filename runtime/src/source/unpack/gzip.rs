//! gzip: members one after another, then perhaps zeros.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::ahead::Feed;
use super::{Input, skip_padding};

const INPUT_BUFFER: usize = 256 << 10;
const FIRST_BYTE: u8 = 0x1f;

/// `MultiGzDecoder` would take padding for a broken member, so the members are walked here.
pub fn decode(input: Input, feed: &mut Feed) -> io::Result<()> {
    let mut input = BufReader::with_capacity(INPUT_BUFFER, input);
    while input.fill_buf()?.first() == Some(&FIRST_BYTE) {
        let mut member = GzDecoder::new(&mut input);
        loop {
            let count = feed.pull(&mut member)?;
            if member.get_ref().buffer().is_empty() {
                feed.flush()?;
            }
            if count == 0 {
                break;
            }
        }
    }
    skip_padding(input.bytes())
}
