//! Fetching one page whole, and telling what it holds.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;

use reqwest::header::{self, HeaderMap};
use url::Url;

use crate::http::{
    Client, Fault, Request, Segment, find, header_text, is_html, masked, reports_failure, spell, text_of,
};
use crate::source::{Part, Stream};
use crate::{Error, Result};

pub(super) struct Pager {
    pub client: Client,
    pub data_path: &'static [Segment],
}

pub(super) struct Page {
    pub name: String,
    /// Where it came from, after redirects.
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Pager {
    /// Fetches a page, again if need be. `label` tells it from the others, whose masked URLs are the same.
    pub async fn fetch(&self, request: &Request, label: &str) -> Result<Page> {
        let name = self.client.masker.mask(&format!("{} ({label})", masked(&request.url)));
        let mut failures = 0;
        loop {
            match self.attempt(request, &name).await {
                Ok(page) => return Ok(page),
                Err(fault) => self.client.back_off(&mut failures, fault).await.map_err(|error| error.within(&name))?,
            }
        }
    }

    async fn attempt(&self, request: &Request, name: &str) -> Result<Page, Fault> {
        let mut response = self.client.fetch(request, &HeaderMap::new()).await?;
        let body = self.client.body(&mut response, |_| false).await?;
        // Such a page has no records, and would pass for the last.
        if !self.data_path.is_empty() && reports_failure(&text_of(&body)) {
            return Err(Fault::fatal(format!(
                "{}; its body reports a failure",
                self.client.describe(&response, &body)
            )));
        }
        let headers = std::mem::take(response.headers_mut());
        Ok(Page { name: name.to_owned(), url: response.url().clone(), headers, body })
    }

    /// A fingerprint of the page's records, or `None` if it has none.
    pub fn records(&self, page: &Page) -> Result<Option<u64>> {
        let text = text_of(&page.body);
        if text.trim().is_empty() {
            return Ok(None);
        }
        match page.find(&text, self.data_path)? {
            Some("null") => Ok(None),
            Some(json) if is_hollow(json) => Ok(None),
            Some(json) => Ok(Some(fingerprint(json))),
            None if is_hollow(&text) => Ok(None),
            // An error dressed as a 200 looks like this, and must not end the job as a success.
            None => Err(page.error(format_args!(
                "nothing is at dataPath `{}`, not even an empty list; check it against the answer: {}",
                spell(self.data_path),
                self.client.excerpt(&page.body)
            ))),
        }
    }
}

impl Page {
    /// The JSON text at `path` in `text`, which is this page's body.
    pub fn find<'a>(&self, text: &'a str, path: &[Segment]) -> Result<Option<&'a str>> {
        find(text, path).map_err(|error| {
            let what = if is_html(&self.headers) { "an HTML page, not JSON" } else { "not valid JSON" };
            self.error(format_args!("the answer is {what}: {error}; check the address and the credentials"))
        })
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::failed(format!("{}: {message}", self.name))
    }

    pub fn into_part(mut self) -> Part {
        // Some servers answer a page past the last with `{}`, which has nothing at any `dataPath`.
        if self.body.len() < 64 && is_hollow(&text_of(&self.body)) {
            self.body.clear();
        }
        Part {
            version: header_text(&self.headers, header::ETAG).map(str::to_owned),
            size: Some(self.body.len() as u64),
            content_gzip: false,
            labelled_html: is_html(&self.headers),
            name: self.name,
            stream: Box::new(PageStream(Cursor::new(self.body))),
        }
    }
}

fn is_hollow(json: &str) -> bool {
    json.trim().strip_prefix(['[', '{']).is_some_and(|rest| matches!(rest.trim(), "]" | "}"))
}

struct PageStream(Cursor<Vec<u8>>);

impl std::io::Read for PageStream {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Stream for PageStream {}

pub(super) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The pages read so far. A server that ignores the paging parameter would otherwise be read for ever.
#[derive(Default)]
pub(super) struct Seen(HashSet<u64>);

impl Seen {
    pub fn admit(&mut self, page: &Page, records: u64, advice: &str) -> Result<()> {
        if self.0.insert(records) {
            Ok(())
        } else {
            Err(page.error(format_args!("this page repeats an earlier one; {advice}")))
        }
    }
}
