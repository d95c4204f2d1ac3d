//! An Indexed Job, the claim for its results, and the Dockerfile of its image.

use serde_json::Value;

use crate::Program;
use crate::project::files::{fingerprint, marked};
use crate::project::{Files, dockerfile};

/// A pod's host name is its Job's name and its index, in 63 characters.
const LONGEST_NAME: usize = 48;

/// The files that go beside the job's binary. An empty `source_version` pins none.
pub fn files(program: &Program, shards: u32, image: &str, source_version: &str) -> Files {
    let (name, binary) = (Value::from(object_name(program)), program.name.plain());
    let pin = format!("\n            - {}", argument(&format!("--source-version={source_version}")));
    let job = format!(
        include_str!("../../assets/deploy/job.yaml"),
        name = name,
        shards = shards,
        image = Value::from(image),
        command = argument(&format!("/bin/{binary}")),
        source_version = if source_version.is_empty() { "" } else { &pin },
    );
    Files::from([
        marked("job.yaml", &job),
        marked("claim.yaml", &format!(include_str!("../../assets/deploy/claim.yaml"), name = name)),
        marked("Dockerfile", &dockerfile(&binary)),
    ])
}

/// The name of the Job, its Secret and its claim: a DNS label, which differs for jobs whose names do.
pub fn object_name(program: &Program) -> String {
    let stem = program.name.as_str();
    let label = stem.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let label: String = label.trim_matches('-').chars().take(LONGEST_NAME).collect();
    if label == stem {
        return label;
    }
    let suffix: String = fingerprint([stem]).chars().take(6).collect();
    format!("{}-{suffix}", if label.is_empty() { "job" } else { &label })
}

/// A YAML string that reaches the process as `text`. Kubernetes expands `$(NAME)`, and reads `$$` as `$`.
fn argument(text: &str) -> Value {
    text.replace('$', "$$").into()
}
