//! `jobc run`: becomes the job's binary.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;

use jobc_runtime::params::read_env_file;

use super::args::Parameters;
use super::load::Loaded;
use crate::project::files::cannot;
use crate::{Cache, Error, Result};

/// `words` is the job file and the flags after it. Returns only on failure.
pub fn run(mut parameters: Parameters, words: Vec<OsString>) -> Result<()> {
    let mut words = words.into_iter();
    let job = words.next().unwrap_or_default();
    let flags = take_assignments(words, &mut parameters.assignments)?;
    let Loaded { mut program, built_in, for_run_time, .. } = Loaded::new(Path::new(&job), &parameters)?;
    if let Some(path) = env_file(&flags) {
        leave_to_env_file(&mut program.secrets, path)?;
    }
    let binary = Cache::for_user()?.build(&program, None)?;

    let mut command = program.command(&binary);
    // As -p these would be reported as unused, yet a data source may name one.
    command.envs(built_in);
    for (name, value) in for_run_time {
        command.args(["-p", &format!("{name}={value}")]);
    }
    Err(cannot("run", &binary)(command.args(flags).exec()))
}

/// The file that the last `--env-file` names.
fn env_file(flags: &[OsString]) -> Option<&Path> {
    flags.iter().enumerate().rev().find_map(|(at, flag)| match flag.as_bytes().strip_prefix(b"--env-file")? {
        [] => flags.get(at + 1).map(Path::new),
        [b'=', path @ ..] => Some(Path::new(OsStr::from_bytes(path))),
        _ => None,
    })
}

/// The job's own credentials reach the binary in its environment, where they would beat those of the env file.
fn leave_to_env_file(secrets: &mut Vec<(String, String)>, path: &Path) -> Result<()> {
    if path.is_file() {
        let set = read_env_file(path)?;
        secrets.retain(|(name, _)| !set.contains_key(name));
    } else {
        // A pipe can be read only once, so it must hold them all, as for a built binary.
        secrets.clear();
    }
    Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_env_file_beats_the_jobs_own_credentials() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "A=new\n").unwrap();
        let path = file.path().display();
        for line in [format!("--env-file {path} --quiet"), format!("--env-file other --env-file={path}")] {
            let flags: Vec<_> = line.split(' ').map(OsString::from).collect();
            let mut secrets = vec![("A".into(), "typed".into()), ("B".into(), "typed".into())];
            leave_to_env_file(&mut secrets, env_file(&flags).unwrap()).unwrap();
            assert_eq!(secrets, [("B".into(), "typed".into())]);
        }
        assert_eq!(env_file(&["--quiet".into(), "--env-file".into()]), None);
    }
}
