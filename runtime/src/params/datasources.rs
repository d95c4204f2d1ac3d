//! The data sources file: addresses and credentials that are kept apart from the job.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::json::{blank_leniencies, object};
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
pub(super) fn load(path: &Path, names: &[String]) -> Result<BTreeMap<String, DataSource>> {
    let text = read_text(path, "data sources file").map_err(|error| {
        Error::usage(format!(
            "{error}; the job needs the data source `{}`: write it there, or name another file with --datasources",
            names.join("` and `")
        ))
    })?;
    parse(&text, names).map_err(|error| error.within(path.display()))
}

fn parse(text: &str, names: &[String]) -> Result<BTreeMap<String, DataSource>> {
    let entries = object(&blank_leniencies(text))?;
    let find = |name: &str| {
        let Some((_, json)) = entries.iter().find(|(key, _)| key == name) else {
            let known: Vec<_> = entries.iter().map(|(key, _)| format!("`{key}`")).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(Error::usage(format!("there is no data source `{name}`; add it, or use one that is: {known}")));
        };
        DataSource::parse(json.get()).map_err(|error| error.within(format_args!("data source `{name}`")))
    };
    names.iter().map(|name| Ok((name.clone(), find(name)?))).collect()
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
