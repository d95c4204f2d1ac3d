//! The stream reader with no columns: standard input.

use std::io;

use super::{Context, Layout, Part, Reader, Source, Stream};
use crate::Result;

const NAME: &str = "standard input";

pub struct Stdin;

impl Reader for Stdin {
    fn prepare(&self, _: &Context) -> Result<Box<dyn Source>> {
        Ok(Box::new(Self))
    }
}

impl Source for Stdin {
    fn identity(&self) -> String {
        NAME.into()
    }

    fn layout(&self) -> Layout {
        Layout::Sequence(NAME)
    }

    fn open(&mut self, index: usize, _: Option<u64>) -> Result<Option<Part>> {
        // A pipe's usual 64 KiB would wake this process and its writer for every chunk. Anything but a pipe refuses.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
        Ok((index == 0).then(|| Part::plain(NAME.into(), Box::new(io::stdin()))))
    }
}

impl Stream for io::Stdin {}
