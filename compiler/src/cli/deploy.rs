//! `jobc deploy`: one folder with the binary, its env file and the engine's files.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jobc_runtime::params::read_env_file;

use super::args::{Deployment, Engine};
use super::load::Loaded;
use super::output::{quoted, say, status, warning};
use crate::deploy::{kubernetes, spark};
use crate::plan::{Paging, Reader, Source};
use crate::project::{env_file, files};
use crate::{Cache, Error, Program, Result};

pub fn deploy(engine: Engine) -> Result<()> {
    match engine {
        Engine::Spark(deployment) => {
            let staged = Staged::new(&deployment)?;
            files::write_marked(&staged.folder, &spark::files(&staged.program, deployment.shards))?;
            staged.announce(&[format!("spark-submit {}", staged.word("driver.py"))]);
        }
        Engine::Kubernetes { deployment, image, datasources, source_version } => {
            let staged = Staged::new(&deployment)?;
            let from_environment = || env::var_os("JOBC_DATASOURCES").filter(|path| !path.is_empty()).map(Into::into);
            let datasources = datasources.or_else(from_environment).unwrap_or_else(|| "datasources.json".into());
            let version = source_version.map_or_else(|| staged.ask_version(&datasources), Ok)?;
            if version.is_empty() {
                warning("the source has no version to pin, so it must not change until the last shard is done");
            }
            staged.warn_of_unset()?;
            let files = kubernetes::files(&staged.program, deployment.shards, &image, &version);
            files::write_marked(&staged.folder, &files)?;
            staged.announce(&kubernetes_steps(&staged, &image, &datasources));
        }
    }
    Ok(())
}

/// They work for a second deployment too: a Job cannot be changed or run again, and `create` replaces no Secret.
fn kubernetes_steps(staged: &Staged, image: &str, datasources: &Path) -> [String; 4] {
    let from_file = |key: &str, path: &Path| quoted(format_args!("--from-file={key}={}", path.display()));
    let name = kubernetes::object_name(&staged.program);
    let mut secret = vec![name.clone(), from_file("job.env", &staged.env_file)];
    if !staged.program.datasources.is_empty() {
        secret.push(from_file("datasources.json", datasources));
    }
    [
        format!("docker build --push -t {} {}", quoted(image), quoted(staged.folder.display())),
        format!("kubectl delete job {name} --ignore-not-found"),
        format!("kubectl create secret generic {} --dry-run=client -o yaml | kubectl apply -f -", secret.join(" ")),
        format!("kubectl apply -f {} -f {}", staged.word("claim.yaml"), staged.word("job.yaml")),
    ]
}

/// Said before the build, and not by each shard on the cluster.
fn check_divisible(reader: &Reader, shards: u32) -> Result<()> {
    match reader {
        Reader::Files(files) if matches!(files.source, Source::Stdin) => {
            Err(Error::usage("a deployed job has no standard input; read a file or a URL"))
        }
        Reader::Api(api) if shards > 1 && matches!(api.paging, Paging::Cursor { .. } | Paging::Link) => {
            Err(Error::usage(
                "paging by cursor or Link header cannot be divided among shards; page by number, or give --shards 1",
            ))
        }
        _ => Ok(()),
    }
}

/// A folder that has the job's binary and env file.
struct Staged {
    program: Program,
    folder: PathBuf,
    env_file: PathBuf,
}

impl Staged {
    fn new(deployment: &Deployment) -> Result<Self> {
        let Loaded { plan, program, built_in, for_run_time } =
            Loaded::new(&deployment.job.path, &deployment.job.parameters)?;
        check_divisible(&plan.reader, deployment.shards)?;
        if let Some(name) = plan.bare_parameters.first() {
            return Err(Error::usage(format!(
                "${name} without braces is filled only from a command line, and a deployment keeps its parameters \
                 off those; write ${{{name}}} in the job"
            )));
        }
        let name = program.name.plain();
        let folder = deployment.output.clone().unwrap_or_else(|| Path::new("deploy").join(&name));
        let binary = Cache::for_user()?.build(&program, deployment.platform.target.as_deref())?;
        program.install(&binary, &folder.join(&name))?;

        // Any value may be a secret, so none goes into a manifest or onto a command line.
        let values: BTreeMap<_, _> = program.secrets.iter().cloned().chain(built_in).chain(for_run_time).collect();
        let env_file = folder.join(name).with_added_extension("env");
        env_file::update(&env_file, &Vec::from_iter(values))?;
        Ok(Self { program, folder, env_file })
    }

    /// Kubernetes has no driver that could ask when the Job starts.
    fn ask_version(&self, datasources: &Path) -> Result<String> {
        // The binary in the folder may be for another platform.
        let mut ask = Command::new(Cache::for_user()?.build(&self.program, None)?);
        ask.arg("--print-source-version").arg("--env-file").arg(&self.env_file).env("JOBC_DATASOURCES", datasources);
        let answer = ask.stdin(Stdio::null()).stderr(Stdio::inherit()).output()?;
        match answer.status.code() {
            Some(0) => Ok(String::from_utf8_lossy(&answer.stdout).trim_end_matches('\n').to_owned()),
            Some(2) => Err(Error::usage("the job cannot be deployed as it is")),
            _ => Err(Error::failed("cannot learn the source's version from here; give it with --source-version")),
        }
    }

    /// Pods do not have the environment that this command has.
    fn warn_of_unset(&self) -> Result<()> {
        let set = read_env_file(&self.env_file)?;
        let unset: Vec<_> = self.program.parameters.iter().filter(|name| !set.contains_key(*name)).cloned().collect();
        if !unset.is_empty() {
            warning(format_args!("the pods need a value for {}; add to {}", unset.join(", "), self.env_file.display()));
        }
        Ok(())
    }

    fn word(&self, file: &str) -> String {
        quoted(self.folder.join(file).display())
    }

    fn announce(&self, steps: &[String]) {
        status("Wrote", format_args!("{}. To run the job:", self.folder.display()));
        steps.iter().for_each(|step| say(format_args!("  {step}")));
    }
}
