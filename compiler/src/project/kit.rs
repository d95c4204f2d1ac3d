//! What every job is built with, wherever that happens.

pub use jobc_runtime::bundle::FILES as RUNTIME;

use super::files::fingerprint;

/// The versions that jobc itself was built and tested with.
pub const LOCK: &str = include_str!(concat!(env!("OUT_DIR"), "/Cargo.lock"));

pub const PROFILE: &str = include_str!("../../assets/profile.toml");

/// Changes whenever any part of the kit does.
pub fn version() -> String {
    fingerprint(RUNTIME.iter().flat_map(|&(path, text)| [path, text]).chain([LOCK, PROFILE]))
}

/// A job's manifest. The package's prefix keeps it apart from dependencies, whatever the job is called.
pub fn manifest(name: &str, main: &str, runtime: &str) -> String {
    format!(
        r#"[package]
name = "job-{name}"
version = "{version}"
edition = "2024"
publish = false

[[bin]]
name = "{name}"
path = "{main}"
test = false

[dependencies]
jobc-runtime = {{ path = "{runtime}" }}
"#,
        version = env!("CARGO_PKG_VERSION")
    )
}

/// What makes a manifest a workspace's root. The runtime is left out, so that its tests' dependencies are too.
pub fn workspace(members: &str, runtime: &str) -> String {
    format!("[workspace]\nresolver = \"3\"\nmembers = [{members}]\nexclude = [\"{runtime}\"]\n\n{PROFILE}")
}
