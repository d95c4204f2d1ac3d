//! JSON as people type it.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::{Error, Result};

type Fields = Vec<(String, Box<RawValue>)>;

/// An object's fields, in order. Values stay raw: numbers keep their digits, and no error can quote a secret.
pub(crate) fn object(json: &str) -> Result<Fields> {
    struct Collect;
    impl<'de> Visitor<'de> for Collect {
        type Value = Fields;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    if !json.trim_start().starts_with('{') {
        return Err(Error::usage("expected a JSON object, between { and }"));
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    let fields = parser.deserialize_map(Collect).and_then(|fields| parser.end().map(|()| fields)).map_err(|error| {
        let hint = if json.contains(['“', '”']) { "; write typographic quotes as straight ones" } else { "" };
        Error::usage(format!("not valid JSON: {error}{hint}"))
    })?;
    let mut seen = BTreeSet::new();
    match fields.iter().find(|(key, _)| !seen.insert(key.clone())) {
        Some((key, _)) => Err(Error::usage(format!("`{key}` is given twice; keep one"))),
        None => Ok(fields),
    }
}

/// Turns comments and trailing commas into spaces, which keeps every line and column.
pub(super) fn blank_leniencies(text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    let mut last_comma = None;
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let comment = if rest.starts_with("//") {
            Some(rest.find(['\n', '\r']).unwrap_or(rest.len()))
        } else {
            rest.strip_prefix("/*").and_then(|inside| inside.find("*/")).map(|at| at + 4)
        };
        let length = comment.unwrap_or_else(|| if c == '"' { string_length(rest) } else { c.len_utf8() });
        let (token, after) = rest.split_at(length);
        if comment.is_some() || c.is_whitespace() {
            json.extend(token.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            if let (Some(at), '}' | ']') = (last_comma, c) {
                json.replace_range(at..=at, " ");
            }
            last_comma = (c == ',').then_some(json.len());
            json.push_str(token);
        }
        rest = after;
    }
    json
}

/// The length of the JSON string that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let closing = text.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 1)
}
