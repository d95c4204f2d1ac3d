//! What the jobs that jobc compiles run on.
//!
//! A generated crate holds a [`Job`] and two functions, `decode` and `encode`. All else is here:
//! [`source`]s give bytes, the [`pipeline`] has a [`format`] turn them into records on every core,
//! a [`sink`] delivers those, and the [`ledger`] keeps account.

#[cfg(feature = "bundle")]
pub mod bundle;
pub mod cell;
pub mod encode;
mod error;
pub mod format;
pub mod halt;
pub mod http;
pub mod ledger;
pub mod params;
pub mod pipeline;
mod raw;
mod run;
pub mod simd;
pub mod sink;
pub mod source;
mod stdio;
pub mod stop;
pub mod tally;
pub mod value;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use error::{Error, ErrorKind, Result};
pub use run::{Job, MOST_CONCURRENT, Settings, Setup};

/// What generated code uses.
pub mod prelude {
    pub use encoding_rs;

    pub use crate::cell::{Bytes, Cell, Date, Double, Long, Rules, Text};
    pub use crate::encode::{Encode, Out, Quoting, Style, TextWriter};
    pub use crate::format::LineEnd;
    pub use crate::format::delimited::{Columns, DecodeDelimited, Delimited, Dialect, Record};
    pub use crate::format::json::path::Segment;
    pub use crate::format::json::{DecodeJson, Found, Json, Parser, Records, Tree};
    pub use crate::http::*;
    pub use crate::simd::Level;
    pub use crate::sink::file::{FileWriter, OutputCompression, WriteMode};
    pub use crate::sink::print::Print;
    pub use crate::sink::rest::RestWriter;
    pub use crate::source::download::HttpFile;
    pub use crate::source::files::LocalFiles;
    pub use crate::source::generated::{Generated, Random};
    pub use crate::source::pages::*;
    pub use crate::source::stdin::Stdin;
    pub use crate::source::unpack::Compression;
    pub use crate::value::{Pattern, Separators, Zone};
    pub use crate::{Job, Result, Settings, Setup};
}

/// 64 bits of the SHA-256 of some texts. State files hold these, so the recipe must not change.
pub fn digest(texts: &[&str]) -> u64 {
    let mut context = ring::digest::Context::new(&ring::digest::SHA256);
    for text in texts {
        context.update(&(text.len() as u64).to_le_bytes());
        context.update(text.as_bytes());
    }
    context.finish().as_ref().iter().take(8).fold(0, |digest, &byte| digest << 8 | u64::from(byte))
}

/// A panic elsewhere ends the run by itself, so a poisoned lock needs no second report.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
