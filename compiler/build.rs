//! Takes the versions that jobs are built with from the lock file that jobc itself is built with.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // The workspace's in a checkout, and the package's own in an archive.
    let mut locks = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|folder| folder.join("Cargo.lock"));
    let lock = locks.find(|path| path.is_file()).ok_or_else(|| io::Error::other("jobc needs its Cargo.lock"))?;
    println!("cargo::rerun-if-changed={}", lock.display());

    // Cargo adds the job's own crates and drops what they do not use, keeping the versions of the rest.
    let text = fs::read_to_string(lock)?.replace("\r\n", "\n");
    let is_ours = |block: &str| !block.contains("\nsource = ") || block.contains("\nname = \"jobc");
    let kept: Vec<_> = text.split("\n\n").filter(|block| !(block.starts_with("[[") && is_ours(block))).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out.join("Cargo.lock"), kept.join("\n\n"))
}
