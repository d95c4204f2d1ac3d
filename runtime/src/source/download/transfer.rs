//! The bytes of one version of a file, over as many connections as it takes.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes};
use crc32fast::Hasher;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Method, Response, StatusCode};

use super::edition::{Edition, stated_range, stated_size};
use crate::Result;
use crate::http::{Client, Fault, Request, header_text};

/// A jump this short is cheaper to read through than to ask for.
const SHORT_JUMP: u64 = 64 << 10;
/// What is asked for when a reader goes past the end it named. Each further request asks for twice as much.
const FIRST_FOLLOW_UP: u64 = 16 << 10;

pub(super) struct Transfer {
    client: Arc<Client>,
    request: Request,
    edition: Edition,
    /// The server has offered or served ranges.
    offers_ranges: bool,
    /// It has answered a `Range` with something other than was asked, and is not asked again.
    botches_ranges: bool,
    body: Option<Body>,
    /// The bytes given out since the last jump. Its end is the next byte to give.
    given: Range<u64>,
    /// Their checksum, to hold against the file when it is sent again.
    checksum: Hasher,
    /// Where the reader expects to stop, if it has said.
    wanted_end: Option<u64>,
    follow_up: u64,
    /// Since the last new byte.
    failures: u32,
}

/// One answer, being read.
struct Body {
    response: Response,
    /// The offset in the file of its next byte.
    at: u64,
    /// Where it has promised to end.
    end: Option<u64>,
    /// The checksum of what it has repeated of [`Transfer::given`].
    repeated: Hasher,
    brought_news: bool,
}

impl Body {
    fn new(response: Response, at: u64, end: Option<u64>) -> Self {
        Self { response, at, end, repeated: Hasher::new(), brought_news: false }
    }
}

impl Transfer {
    /// Makes the first request: a plain one, or one for the `first` bytes alone.
    pub async fn start(client: Arc<Client>, request: Request, first: Option<u64>) -> Result<Self> {
        let mut first = first.filter(|_| request.method == Method::GET).map(|first| first.max(1));
        let (mut failures, mut waited) = (0, false);
        let (edition, body) = loop {
            let range = first.map(|end| range_headers(0, Some(end), None)).unwrap_or_default();
            let response = match client.fetch(&request, &range).await {
                Ok(response) => response,
                Err(fault) => {
                    client.back_off(&mut failures, fault).await?;
                    continue;
                }
            };
            let edition = Edition::of(&response)?;
            match (response.status(), stated_range(&response)) {
                (StatusCode::PARTIAL_CONTENT, Some(Range { start: 0, end }))
                    if edition.strong_validator().is_some() =>
                {
                    break (edition, Body::new(response, 0, Some(end)));
                }
                // A shard that starts a second later will be able to jump, and all must find the same.
                (StatusCode::PARTIAL_CONTENT, _) if edition.is_too_fresh() && !waited => {
                    waited = true;
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
                // An empty file, or pieces that could not be proved to be of one version.
                (StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE, _) => first = None,
                _ => {
                    let end = edition.size;
                    break (edition, Body::new(response, 0, end));
                }
            }
        };
        let offered = header_text(body.response.headers(), header::ACCEPT_RANGES) == Some("bytes");
        let served = body.response.status() == StatusCode::PARTIAL_CONTENT;
        Ok(Self {
            offers_ranges: served || (offered && first.is_none()),
            botches_ranges: false,
            client,
            request,
            edition,
            body: Some(body),
            given: 0..0,
            checksum: Hasher::new(),
            wanted_end: first.filter(|_| served),
            follow_up: FIRST_FOLLOW_UP,
            failures,
        })
    }

    pub fn edition(&self) -> &Edition {
        &self.edition
    }

    pub fn position(&self) -> u64 {
        self.given.end
    }

    pub fn can_jump(&self) -> bool {
        self.offers_ranges && self.edition.size.is_some() && self.if_range().is_some()
    }

    /// The validator under which a range may be asked for.
    fn if_range(&self) -> Option<&str> {
        self.edition.strong_validator().filter(|_| self.request.method == Method::GET && !self.botches_ranges)
    }

    /// Makes `wanted.start` the next byte.
    pub fn aim(&mut self, wanted: Range<u64>) {
        (self.wanted_end, self.follow_up) = (Some(wanted.end), FIRST_FOLLOW_UP);
        if wanted.start == self.position() {
            return;
        }
        (self.given, self.checksum) = (wanted.start..wanted.start, Hasher::new());
        let reach = if self.can_jump() { SHORT_JUMP } else { u64::MAX };
        self.body = self.body.take().filter(|body| {
            wanted.start.checked_sub(body.at).is_some_and(|gap| gap <= reach)
                && body.end.is_none_or(|end| wanted.start < end)
        });
        if let Some(body) = &mut self.body {
            body.repeated.reset();
        }
    }

    /// The next bytes, or none at the end of the file.
    pub async fn next(&mut self) -> Result<Bytes> {
        loop {
            match self.step().await {
                Ok(Some(bytes)) => return Ok(bytes),
                Ok(None) => {}
                Err(fault) => {
                    self.body = None;
                    let waited = self.client.back_off(&mut self.failures, fault).await;
                    waited.map_err(|error| {
                        error.within(format_args!("the download broke at byte {}", self.position()))
                    })?;
                }
            }
        }
    }

    /// Makes one request or reads one chunk, and gives what there is to give.
    async fn step(&mut self) -> Result<Option<Bytes>, Fault> {
        let Some(body) = &mut self.body else {
            if self.edition.size.is_some_and(|size| self.position() >= size) {
                return Ok(Some(Bytes::new()));
            }
            return self.reconnect().await.map(|()| None);
        };
        let Some(mut chunk) = self.client.chunk(&mut body.response).await? else {
            return self.end_body().map(|()| None);
        };
        let start = body.at;
        body.at += chunk.len() as u64;
        if body.end.is_some_and(|end| body.at > end) {
            return Err(changed("size"));
        }
        if start < self.given.end {
            let within = |offset: u64| (offset.clamp(start, body.at) - start) as usize;
            body.repeated.update(&chunk[within(self.given.start)..within(self.given.end)]);
            chunk.advance(within(self.given.end));
            if body.at >= self.given.end && body.repeated.clone().finalize() != self.checksum.clone().finalize() {
                return Err(changed("content"));
            }
        }
        if chunk.is_empty() {
            return Ok(None);
        }
        self.checksum.update(&chunk);
        (self.given.end, self.failures, body.brought_news) = (body.at, 0, true);
        Ok(Some(chunk))
    }

    fn end_body(&mut self) -> Result<(), Fault> {
        let Some(body) = self.body.take() else { return Ok(()) };
        // With neither a length nor chunks, a body that is cut off looks like one that is complete.
        let chunked = body.response.headers().contains_key(header::TRANSFER_ENCODING);
        match body.end {
            Some(end) if body.at == end => {}
            None if chunked && body.at < self.position() => return Err(changed("size")),
            None if body.at >= self.position() => {
                let can_ask_for_more = self.offers_ranges && self.if_range().is_some();
                if chunked || !body.brought_news || !can_ask_for_more {
                    self.edition.size = Some(body.at);
                }
            }
            _ => return Err(Fault::broken("the answer ended early")),
        }
        Ok(())
    }

    /// Asks for the bytes from the current position on.
    async fn reconnect(&mut self) -> Result<(), Fault> {
        let position = self.position();
        if self.wanted_end.is_some_and(|end| end <= position) {
            self.wanted_end = Some(position.saturating_add(self.follow_up));
            self.follow_up = self.follow_up.saturating_mul(2);
        }
        let end = self.wanted_end.zip(self.edition.size).map(|(end, size)| end.min(size));
        let range = self.if_range().map(|validator| range_headers(position, end, Some(validator))).unwrap_or_default();
        let response = self.client.fetch(&self.request, &range).await?;
        if response.status() == StatusCode::RANGE_NOT_SATISFIABLE {
            match (self.edition.size, stated_size(response.headers())) {
                (None, Some(size)) if size == position => self.edition.size = Some(size),
                _ => self.botches_ranges = true,
            }
            return Ok(());
        }
        let later = Edition::of(&response)?;
        let (comparable, partial) =
            (self.edition.is_comparable(&later), response.status() == StatusCode::PARTIAL_CONTENT);
        let stated = stated_range(&response).filter(|stated| stated.start == position);
        if partial && !(comparable && stated.is_some()) {
            self.botches_ranges = true;
            return Ok(());
        }
        if let Some(difference) = self.edition.difference(&later) {
            return Err(changed(difference));
        }
        // The checksum speaks only for what was given since the last jump.
        if !comparable && self.given.start > 0 {
            return Err(changed("ETag or date"));
        }
        self.edition.size = self.edition.size.or(later.size);
        self.body = Some(match stated.filter(|_| partial) {
            Some(stated) => Body::new(response, stated.start, Some(stated.end)),
            None if self.edition.size.is_some_and(|size| size < self.given.end) => return Err(changed("size")),
            None => Body::new(response, 0, self.edition.size),
        });
        Ok(())
    }
}

fn range_headers(start: u64, end: Option<u64>, validator: Option<&str>) -> HeaderMap {
    let range = format!("bytes={start}-{}", end.map(|end| (end - 1).to_string()).unwrap_or_default());
    let headers = [(header::RANGE, Some(range.as_str())), (header::IF_RANGE, validator)];
    headers.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::try_from(value?).ok()?))).collect()
}

fn changed(what: &str) -> Fault {
    Fault::fatal(format!(
        "the file has changed on the server (its {what} differs), and two versions are never joined; \
         run again when it is no longer being written"
    ))
}
