//! Fetching one page whole, and telling what it holds.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::sync::Mutex;

use reqwest::header::{self, HeaderMap};
use url::Url;

use super::codes::SeenCodes;
use crate::format::json::path::{Segment, find, opens_hollow, spell};
use crate::http::{Client, Fault, Request, is_html, masked, reports_failure, text_of};
use crate::source::Part;
use crate::{Error, Result, lock};

pub(super) struct Pager {
    pub client: Client,
    data_path: &'static [Segment],
    codes: Mutex<SeenCodes>,
}

/// What a page has at `dataPath`, when that is not empty.
#[derive(Clone, Copy)]
pub(super) struct Records {
    fingerprint: u64,
    /// Stands in for the page's ETag, which also changes with what surrounds the records, such as a request's id.
    checksum: Option<u32>,
    pub is_list: bool,
}

pub(super) struct Page {
    pub name: String,
    /// Where it came from, after redirects.
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Pager {
    pub fn new(client: Client, data_path: &'static [Segment]) -> Self {
        Self { client, data_path, codes: Mutex::default() }
    }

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
        let response = self.client.fetch(request, &HeaderMap::new()).await?;
        let (url, answer) = (response.url().clone(), self.client.read_whole(response).await?);
        // Such a page has no records, and would pass for the last.
        if !self.data_path.is_empty() && reports_failure(&text_of(&answer.body)) {
            return Err(Fault::fatal(format!("{}; its body reports a failure", self.client.describe(&url, &answer))));
        }
        Ok(Page { name: name.to_owned(), url, headers: answer.headers, body: answer.body })
    }

    /// The page's records, or `None` if it has none.
    pub fn records(&self, page: &Page) -> Result<Option<Records>> {
        let text = text_of(&page.body);
        if text.trim().is_empty() {
            return Ok(None);
        }
        match page.find(&text, self.data_path)? {
            Some(json) if json == "null" || opens_hollow(json) => {
                lock(&self.codes).judge_empty(&text, json.starts_with('['), self.suspected(page)).map(|()| None)
            }
            Some(json) => {
                lock(&self.codes).note_sound(&text)?;
                let checksum = page.headers.contains_key(header::ETAG).then(|| crc32fast::hash(json.as_bytes()));
                Ok(Some(Records { fingerprint: fingerprint(json), checksum, is_list: json.starts_with('[') }))
            }
            // Some servers answer a page past the last with `{}`, which has nothing at any `dataPath`.
            None if opens_hollow(&text) => Ok(None),
            // An error dressed as a 200 looks like this, and must not end the job as a success.
            None => Err(page.error(format_args!(
                "nothing is at dataPath `{}`, not even an empty list; check it against the answer: {}",
                spell(self.data_path),
                self.client.excerpt(&page.body)
            ))),
        }
    }

    fn suspected(&self, page: &Page) -> Error {
        page.error(format_args!(
            "it has no records, and its status suggests a failure: {}; mend that and run again or, if this is how the \
             API marks its end, stop before it with endIndex",
            self.client.excerpt(&page.body)
        ))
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

    /// A page with no `records` is given as no text at all, so that nothing later judges it again.
    pub fn into_part(self, records: Option<Records>) -> Part {
        let body = if records.is_some() { self.body } else { Vec::new() };
        let checksum = records.and_then(|records| records.checksum).unwrap_or_default();
        Part {
            version: self.headers.contains_key(header::ETAG).then(|| checksum.to_string()),
            size: Some(body.len() as u64),
            labelled_html: is_html(&self.headers),
            ..Part::plain(self.name, Box::new(Cursor::new(body)))
        }
    }
}

pub(super) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The pages read so far. A server that ignores the paging parameter would otherwise be read for ever.
#[derive(Default)]
pub(super) struct Seen(HashSet<u64>);

impl Seen {
    /// Whether two pages have differed, which shows that the server heeds the parameter.
    pub fn is_varied(&self) -> bool {
        self.0.len() > 1
    }

    pub fn admit(&mut self, page: &Page, records: Records, advice: &str) -> Result<()> {
        if self.0.insert(records.fingerprint) {
            Ok(())
        } else {
            Err(page.error(format_args!("this page repeats an earlier one; {advice}")))
        }
    }
}
