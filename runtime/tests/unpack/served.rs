//! A part made of given bytes, and ways to read what comes of it.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use jobc_runtime::source::unpack::{Compression, unpack};
use jobc_runtime::source::{Part, Stream};
use jobc_runtime::{Error, Result};
use proptest::test_runner::{Config, RngSeed};

pub const ZIP: Compression = Compression::Zip { entries: "" };
pub const BROKEN: &str = "the line went dead";

#[derive(Clone, Default)]
pub struct Served {
    pub bytes: Vec<u8>,
    pub at: usize,
    /// The most that one read gives.
    pub step: usize,
    /// A read of this byte fails with [`BROKEN`].
    pub breaks_at: Option<usize>,
    pub jumpable: bool,
    pub jumps: Arc<Mutex<Vec<Range<u64>>>>,
    pub content_gzip: bool,
    pub labelled_html: bool,
}

pub fn served(bytes: impl AsRef<[u8]>) -> Served {
    Served { bytes: bytes.as_ref().to_vec(), step: usize::MAX, ..Served::default() }
}

impl Served {
    pub fn part(self) -> Part {
        Part {
            name: "file".into(),
            version: Some("v1".into()),
            size: self.jumpable.then_some(self.bytes.len() as u64),
            content_gzip: self.content_gzip,
            labelled_html: self.labelled_html,
            stream: Box::new(self),
        }
    }

    pub fn files(self, compression: Compression) -> Result<Vec<(String, Vec<u8>)>> {
        let read = |file: Result<Part>| {
            let (mut file, mut bytes) = (file?, Vec::new());
            file.stream.read_to_end(&mut bytes)?;
            Ok((file.name, bytes))
        };
        unpack(self.part(), compression)?.map(read).collect()
    }

    /// The one file inside.
    pub fn text(self, compression: Compression) -> Result<Vec<u8>> {
        let [(_, bytes)] = self.files(compression)?.try_into().expect("one file");
        Ok(bytes)
    }

    #[track_caller]
    pub fn fails(self, compression: Compression, expected: &str) {
        let message = self.files(compression).map(|files| files.len()).expect_err(expected).message;
        assert!(message.contains(expected), "{expected:?} is not in {message:?}");
    }
}

impl Read for Served {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let end = self.breaks_at.filter(|&end| end >= self.at).unwrap_or(self.bytes.len());
        if self.breaks_at == Some(self.at) {
            return Err(Error::failed(BROKEN).into());
        }
        let count = self.bytes[self.at..end].take(self.step as u64).read(into)?;
        self.at += count;
        Ok(count)
    }
}

impl Stream for Served {
    fn can_jump(&self) -> bool {
        self.jumpable
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        assert!(self.jumpable);
        self.at = wanted.start as usize;
        self.jumps.lock().unwrap().push(wanted);
        Ok(())
    }
}

pub fn rows(count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count).flat_map(|row| format!("{row},{},name {}\n", random.u32(..), random.u8(..)).into_bytes()).collect()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn bzipped(bytes: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::new(level));
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
