//! Reads paths such as `a[0].b`, and grows the tree that they span.

use jobc_schema::MOST_COLUMNS;

use super::Lowering;
use crate::job::{At, MOST_DEPTH};
use crate::plan::{JsonPath, Segment, Tree};

/// The most array elements that one tree may fill with null.
const MOST_GAPS: usize = MOST_COLUMNS;

impl Lowering<'_> {
    /// Empty when unset or refused.
    pub(super) fn path(&mut self, text: &str, at: At) -> JsonPath {
        parse(text).unwrap_or_else(|why| {
            let help = r"a path looks like `a.b` or `a[0].b`; a `\` before a `.` or `[` makes it part of the key";
            self.faults.error(at, format!("the path `{text}` {why}"), help);
            Vec::new()
        })
    }

    /// A path that must lead to something inside the top. `None` when it is refused.
    pub(super) fn inner_path(&mut self, text: &str, at: At) -> Option<JsonPath> {
        if matches!(text, "$" | "$.") {
            self.faults.error(at, "this path names no field", "give a field's name, such as `id`");
        }
        Some(self.path(text, at)).filter(|path| !path.is_empty())
    }
}

/// JSONPath's leading `$` is taken to mean the top.
fn parse(text: &str) -> Result<JsonPath, String> {
    let mut rest = match text.strip_prefix('$') {
        Some(rest) if rest.is_empty() || rest.starts_with(['.', '[']) => rest.strip_prefix('.').unwrap_or(rest),
        _ => text,
    };
    let mut path = Vec::new();
    while !rest.is_empty() {
        if path.len() == MOST_DEPTH {
            return Err(format!("is more than {MOST_DEPTH} deep"));
        }
        let segment;
        (segment, rest) = match (rest.strip_prefix('['), rest.strip_prefix('.')) {
            (Some(inside), _) => index(inside)?,
            (_, Some(after)) if !path.is_empty() => key(after)?,
            _ if path.is_empty() => key(rest)?,
            _ => return Err("needs a `.` after `]`".into()),
        };
        path.push(segment);
    }
    Ok(path)
}

fn index(text: &str) -> Result<(Segment, &str), String> {
    let (digits, rest) = text.split_once(']').ok_or("has a `[` with no `]`")?;
    if digits == "*" {
        return Err("has `[*]`, but a path leads to one place; `dataPath` ends at the list of records".into());
    }
    let index = digits.parse().ok().filter(|&index| index < MOST_COLUMNS && !digits.starts_with('+'));
    let index = index.ok_or_else(|| format!("has an index that is not a number below {MOST_COLUMNS}"))?;
    Ok((Segment::Index(index), rest))
}

fn key(mut text: &str) -> Result<(Segment, &str), String> {
    let mut key = String::new();
    while let Some(c) = text.chars().next().filter(|c| !matches!(c, '.' | '[')) {
        let escaped = text.strip_prefix('\\').and_then(|rest| rest.chars().next()).filter(|c| r".[]\$".contains(*c));
        key.push(escaped.unwrap_or(c));
        text = &text[escaped.map_or(c.len_utf8(), |_| 2)..];
    }
    if key.is_empty() { Err("has an empty key".into()) } else { Ok((Segment::Key(key), text)) }
}

pub(super) enum Clash<Leaf> {
    /// With what is there already: its first leaf, if it has any.
    With(Option<Leaf>),
    TooManyGaps,
}

/// A tree that is being grown.
pub(super) struct Sapling<Leaf> {
    pub tree: Tree<Leaf>,
    gaps: usize,
}

impl<Leaf: Clone> Sapling<Leaf> {
    pub fn new(tree: Tree<Leaf>) -> Self {
        Self { tree, gaps: 0 }
    }

    pub fn add(&mut self, path: &[Segment], leaf: Leaf) -> Result<(), Clash<Leaf>> {
        let mut tree = &mut self.tree;
        for segment in path {
            match (&*tree, segment) {
                (Tree::Null, Segment::Key(_)) => *tree = Tree::Object(Default::default()),
                (Tree::Null, Segment::Index(_)) => *tree = Tree::Array(Vec::new()),
                _ => {}
            }
            tree = match (tree, segment) {
                (Tree::Object(members), Segment::Key(key)) => members.entry(key.clone()).or_insert(Tree::Null),
                (Tree::Array(items), &Segment::Index(index)) => {
                    self.gaps += index.saturating_sub(items.len());
                    if self.gaps > MOST_GAPS {
                        return Err(Clash::TooManyGaps);
                    }
                    items.resize(items.len().max(index + 1), Tree::Null);
                    &mut items[index]
                }
                (other, _) => return Err(Clash::With(first_leaf(other))),
            };
        }
        match tree {
            Tree::Null => *tree = Tree::Leaf(leaf),
            other => return Err(Clash::With(first_leaf(other))),
        }
        Ok(())
    }
}

fn first_leaf<Leaf: Clone>(tree: &Tree<Leaf>) -> Option<Leaf> {
    match tree {
        Tree::Null => None,
        Tree::Leaf(leaf) => Some(leaf.clone()),
        Tree::Object(members) => members.values().find_map(first_leaf),
        Tree::Array(items) => items.iter().find_map(first_leaf),
    }
}
