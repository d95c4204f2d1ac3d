//! A wide job's paths as data. Generated code for each of them would be slow to build and to run.

use std::cell::Cell;
use std::cmp::Ordering;

use super::{DecodeJson, Found, Parser};
use crate::simd::Level;

/// A value that some path ends at or goes through.
pub struct Tree {
    /// The number of the path that ends here, and those of all that end here or below.
    pub path: Option<usize>,
    pub paths: &'static [usize],
    /// In order of length, and then of bytes.
    pub keys: &'static [(&'static [u8], Tree)],
    /// In order.
    pub indexes: &'static [(usize, Tree)],
}

impl Tree {
    pub const fn leaf(path: usize) -> Self {
        Self { path: Some(path), paths: &[], keys: &[], indexes: &[] }
    }

    /// Notes in `found` where each path leads from the parser's next value.
    #[inline(never)]
    pub fn walk<J: DecodeJson, L: Level>(&self, json: &mut Parser<J, L>, found: &mut [Found]) {
        json.level.call(
            #[inline(always)]
            || {
                if let Some(path) = self.path {
                    json.copy_into(&mut found[path]);
                }
                if self.keys.is_empty() || !self.indexes.is_empty() && json.is_array() {
                    let mut array = json.array();
                    while let Some(index) = json.index(&mut array) {
                        let place = self.indexes.binary_search_by_key(&index, |&(index, _)| index);
                        visit(place.ok().map(|place| &self.indexes[place].1), json, found);
                    }
                } else {
                    let mut object = json.object();
                    while let Some(key) = json.key(&mut object) {
                        let branch = self.branch(key, json.last_key_place());
                        branch.inspect(|branch| Found::expect_none(found, branch.paths));
                        visit(branch, json, found);
                    }
                }
            },
        );
    }

    /// `likely` is where the key stood, or would have stood, in the last record.
    #[inline(always)]
    fn branch(&self, key: &[u8], likely: &Cell<usize>) -> Option<&Self> {
        let order = |(known, _): &(&[u8], Self)| known.len().cmp(&key.len()).then_with(|| (*known).cmp(key));
        let order_at = |place: usize| self.keys.get(place).map(order);
        let place = match order_at(likely.get()) {
            Some(Ordering::Equal) => Ok(likely.get()),
            Some(Ordering::Greater) | None if order_at(likely.get().wrapping_sub(1)) == Some(Ordering::Less) => {
                return None;
            }
            Some(Ordering::Greater) if likely.get() == 0 => return None,
            _ => self.keys.binary_search_by(order),
        };
        likely.set(place.unwrap_or_else(|place| place));
        Some(&self.keys[place.ok()?].1)
    }
}

#[inline(always)]
fn visit<J: DecodeJson, L: Level>(branch: Option<&Tree>, json: &mut Parser<J, L>, found: &mut [Found]) {
    match branch {
        Some(&Tree { path: Some(path), keys: [], indexes: [], .. }) => json.take_into(&mut found[path]),
        Some(branch) => branch.walk(json, found),
        None => json.skip(),
    }
}
