//! Running rustc and cargo so that the binary depends on the job alone.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use super::progress::Progress;
use crate::{Error, Result};

/// Variables that would make a binary dynamic, slow, or tied to this machine's CPU.
const IGNORED: [&str; 9] = [
    "CARGO_PROFILE_",
    "CARGO_INCREMENTAL",
    "CARGO_BUILD_BUILD_DIR",
    "RUSTC_WORKSPACE_WRAPPER",
    "CFLAGS",
    "HOST_CFLAGS",
    // Set when cargo runs jobc. ring's build script watches them, so the runtime would be built again.
    "CARGO_MANIFEST_",
    "CARGO_PKG_",
    "OUT_DIR",
];

pub struct Toolchain {
    /// All that `rustc -vV` says.
    pub version: String,
    pub target: String,
    /// Where tools run, away from the settings of whatever project the user is in.
    folder: PathBuf,
}

impl Toolchain {
    /// The installed toolchain, building for `target` or else for this machine.
    pub fn find(folder: &Path, target: Option<&str>) -> Result<Self> {
        let version = rustc(folder, &["-vV"])?;
        let target = target.unwrap_or_else(|| field(&version, "host")).to_owned();
        Ok(Self { version, target, folder: folder.to_owned() })
    }

    pub fn check_target(&self) -> Result<()> {
        let target = &self.target;
        let known = rustc(&self.folder, &["--print=target-list"])?;
        if !known.lines().any(|line| line == target) {
            return Err(Error::usage(format!("`{target}` is not a target; `rustc --print target-list` shows them")));
        }
        if !Path::new(&rustc(&self.folder, &["--print=target-libdir", "--target", target])?).is_dir() {
            return Err(Error::usage(format!(
                "the target {target} is not installed; run `rustup target add {target}`"
            )));
        }
        Ok(())
    }

    /// Builds the package in `workspace`, with the settings in `profile`, into its `target` folder.
    pub fn build(&self, workspace: &Path, profile: &Path, progress: &mut Progress) -> Result<()> {
        let mut cargo = Command::new("cargo");
        for (name, _) in env::vars_os() {
            let is_family = |ignored: &str| ignored.ends_with('_') && name.to_string_lossy().starts_with(ignored);
            if IGNORED.into_iter().any(|ignored| name == ignored || is_family(ignored)) {
                cargo.env_remove(name);
            }
        }
        // These flags outrank every other source of flags, as `--config` does of settings.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", self.flags(workspace)?.join("\x1f"));
        cargo.args(["build", "--color=never", "--target-dir=target", "--target", &self.target]);
        cargo.args(["--config=term.progress.when='never'", "--config"]).arg(profile);
        cargo.current_dir(workspace).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());

        let mut child = cargo.spawn().map_err(not_installed("cargo"))?;
        let mut complaints = String::new();
        for line in child.stderr.take().into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n')) {
            let line = String::from_utf8_lossy(&line?).into_owned();
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [verb @ ("Compiling" | "Downloaded"), name, ..] => progress.step(verb, name),
                _ => complaints.extend([&line, "\n"]),
            }
        }
        if child.wait()?.success() { Ok(()) } else { Err(self.explain(&complaints)) }
    }

    fn flags(&self, workspace: &Path) -> Result<Vec<String>> {
        let remap = |from: &Path, to: &dyn fmt::Display| format!("--remap-path-prefix={}={to}", from.display());
        let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        let std_source = Path::new(&rustc(&self.folder, &["--print=sysroot"])?).join("lib/rustlib/src/rust");
        Ok(vec![
            "-Ctarget-feature=+crt-static".to_owned(),
            "-Cstrip=symbols".to_owned(),
            remap(&cargo_home.unwrap_or_default(), &"/cargo"),
            remap(&std_source, &format_args!("/rustc/{}", field(&self.version, "commit-hash"))),
            remap(workspace, &"/jobc"),
        ])
    }

    fn explain(&self, complaints: &str) -> Error {
        let said = |words: &str| complaints.contains(words);
        let cause = if said("error: linker `") || said("failed to find tool") {
            format!(
                "a linker and C compiler for {} are missing. Install gcc (on Debian and Ubuntu, build-essential), \
                 or for another target its cross compiler",
                self.target
            )
        } else if said("cannot find -lc") || said("unable to find library -lc") {
            "the static C library is missing. Install it (on Fedora and RHEL, glibc-static)".to_owned()
        } else {
            "cargo could not build the job".to_owned()
        };
        Error::failed(format!("{cause}. Cargo said:\n{}", complaints.trim_end()))
    }
}

fn rustc(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("rustc").args(arguments).current_dir(folder).output().map_err(not_installed("rustc"))?;
    if !output.status.success() {
        return Err(Error::failed(format!("rustc failed:\n{}", String::from_utf8_lossy(&output.stderr).trim_end())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

fn field<'a>(version: &'a str, name: &str) -> &'a str {
    version.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
}

fn not_installed(tool: &str) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::failed(format!(
            "cannot run {tool}: {error}. Building a job needs cargo and rustc on the PATH; \
             install them from https://rustup.rs"
        ))
    }
}
