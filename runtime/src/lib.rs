//! What compiled jobs run on.

#[cfg(feature = "bundle")]
pub mod bundle;
mod error;
pub mod http;
pub mod params;
pub mod source;
pub mod stop;
pub mod tally;

pub use error::{Error, ErrorKind, Result};
