//! Pages that each point to the next, by a cursor or a link.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::runtime::Runtime;

use super::link::next_link;
use super::page::{Page, Pager, Seen, fingerprint};
use crate::Result;
use crate::format::json::path::{Segment, scalar_text, spell};
use crate::http::{Request, new_runtime, text_of};
use crate::source::{Layout, Part, Source};

/// A filter may leave some pages empty, but a feed that only ever hands out new cursors has no end.
const MOST_EMPTY_PAGES: usize = 1000;

pub(super) enum Pointer {
    Cursor { path: &'static [Segment], param: String },
    Link,
}

pub(super) struct Chained {
    pager: Arc<Pager>,
    pointer: Pointer,
    first: Request,
    /// The request for page `index`; `None` past the last. An error waits here until the page before is read.
    next: Result<Option<Request>>,
    index: usize,
    requests: HashSet<u64>,
    seen: Seen,
    empty_in_a_row: usize,
    runtime: Runtime,
}

impl Chained {
    pub fn new(pager: Arc<Pager>, first: Request, pointer: Pointer) -> Result<Self> {
        if let Pointer::Cursor { param, .. } = &pointer
            && !param.is_empty()
        {
            first.with_parameter(param, "0")?;
        }
        Ok(Self {
            pager,
            pointer,
            next: Ok(Some(first.clone())),
            requests: HashSet::from([request_print(&first)]),
            first,
            index: 0,
            seen: Seen::default(),
            empty_in_a_row: 0,
            runtime: new_runtime()?,
        })
    }

    fn advance(&mut self) -> Result<Option<Part>> {
        let Some(request) = self.next.clone()? else { return Ok(None) };
        let page = self.runtime.block_on(self.pager.fetch(&request, &format!("page {}", self.index + 1)))?;
        let advice = match self.pointer {
            Pointer::Cursor { .. } => "check that cursorPath and cursorParam are the names this API uses",
            Pointer::Link => "the server's Link headers go round in a circle",
        };
        let records = self.pager.records(&page)?;
        if let Some(records) = records {
            self.seen.admit(&page, records, advice)?;
        }
        self.empty_in_a_row = if records.is_some() { 0 } else { self.empty_in_a_row + 1 };
        self.next = match self.follow(&request, &page)? {
            // Some APIs mark their end with an empty page that points to itself.
            Some(next) if records.is_none() && request_print(&next) == request_print(&request) => Ok(None),
            Some(next) if !self.requests.insert(request_print(&next)) => {
                Err(page.error(format_args!("the next page repeats an earlier one; {advice}")))
            }
            Some(_) if self.empty_in_a_row >= MOST_EMPTY_PAGES => {
                Err(page.error(format_args!("{MOST_EMPTY_PAGES} pages in a row were empty; {advice}")))
            }
            next => Ok(next),
        };
        self.index += 1;
        Ok(Some(page.into_part(records)))
    }

    /// The request that `page`, the answer to `request`, points to.
    fn follow(&self, request: &Request, page: &Page) -> Result<Option<Request>> {
        let go_to = |reference: &str| {
            let next = request.moved(&page.url, reference, &self.pager.client.masker);
            next.map_err(|error| page.error(format_args!("cannot follow its link to the next page: {error}")))
        };
        let Pointer::Cursor { path, param } = &self.pointer else {
            return next_link(&page.headers).map(|link| go_to(&link)).transpose();
        };
        let text = text_of(&page.body);
        match if text.trim().is_empty() { None } else { page.find(&text, path)? } {
            None | Some("null" | "false" | "\"\"") => Ok(None),
            Some("true") => {
                Err(page.error(format_args!("cursorPath `{}` holds `true`; point it at the cursor", spell(path))))
            }
            Some(json) if param.is_empty() => go_to(&scalar_text(json)).map(Some),
            Some(json) => self.first.with_parameter(param, json).map(Some),
        }
    }
}

fn request_print(request: &Request) -> u64 {
    fingerprint((&request.url, &request.body))
}

impl Source for Chained {
    fn identity(&self) -> String {
        let pointer = match &self.pointer {
            Pointer::Cursor { path, param } => format!("cursor {} to {param}", spell(path)),
            Pointer::Link => "link".to_owned(),
        };
        format!("{}\n{pointer}", self.first.identity(&self.pager.client.masker))
    }

    fn layout(&self) -> Layout {
        Layout::Sequence(match self.pointer {
            Pointer::Cursor { .. } => "cursor paging",
            Pointer::Link => "paging by Link header",
        })
    }

    fn open(&mut self, index: usize, _first: Option<u64>) -> Result<Option<Part>> {
        // The only way to a page is through all those before it.
        while let Some(part) = self.advance()? {
            if self.index > index {
                return Ok(Some(part));
            }
        }
        Ok(None)
    }
}
