//! Reading answers within bounds, and telling people what they said.

use std::borrow::Cow;
use std::future::poll_fn;
use std::io::Read;
use std::pin::{Pin, pin};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use hyper::body::Body;
use hyper::http::response::Parts;
use reqwest::header::{self, AsHeaderName, HeaderMap};
use reqwest::{Response, StatusCode};
use url::Url;

use super::pacing::retry_after;
use super::verdict::leaves_outcome_unknown;
use super::{Client, Fault, Request, Role, masked};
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

pub(crate) struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Decoded, and not always whole.
    pub body: Vec<u8>,
}

/// A body as reqwest gives it, or as a direct line does.
pub(crate) trait Incoming: Body<Data = Bytes, Error: Into<Fault>> + Unpin {}

impl<B: Body<Data = Bytes, Error: Into<Fault>> + Unpin> Incoming for B {}

impl Client {
    /// Sends a request and reads its answer.
    pub(super) async fn exchange(&self, request: Request) -> Result<Answer, Fault> {
        self.read_answer(hyper::Response::from(self.send(request).await?)).await
    }

    /// A 2xx is read whole if it may be JSON, since it may report a failure. Any other status says it all, so its
    /// body's start is enough, or nothing if that cannot be read.
    pub(super) async fn read_answer(&self, response: hyper::Response<impl Incoming>) -> Result<Answer, Fault> {
        let (Parts { status, headers, .. }, body) = response.into_parts();
        let enough = |body: &[u8]| {
            body.len() > LARGEST_SHOWN
                && !(status.is_success() && text_of(&body[..1024]).trim_start().starts_with(['{', '[']))
        };
        let body = self.read_body(&headers, body, enough).await;
        Ok(Answer { status, headers, body: if status.is_success() { body? } else { body.unwrap_or_default() } })
    }

    pub(crate) async fn read_whole(&self, response: Response) -> Result<Answer, Fault> {
        let (Parts { status, headers, .. }, body) = hyper::Response::from(response).into_parts();
        Ok(Answer { status, body: self.read_body(&headers, body, |_| false).await?, headers })
    }

    /// Reading stops early once `enough` says so of the bytes so far.
    async fn read_body(
        &self,
        headers: &HeaderMap,
        mut incoming: impl Incoming,
        enough: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<u8>, Fault> {
        let too_large = || {
            Fault::fatal(format!("the answer is over the limit of {} MiB; ask for less at a time", LARGEST_BODY >> 20))
        };
        let gzip = is_gzip(headers)?;
        let mut body = Vec::new();
        while !incoming.is_end_stream() && (gzip || !enough(&body)) {
            let next = poll_fn(|context| Pin::new(&mut incoming).poll_frame(context).map_err(Into::into));
            // The writer's limit is on the whole exchange, and is running already.
            let frame = if self.role == Role::Target { next.await } else { self.in_time(pin!(next)).await? };
            let Some(frame) = frame.transpose()? else { break };
            let chunk = frame.into_data().unwrap_or_default();
            if body.len() + chunk.len() > LARGEST_BODY {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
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

    /// The status, the `Location` and the start of the body of an answer from `url`, on one line and with no secret.
    pub(crate) fn describe(&self, url: &Url, answer: &Answer) -> String {
        let mut text = format!("HTTP {}", answer.status.as_u16());
        text.extend(answer.status.canonical_reason().map(|reason| format!(" {reason}")));
        let location = header_text(&answer.headers, header::LOCATION).and_then(|to| url.join(to).ok());
        text.extend(location.map(|location| format!(" (Location: {})", masked(&location))));
        let excerpt = self.excerpt(&answer.body);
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
    pub(super) fn passing(&self, url: &Url, answer: &Answer) -> Fault {
        Fault::Passing {
            reason: self.describe(url, answer),
            wait: retry_after(&answer.headers),
            outcome_unknown: leaves_outcome_unknown(answer.status),
        }
    }
}
