//! A point between two records, with the way back to it.

use serde::{Deserialize, Serialize};

use crate::pipeline::{Place, Versions};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Point {
    /// How many records come before it.
    pub record: u64,
    /// Where to start reading to get here; `None` before the source is opened.
    pub anchor: Option<Anchor>,
    /// For a source with no validator, the CRC-32 of the records' output from the anchor to here.
    pub checksum: Option<u32>,
    /// How much of its file the txtfile writer has written.
    pub output_bytes: u64,
}

/// A record that can be reached without reading those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub part: usize,
    /// Of the parts up to and including this one.
    pub versions: Versions,
    pub record: u64,
    /// `None` for the part's start.
    pub place: Option<Place>,
}

impl Point {
    pub fn at(anchor: Anchor) -> Self {
        Self {
            record: anchor.record,
            anchor: Some(anchor),
            checksum: (!anchor.versions.validated).then_some(0),
            output_bytes: 0,
        }
    }

    /// Moves past some records.
    pub fn pass(&mut self, records: usize, output: &[u8]) {
        self.record += records as u64;
        if let Some(checksum) = &mut self.checksum {
            let mut hasher = crc32fast::Hasher::new_with_initial(*checksum);
            hasher.update(output);
            *checksum = hasher.finalize();
        }
    }
}
