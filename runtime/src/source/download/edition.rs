//! What an answer's headers say about which file it holds, and which bytes of it.

use std::ops::Range;

use reqwest::header::{self, HeaderMap};
use reqwest::{Response, StatusCode};

use crate::Result;
use crate::http::{header_text, is_gzip, is_html};

/// One version of a file.
pub(super) struct Edition {
    etag: Option<String>,
    modified: Option<String>,
    /// `modified` lay in the past by the server's own clock, so a later change would have another date.
    settled: bool,
    pub size: Option<u64>,
    pub gzip: bool,
    pub html: bool,
}

impl Edition {
    pub fn of(response: &Response) -> Result<Self> {
        let headers = response.headers();
        let text = |name| header_text(headers, name).filter(|text| !text.is_empty());
        let date = |name| httpdate::parse_http_date(text(name)?).ok();
        let partial = response.status() == StatusCode::PARTIAL_CONTENT;
        Ok(Self {
            etag: text(header::ETAG).map(str::to_owned),
            modified: text(header::LAST_MODIFIED).map(str::to_owned),
            settled: date(header::LAST_MODIFIED).zip(date(header::DATE)).is_some_and(|(then, now)| then < now),
            size: if partial { stated_size(headers) } else { response.content_length() },
            gzip: is_gzip(headers)?,
            html: is_html(headers),
        })
    }

    pub fn version(&self) -> Option<String> {
        self.etag.clone().or_else(|| Some(format!("{} bytes, {}", self.size?, self.modified.as_ref()?)))
    }

    /// What `If-Range` may carry: only a strong validator promises the same bytes (RFC 9110, section 13.1.5).
    pub fn strong_validator(&self) -> Option<&str> {
        match &self.etag {
            Some(etag) => Some(etag.as_str()).filter(|etag| !etag.starts_with("W/")),
            None => self.modified.as_deref().filter(|_| self.settled),
        }
    }

    /// It has only a date to go by, and that is of this very second.
    pub fn is_too_fresh(&self) -> bool {
        self.etag.is_none() && self.modified.is_some() && !self.settled
    }

    /// The header in which a later answer shows another version.
    pub fn difference(&self, later: &Self) -> Option<&'static str> {
        let opaque = |edition: &Self| edition.etag.as_ref().map(|etag| etag.trim_start_matches("W/").to_owned());
        match differs(&opaque(self), &opaque(later)) {
            Some(true) => Some("ETag"),
            // Mirrors of one file agree on its ETag, but not on its date.
            None if differs(&self.modified, &later.modified) == Some(true) => Some("Last-Modified date"),
            _ if self.gzip != later.gzip => Some("Content-Encoding"),
            _ => (differs(&self.size, &later.size) == Some(true)).then_some("size"),
        }
    }

    /// Whether a later answer has the kind of validator that this one goes by, and so would show a change.
    pub fn is_comparable(&self, later: &Self) -> bool {
        if self.etag.is_some() { later.etag.is_some() } else { later.modified.is_some() }
    }
}

fn differs<T: PartialEq>(first: &Option<T>, second: &Option<T>) -> Option<bool> {
    Some(first.as_ref()? != second.as_ref()?)
}

/// The two sides of the `/` in `Content-Range: bytes 0-9/100`.
fn content_range(headers: &HeaderMap) -> Option<(&str, &str)> {
    header_text(headers, header::CONTENT_RANGE)?.strip_prefix("bytes")?.trim_start_matches([' ', '=']).split_once('/')
}

/// The whole file's size, from a 206 or a 416.
pub(super) fn stated_size(headers: &HeaderMap) -> Option<u64> {
    content_range(headers)?.1.parse().ok()
}

/// The bytes that a 206 holds, if its headers agree with each other.
pub(super) fn stated_range(response: &Response) -> Option<Range<u64>> {
    let (first, last) = content_range(response.headers())?.0.split_once('-')?;
    let (start, end) = (first.parse().ok()?, last.parse::<u64>().ok()?.checked_add(1)?);
    let fits = start < end && end <= stated_size(response.headers())?;
    (fits && response.content_length().is_none_or(|length| length == end - start)).then_some(start..end)
}
