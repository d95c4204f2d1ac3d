//! A driver for `spark-submit`.

use crate::Program;
use crate::project::Files;
use crate::project::files::marked;

const DRIVER: &str = include_str!("../../assets/deploy/driver.py");

/// The driver's line that takes the facts about the job.
const BLANK: &str = "JOB: dict[str, Any] = {}";

/// The files that go beside the job's binary and env file.
pub fn files(program: &Program, shards: u32) -> Files {
    // JSON's strings, numbers, arrays and objects are Python's too.
    let job = serde_json::json!({
        "name": program.name.plain(),
        "shards": shards,
        "parameters": program.parameters,
        "datasources": program.datasources,
    });
    Files::from([marked("driver.py", &DRIVER.replacen(BLANK, &BLANK.replace("{}", &job.to_string()), 1))])
}
