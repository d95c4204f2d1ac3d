//! `jobc run`: becomes the job's binary.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;

use super::args::Parameters;
use super::load::Loaded;
use crate::project::files::cannot;
use crate::{Cache, Error, Result};

/// `words` is the job file and the flags after it. Returns only on failure.
pub fn run(mut parameters: Parameters, words: Vec<OsString>) -> Result<()> {
    let mut words = words.into_iter();
    let job = words.next().unwrap_or_default();
    let flags = take_assignments(words, &mut parameters.assignments)?;
    let Loaded { program, built_in, for_run_time, .. } = Loaded::new(Path::new(&job), &parameters)?;
    let binary = Cache::for_user()?.build(&program, None)?;

    let mut command = program.command(&binary);
    // As -p these would be reported as unused, yet a data source may name one.
    command.envs(built_in);
    for (name, value) in for_run_time {
        command.args(["-p", &format!("{name}={value}")]);
    }
    Err(cannot("run", &binary)(command.args(flags).exec()))
}

/// Moves each `-p` to `assignments`, since the compiler needs them too, and returns the other flags.
fn take_assignments(mut words: impl Iterator<Item = OsString>, assignments: &mut Vec<String>) -> Result<Vec<OsString>> {
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("-p" | "--parameter") => {
                let value = words.next().and_then(|value| value.into_string().ok());
                assignments.push(value.ok_or_else(|| Error::usage("-p needs name=value, in UTF-8"))?);
            }
            Some(joined) if let Some(value) = joined.strip_prefix("--parameter").or(joined.strip_prefix("-p")) => {
                assignments.push(value.strip_prefix('=').unwrap_or(value).to_owned());
            }
            // As in `cargo run -- FLAGS`.
            Some("--") if flags.is_empty() => {}
            _ => flags.push(word),
        }
    }
    Ok(flags)
}
