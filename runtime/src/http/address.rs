//! Putting URLs together, and showing them without their secrets.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::Role;
use crate::params::{BLANK, Params, suggests_secret};
use crate::{Error, Result};

/// A URL for messages: no user info, and no query value.
pub fn masked(url: &Url) -> String {
    let user = if url.username().is_empty() && url.password().is_none() { String::new() } else { format!("{BLANK}@") };
    let mut text = format!("{}://{user}{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath]);
    for (index, field) in query_fields(url).enumerate() {
        text.push(if index == 0 { '?' } else { '&' });
        text.extend(field.find('=').map(|at| &field[..=at]));
        text.push_str(BLANK);
    }
    text
}

/// The URL that a data source's and a step's own come to. Both are templates.
pub(super) fn resolve(inherited: &str, own: &str, role: Role, params: &Params) -> Result<Url> {
    let key = if role == Role::File { "fileName" } else { "url" };
    let (inherited, whole) = (params.url(inherited)?, params.url(own)?);
    if inherited.trim().is_empty() {
        return parse(&whole, key);
    }
    let path = params.url_path(own)?;
    // A file's name follows the prefix, so no parameter in it can lead the credentials to another host.
    if is_whole_url(if role == Role::File { &path } else { &whole }) {
        return parse(&whole, key);
    }
    let base = parse(&inherited, "the data source's URL")?;
    let (start, path) = (&base[..Position::AfterPath], path.trim());
    let mut url = if path.is_empty() || path.starts_with('?') {
        parse(&format!("{start}{path}"), key)?
    } else {
        parse(&format!("{}/{}", start.trim_end_matches('/'), path.trim_start_matches('/')), key)?
    };
    extend_query(&mut url, base.query().unwrap_or_default());
    Ok(url)
}

/// Whether the text names its own scheme, and so needs no start from a data source.
pub fn is_whole_url(text: &str) -> bool {
    let scheme = text.trim_start().split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// A fault never quotes the text, since what does not parse cannot be masked.
pub(super) fn parse(text: &str, key: &str) -> Result<Url> {
    if !is_whole_url(text) {
        return Err(Error::usage(format!(
            "{key} must be a whole URL, starting with http:// or https://, unless a data source gives its start"
        )));
    }
    if text.contains('#') {
        return Err(Error::usage(format!(
            "{key} holds a `#`, and what follows one never reaches the server; write it as %23, or remove that part"
        )));
    }
    Url::parse(text.trim()).map_err(|error| Error::usage(format!("{key} is not a valid URL: {error}")))
}

/// The query's `name=value` fields, still encoded.
pub(super) fn query_fields(url: &Url) -> impl Iterator<Item = &str> {
    url.query().unwrap_or_default().split('&').filter(|field| !field.is_empty())
}

/// The decoded name and the encoded value of one field of a query or form.
pub(super) fn split_field(field: &str) -> (String, &str) {
    let (name, value) = field.split_once('=').unwrap_or((field, ""));
    (decode(name), value)
}

pub(super) fn extend_query(url: &mut Url, more: &str) {
    if !more.is_empty() {
        let own = url.query().filter(|own| !own.is_empty());
        url.set_query(Some(&own.map_or(more.to_owned(), |own| format!("{own}&{more}"))));
    }
}

/// Removes `user:password@` and gives them decoded.
pub(super) fn take_user_info(url: &mut Url) -> Option<(String, String)> {
    let found = (decode(url.username()), decode(url.password().unwrap_or_default()));
    url.set_username("").and(url.set_password(None)).ok()?;
    (!found.0.is_empty() || !found.1.is_empty()).then_some(found)
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The URL without its credentials, nor what changes when it is signed again.
pub(super) fn lasting(url: &Url) -> String {
    /// Amazon S3, Google Cloud Storage, Alibaba OSS and Tencent COS.
    const SIGNING_PREFIXES: [&str; 5] = ["x-amz-", "x-goog-", "x-oss-", "q-sign-", "q-key-"];
    /// Their older schemes, CloudFront, and Azure's shared access signatures.
    const SIGNING: [&str; 24] = [
        "expires",
        "expiry",
        "nonce",
        "policy",
        "googleaccessid",
        "q-ak",
        "q-header-list",
        "q-url-param-list",
        "se",
        "ses",
        "si",
        "sip",
        "ske",
        "skoid",
        "sks",
        "skt",
        "sktid",
        "skv",
        "sp",
        "spr",
        "sr",
        "srt",
        "st",
        "sv",
    ];
    let name = |field| split_field(field).0.to_ascii_lowercase();
    let signed = query_fields(url).map(name).any(|name| name.ends_with("signature") || name == "sig" || name == "sign");
    let is_signing = |name: String| SIGNING.contains(&&*name) || SIGNING_PREFIXES.iter().any(|p| name.starts_with(p));
    let passing = |field| suggests_secret(&split_field(field).0) || (signed && is_signing(name(field)));
    let fields: Vec<_> = query_fields(url).filter(|field| !passing(field)).collect();
    format!("{}?{}", &url[..Position::AfterPath], fields.join("&"))
}
