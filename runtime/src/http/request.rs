//! A request with its parameters filled in, before credentials are added.

use bytes::Bytes;
use reqwest::header::{self, HeaderMap, HeaderValue};
use serde_json::Value;
use url::Url;

use super::address::{self, masked, query_fields, split_field};
use super::{Role, header_text};
use crate::format::json::path::scalar_text;
use crate::params::{Masker, encode_component, json, suggests_secret};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Request {
    pub role: Role,
    pub method: reqwest::Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// It has never left the origin that the job names, so it may carry credentials.
    pub trusted: bool,
    /// A digest of the parameters that pick its data from within fields that are hidden as secrets.
    pub key_digest: Option<u64>,
}

impl Request {
    /// All that decides what the server does with it, and no secret.
    pub fn identity(&self, masker: &Masker) -> String {
        let headers = self.headers.iter().filter(|&(name, _)| name != header::USER_AGENT);
        let headers = headers.filter(|(name, _)| !suggests_secret(name.as_str()));
        let mut lines: Vec<_> =
            headers.map(|(name, value)| format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))).collect();
        lines.sort();
        let (url, body) = (address::lasting(&self.url), String::from_utf8_lossy(&self.body));
        lines.extend(self.key_digest.map(|digest| digest.to_string()));
        masker.mask(&format!("{} {url}\n{}\n\n{body}", self.method, lines.join("\n")))
    }

    /// Teaches the masker the value of each header, query field and body field whose name suggests a secret.
    pub(super) fn hide_secrets(&self, masker: &Masker) {
        for (_, value) in self.headers.iter().filter(|(name, _)| suggests_secret(name.as_str())) {
            masker.hide(&String::from_utf8_lossy(value.as_bytes()));
        }
        let form = self.form().unwrap_or_default().split('&');
        for (name, value) in query_fields(&self.url).chain(form).map(split_field) {
            if suggests_secret(&name) {
                masker.hide(value);
            }
        }
        if let Ok(body) = serde_json::from_slice(&self.body) {
            hide_in_json(&body, masker);
        }
    }

    /// The body, where it is a form.
    pub(super) fn form(&self) -> Option<&str> {
        let label = header_text(&self.headers, header::CONTENT_TYPE)?.to_ascii_lowercase();
        label.contains("x-www-form-urlencoded").then(|| str::from_utf8(&self.body).ok())?
    }

    /// The same request for the `reference` that a server gave in its answer from `base`.
    /// Another origin gets none of the job's headers and credentials.
    pub fn moved(&self, base: &Url, reference: &str, masker: &Masker) -> Result<Self> {
        let mut url =
            base.join(reference).map_err(|error| Error::failed(format!("it points to a bad URL: {error}")))?;
        address::take_user_info(&mut url);
        let refuse = |why: &str| Err(Error::failed(format!("it points to {}, {why}", masked(&url))));
        match (base.scheme(), url.scheme()) {
            (_, "https") | ("http", "http") => {}
            (_, "http") => return refuse("and jobc never goes from https to http; put the final address in the job"),
            _ => return refuse("which is neither http nor https"),
        }
        if url.origin() == self.url.origin() {
            return Ok(Self { url, ..self.clone() });
        }
        let body = String::from_utf8_lossy(&self.body);
        if masker.mask(&body) != body {
            return refuse("another origin, and the request's body holds a credential; put that address in the job");
        }
        let mut headers = self.role.headers();
        headers.extend(self.headers.get(header::CONTENT_TYPE).map(|label| (header::CONTENT_TYPE, label.clone())));
        Ok(Self { url, headers, trusted: false, ..self.clone() })
    }

    /// The same request with one parameter set to a JSON scalar: in the query for GET or where the query already
    /// has it, and otherwise in the form or JSON body.
    pub fn with_parameter(&self, name: &str, json: &str) -> Result<Self> {
        let mut request = self.clone();
        let query = self.url.query().unwrap_or_default();
        if self.method == reqwest::Method::GET || query_fields(&self.url).any(|field| split_field(field).0 == name) {
            request.url.set_query(Some(&set_in_form(query, name, json)));
        } else if let Some(form) = self.form() {
            request.body = set_in_form(form, name, json).into();
        } else {
            let body =
                if self.body.trim_ascii().is_empty() { "{}".into() } else { String::from_utf8_lossy(&self.body) };
            let within = |error: Error| error.within(format_args!("cannot set `{name}` in the request's parameters"));
            request.body = set_in_json(&body, name, json).map_err(within)?.into();
            request.headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        }
        Ok(request)
    }
}

fn hide_in_json(value: &Value, masker: &Masker) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| hide_in_json(item, masker)),
        Value::Object(fields) => {
            for (name, value) in fields {
                match value {
                    Value::String(text) if suggests_secret(name) => masker.hide(text),
                    Value::Number(number) if suggests_secret(name) => masker.hide(&number.to_string()),
                    other => hide_in_json(other, masker),
                }
            }
        }
        _ => {}
    }
}

/// The other fields stay byte for byte.
fn set_in_form(form: &str, name: &str, json: &str) -> String {
    let field = format!("{}={}", encode_component(name), encode_component(&scalar_text(json)));
    let others = form.split('&').filter(|other| !other.is_empty() && split_field(other).0 != name);
    others.chain([field.as_str()]).collect::<Vec<_>>().join("&")
}

/// `a.b` means the field `b` of `a` where the object has an `a`.
fn set_in_json(object: &str, name: &str, json: &str) -> Result<String> {
    let mut fields: Vec<_> = json::object(object)?.into_iter().map(|(key, value)| (key, value.to_string())).collect();
    let position = |name: &str| fields.iter().position(|(key, _)| key == name);
    let nested = name.split_once('.').and_then(|(outer, inner)| Some((position(outer)?, inner)));
    match (position(name), nested) {
        (Some(at), _) => fields[at].1 = json.to_owned(),
        (None, Some((at, inner))) => fields[at].1 = set_in_json(&fields[at].1, inner, json)?,
        (None, None) => fields.push((name.to_owned(), json.to_owned())),
    }
    let fields: Vec<_> = fields.into_iter().map(|(key, value)| format!("{}:{value}", Value::from(key))).collect();
    Ok(format!("{{{}}}", fields.join(",")))
}
