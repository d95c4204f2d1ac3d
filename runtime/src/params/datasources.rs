//! The data sources file: addresses and credentials that are kept apart from the job.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::read_text;
use crate::{Error, Result};

/// One entry of the file. Every field is a template, and is empty when not given.
#[derive(Clone, Default)]
pub struct DataSource {
    /// `urlPrefix` or `url`.
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// `securityProtocol`.
    pub auth_type: String,
    pub username: String,
    pub password: String,
    pub token: String,
    pub access_key: String,
    pub access_secret: String,
}

/// Fields of DataWorks' exports that say nothing about a request.
const NOISE: [&str; 8] = ["name", "type", "subtype", "description", "comment", "envtype", "tag", "regionid"];

impl DataSource {
    pub(super) fn templates(&self) -> impl Iterator<Item = &str> {
        let Self { url, headers, auth_type, username, password, token, access_key, access_secret } = self;
        let fields = [url, auth_type, username, password, token, access_key, access_secret];
        fields.into_iter().chain(headers.iter().flat_map(|(name, value)| [name, value])).map(String::as_str)
    }

    fn parse(json: &str) -> Result<Self> {
        let mut source = Self::default();
        for (key, value) in object(json)? {
            let text = || scalar(&value).map_err(|error| error.within(&key));
            let field = match key.to_lowercase().replace(['_', '-'], "").as_str() {
                "url" | "urlprefix" => &mut source.url,
                "securityprotocol" | "authtype" => &mut source.auth_type,
                "username" | "authusername" => &mut source.username,
                "password" | "authpassword" => &mut source.password,
                "authtoken" => &mut source.token,
                "accesskey" => &mut source.access_key,
                "accesssecret" => &mut source.access_secret,
                "defaultheader" | "defaultheaders" => {
                    source.headers.extend(headers(&value).map_err(|error| error.within(&key))?);
                    continue;
                }
                other if NOISE.contains(&other) => continue,
                _ => {
                    return Err(Error::usage(format!(
                        "unknown field `{key}`; the fields are urlPrefix, defaultHeaders, url, defaultHeader, \
                         securityProtocol, username, password, authToken, accessKey and accessSecret"
                    )));
                }
            };
            match text()? {
                text if text.is_empty() => {}
                text if field.is_empty() => *field = text,
                _ => return Err(Error::usage(format!("`{key}` repeats another field; keep one of them"))),
            }
        }
        Ok(source)
    }
}

/// Reads the entries called `names`.
pub(super) fn load(path: &Path, names: &[&str]) -> Result<BTreeMap<String, DataSource>> {
    let text = read_text(path, "data sources file").map_err(|error| {
        Error::usage(format!(
            "{error}; the job needs the data source `{}`: write it there, or name another file with --datasources",
            names.join("` and `")
        ))
    })?;
    parse(&text, names).map_err(|error| error.within(path.display()))
}

pub(super) fn parse(text: &str, names: &[&str]) -> Result<BTreeMap<String, DataSource>> {
    let entries = object(&blank_leniencies(text))?;
    let find = |name: &str| {
        let Some((_, json)) = entries.iter().find(|(key, _)| key == name) else {
            let known: Vec<_> = entries.iter().map(|(key, _)| format!("`{key}`")).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(Error::usage(format!("there is no data source `{name}`; add it, or use one that is: {known}")));
        };
        DataSource::parse(json.get()).map_err(|error| error.within(format_args!("data source `{name}`")))
    };
    names.iter().map(|&name| Ok((name.to_owned(), find(name)?))).collect()
}

/// An object, or an object's JSON text.
fn headers(value: &RawValue) -> Result<Vec<(String, String)>> {
    let json = scalar(value).map_or_else(|_| value.get().to_owned(), |text| blank_leniencies(&text));
    if json.trim().is_empty() {
        return Ok(Vec::new());
    }
    let fields = object(&json)?.into_iter().filter(|(_, value)| value.get() != "null");
    fields.map(|(name, value)| Ok((name.clone(), scalar(&value).map_err(|error| error.within(name))?))).collect()
}

/// A string, or a number or boolean as it is written. Null is empty.
fn scalar(value: &RawValue) -> Result<String> {
    match value.get() {
        "null" => Ok(String::new()),
        json if json.starts_with(['"', '{', '[']) => {
            serde_json::from_str(json).map_err(|_| Error::usage("expected a string"))
        }
        json => Ok(json.to_owned()),
    }
}

type Fields = Vec<(String, Box<RawValue>)>;

/// An object's fields. Values stay raw, so that no error of serde's can quote one.
fn object(json: &str) -> Result<Fields> {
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
    let mut seen = std::collections::BTreeSet::new();
    match fields.iter().find(|(key, _)| !seen.insert(key.clone())) {
        Some((key, _)) => Err(Error::usage(format!("`{key}` is given twice; keep one"))),
        None => Ok(fields),
    }
}

/// Turns comments and trailing commas into spaces, which keeps every line and column.
fn blank_leniencies(text: &str) -> String {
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
