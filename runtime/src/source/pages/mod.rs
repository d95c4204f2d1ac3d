//! The restapi reader: one request, numbered pages, or pages that each point to the next.

mod chained;
mod codes;
mod link;
mod numbered;
mod page;

use std::sync::Arc;

use self::chained::{Chained, Pointer};
use self::numbered::{Numbered, Numbers};
use self::page::Pager;
use super::download::Downloads;
use super::{Context, Reader, Source};
use crate::Result;
use crate::format::json::path::Segment;
use crate::http::{Client, Endpoint, Role};
use crate::stop::Stop;

/// The restapi reader's settings.
#[derive(Clone, Copy)]
pub struct RestApi {
    /// `parameters` are its `query` with GET, and its `body` with POST.
    pub endpoint: Endpoint,
    /// Where a page's records are, which shows whether it is empty or a repeat.
    pub data_path: &'static [Segment],
    pub paging: Paging,
}

/// Each text is a template. A `param` is set in the query with GET, and otherwise in the body.
#[derive(Clone, Copy)]
pub enum Paging {
    Single,
    /// From `start` (1 by default) to `end` (by default, to before the first empty page), both included.
    Range {
        param: &'static str,
        start: &'static str,
        end: &'static str,
        step: &'static str,
    },
    /// Until the value at `path` is missing, null, false or empty. With no `param`, it is the next page's URL.
    Cursor {
        path: &'static [Segment],
        param: &'static str,
    },
    /// Until there is no `Link` header with `rel="next"`.
    Link,
}

impl RestApi {
    pub const DEFAULT: Self = Self { endpoint: Endpoint::DEFAULT, data_path: &[], paging: Paging::Single };
}

impl Reader for RestApi {
    fn prepare(&self, context: &Context) -> Result<Box<dyn Source>> {
        let params = &context.params;
        let request = self.endpoint.request(Role::Api, params)?;
        let client = Client::new(&self.endpoint, Role::Api, context, Stop::default())?;
        let pager = |client| Arc::new(Pager::new(client, self.data_path));
        Ok(match self.paging {
            Paging::Single => Downloads::boxed(client, vec![request])?,
            Paging::Range { param, start, end, step } => {
                let numbers = Numbers::new(params, param, start, end, step)?;
                Box::new(Numbered::new(pager(client), request, numbers, context.concurrent)?)
            }
            Paging::Cursor { path, param } => {
                Box::new(Chained::new(pager(client), request, Pointer::Cursor { path, param: params.text(param)? })?)
            }
            Paging::Link => Box::new(Chained::new(pager(client), request, Pointer::Link)?),
        })
    }
}
