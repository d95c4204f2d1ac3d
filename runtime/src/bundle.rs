//! This crate's own source. It is on no registry, so jobc carries it to wherever a job is built.

/// The manifest and every `.rs` file, as a path from the crate's root and its text.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));
