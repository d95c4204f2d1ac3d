//! The `jobc` command.

mod args;
mod deploy;
mod load;
pub(crate) mod output;
mod run;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use args::{Cli, Command, Format, Job};
use clap::{CommandFactory, Parser};
use load::{Loaded, invalid, show};
use output::{print, quoted, status};

use crate::project::check_replaceable;
use crate::{Cache, Error, ErrorKind, Result, demo, init, job};

/// Does what the process's arguments say.
pub fn main() -> ExitCode {
    let Err(error) = execute(Cli::parse().command) else { return ExitCode::SUCCESS };
    output::error(&error);
    ExitCode::from(if error.kind == ErrorKind::Usage { 2 } else { 1 })
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Check { jobs, format, parameters } => check(&jobs, format, &parameters.values()?),
        Command::Compile { job, output } => compile(&job, &output),
        Command::Build { job, output, platform } => build(&job, output, platform.target.as_deref()),
        Command::Run { parameters, words } => run::run(parameters, words),
        Command::Init { source, to, encoding } => print(init::job(&source, to.as_deref(), encoding.as_deref())?),
        Command::Schema => print(format_args!("{:#}", jobc_schema::json_schema())),
        Command::Demo => demo::run(),
        Command::Deploy(engine) => deploy::deploy(engine),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "jobc", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    }
}

fn check(paths: &[PathBuf], format: Format, parameters: &BTreeMap<String, String>) -> Result<()> {
    let (mut found, mut bad) = (Vec::new(), 0);
    for path in paths {
        let diagnostics = job::load(path, parameters).diagnostics;
        bad += usize::from(diagnostics.has_errors());
        if format == Format::Json {
            found.extend(diagnostics.to_json());
            continue;
        }
        show(&diagnostics);
        if !diagnostics.has_errors() {
            status("Valid", path.display());
        }
    }
    if format == Format::Json {
        print(serde_json::Value::from(found))?;
    }
    match paths {
        _ if bad == 0 => Ok(()),
        [path] => Err(invalid(path)),
        _ => Err(Error::usage(format!("{bad} of {} jobs did not pass", paths.len()))),
    }
}

fn compile(job: &Job, root: &Path) -> Result<()> {
    let written = Loaded::new(&job.path, &job.parameters)?.for_later().write_crate(root)?;
    let placed = |path: &Path| root.join(path).components().skip_while(|part| part.as_os_str() == ".").collect();
    let [crate_folder, workspace, binary]: [PathBuf; 3] =
        [&written.crate_folder, &written.workspace, &written.binary].map(|path| placed(path));
    status("Wrote", crate_folder.display());
    mention_secrets(written.env_file.as_deref().map(placed));
    let place = if workspace.as_os_str().is_empty() {
        String::new()
    } else {
        format!("cd {} && ", quoted(workspace.display()))
    };
    status("Next", format_args!("`{place}cargo build` makes {}", binary.display()));
    Ok(())
}

fn build(job: &Job, output: Option<PathBuf>, target: Option<&str>) -> Result<()> {
    let program = Loaded::new(&job.path, &job.parameters)?.for_later();
    let output = output.unwrap_or_else(|| program.name.as_str().into());
    // Said now rather than after a long build.
    check_replaceable(&output)?;
    let env_file = program.install(&Cache::for_user()?.build(&program, target)?, &output)?;
    status("Built", format_args!("{} ({:.1} MB)", output.display(), fs::metadata(&output)?.len() as f64 / 1e6));
    mention_secrets(env_file);
    Ok(())
}

fn mention_secrets(env_file: Option<PathBuf>) {
    if let Some(path) = env_file {
        status("Wrote", format_args!("{}, git-ignored: the job's credentials, which the binary needs", path.display()));
    }
}
