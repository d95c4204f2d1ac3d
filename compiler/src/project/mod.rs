//! From a checked job to things on disk: a crate in a workspace, or a static binary.

mod cache;
pub(crate) mod env_file;
pub(crate) mod files;
mod kit;
mod name;
mod progress;
mod rustfmt;
mod toolchain;
mod workspace;

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use cache::Cache;
pub use files::Files;
use files::{Access, cannot};
pub use name::Name;
pub use workspace::Written;
pub(crate) use workspace::dockerfile;

use crate::plan::Plan;
use crate::{Error, Result, emit, job};

/// A job, compiled to Rust.
pub struct Program {
    pub name: Name,
    /// The whole of the crate's source. It holds no secret.
    pub main_rs: String,
    /// The parameters that the binary needs when it runs, `secrets` among them.
    pub parameters: Vec<String>,
    /// The credentials that were typed into the job, as parameters.
    pub secrets: Vec<(String, String)>,
    /// The data sources that the job names.
    pub datasources: Vec<String>,
}

/// Compiles the job at `path`, given the parameters that shape its code. The error is its diagnostics, as plain text.
///
/// To see warnings too, or to have diagnostics as data, call [`job::load`] and [`Program::new`].
pub fn compile(path: &Path, parameters: &BTreeMap<String, String>) -> Result<Program> {
    let checked = job::load(path, parameters);
    checked.plan.map(|plan| Program::new(path, &plan)).ok_or_else(|| Error::usage(checked.diagnostics.render(false)))
}

impl Program {
    /// Compiles the plan of the job at `path`.
    pub fn new(path: &Path, plan: &Plan) -> Self {
        let name = Name::of(path);
        Self {
            main_rs: emit::main_rs(name.as_str(), plan),
            name,
            parameters: plan.parameters.clone(),
            secrets: plan.secrets.clone(),
            datasources: plan.datasources.clone(),
        }
    }

    /// Copies the `binary` that [`Cache::build`] gave to `output`. Returns where the job's secrets went, if it has any.
    pub fn install(&self, binary: &Path, output: &Path) -> Result<Option<PathBuf>> {
        check_replaceable(output)?;
        files::write(output, &fs::read(binary).map_err(cannot("read", binary))?, Access::Executable)?;
        self.write_secrets(output)
    }

    /// A command that runs the `binary` that [`Cache::build`] gave. The job's secrets go in its environment.
    pub fn command(&self, binary: &Path) -> Command {
        let mut command = Command::new(binary);
        command.envs(self.secrets.iter().filter(|(name, _)| env::var_os(name).is_none()).cloned());
        command
    }

    /// Brings `BINARY.env` up to date, and returns its path if the job has secrets.
    fn write_secrets(&self, binary: &Path) -> Result<Option<PathBuf>> {
        let path = binary.with_added_extension("env");
        if !self.secrets.is_empty() || path.is_file() {
            env_file::update(&path, &self.secrets)?;
        }
        Ok((!self.secrets.is_empty()).then_some(path))
    }
}

/// Refuses to put a binary in the place of anything but an earlier binary or an empty file.
pub(crate) fn check_replaceable(output: &Path) -> Result<()> {
    const ELF: &[u8] = b"\x7fELF";
    const MACH_O: &[u8] = b"\xcf\xfa\xed\xfe";
    let mut start = Vec::new();
    if output.is_file() {
        File::open(output).and_then(|file| file.take(4).read_to_end(&mut start)).map_err(cannot("read", output))?;
    }
    if !output.exists() || output.is_file() && matches!(&start[..], [] | ELF | MACH_O) {
        return Ok(());
    }
    Err(Error::usage(format!("{} exists and is not a binary; name another file with -o", output.display())))
}
