//! Connections straight to the target. reqwest's pool and layers double the cost of a small request, and with
//! `oneData` that cost is the job's speed; so the writer goes through reqwest only when there is a proxy.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hyper::Uri;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{self, HeaderValue};
pub(super) use hyper::http::request::Parts as Head;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::proxy::matcher::Matcher;
use tower_service::Service;
use url::{Position, Url};

use super::{Answer, Client, Fault, Payload, Request};
use crate::{Error, Result, lock};

/// Routers forget a silent connection without telling either end.
const LONGEST_IDLE: Duration = Duration::from_secs(60);

pub(super) struct Lines {
    connector: HttpsConnector<HttpConnector>,
    connect_timeout: Duration,
    origin: Uri,
    host: HeaderValue,
    idle: Mutex<Vec<(Line, Instant)>>,
}

type Line = SendRequest<Payload>;

impl Lines {
    /// `None` when the environment names a proxy for `url`.
    pub fn to(url: &Url, tls: Arc<rustls::ClientConfig>, connect_timeout: Duration) -> Option<Self> {
        let origin = url.origin().ascii_serialization().parse().ok()?;
        let host = url[Position::BeforeHost..Position::AfterPort].parse().ok()?;
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let is_direct = Matcher::from_env().intercept(&origin).is_none();
        is_direct.then(|| Self { connector: (tcp, tls).into(), connect_timeout, origin, host, idle: Mutex::default() })
    }

    /// All of a request but its body, in the form that `exchange` takes.
    pub fn head(&self, request: Request) -> Result<Head> {
        let Request { method, url, mut headers, .. } = request;
        headers.entry(header::HOST).or_insert_with(|| self.host.clone());
        headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        // With this in its place and one to spare, a copy of the map need not grow.
        headers.insert(header::CONTENT_LENGTH, HeaderValue::from_static(""));
        headers.reserve(1);
        let target = url[Position::BeforePath..Position::AfterQuery].parse();
        let (mut head, ()) = hyper::Request::new(()).into_parts();
        head.uri = target.map_err(|error| Error::usage(format!("the request cannot be made: {error}")))?;
        (head.method, head.headers) = (method, headers);
        Ok(head)
    }

    pub async fn exchange(&self, client: &Client, mut head: Head, body: Payload) -> Result<Answer, Fault> {
        head.headers.get_mut(header::CONTENT_LENGTH).into_iter().for_each(|length| *length = body.len().into());
        let mut request = hyper::Request::from_parts(head, body);
        loop {
            let (mut line, is_new) = match self.take_idle().await {
                Some(line) => (line, false),
                None => (Box::pin(self.connect()).await?, true),
            };
            match line.try_send_request(request).await {
                Ok(response) => {
                    let answer = client.read_answer(response).await?;
                    lock(&self.idle).push((line, Instant::now()));
                    return Ok(answer);
                }
                // The server closed an idle line before any of the request went out.
                Err(mut error) => match error.take_message().filter(|_| !is_new) {
                    Some(unsent) => request = unsent,
                    None => return Err(error.into_error().into()),
                },
            }
        }
    }

    async fn take_idle(&self) -> Option<Line> {
        loop {
            let (mut line, since) = lock(&self.idle).pop()?;
            if since.elapsed() < LONGEST_IDLE && line.ready().await.is_ok() {
                return Some(line);
            }
        }
    }

    async fn connect(&self) -> Result<Line, Fault> {
        let connecting = tokio::time::timeout(self.connect_timeout, self.connector.clone().call(self.origin.clone()));
        let stream = connecting.await.map_err(|elapsed| Fault::of_connection(&elapsed, false))?;
        let stream = stream.map_err(|error| Fault::of_connection(&*error, false))?;
        let (line, connection) = http1::handshake(stream).await.map_err(|error| Fault::of_connection(&error, false))?;
        tokio::spawn(connection);
        Ok(line)
    }
}
