//! Compiles a DataWorks sync job to a Rust crate, and that crate to a static binary.
//!
//! [`compile`] is the way in for a `build.rs` or another tool:
//!
//! ```no_run
//! use std::{collections::BTreeMap, path::Path};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let program = jobc::compile(Path::new("orders.json"), &BTreeMap::new())?;
//!
//! // As `jobc compile`: a crate under out/generated/, for cargo to build.
//! program.write_crate(Path::new("out"))?;
//!
//! // As `jobc build`: a static binary.
//! program.install(&jobc::Cache::for_user()?.build(&program, None)?, Path::new("out/orders"))?;
//! # Ok(())
//! # }
//! ```

pub mod cli;
mod demo;
pub mod deploy;
pub mod emit;
pub mod init;
pub mod job;
pub mod plan;
pub mod project;

pub use jobc_runtime::{Error, ErrorKind, Result};
pub use project::{Cache, Program, compile};
