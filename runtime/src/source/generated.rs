//! The stream reader with columns. It makes up lines of text, which are then read like any file's.
//!
//! A line is a dot, so that it is never blank, and then a cell for each random column, after a comma.

use std::io::{self, Read, Write};
use std::num::NonZeroU64;

use fastrand::Rng;

use super::{Context, Layout, Part, Reader, Source, Stream};
use crate::{Result, digest};

pub struct Generated {
    /// `sliceRecordCount`, which counts once for each of `concurrent`.
    pub count: &'static str,
    pub concurrent: &'static str,
    pub random: &'static [Random],
}

/// Ranges include both ends.
#[derive(Clone, Copy, Debug)]
pub enum Random {
    Long(i64, i64),
    Double(f64, f64),
    /// Letters and digits, of a length in the range.
    Text(usize, usize),
    /// The weights of false and of true.
    Boolean(u32, u32),
    /// Wall-clock seconds since 1970.
    Date(i64, i64),
}

impl Reader for Generated {
    fn prepare(&self, context: &Context) -> Result<Box<dyn Source>> {
        let count: u64 = context.params.number("sliceRecordCount", self.count)?.unwrap_or_default();
        let slices = context.params.number("speed.concurrent", self.concurrent)?.map_or(1, NonZeroU64::get);
        Ok(Box::new(Lines {
            left: count.saturating_mul(slices),
            random: self.random,
            rng: Rng::new(),
            ready: Vec::new(),
        }))
    }
}

#[derive(Clone)]
struct Lines {
    left: u64,
    random: &'static [Random],
    rng: Rng,
    ready: Vec<u8>,
}

impl Source for Lines {
    fn identity(&self) -> String {
        let columns = self.random.iter().map(|random| match *random {
            Random::Long(low, high) => format!(", long {low} {high}"),
            Random::Double(low, high) => format!(", double {:x} {:x}", low.to_bits(), high.to_bits()),
            Random::Text(low, high) => format!(", text {low} {high}"),
            Random::Boolean(falses, trues) => format!(", boolean {falses} {trues}"),
            Random::Date(low, high) => format!(", date {low} {high}"),
        });
        format!("{} records{}", self.left, String::from_iter(columns))
    }

    fn layout(&self) -> Layout {
        Layout::Files(1)
    }

    fn seed(&mut self, run: &str) {
        self.rng.seed(digest(&[run]));
    }

    fn open(&mut self, index: usize, _: Option<u64>) -> Result<Option<Part>> {
        Ok((index == 0).then(|| Part::plain("the stream reader".into(), Box::new(self.clone()))))
    }
}

impl Read for Lines {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.ready.len() < into.len() && self.left > 0 {
            self.left -= 1;
            self.ready.push(b'.');
            for random in self.random {
                self.ready.push(b',');
                random.write(&mut self.rng, &mut self.ready)?;
            }
            self.ready.push(b'\n');
        }
        (&self.ready[..]).read(into).inspect(|&read| _ = self.ready.drain(..read))
    }
}

impl Stream for Lines {}

impl Random {
    fn write(self, rng: &mut Rng, out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Long(low, high) => out.write_all(itoa::Buffer::new().format(rng.i64(low..=high)).as_bytes()),
            Self::Double(low, high) => {
                let share = rng.f64();
                write!(out, "{:?}", (low * (1.0 - share) + high * share).clamp(low, high))
            }
            Self::Text(low, high) => {
                (0..rng.usize(low..=high)).try_for_each(|_| out.write_all(&[rng.alphanumeric() as u8]))
            }
            Self::Boolean(falses, trues) => {
                write!(out, "{}", rng.u64(..u64::from(falses) + u64::from(trues)) >= falses.into())
            }
            Self::Date(low, high) => {
                let since = jiff::SignedDuration::from_secs(rng.i64(low..=high));
                write!(out, "{}", jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0).saturating_add(since))
            }
        }
    }
}
