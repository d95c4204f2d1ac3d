//! Compiling the job that a command names, and sorting its `-p` values by when they count.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::args::Parameters;
use super::output::{say, warning};
use crate::job::{self, Diagnostics};
use crate::{Error, Program, Result};

pub struct Loaded {
    pub program: Program,
    /// The values that shaped the code, and that it does not ask for again.
    pub built_in: BTreeMap<String, String>,
    /// All others: the job may need them when it runs, and so may its data sources.
    pub for_run_time: BTreeMap<String, String>,
}

impl Loaded {
    /// Shows the job's diagnostics, if it has any.
    pub fn new(path: &Path, parameters: &Parameters) -> Result<Self> {
        let values = parameters.values()?;
        let checked = job::load(path, &values);
        show(&checked.diagnostics);
        let program = Program::new(path, &checked.plan.ok_or_else(|| invalid(path))?);

        // A pipe cannot be read again.
        let text = if path.is_file() { fs::read_to_string(path)? } else { String::new() };
        let is_built_in = |name: &str| mentions(&text, name) && !mentions(&program.main_rs, name);
        let (built_in, for_run_time) = values.into_iter().partition(|(name, _)| is_built_in(name));
        Ok(Self { program, built_in, for_run_time })
    }

    /// The program, for a command that does not run it.
    pub fn for_later(self) -> Program {
        for name in self.for_run_time.keys() {
            warning(format_args!("-p {name} does not shape the code, so it is not built in; give it to the binary"));
        }
        self.program
    }
}

fn mentions(text: &str, name: &str) -> bool {
    text.contains(&format!("${{{name}}}")) || has_bare(text, name)
}

/// Whether `text` has `$name` without braces.
pub fn has_bare(text: &str, name: &str) -> bool {
    text.split(&format!("${name}"))
        .skip(1)
        .any(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
}

pub fn show(diagnostics: &Diagnostics) {
    if !diagnostics.is_empty() {
        say(format_args!("{}\n", diagnostics.render(true).trim_end()));
    }
}

pub fn invalid(path: &Path) -> Error {
    Error::usage(format!("{} is not a valid job", path.display()))
}
