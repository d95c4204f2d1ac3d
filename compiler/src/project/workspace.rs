//! `jobc compile`: a job's crate, and what else `cargo build` needs in that folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, Access, Files, cannot, is_ours, marked};
use super::{Program, kit, rustfmt};
use crate::Result;

const MEMBERS: &str = "generated/*";

/// Where [`Program::write_crate`] put things, relative to the folder that it was given.
#[derive(Debug)]
pub struct Written {
    pub crate_folder: PathBuf,
    /// Where to run `cargo build`; empty for that folder itself.
    pub workspace: PathBuf,
    /// What `cargo build` will make.
    pub binary: PathBuf,
    /// Where the job's secrets went, if it has any.
    pub env_file: Option<PathBuf>,
}

/// Whose `Cargo.toml` the folder has.
#[derive(Clone, Copy, PartialEq)]
enum Host {
    /// None yet, or jobc's.
    Ours,
    /// A workspace that is made for jobs and has the runtime, as jobc's repository is.
    Prepared,
    /// Some other project's. It is left alone, and the crate is a workspace of its own.
    Foreign,
}

impl Host {
    fn of(root: &Path) -> Self {
        let manifest = root.join("Cargo.toml");
        let has = |path: &Path, word: &str| fs::read_to_string(path).is_ok_and(|text| text.contains(word));
        if !manifest.exists() || is_ours(&manifest) {
            Self::Ours
        } else if has(&manifest, MEMBERS) && has(&root.join("runtime/Cargo.toml"), "name = \"jobc-runtime\"") {
            Self::Prepared
        } else {
            Self::Foreign
        }
    }
}

impl Program {
    /// The files of the job's crate, for a workspace that has the runtime at `../../runtime`.
    pub fn crate_files(&self) -> Result<Files> {
        Ok(self.files(&self.name.for_cargo()?, Host::Prepared))
    }

    fn files(&self, name: &str, host: Host) -> Files {
        let manifest = match host {
            Host::Foreign => format!("{}\n{}", kit::manifest(name, "src/main.rs", "runtime"), workspace("")),
            _ => kit::manifest(name, "src/main.rs", "../../runtime"),
        };
        Files::from([
            marked("Cargo.toml", &manifest),
            marked("src/main.rs", &rustfmt::format(&self.main_rs)),
            marked("rustfmt.toml", rustfmt::CONFIG),
            marked("Dockerfile", &dockerfile(name)),
        ])
    }

    /// Writes `generated/NAME/` under `root`, and the workspace around it unless `root` has one for jobs.
    pub fn write_crate(&self, root: &Path) -> Result<Written> {
        let name = self.name.for_cargo()?;
        let host = Host::of(root);
        let crate_folder = Path::new("generated").join(&name);
        let home = if host == Host::Foreign { crate_folder.clone() } else { PathBuf::new() };
        let (manifest, runtime) = (home.join("Cargo.toml"), home.join("runtime"));
        let keeps_runtime = host != Host::Prepared || is_ours(&root.join(&runtime).join("Cargo.toml"));

        let mut files: Files =
            self.files(&name, host).into_iter().map(|(p, text)| (crate_folder.join(p), text)).collect();
        if host == Host::Ours {
            files.extend([marked(&manifest, &workspace(&format!("\"{MEMBERS}\"")))]);
        }
        if keeps_runtime {
            files.extend(kit::RUNTIME.iter().map(|(path, text)| marked(runtime.join(path), text)));
        }
        // Cargo edits the lock file, so only the manifest can tell whether this jobc wrote it.
        let is_current = files::read_or_empty(&root.join(&manifest))?.contains(&kit::version());
        let lock = root.join(&home).join("Cargo.lock");
        let needs_lock = !lock.exists() || is_ours(&root.join(&manifest)) && !is_current;

        files::write_marked(root, &files)?;
        if keeps_runtime {
            remove_leftovers(root, &runtime.join("src"), &files)?;
        }
        if needs_lock {
            files::write(&lock, kit::LOCK.as_bytes(), Access::Shared)?;
        }
        let ignore_file = root.join(&home).join(".gitignore");
        if !ignore_file.exists() {
            files::write(&ignore_file, b"/target\n*.env\n*.rejects.jsonl\n", Access::Shared)?;
        }
        let env_file = self.write_secrets(&root.join(&home).join(&name))?.map(|_| home.join(format!("{name}.env")));
        Ok(Written { crate_folder, binary: home.join("target/debug").join(name), workspace: home, env_file })
    }
}

fn workspace(members: &str) -> String {
    format!("# The runtime and Cargo.lock are those of kit {}.\n{}", kit::version(), kit::workspace(members, "runtime"))
}

/// An image that holds the binary `name` and nothing else.
pub fn dockerfile(name: &str) -> String {
    format!(
        r#"# Build it in a folder that holds the job's static binary, from `jobc build JOB -o {name}`.
FROM scratch
COPY ["{name}", "/bin/{name}"]
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["/bin/{name}"]
"#
    )
}

/// Removes the files that another version of jobc wrote under `folder` and this one has no use for.
fn remove_leftovers(root: &Path, folder: &Path, current: &Files) -> Result<()> {
    let listed = root.join(folder);
    for entry in fs::read_dir(&listed).map_err(cannot("read", &listed))? {
        let relative = folder.join(entry?.file_name());
        let path = root.join(&relative);
        if path.is_dir() {
            remove_leftovers(root, &relative, current)?;
        } else if !current.contains_key(&relative) && is_ours(&path) {
            fs::remove_file(&path).map_err(cannot("remove", &path))?;
        }
    }
    Ok(())
}
