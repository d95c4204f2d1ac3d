//! A temporary copy of a stream, for when its size or its end is needed first.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::ops::Range;

use super::Input;
use crate::source::Stream;
use crate::{Error, Result};

/// Copies the stream to a file with no name, which the system removes however the job ends. Gives its size too.
pub fn spool(stream: Box<dyn Stream>, name: &str) -> Result<(Box<dyn Stream>, u64)> {
    let no_room = |error: io::Error| {
        error.downcast().unwrap_or_else(|error| {
            Error::failed(format!("cannot keep a temporary copy ({error}); set TMPDIR to a folder with room"))
                .within(name)
        })
    };
    // An image built from scratch has no /tmp.
    let mut file = tempfile::tempfile().or_else(|_| tempfile::tempfile_in(".")).map_err(no_room)?;
    let size = io::copy(&mut BufReader::with_capacity(128 << 10, Input(stream)), &mut file).map_err(no_room)?;
    file.rewind()?;
    Ok((Box::new(file), size))
}

impl Stream for File {
    fn can_jump(&self) -> bool {
        true
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        self.seek(SeekFrom::Start(wanted.start))?;
        Ok(())
    }
}
