//! The httpfile reader: files over HTTP, which go on at the exact byte when a connection breaks.

mod edition;
mod transfer;

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use reqwest::header;
use tokio::runtime::Runtime;

use self::transfer::Transfer;
use super::{Context, Layout, Part, Reader, Source, Stream};
use crate::http::{Client, Endpoint, Method, Request, Role, masked, new_runtime};
use crate::stop::Stop;
use crate::{Error, Result};

/// The httpfile reader's settings.
#[derive(Clone, Copy)]
pub struct HttpFile {
    /// Its `query` counts only with GET and its `body` only with POST or PUT, as in DataWorks.
    pub endpoint: Endpoint,
    /// Templates: each follows the data source's `urlPrefix`, or is a whole URL. With none, the endpoint's `url`.
    pub file_names: &'static [&'static str],
}

impl HttpFile {
    pub const DEFAULT: Self = Self { endpoint: Endpoint::DEFAULT, file_names: &[] };
}

impl Reader for HttpFile {
    fn prepare(&self, context: &Context) -> Result<Box<dyn Source>> {
        let query = if self.endpoint.method == Method::Get { self.endpoint.query } else { "" };
        let names = if self.file_names.is_empty() { &[self.endpoint.url] } else { self.file_names };
        let request = |&url| Endpoint { url, query, ..self.endpoint }.request(Role::File, &context.params);
        let requests = names.iter().map(request).collect::<Result<_>>()?;
        Downloads::boxed(Client::new(&self.endpoint, Role::File, context, Stop::default())?, requests)
    }
}

/// A row of requests, each answer streamed as one part.
pub(super) struct Downloads {
    client: Arc<Client>,
    requests: Vec<Request>,
    /// Runs only inside a read, on the reading thread: no bytes cross threads, and a slow writer is not idle time.
    runtime: Arc<Runtime>,
}

impl Downloads {
    pub fn boxed(client: Client, requests: Vec<Request>) -> Result<Box<dyn Source>> {
        if requests.iter().any(|request| request.headers.contains_key(header::RANGE)) {
            return Err(Error::usage("remove the Range header: jobc reads whole files, and sets it itself to resume"));
        }
        Ok(Box::new(Self { client: Arc::new(client), requests, runtime: Arc::new(new_runtime()?) }))
    }
}

impl Source for Downloads {
    fn identity(&self) -> String {
        self.requests.iter().map(|request| request.identity(&self.client.masker) + "\n").collect()
    }

    fn layout(&self) -> Layout {
        Layout::Files(self.requests.len())
    }

    fn open(&mut self, index: usize, first: Option<u64>) -> Result<Option<Part>> {
        let Some(request) = self.requests.get(index) else { return Ok(None) };
        let name = self.client.masker.mask(&masked(&request.url));
        let transfer = self.runtime.block_on(Transfer::start(self.client.clone(), request.clone(), first));
        let transfer = transfer.map_err(|error| error.within(&name))?;
        let edition = transfer.edition();
        Ok(Some(Part {
            name: name.clone(),
            version: edition.version(),
            size: edition.size,
            content_gzip: edition.gzip,
            labelled_html: edition.html,
            stream: Box::new(Download { name, transfer, unread: Bytes::new(), runtime: self.runtime.clone() }),
        }))
    }
}

struct Download {
    name: String,
    transfer: Transfer,
    /// The last bytes that the transfer gave.
    unread: Bytes,
    runtime: Arc<Runtime>,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() && !buffer.is_empty() {
            // Once nothing refers to the connection's buffer, it is filled again and not allocated anew.
            self.unread = Bytes::new();
            self.unread = self.runtime.block_on(self.transfer.next()).map_err(|error| error.within(&self.name))?;
        }
        let length = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}

impl Stream for Download {
    fn can_jump(&self) -> bool {
        self.transfer.can_jump()
    }

    fn jump(&mut self, wanted: Range<u64>) -> Result<()> {
        let fetched = self.transfer.position();
        match fetched.checked_sub(wanted.start).filter(|&kept| kept <= self.unread.len() as u64) {
            Some(kept) => {
                self.unread.advance(self.unread.len() - kept as usize);
                self.transfer.aim(fetched..wanted.end);
            }
            None => {
                self.unread.clear();
                self.transfer.aim(wanted);
            }
        }
        Ok(())
    }
}
