//! gzip: members one after another, then perhaps zeros.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

use super::ahead::{Ahead, Outlet};
use super::skip_padding;

const FIRST_BYTE: u8 = 0x1f;

/// `MultiGzDecoder` would take padding for a broken member, so the members are walked here.
pub fn decode(mut input: Ahead, outlet: &mut Outlet) -> io::Result<()> {
    while input.fill_buf()?.first() == Some(&FIRST_BYTE) {
        let mut member = GzDecoder::new(&mut input);
        loop {
            let count = outlet.pull(&mut member)?;
            if member.get_ref().is_drained() {
                outlet.flush()?;
            }
            if count == 0 {
                break;
            }
        }
    }
    skip_padding(input.bytes())
}
