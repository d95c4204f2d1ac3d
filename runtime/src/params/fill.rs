//! Putting values into URLs, headers and bodies so that they stay text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;

use super::Params;
use crate::{Error, Result};

/// All but the unreserved characters of RFC 3986.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const PATH: &AsciiSet = &COMPONENT.remove(b'/');
const HOST: &AsciiSet = &PATH.remove(b':').remove(b'[').remove(b']');

const JSON: &str = "application/json";
const XML: &str = "application/xml";
const FORM: &str = "application/x-www-form-urlencoded";

impl Params {
    /// Fills a URL. A placeholder that opens it is taken as it is; any other is percent-encoded for its place.
    pub fn url(&self, template: &str) -> Result<String> {
        let authority = template.split_once("://").and_then(|(_, rest)| rest.split(['/', '?']).next());
        let has_user = authority.is_some_and(|authority| authority.contains('@'));
        self.fill(template, |before, value| {
            let in_authority = before.split_once("://").is_some_and(|(_, rest)| !rest.contains(['/', '?']));
            match () {
                () if before.trim().is_empty() => Ok(value.to_owned()),
                () if in_authority && has_user && !before.contains('@') => Ok(encode_component(value)),
                () if in_authority => Ok(encode(value, HOST)),
                () => in_path_or_query(before, value),
            }
        })
    }

    /// Fills what follows a data source's URL: a path, and perhaps a query.
    pub fn url_path(&self, template: &str) -> Result<String> {
        self.fill(template, in_path_or_query)
    }

    /// Fills `a=${a}&b=${b}`.
    pub fn query(&self, template: &str) -> Result<String> {
        self.fill(template, |_, value| Ok(encode_component(value)))
    }

    pub fn header(&self, name: &str, template: &str) -> Result<String> {
        let value = self.text(template)?;
        if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
            let from: Vec<_> = super::placeholders(template).collect();
            let from = if from.is_empty() { String::new() } else { format!(" from {}", from.join(" or ")) };
            return Err(Error::usage(format!(
                "the header {name} holds a line break or another control character; remove it{from}"
            )));
        }
        Ok(value)
    }

    /// Fills a request body, escaping for its `Content-Type` or, with none, for what it looks like.
    pub fn body(&self, template: &str, content_type: Option<&str>) -> Result<String> {
        let label = content_type.unwrap_or_default().to_ascii_lowercase();
        let looks = content_type_of(template);
        if matches!(super::pieces(template.trim()).collect::<Vec<_>>()[..], [super::Piece::Placeholder(_)]) {
            self.text(template)
        } else if label.contains("json") || looks == Some(JSON) {
            self.fill(template, in_json)
        } else if label.contains("xml") || looks == Some(XML) {
            self.fill(template, |before, value| Ok(in_xml(before, value)))
        } else if label.contains("x-www-form-urlencoded") || (label.is_empty() && looks == Some(FORM)) {
            self.query(template)
        } else {
            self.text(template)
        }
    }
}

/// What a body looks like.
pub(crate) fn content_type_of(body: &str) -> Option<&'static str> {
    match body.trim_start() {
        body if body.starts_with(['{', '[']) => Some(JSON),
        body if body.starts_with('<') => Some(XML),
        body => (body.contains('=') && !body.contains(char::is_whitespace)).then_some(FORM),
    }
}

pub(crate) fn encode_component(value: &str) -> String {
    encode(value, COMPONENT)
}

fn encode(value: &str, set: &'static AsciiSet) -> String {
    utf8_percent_encode(value, set).to_string()
}

fn in_path_or_query(before: &str, value: &str) -> Result<String, &'static str> {
    if before.contains('?') {
        Ok(encode_component(value))
    } else if value.split('/').any(|segment| segment == "..") {
        // URL parsers resolve `..` even when it is percent-encoded.
        Err("holds `..`, which would leave the URL's path; give the path without it")
    } else {
        Ok(encode(value, PATH))
    }
}

fn in_xml(before: &str, value: &str) -> String {
    // Entities mean nothing within CDATA. Only its end does, so that is split over two sections.
    if before.rfind("<![CDATA[") > before.rfind("]]>") {
        return value.replace("]]>", "]]]]><![CDATA[>");
    }
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    entities.iter().fold(value.to_owned(), |text, &(character, entity)| text.replace(character, entity))
}

fn in_json(before: &str, value: &str) -> Result<String, &'static str> {
    let (in_string, _) = before.bytes().fold((false, false), |(inside, escaped), byte| {
        (inside ^ (byte == b'"' && !escaped), inside && byte == b'\\' && !escaped)
    });
    if in_string {
        let quoted = serde_json::Value::from(value).to_string();
        Ok(quoted[1..quoted.len() - 1].to_owned())
    } else if serde_json::from_str::<IgnoredAny>(value).is_ok() {
        Ok(value.to_owned())
    } else {
        Err("stands outside quotes in a JSON body but is not a JSON value; put the placeholder between quotes")
    }
}
