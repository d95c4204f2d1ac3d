//! Compiles a DataWorks sync job to a Rust crate, and that crate to a static binary.

pub mod cli;
pub mod deploy;
pub mod emit;
pub mod init;
pub mod job;
pub mod plan;
pub mod project;
