//! The command line of a job's binary.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};

use super::Job;
use crate::Result;
use crate::params::{Inputs, SECRET_PREFIX, parse_assignments};
use crate::source::Shard;

pub struct Flags {
    parameters: Vec<String>,
    datasources: Option<PathBuf>,
    env_file: Option<PathBuf>,
    pub dry_run: bool,
    pub skip: u64,
    pub limit: Option<u64>,
    pub rejects: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub state: Option<PathBuf>,
    pub shard: Shard,
    pub run_id: Option<String>,
    pub source_version: Option<String>,
    pub print_source_version: bool,
    pub quiet: bool,
}

impl Flags {
    /// Exits, with 2, if they are wrong.
    pub fn parse(job: &Job) -> Self {
        let mut found = command(job).get_matches();
        let dry_run = found.get_flag("dry-run");
        Self {
            parameters: found.remove_many("parameter").map(Iterator::collect).unwrap_or_default(),
            datasources: found.remove_one("datasources"),
            env_file: found.remove_one("env-file"),
            dry_run,
            skip: found.remove_one("skip").unwrap_or(0),
            limit: found.remove_one("limit"),
            rejects: found
                .remove_one("rejects")
                .or_else(|| (!dry_run).then(|| format!("{}.rejects.jsonl", job.name).into())),
            report: found.remove_one("report"),
            state: found.remove_one("state").filter(|_| !dry_run),
            shard: found.remove_one("shard").unwrap_or(Shard::WHOLE),
            run_id: found.remove_one("run-id").filter(|id: &String| !id.is_empty()),
            source_version: found.remove_one("source-version").filter(|version: &String| !version.is_empty()),
            print_source_version: found.get_flag("print-source-version"),
            quiet: found.get_flag("quiet"),
        }
    }

    pub fn inputs(&self) -> Result<Inputs> {
        Ok(Inputs {
            assignments: parse_assignments(&self.parameters)?,
            env_file: self.env_file.clone(),
            datasources: self.datasources.clone(),
        })
    }
}

fn command(job: &Job) -> Command {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let file = |name, help| option(name, "FILE", help).value_parser(value_parser!(PathBuf));
    let count = |name, help| option(name, "N", help).value_parser(value_parser!(u64));
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    Command::new(job.name)
        .version(&*format!("(jobc {})", job.compiler).leak())
        .about(format!("Runs the sync job `{}`.", job.name))
        .args_override_self(true)
        .args([
            option("parameter", "NAME=VALUE", "Sets ${NAME}; DataX's \"-Da=1 -Db=2\" works too")
                .short('p')
                .action(ArgAction::Append)
                .allow_hyphen_values(true),
            file("datasources", "Data sources [default: $JOBC_DATASOURCES, then ./datasources.json]"),
            file("env-file", "Parameters as NAME=VALUE lines [default: BINARY.env, beside the binary or here]"),
            switch("dry-run", "Sends and writes nothing; prints each request body or output row"),
            count("skip", "Passes over the first N records"),
            count("limit", "Stops after N records"),
            file("rejects", "Where dirty records are added [default: ./NAME.rejects.jsonl]"),
            file("report", "Writes the outcome and the counts as JSON"),
            file("state", "Saves progress, and goes on from it after a failure or a crash"),
            switch("quiet", "Prints only errors").short('q'),
        ])
        .next_help_heading("Shards")
        .args([
            option("shard", "I/N", "Does share I, from 0, of N").value_parser(shard),
            option("run-id", "ID", "Keeps a retried shard's idempotency keys the same"),
            option("source-version", "VERSION", "Fails unless the source has this ETag or version"),
            switch("print-source-version", "Prints the value for --source-version, and sends nothing"),
        ])
        .after_help(after_help(job))
}

fn after_help(job: &Job) -> String {
    let (secrets, parameters): (Vec<&str>, _) = job.parameters.iter().partition(|name| name.starts_with(SECRET_PREFIX));
    let section = |title: &str, names: &[&str]| match names {
        [] => String::new(),
        _ => format!("{title}:\n  {}\n\n", names.join("\n  ")),
    };
    let call = parameters.iter().take(3).fold(job.name.to_owned(), |call, name| format!("{call} -p {name}=..."));
    [
        section("Parameters, from -p, the environment or the env file", &parameters),
        section("Credentials, which jobc wrote to the env file", &secrets),
        section("Data sources", job.datasources),
        format!("Examples:\n  {call} --dry-run --limit 5\n  {call} --state job.state --report report.json\n\n"),
        "Exit codes: 0 done, 1 failed, 2 bad flag, parameter or data source, 130 and 143 stopped by a signal.".into(),
    ]
    .concat()
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parsed =
        text.split_once('/').and_then(|(index, count)| Some((index.parse::<u32>().ok()?, count.parse::<u32>().ok()?)));
    match parsed {
        Some((index, count)) if index < count => Ok(Shard { index: index.into(), count: count.into() }),
        _ => Err("expected I/N with I from 0 to N - 1, such as 0/4"),
    }
}
