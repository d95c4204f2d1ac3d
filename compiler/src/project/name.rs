//! A job's name, and its spelling where not every character will do.

use std::path::Path;

use crate::{Error, Result};

/// Cargo's own folders beside a binary, and the compiler itself.
const TAKEN: [&str; 5] = ["build", "deps", "examples", "incremental", "jobc"];

/// Rustc puts a crate's name twice into file names, which hold 255 bytes.
const LONGEST: usize = 90;

/// The job file's stem.
#[derive(Clone, Debug)]
pub struct Name(String);

impl Name {
    pub fn of(job: &Path) -> Self {
        Self(job.file_stem().map_or("job".into(), |stem| stem.to_string_lossy().into_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Letters of any script, digits, `-` and `_`; anything else becomes `_`.
    pub fn plain(&self) -> String {
        let keep = |c: char| c == '-' || c.is_alphanumeric() && unicode_ident::is_xid_continue(c);
        let plain = self.0.replace(|c| !keep(c), "_");
        if plain.starts_with('-') { plain.replacen('-', "_", 1) } else { plain }
    }

    /// The name of the job's folder and binary in a cargo workspace.
    pub fn for_cargo(&self) -> Result<String> {
        let name = self.plain();
        let fault = if TAKEN.contains(&name.to_ascii_lowercase().as_str()) {
            "cargo's target folder has another use for that name".to_owned()
        } else if name.len() > LONGEST {
            format!("it is longer than {LONGEST} bytes")
        } else {
            return Ok(name);
        };
        Err(Error::usage(format!(
            "a crate cannot be named `{name}`: {fault}. Rename the job file, or use `jobc build`"
        )))
    }
}
