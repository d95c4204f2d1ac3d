//! What `compile` and `build` put on disk, for a program that needs no job.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::Command;

use jobc::project::Name;
use jobc::{Cache, ErrorKind, Program};
use jobc_runtime::params::read_env_file;
use tempfile::tempdir;

fn program(file: &str) -> Program {
    Program {
        name: Name::of(Path::new(file)),
        main_rs: format!("fn main() {{\n    print!(\"{{}}\", jobc_runtime::Error::usage({file:?}));\n}}\n"),
        parameters: Vec::new(),
        secrets: Vec::new(),
        datasources: Vec::new(),
    }
}

fn with_secrets(secrets: &[(&str, &str)]) -> Program {
    Program {
        secrets: secrets.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        ..program("job.json")
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn put(path: impl AsRef<Path>, text: &str) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Has cargo resolve the workspace, which takes no compiling, and returns the packages that its jobs use.
fn resolve(workspace: &Path) -> String {
    let output = Command::new("cargo").args(["tree", "--prefix=none"]).current_dir(workspace).output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !complaints.contains("warning"), "{complaints}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_empty_folder_becomes_a_workspace_with_this_repositorys_versions() {
    let outer = tempdir().unwrap();
    put(outer.path().join("Cargo.toml"), "[workspace]\n");
    let root = outer.path().join("jobs");
    let written = program("orders.json").write_crate(&root).unwrap();
    assert_eq!(written.binary, Path::new("target/debug/orders"));

    let packages = resolve(&root);
    assert!(packages.contains("\nreqwest v") && !packages.contains("proptest"), "{packages}");
    let ours = read(concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.lock"));
    for checksum in read(root.join("Cargo.lock")).lines().filter(|line| line.starts_with("checksum")) {
        assert!(ours.contains(checksum), "{checksum}");
    }
}

#[test]
fn any_stem_names_a_crate_or_is_refused() {
    let root = tempdir().unwrap();
    let names = [("my job.v2", "my_job_v2"), ("订单①", "订单_"), ("2024", "2024"), ("-x\"", "_x_"), ("zip", "zip")];
    for (stem, name) in names {
        let written = program(&format!("{stem}.json")).write_crate(root.path()).unwrap();
        assert_eq!(written.crate_folder, Path::new("generated").join(name));
    }
    let packages = resolve(root.path());
    assert!(names.iter().all(|(_, name)| packages.contains(&format!("job-{name} v"))), "{packages}");

    for stem in ["build", "Deps", "jobc", &"long".repeat(30)] {
        let refusal = program(&format!("{stem}.json")).write_crate(root.path()).unwrap_err();
        assert!(refusal.kind == ErrorKind::Usage && refusal.message.contains("Rename"), "{refusal}");
    }
}

#[test]
fn only_changed_files_are_rewritten() {
    let root = tempdir().unwrap();
    let paths =
        ["generated/job/src/main.rs", "generated/job/Cargo.toml", "Cargo.toml", "runtime/src/lib.rs", "Cargo.lock"];
    let identities = || paths.map(|path| fs::metadata(root.path().join(path)).unwrap().ino());
    program("job.json").write_crate(root.path()).unwrap();
    put(root.path().join("Cargo.lock"), "as cargo has trimmed it");
    let before = identities();

    program("other/job.json").write_crate(root.path()).unwrap();
    assert_ne!(identities()[0], before[0]);
    assert_eq!(identities()[1..], before[1..]);
}

#[test]
fn a_file_of_the_users_stops_everything() {
    for path in ["generated/job/src/main.rs", "generated/job/Dockerfile", "runtime/Cargo.toml"] {
        let root = tempdir().unwrap();
        put(root.path().join(path), "mine");
        let refusal = program("job.json").write_crate(root.path()).unwrap_err();
        assert!(refusal.message.contains(path), "{refusal}");
        assert_eq!(read(root.path().join(path)), "mine");
        assert!(!root.path().join("Cargo.toml").exists());
    }
}

#[test]
fn an_upgrade_refreshes_the_runtime_and_the_lock_file() {
    let root = tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    program("job.json").write_crate(root.path()).unwrap();
    let (library, lock) = (read(at("runtime/src/lib.rs")), read(at("Cargo.lock")));
    put(
        at("Cargo.toml"),
        &read(at("Cargo.toml")).replace("kit ", "kit old").replace(|c: char| c.is_ascii_digit(), "0"),
    );
    put(at("Cargo.lock"), "old");
    put(at("runtime/src/lib.rs"), &format!("{library}// old"));
    put(at("runtime/src/old/mod.rs"), &library);
    put(at("runtime/src/notes.txt"), "mine");

    program("job.json").write_crate(root.path()).unwrap();
    assert_eq!((read(at("runtime/src/lib.rs")), read(at("Cargo.lock"))), (library, lock));
    assert!(!at("runtime/src/old/mod.rs").exists() && at("runtime/src/notes.txt").exists());
}

#[test]
fn another_projects_folder_gets_a_crate_that_stands_alone() {
    let root = tempdir().unwrap();
    put(root.path().join("Cargo.toml"), "[workspace]\n");
    let written = program("job.json").write_crate(root.path()).unwrap();
    assert_eq!(written.binary, Path::new("generated/job/target/debug/job"));
    assert!(resolve(&root.path().join(written.workspace)).starts_with("job-job v"));
    assert_eq!(read(root.path().join("Cargo.toml")), "[workspace]\n");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2);
}

#[test]
fn a_workspace_like_this_repository_gets_the_crate_alone() {
    let root = tempdir().unwrap();
    put(root.path().join("Cargo.toml"), include_str!("../../Cargo.toml"));
    put(root.path().join("runtime/Cargo.toml"), include_str!("../../runtime/Cargo.toml"));
    let program = program("job.json");
    let folder = root.path().join(program.write_crate(root.path()).unwrap().crate_folder);
    for (path, text) in program.crate_files().unwrap() {
        assert_eq!(read(folder.join(path)), text);
    }
    assert!(!root.path().join("runtime/src").exists());
}

#[test]
fn secrets_are_private_and_ignored_and_the_users_lines_survive() {
    let root = tempdir().unwrap();
    let (env_file, awkward) = (root.path().join("job.env"), "a'b\"c\n$d #e");
    put(root.path().join(".gitignore"), "/mine");
    put(&env_file, "\u{feff}day=monday\r\n");
    with_secrets(&[("first", "1"), ("second", "2")]).write_crate(root.path()).unwrap();
    put(&env_file, &(read(&env_file) + "# a note\nlater=yes"));
    with_secrets(&[("second", awkward)]).write_crate(root.path()).unwrap();

    let values = read_env_file(&env_file).unwrap();
    let values: Vec<_> = values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    assert_eq!(values, [("day", "monday"), ("later", "yes"), ("second", awkward)]);
    assert!(read(&env_file).contains("# a note"));
    assert_eq!(fs::metadata(&env_file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(read(root.path().join(".gitignore")), "/mine\n/job.env\n");
}

#[test]
fn a_binary_replaces_nothing_but_a_binary() {
    let root = tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    put(at("built"), "\x7fELF new");
    put(at("old.v2"), "\x7fELF old");
    put(at("data"), "1,a\n");
    let program = with_secrets(&[("token", "1")]);
    assert_eq!(program.install(&at("built"), &at("old.v2")).unwrap(), Some(at("old.v2.env")));
    assert_eq!(read(at("old.v2")), "\x7fELF new");
    assert!(program.install(&at("built"), &at("data")).is_err() && program.install(&at("built"), root.path()).is_err());
    assert_eq!(read(at("data")), "1,a\n");
}

#[test]
fn builds_side_by_side_each_get_their_own_job() {
    // A fresh folder's name makes each of these a job that the cache has not seen.
    let root = tempdir().unwrap();
    std::thread::scope(|scope| {
        for name in ["build.json", "订单 1.json"] {
            let file = root.path().join(name).display().to_string();
            scope.spawn(move || {
                let binary = Cache::for_user().unwrap().build(&program(&file), None).unwrap();
                assert_eq!(Command::new(binary).output().unwrap().stdout, file.as_bytes());
            });
        }
    });
}

#[test]
fn this_repository_builds_jobs_as_jobc_does() {
    assert!(include_str!("../../Cargo.toml").contains(include_str!("../assets/profile.toml")));
}
