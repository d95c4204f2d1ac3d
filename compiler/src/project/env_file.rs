//! The file beside a binary that holds the secrets lifted out of its job.

use std::path::Path;

use jobc_runtime::params::env_line;

use super::files::{self, Access};
use crate::Result;

/// Starts the line that lists the names which jobc set. Every other line is the user's.
const OURS: &str = "# jobc rewrites these, and keeps any lines that you add:";

/// Sets `values` in the env file, in place of those that jobc set before. With none to set or clear, it leaves an
/// existing file alone, and still creates a missing one: a deployment always ships it.
pub fn update(path: &Path, values: &[(String, String)]) -> Result<()> {
    let old = files::read_or_empty(path)?;
    let earlier = old.lines().find_map(|line| line.strip_prefix(OURS));
    if values.is_empty() && earlier.is_none() && path.exists() {
        return Ok(());
    }
    let names: Vec<&str> = values.iter().map(|(name, _)| name.as_str()).collect();
    let replaced: Vec<&str> = earlier.unwrap_or_default().split_whitespace().chain(names.iter().copied()).collect();
    let is_replaced = |line: &str| line.split_once('=').is_some_and(|(name, _)| replaced.contains(&name.trim()));

    let mut text = format!("{OURS} {}\n", names.join(" "));
    text.extend(values.iter().map(|(name, value)| env_line(name, value)));
    text.extend(old.split_inclusive('\n').filter(|line| !line.starts_with(OURS) && !is_replaced(line)));
    keep_out_of_git(path)?;
    files::write(path, text.as_bytes(), Access::Private)
}

/// Adds the file to the `.gitignore` beside it.
fn keep_out_of_git(path: &Path) -> Result<()> {
    let ignore_file = files::folder_of(path).join(".gitignore");
    let mut rules = files::read_or_empty(&ignore_file)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A pattern gives these a meaning of their own, and `?` matches any of them.
    let rule = format!("/{}", name.replace(['*', '[', '\\', '\n', '\r'], "?"));
    if rules.lines().any(|line| line == "*.env" || line == rule) {
        return Ok(());
    }
    if !rules.is_empty() && !rules.ends_with('\n') {
        rules.push('\n');
    }
    files::write(&ignore_file, format!("{rules}{rule}\n").as_bytes(), Access::Shared)
}
