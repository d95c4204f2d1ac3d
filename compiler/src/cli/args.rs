//! The command line's grammar and its help.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint, value_parser};
use jobc_runtime::params::parse_assignments;

use crate::Result;

/// Compiles a DataWorks sync job to a fast, static binary.
#[derive(Parser)]
#[command(
    name = "jobc",
    version,
    after_help = "\
Examples:
  jobc demo
  jobc init https://example.com/orders.csv --to https://api.example.com/orders > orders.json
  jobc run orders.json --dry-run --limit 3
  jobc build orders.json

Exit codes: 0 done; 1 failed while running; 2 bad job, flag, parameter or data source."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Validate jobs, and report every fault with its place and a fix
    #[command(after_help = "Examples:\n  jobc check jobs/*.json\n  jobc check orders.json --format json")]
    Check {
        #[arg(value_name = "JOB", required = true, value_hint = ValueHint::FilePath)]
        jobs: Vec<PathBuf>,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
        #[command(flatten)]
        parameters: Parameters,
    },
    /// Write a job's crate to generated/NAME, for `cargo build`
    #[command(after_help = "Example:\n  jobc compile orders.json && cargo build && target/debug/orders")]
    Compile {
        #[command(flatten)]
        job: Job,
        /// The folder to write under
        #[arg(short, long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
        output: PathBuf,
    },
    /// Build a job into one static binary
    #[command(after_help = "\
Examples:
  jobc build orders.json
  jobc build orders.json -o dist/orders --target aarch64-unknown-linux-gnu

Builds share a cache: $JOBC_CACHE, or else jobc in your cache folder.")]
    Build {
        #[command(flatten)]
        job: Job,
        /// Where to write the binary [default: ./NAME]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        platform: Platform,
    },
    /// Build a job if need be, and run it
    #[command(after_help = "\
Examples:
  jobc run orders.json --dry-run --limit 3
  jobc run orders.json -p day=2024-03-25 --report report.json
  jobc run orders.json --help")]
    Run {
        #[command(flatten)]
        parameters: Parameters,
        /// The job file, then flags for its binary
        #[arg(value_names = ["JOB", "FLAGS"], required = true, num_args = 1.., trailing_var_arg = true)]
        #[arg(value_hint = ValueHint::FilePath)]
        words: Vec<OsString>,
    },
    /// Sample a file and print a job that reads it
    #[command(after_help = "\
Examples:
  jobc init https://example.com/orders.csv.gz --to https://api.example.com/orders > orders.json
  jobc init export.csv --encoding GBK > export.json")]
    Init {
        #[arg(value_name = "URL|FILE", value_hint = ValueHint::FilePath)]
        source: String,
        /// The REST endpoint to send records to
        #[arg(long, value_name = "URL")]
        to: Option<String>,
        /// The file's encoding [default: UTF-8]
        #[arg(long, value_name = "LABEL")]
        encoding: Option<String>,
    },
    /// Print the JSON Schema of a job, for editors
    #[command(after_help = "Example:\n  jobc schema > job.schema.json")]
    Schema,
    /// Sync a sample file to a sample REST endpoint, both on this machine
    Demo,
    /// Write what an engine needs to run a job across many machines
    #[command(subcommand)]
    Deploy(Engine),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  source <(jobc completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Engine {
    /// Write the binary and a driver for spark-submit
    #[command(after_help = "\
Example:
  jobc deploy spark orders.json --shards 8
  spark-submit deploy/orders/driver.py -p day=2024-03-25")]
    Spark(Deployment),
    /// Write the binary, a Dockerfile and an Indexed Job
    #[command(after_help = "\
Example:
  jobc deploy kubernetes orders.json --shards 8 --image registry.example.com/orders:1")]
    Kubernetes {
        #[command(flatten)]
        deployment: Deployment,
        /// The image that the pods run, which you build from the Dockerfile
        #[arg(long, value_name = "REF", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        image: String,
        /// The data sources file [default: $JOBC_DATASOURCES, then ./datasources.json]
        #[arg(long, value_name = "FILE")]
        datasources: Option<PathBuf>,
        /// The version that every shard must see [default: ask the source now]
        #[arg(long, value_name = "ETAG", allow_hyphen_values = true)]
        source_version: Option<String>,
    },
}

#[derive(Args)]
pub struct Deployment {
    #[command(flatten)]
    pub job: Job,
    /// How many shares to divide the work into
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub shards: u32,
    /// The folder to write to [default: deploy/NAME]
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub platform: Platform,
}

#[derive(Args)]
pub struct Job {
    /// The job file; its stem is NAME
    #[arg(value_name = "JOB", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,
    #[command(flatten)]
    pub parameters: Parameters,
}

#[derive(Args)]
pub struct Parameters {
    /// Set ${NAME}; DataX's -p "-Da=1 -Db=2" works too
    #[arg(short = 'p', long = "parameter", value_name = "NAME=VALUE", allow_hyphen_values = true)]
    pub assignments: Vec<String>,
}

impl Parameters {
    pub fn values(&self) -> Result<BTreeMap<String, String>> {
        parse_assignments(&self.assignments)
    }
}

#[derive(Args)]
pub struct Platform {
    /// The Rust target to build for [default: this machine's]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// For people, on standard error
    Text,
    /// One array of diagnostics, on standard output
    Json,
}
