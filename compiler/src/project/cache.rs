//! The per-user cache, where jobs become static binaries.
//!
//! ```text
//! binaries/KEY/NAME    a finished binary, for one job, kit, toolchain and target
//! workshops/KEY/       a cargo workspace, for one toolchain and target
//! workshops/KEY.lock   held by the build that is using it
//! ```

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{cmp, env};

use super::files::{self, Access, Files, cannot, fingerprint};
use super::progress::Progress;
use super::toolchain::Toolchain;
use super::{Program, kit};
use crate::{Error, Result};

const KEPT_BINARIES: usize = 200;
const KEPT_WORKSHOPS: usize = 4;
/// A workshop starts afresh when it has built this many kits.
const KEPT_KITS: usize = 32;

/// Where builds are kept. Any number of processes may use one at a time.
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// `$JOBC_CACHE`, or else `jobc` in the user's cache folder.
    pub fn for_user() -> Result<Self> {
        let chosen = env::var_os("JOBC_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("jobc")));
        Self::at(&root.ok_or_else(|| Error::usage("there is no home folder to build in; set JOBC_CACHE"))?)
    }

    pub fn at(root: &Path) -> Result<Self> {
        let create = |part| fs::create_dir_all(root.join(part));
        create("binaries").and_then(|()| create("workshops")).map_err(|error| {
            Error::failed(format!("cannot build in {}: {error}. Set JOBC_CACHE to another folder", root.display()))
        })?;
        Ok(Self { root: fs::canonicalize(root)? })
    }

    /// The path in the cache of the job's static binary for `target`, or else for this machine, built if need be.
    pub fn build(&self, program: &Program, target: Option<&str>) -> Result<PathBuf> {
        let toolchain = Toolchain::find(&self.root, target)?;
        let key = fingerprint([&toolchain.version, &toolchain.target, &kit::version(), &program.main_rs].map(|s| &**s));
        let shelf = self.root.join("binaries").join(key);
        // A binary looks for its env file by its own name.
        let binary = shelf.join(program.name.plain());
        if !binary.is_file() {
            toolchain.check_target()?;
            self.make(program, &toolchain, &binary)?;
        }
        touch(&shelf);
        Ok(binary)
    }

    fn make(&self, program: &Program, toolchain: &Toolchain, binary: &Path) -> Result<()> {
        let key = fingerprint([toolchain.version.as_str(), &toolchain.target]);
        let workshop = self.root.join("workshops").join(key);
        let mut progress = Progress::start(program.name.as_str());
        let lock = lock_file(&workshop)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            progress.say("Waiting for another build to finish");
        }
        lock.lock().map_err(cannot("lock", &workshop))?;
        if binary.is_file() {
            return Ok(());
        }

        let runtime = format!("runtimes/{}", kit::version());
        let is_new = !workshop.join(&runtime).exists();
        if is_new && newest_first(&workshop.join("runtimes")).len() >= KEPT_KITS {
            fs::remove_dir_all(&workshop).map_err(cannot("remove", &workshop))?;
        }
        let output = workshop.join("target").join(&toolchain.target).join("debug/main");
        if is_new || !output.exists() {
            progress.say("First build: compiling jobc's runtime takes a minute or two. Later jobs take seconds.");
        }
        // Every job has the same crate name, so that each takes the place of the last. Its own file name tells cargo
        // that it is new, however coarse the file system's clock.
        let main = format!("src/{}.rs", fingerprint([program.main_rs.as_str()]));
        let manifest = format!("{}\n{}", kit::manifest("main", &main, &runtime), kit::workspace("", "runtimes"));
        let mut files = Files::from([
            ("Cargo.toml".into(), manifest),
            ("Cargo.lock".into(), kit::LOCK.to_owned()),
            ("profile.toml".into(), kit::PROFILE.to_owned()),
            (main.clone().into(), program.main_rs.clone()),
        ]);
        files.extend(kit::RUNTIME.iter().map(|&(path, text)| (Path::new(&runtime).join(path), text.to_owned())));
        files::write_all(&workshop, &files)?;
        touch(&workshop);

        let built = toolchain.build(&workshop, &workshop.join("profile.toml"), &mut progress);
        fs::remove_file(workshop.join(main))?;
        built?;
        files::write(binary, &fs::read(&output).map_err(cannot("read", &output))?, Access::Executable)?;
        self.trim();
        Ok(())
    }

    /// Removes what has been unused for longest. Whatever cannot be removed now can wait for the next build.
    fn trim(&self) {
        for shelf in newest_first(&self.root.join("binaries")).into_iter().skip(KEPT_BINARIES) {
            let _ = fs::remove_dir_all(shelf);
        }
        for workshop in newest_first(&self.root.join("workshops")).into_iter().skip(KEPT_WORKSHOPS) {
            if let Ok(lock) = lock_file(&workshop)
                && lock.try_lock().is_ok()
            {
                let _ = fs::remove_dir_all(workshop);
            }
        }
    }
}

/// Lies outside the workshop, so that it still guards one that is being removed.
fn lock_file(workshop: &Path) -> Result<File> {
    let path = workshop.with_extension("lock");
    File::create(&path).map_err(cannot("write", &path))
}

/// Marks a folder as just used. A cache that cannot be written to still serves what it has.
fn touch(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
}

/// The folders in `parent` that are named by a fingerprint.
fn newest_first(parent: &Path) -> Vec<PathBuf> {
    let is_key = |name: &[u8]| name.len() == 16 && name.iter().all(u8::is_ascii_hexdigit);
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.filter(|entry| is_key(entry.file_name().as_encoded_bytes())).collect();
    folders.sort_by_cached_key(|entry| cmp::Reverse(entry.metadata().and_then(|about| about.modified()).ok()));
    folders.iter().map(fs::DirEntry::path).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn trimming_spares_the_newest_the_busy_and_what_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        let aged = |part: &str, age: usize| {
            let path = folder.path().join(part).join(format!("{age:016x}"));
            fs::create_dir(&path).unwrap();
            File::open(&path).unwrap().set_modified(SystemTime::now() - Duration::from_mins(age as u64)).unwrap();
            path
        };
        let shelves: Vec<_> = (0..=KEPT_BINARIES).map(|age| aged("binaries", age)).collect();
        let workshops: Vec<_> = (0..KEPT_WORKSHOPS + 2).map(|age| aged("workshops", age)).collect();
        let foreign = folder.path().join("binaries/mine");
        fs::rename(aged("binaries", 9999), &foreign).unwrap();
        let busy = lock_file(&workshops[KEPT_WORKSHOPS + 1]).unwrap();
        busy.lock().unwrap();

        cache.trim();

        let gone: Vec<_> = shelves.iter().chain(&workshops).chain([&foreign]).filter(|path| !path.exists()).collect();
        assert_eq!(gone, [&shelves[KEPT_BINARIES], &workshops[KEPT_WORKSHOPS]]);
    }
}
