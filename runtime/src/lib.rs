//! What compiled jobs run on.

#[cfg(feature = "bundle")]
pub mod bundle;
pub mod cell;
mod error;
pub mod http;
pub mod params;
pub mod simd;
pub mod source;
pub mod stop;
pub mod tally;
pub mod value;

pub use error::{Error, ErrorKind, Result};
