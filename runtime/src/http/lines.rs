//! Connections straight to the target. reqwest's pool and layers double the cost of a small request, and with
//! `oneData` that cost is the job's speed; so the writer goes through reqwest only when there is a proxy.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hyper::client::conn::http1::{self, SendRequest};
use hyper::{Uri, header};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Body, Response, ResponseBuilderExt};
use tower_service::Service;
use url::{Position, Url};

use super::{Fault, Payload, Request};
use crate::{Error, lock};

/// Routers forget a silent connection without telling either end.
const LONGEST_IDLE: Duration = Duration::from_secs(60);

pub(super) struct Lines {
    connector: HttpsConnector<HttpConnector>,
    connect_timeout: Duration,
    origin: Uri,
    host: header::HeaderValue,
    idle: Mutex<Vec<(Line, Instant)>>,
}

pub(super) type Line = SendRequest<Payload>;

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

    /// Waits for the head of the answer. Once its body is read, `release` the line.
    pub async fn send(&self, request: Request, body: Payload) -> Result<(Response, Line), Fault> {
        let Request { method, url, mut headers, .. } = request;
        headers.entry(header::HOST).or_insert_with(|| self.host.clone());
        headers.entry(header::ACCEPT).or_insert(header::HeaderValue::from_static("*/*"));
        let target = url[Position::BeforePath..Position::AfterQuery].parse();
        let mut message = hyper::Request::new(body);
        *message.uri_mut() = target.map_err(|error| Fault::fatal(format!("the request cannot be made: {error}")))?;
        (*message.method_mut(), *message.headers_mut()) = (method, headers);
        loop {
            let (mut line, is_new) = match self.take_idle().await {
                Some(line) => (line, false),
                None => (Box::pin(self.connect()).await?, true),
            };
            match line.try_send_request(message).await {
                Ok(answer) => {
                    let (head, body) = answer.into_parts();
                    let answer = hyper::Response::builder().url(url).status(head.status).body(Body::wrap(body));
                    let mut answer = answer.map_err(|_| Error::internal())?;
                    *answer.headers_mut() = head.headers;
                    return Ok((answer.into(), line));
                }
                // The server closed an idle line before any of the request went out.
                Err(mut error) => match error.take_message().filter(|_| !is_new) {
                    Some(unsent) => message = unsent,
                    None => return Err(Fault::of_connection(&error.into_error(), true)),
                },
            }
        }
    }

    pub fn release(&self, line: Line) {
        lock(&self.idle).push((line, Instant::now()));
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
