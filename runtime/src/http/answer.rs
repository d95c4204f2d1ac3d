//! Reading answers within bounds, and telling people what they said.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use reqwest::Response;
use reqwest::header::{self, AsHeaderName, HeaderMap};

use super::pacing::retry_after;
use super::verdict::leaves_outcome_unknown;
use super::{Client, Fault, Request, masked};
use crate::{Error, Result};

/// The most that is read of a body that must be understood.
const LARGEST_BODY: usize = 64 << 20;
/// The most that is read of a body that is only shown. Reading a short one to its end keeps the connection.
const LARGEST_SHOWN: usize = 64 << 10;
const EXCERPT_CHARS: usize = 500;

pub(crate) fn header_text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok().map(str::trim)
}

pub(crate) fn is_html(headers: &HeaderMap) -> bool {
    header_text(headers, header::CONTENT_TYPE).is_some_and(|label| label.to_ascii_lowercase().starts_with("text/html"))
}

/// Whether the body comes under `Content-Encoding: gzip`. Any other encoding is an error.
pub(crate) fn is_gzip(headers: &HeaderMap) -> Result<bool> {
    if !headers.contains_key(header::CONTENT_ENCODING) {
        return Ok(false);
    }
    let labels = headers.get_all(header::CONTENT_ENCODING).iter();
    let labels: Vec<_> = labels.map(|label| String::from_utf8_lossy(label.as_bytes()).to_lowercase()).collect();
    // Object stores repeat whatever the uploader put here, which is often a character set.
    let is_coding = |label: &&str| !matches!(*label, "" | "identity" | "none" | "binary" | "utf-8" | "utf8");
    match labels.iter().flat_map(|label| label.split(',')).map(str::trim).filter(is_coding).collect::<Vec<_>>()[..] {
        [] => Ok(false),
        ["gzip" | "x-gzip"] => Ok(true),
        ref others => Err(Error::failed(format!(
            "the answer has Content-Encoding `{}`, and only gzip can be decoded; send `Accept-Encoding: identity`",
            others.join(", ")
        ))),
    }
}

/// A body as text to search: without a BOM, and with what is not UTF-8 replaced.
pub(crate) fn text_of(body: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
}

impl Client {
    /// The whole body, decoded. Reading stops early once `enough` says so of the bytes so far.
    pub(crate) async fn body(&self, response: &mut Response, enough: fn(&[u8]) -> bool) -> Result<Vec<u8>, Fault> {
        let too_large = || {
            Fault::fatal(format!("the answer is over the limit of {} MiB; ask for less at a time", LARGEST_BODY >> 20))
        };
        let gzip = is_gzip(response.headers())?;
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk(response).await? {
            if body.len() + chunk.len() > LARGEST_BODY {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
            if !gzip && enough(&body) {
                break;
            }
        }
        if !gzip || body.is_empty() {
            return Ok(body);
        }
        let mut decoded = Vec::new();
        match MultiGzDecoder::new(&body[..]).take(LARGEST_BODY as u64 + 1).read_to_end(&mut decoded) {
            Ok(length) if length > LARGEST_BODY => Err(too_large()),
            Ok(_) => Ok(decoded),
            Err(error) => Err(Fault::broken(format!("the answer's gzip is damaged: {error}"))),
        }
    }

    /// Sends a request and reads its answer.
    pub(super) async fn exchange(&self, request: Request) -> Result<(Response, Vec<u8>), Fault> {
        self.read_answer(self.send(request).await?).await
    }

    /// A 2xx is read whole if it may be JSON, since it may report a failure.
    pub(super) async fn read_answer(&self, mut response: Response) -> Result<(Response, Vec<u8>), Fault> {
        let not_json =
            |body: &[u8]| body.len() > LARGEST_SHOWN && !text_of(&body[..1024]).trim_start().starts_with(['{', '[']);
        let body = if response.status().is_success() {
            self.body(&mut response, not_json).await?
        } else {
            self.complaint(&mut response).await
        };
        Ok((response, body))
    }

    /// The start of the body of an answer whose status says it all, or nothing if that cannot be read.
    pub(super) async fn complaint(&self, response: &mut Response) -> Vec<u8> {
        self.body(response, |body| body.len() > LARGEST_SHOWN).await.unwrap_or_default()
    }

    /// The status, the `Location` and the start of the body, on one line and with no secret.
    pub(crate) fn describe(&self, response: &Response, body: &[u8]) -> String {
        let mut text = format!("HTTP {}", response.status().as_u16());
        text.extend(response.status().canonical_reason().map(|reason| format!(" {reason}")));
        let location = header_text(response.headers(), header::LOCATION).and_then(|to| response.url().join(to).ok());
        text.extend(location.map(|location| format!(" (Location: {})", masked(&location))));
        let excerpt = self.excerpt(body);
        if excerpt.is_empty() { text } else { format!("{text}: {excerpt}") }
    }

    /// The start of a body on one line. It is masked before it is cut, or half a secret could stay.
    pub(crate) fn excerpt(&self, body: &[u8]) -> String {
        let body = self.masker.mask(&text_of(&body[..body.len().min(LARGEST_SHOWN)]));
        let words = body.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let mut chars = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
        let mut text: String = chars.by_ref().take(EXCERPT_CHARS).collect();
        text.extend(chars.next().map(|_| '…'));
        text
    }

    /// The fault for an answer that is worth another attempt.
    pub(super) fn passing(&self, response: &Response, body: &[u8]) -> Fault {
        Fault::Passing {
            reason: self.describe(response, body),
            wait: retry_after(response.headers()),
            outcome_unknown: leaves_outcome_unknown(response.status()),
        }
    }
}
