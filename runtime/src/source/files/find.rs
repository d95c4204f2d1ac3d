//! From `path` to the files that it means.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::cannot_read;
use crate::params::{Params, Piece, pieces};
use crate::{Error, Result};

pub struct Wanted {
    literal: PathBuf,
    pub glob: String,
}

impl Wanted {
    /// A parameter's value is plain text within a path; one that is the whole path may be a glob.
    pub fn new(template: &str, params: &Params) -> Result<Self> {
        let literal = params.text(template)?;
        let piece = |piece| match piece {
            Piece::Text(text) => params.text(text),
            Piece::Placeholder(name) => params.text(&format!("${{{name}}}")).map(|value| Pattern::escape(&value)),
        };
        let glob = if pieces(template).count() == 1 {
            literal.clone()
        } else {
            pieces(template).map(piece).collect::<Result<_>>()?
        };
        Ok(Self { literal: literal.into(), glob })
    }
}

/// Sorted, and each file once. Hidden files count only when they are named.
pub fn files(wanted: &[Wanted]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for Wanted { literal, glob } in wanted {
        let before = files.len();
        let matches = if literal.exists() { vec![literal.clone()] } else { expand(glob)? };
        matches.into_iter().try_for_each(|path| descend(path, &mut BTreeSet::new(), &mut files))?;
        if files.len() == before {
            return Err(Error::failed(format!("there is no file at {}; check the reader's `path`", literal.display())));
        }
    }
    files.sort();
    let mut seen = BTreeSet::new();
    files.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(files)
}

fn descend(path: PathBuf, folders: &mut BTreeSet<PathBuf>, files: &mut Vec<PathBuf>) -> Result<()> {
    if !is_folder(&path)? {
        files.push(path);
    } else if folders.insert(path.canonicalize()?) {
        children(&path, "*")?.into_iter().try_for_each(|child| descend(child, folders, files))?;
    }
    Ok(())
}

/// The glob crate's own walk passes over names that are not UTF-8, which would lose files in silence.
fn expand(glob: &str) -> Result<Vec<PathBuf>> {
    let mut paths = vec![PathBuf::from(if glob.starts_with('/') { "/" } else { "" })];
    for component in glob.split('/').filter(|component| !component.is_empty()) {
        let mut next = Vec::new();
        while let Some(folder) = paths.pop() {
            if !component.contains(['*', '?', '[']) {
                next.push(folder.join(component));
            } else if component == "**" {
                for child in children(&folder, "*")? {
                    paths.extend((!child.is_symlink() && is_folder(&child)?).then_some(child));
                }
                next.push(folder);
            } else {
                next.extend(children(&folder, component)?);
            }
        }
        for path in next {
            paths.extend(stat(&path)?.map(|_| path));
        }
    }
    // The working folder is left with no name by `**`, which means it, and by an empty path, which does not.
    let named = |path: PathBuf| if path == Path::new("") { (!glob.is_empty()).then(|| ".".into()) } else { Some(path) };
    Ok(paths.into_iter().filter_map(named).collect())
}

/// `None` only when nothing is there. What cannot be looked at, or a link that leads nowhere, may be data.
fn stat(path: &Path) -> Result<Option<Metadata>> {
    match Path::new(".").join(path).metadata() {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) && !path.is_symlink() => Ok(None),
        Err(error) if path.is_symlink() => {
            Err(cannot_read(path, format_args!("it is a link, and its target: {error}")))
        }
        found => found.map(Some).map_err(|error| cannot_read(path, error)),
    }
}

fn is_folder(path: &Path) -> Result<bool> {
    Ok(stat(path)?.is_some_and(|metadata| metadata.is_dir()))
}

fn children(folder: &Path, glob: &str) -> Result<Vec<PathBuf>> {
    let pattern =
        Pattern::new(glob).map_err(|error| Error::usage(format!("{glob:?} in the reader's `path`: {}", error.msg)))?;
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let (listed, mut found) = (Path::new(".").join(folder), Vec::new());
    if is_folder(folder)? {
        for entry in listed.read_dir().map_err(|error| cannot_read(folder, error))? {
            let name = entry?.file_name();
            found.extend(pattern.matches_with(&name.to_string_lossy(), options).then(|| folder.join(name)));
        }
    }
    Ok(found)
}
