//! The checks that the property tests use, and a way to draw their settings from a fuzzer's bytes.

#[path = "../../runtime/tests/records/checks/mod.rs"]
mod checks;

pub use checks::*;

/// Reads of two sizes in turn. `len` keeps them from being so many that a long file is slow.
pub fn way([one, other]: [u8; 2], len: usize) -> run::Way {
    let reads = [one, other].map(|size| usize::from(size) + 1 + len / 16).into();
    run::Way { reads, workers: usize::from(one % 2) + 1, ..Default::default() }
}
