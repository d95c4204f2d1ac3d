//! Whether a source is still what it was: for a resumed run, and for shards that must agree.

use serde::{Deserialize, Serialize};

use crate::source::{Layout, Part, Source};
use crate::{Error, Result, digest};

/// The names and validators of the parts opened so far, rolled into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    pub digest: u64,
    /// Every one of them had a validator.
    pub validated: bool,
}

impl Default for Versions {
    fn default() -> Self {
        Self { digest: 0, validated: true }
    }
}

impl Versions {
    pub fn with(self, part: &Part) -> Self {
        let version = part.version.as_deref();
        Self {
            digest: digest(&[&self.digest.to_string(), &part.name, version.unwrap_or_default()]),
            validated: self.validated && version.is_some(),
        }
    }

    /// Opens parts only for their validators, and stops at the first that has none.
    pub fn survey(source: &mut dyn Source, indexes: impl Iterator<Item = usize>) -> Result<Self> {
        let mut versions = Self::default();
        for index in indexes {
            match source.open(index, Some(1))? {
                Some(part) if versions.validated => versions = versions.with(&part),
                _ => break,
            }
        }
        Ok(versions)
    }
}

/// The value for `--source-version`: one file's validator, or a short digest of each of several.
pub fn source_version(source: &mut dyn Source) -> Result<String> {
    let files = match source.layout() {
        Layout::Files(files) => files,
        Layout::Pages => return Ok(String::new()),
        Layout::Sequence(what) => return Err(super::Share::refusal(what)),
    };
    let mut versions = Vec::new();
    for index in 0..files {
        versions.extend(source.open(index, Some(1))?.map(|part| label(&part, files)));
    }
    Ok(versions.join("."))
}

/// Fails unless part `index` is the one that `--source-version` names.
pub fn check_pin(pinned: &str, layout: Layout, index: usize, part: &Part) -> Result<()> {
    let Layout::Files(files) = layout else { return Ok(()) };
    // A `W/` counts: shards divide a file with a weak ETag in another way.
    let bare = |version: &str| version.replace('"', "");
    let expected = if files == 1 {
        Some(pinned)
    } else {
        pinned.split('.').nth(index).filter(|_| pinned.split('.').count() == files)
    };
    match label(part, files) {
        found if expected.map(bare) == Some(bare(&found)) => Ok(()),
        found => Err(Error::failed(format!(
            "{}: its version is `{found}`, not the `{}` of --source-version; the source has changed, so start all shards again",
            part.name,
            expected.unwrap_or(pinned)
        ))),
    }
}

fn label(part: &Part, files: usize) -> String {
    let version = part.version.as_deref().unwrap_or_default();
    if files == 1 { version.to_owned() } else { format!("{:08x}", digest(&[version]) as u32) }
}

pub(super) fn changed() -> Error {
    Error::failed(
        "the source has changed since the state was saved, and two versions are never spliced; \
         remove the state file to send the new version from its start",
    )
}
