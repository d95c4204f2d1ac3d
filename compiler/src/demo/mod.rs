//! `jobc demo`: the main job, from download to POST, with nothing to set up.

mod server;

use std::collections::BTreeMap;
use std::fs;

use serde_json::value::RawValue;

use crate::cli::output::{print, say, status};
use crate::{Cache, Error, Result, compile};

const FILE: &str = include_str!("../../assets/demo/orders.csv");
const JOB: &str = include_str!("../../assets/demo/orders.json");

pub fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let job = folder.path().join("orders.json");
    fs::write(&job, JOB)?;
    let program = compile(&job, &BTreeMap::new())?;
    status("Compiled", "the sample job: a CSV file over HTTP, to a REST API as nested JSON");
    let binary = Cache::for_user()?.build(&program, None)?;

    let (address, received) = server::start(FILE)?;
    status("Serving", format_args!("http://{address}/orders.csv\n\n{FILE}"));
    let parameter = format!("server=http://{address}");
    status("Running", format_args!("orders -p {parameter}"));
    let ended = program.command(&binary).args(["-p", &parameter]).env("NO_PROXY", "*").current_dir(&folder).status()?;
    if !ended.success() {
        return Err(Error::failed(format!("the sample job failed ({ended})")));
    }

    status("Received", "by the endpoint:\n");
    for request in received.try_iter() {
        let records: Vec<&RawValue> = serde_json::from_str(&request.body)
            .map_err(|error| Error::failed(format!("the endpoint was sent something other than records: {error}")))?;
        let records: Vec<_> = records.into_iter().map(RawValue::get).collect();
        print(format_args!("{}\n[{}]", request.line, records.join(",\n ")))?;
    }
    say("\nNow with a file of your own:\n  jobc init URL_OR_FILE --to URL > job.json\n  jobc run job.json --dry-run");
    Ok(())
}
