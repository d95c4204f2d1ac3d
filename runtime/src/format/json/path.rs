//! Paths, and finding one value in an answer, with no tree built and no number changed.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// One step of a path such as `a[0].b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment<Key = &'static str> {
    Key(Key),
    Index(usize),
}

/// A path as a job spells it.
pub fn spell(path: &[Segment<impl AsRef<str>>]) -> String {
    let mut spelt = String::new();
    for segment in path {
        match segment {
            Segment::Index(index) => spelt += &format!("[{index}]"),
            Segment::Key(key) => {
                spelt += if spelt.is_empty() { "" } else { "." };
                for character in key.as_ref().chars() {
                    // A `$` alone would mean the top.
                    spelt += if r".[]\".contains(character) || key.as_ref() == "$" { r"\" } else { "" };
                    spelt.push(character);
                }
            }
        }
    }
    spelt
}

/// The JSON text at `path`.
pub(crate) fn find<'a>(json: &'a str, path: &[Segment]) -> serde_json::Result<Option<&'a str>> {
    let Some((&segment, rest)) = path.split_first() else {
        return serde_json::from_str(json).map(|value: &RawValue| Some(value.get()));
    };
    if !json.trim_start().starts_with(if matches!(segment, Segment::Key(_)) { '{' } else { '[' }) {
        return serde_json::from_str(json).map(|IgnoredAny| None);
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    let child = parser.deserialize_any(segment)?;
    parser.end()?;
    match child.map(RawValue::get) {
        Some(child) if !rest.is_empty() => find(child, rest),
        child => Ok(child),
    }
}

/// Whether the value that `json` opens with is `[]` or `{}`.
pub(crate) fn opens_hollow(json: &str) -> bool {
    json.trim_start().strip_prefix(['[', '{']).is_some_and(|rest| rest.trim_start().starts_with([']', '}']))
}

/// A string's content, or any other value's JSON text.
pub(crate) fn scalar_text(json: &str) -> Cow<'_, str> {
    if json.starts_with('"') { serde_json::from_str(json).map_or(json.into(), Cow::Owned) } else { json.into() }
}

impl<'de> Visitor<'de> for Segment {
    type Value = Option<&'de RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        while let Some(wanted) = map.next_key_seed(IsKey(self))? {
            found = Some(map.next_value()?).filter(|_| wanted).or(found);
        }
        Ok(found)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        for (index, item) in std::iter::from_fn(|| items.next_element().transpose()).enumerate() {
            found = Some(item?).filter(|_| self == Self::Index(index)).or(found);
        }
        Ok(found)
    }
}

/// Compares a key without copying it.
struct IsKey(Segment);

impl<'de> DeserializeSeed<'de> for IsKey {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_bytes(self)
    }
}

impl Visitor<'_> for IsKey {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<bool, E> {
        Ok(matches!(self.0, Segment::Key(wanted) if wanted.as_bytes() == key))
    }
}
