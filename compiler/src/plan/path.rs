//! Paths into JSON, and the tree that a set of them spans.

use std::fmt;

use indexmap::IndexMap;

/// Empty for the top.
pub type JsonPath = Vec<Segment>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// The shape of a JSON value to write.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Tree<Leaf> {
    /// An array's element that no path names.
    #[default]
    Null,
    Leaf(Leaf),
    /// In the order of first mention.
    Object(IndexMap<String, Tree<Leaf>>),
    Array(Vec<Tree<Leaf>>),
}

/// As a job spells it.
pub fn spell(path: &[Segment]) -> String {
    let mut spelt = String::new();
    for segment in path {
        let Segment::Key(key) = segment else {
            spelt += &segment.to_string();
            continue;
        };
        if !spelt.is_empty() {
            spelt.push('.');
        }
        for c in key.chars() {
            // A `$` alone would mean the top.
            if r".[]\".contains(c) || key == "$" {
                spelt.push('\\');
            }
            spelt.push(c);
        }
    }
    spelt
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(key),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}
