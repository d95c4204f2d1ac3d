//! Lays out a crate that people will read as `cargo fmt` would, so that it passes their checks.

use std::io::{Seek, Write};
use std::process::Command;

const SETTING: &str = "use_small_heuristics=Max";

/// The crate's `rustfmt.toml`.
pub const CONFIG: &str = "use_small_heuristics = \"Max\"\n";

/// Without rustfmt the source stays as it was printed, which builds just the same.
pub fn format(source: &str) -> String {
    let run = || {
        let mut input = tempfile::tempfile()?;
        input.write_all(source.as_bytes())?;
        input.rewind()?;
        let flags = ["--edition", "2024", "--config-path", "/dev/null", "--config", SETTING];
        Command::new("rustfmt").args(flags).stdin(input).output()
    };
    let formatted = run().ok().filter(|output| output.status.success());
    formatted.and_then(|output| String::from_utf8(output.stdout).ok()).unwrap_or_else(|| source.to_owned())
}
