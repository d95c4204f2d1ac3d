//! Keeps a file's own words as text, in keys where some characters mean more.

use std::collections::{HashMap, HashSet};

use crate::plan::{Segment, spell};

/// `text` as a template that has no parameter.
pub fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// The path that leads from `parent`, which is empty at the top, to its member `key`.
pub fn path(parent: &str, key: &str) -> String {
    let key = literal(&spell(&[Segment::Key(key.to_owned())]));
    if parent.is_empty() { key } else { format!("{parent}.{key}") }
}

/// What the column at `index` is called when it has no name.
pub fn numbered(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// Gives each repeat of a name a suffix that makes it no other's name.
pub fn unique(names: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut unique = Vec::new();
    for name in names {
        let count = counts.entry(name).or_default();
        unique.push(loop {
            *count += 1;
            let suffixed = format!("{name}_{count}");
            if *count == 1 {
                break name.clone();
            } else if taken.insert(suffixed.clone()) {
                break suffixed;
            }
        });
    }
    unique
}
