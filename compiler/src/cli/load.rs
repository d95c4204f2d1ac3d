//! Compiling the job that a command names, and sorting its `-p` values by when they count.

use std::collections::BTreeMap;
use std::path::Path;

use super::args::Parameters;
use super::output::{say, warning};
use crate::job::{self, Checked, Diagnostics};
use crate::plan::Plan;
use crate::{Error, Program, Result};

pub struct Loaded {
    pub plan: Plan,
    pub program: Program,
    /// The values that shaped the code.
    pub built_in: BTreeMap<String, String>,
    /// Those that the job asks for again when it runs, and all others, which its data sources may need.
    pub for_run_time: BTreeMap<String, String>,
}

impl Loaded {
    /// Shows the job's diagnostics, if it has any.
    pub fn new(path: &Path, parameters: &Parameters) -> Result<Self> {
        let mut for_run_time = parameters.values()?;
        let Checked { plan, diagnostics, built_in } = job::load(path, &for_run_time);
        show(&diagnostics);
        let plan = plan.ok_or_else(|| invalid(path))?;
        let is_asked_for = |name: &String| plan.parameters.contains(name) || plan.bare_parameters.contains(name);
        for_run_time.retain(|name, _| is_asked_for(name) || !built_in.contains_key(name));
        Ok(Self { program: Program::new(path, &plan), plan, built_in, for_run_time })
    }

    /// The program, for a command that does not run it.
    pub fn for_later(self) -> Program {
        for name in self.for_run_time.keys() {
            let why = match self.built_in.contains_key(name) {
                true => "is built in only where it shapes the code; give it to the binary too",
                false => "does not shape the code, so it is not built in; give it to the binary",
            };
            warning(format_args!("-p {name} {why}"));
        }
        self.program
    }
}

pub fn show(diagnostics: &Diagnostics) {
    if !diagnostics.is_empty() {
        say(format_args!("{}\n", diagnostics.render(true).trim_end()));
    }
}

pub fn invalid(path: &Path) -> Error {
    Error::usage(format!("{} is not a valid job", path.display()))
}
