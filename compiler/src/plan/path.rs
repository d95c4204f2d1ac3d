//! Paths into JSON, and the tree that a set of them spans.

use indexmap::IndexMap;
use jobc_runtime::format::json::path;
pub use path::spell;

/// Empty for the top.
pub type JsonPath = Vec<Segment>;

pub type Segment = path::Segment<String>;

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
