//! How requests go out: connections, credentials, timeouts and the pauses between attempts.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use reqwest::header::{self, HeaderValue};

use super::auth::Credentials;
use super::lines::Lines;
use super::pacing::{self, Backoff, FOREVER, Gate};
use super::{Endpoint, Fault, Request, Role};
use crate::params::Masker;
use crate::source::Context;
use crate::stop::Stop;
use crate::tally::Tally;
use crate::{Error, Result};

/// The most redirects, and answers of 401, that one attempt goes through.
pub(super) const MOST_HOPS: usize = 10;
/// A `Retry-After` beyond this fails the job, which would otherwise look hung.
const LONGEST_HOLD: Duration = Duration::from_secs(3600);

pub(crate) struct Client {
    /// Shows the job's client certificate, if it has one.
    trusted: reqwest::Client,
    anonymous: reqwest::Client,
    /// The trusted client's.
    tls: Arc<rustls::ClientConfig>,
    connect_timeout: Duration,
    pub(super) credentials: Credentials,
    backoff: Backoff,
    pub(super) gate: Gate,
    timeout: Duration,
    pub(super) role: Role,
    pub(super) stop: Stop,
    pub(super) tally: Arc<Tally>,
    pub masker: Masker,
}

impl Client {
    pub fn new(endpoint: &Endpoint, role: Role, context: &Context, stop: Stop) -> Result<Self> {
        let params = &context.params;
        let limit = |key, template, default| {
            pacing::seconds(params, key, template, default).map(|time| if time.is_zero() { FOREVER } else { time })
        };
        let connect_timeout = limit("connectTimeoutSeconds", endpoint.connect_timeout_seconds, 60.0)?;
        let connect = |tls: rustls::ClientConfig| {
            // Redirects and retries are ours, so that each is judged and counted.
            reqwest::Client::builder()
                .tls_backend_preconfigured(tls)
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .connect_timeout(connect_timeout)
                .build()
                .map_err(|error| Error::usage(format!("cannot set up HTTP: {error}; check the proxy variables")))
        };
        let rate = params.number::<f64>("requestsPerSecond", endpoint.requests_per_second)?;
        if rate.is_some_and(|rate| rate <= 0.0) {
            return Err(Error::usage("requestsPerSecond must be above 0; leave it out for no limit"));
        }
        let (anonymous, identified) = endpoint.tls.prepare(params)?;
        let tls = Arc::new(identified.as_ref().unwrap_or(&anonymous).clone());
        let anonymous = connect(anonymous)?;
        Ok(Self {
            tls,
            connect_timeout,
            trusted: identified.map_or_else(|| Ok(anonymous.clone()), connect)?,
            anonymous,
            credentials: Credentials::new(endpoint, params)?,
            backoff: endpoint.retry.prepare(params)?,
            gate: Gate::new(rate.map(|rate| rate / context.shard.count as f64)),
            timeout: limit(
                timeout_key(role),
                endpoint.timeout_seconds,
                if role == Role::File { 3600.0 } else { 60.0 },
            )?,
            role,
            stop,
            tally: context.tally.clone(),
            masker: params.masker(),
        })
    }

    pub(super) fn lines_to(&self, url: &url::Url) -> Option<Lines> {
        Lines::to(url, self.tls.clone(), self.connect_timeout)
    }

    pub(super) fn attempts(&self) -> u32 {
        self.backoff.attempts
    }

    /// Adds the credentials, and gives back the OAuth2 token among them. `digest` is [`Credentials::digest`]'s.
    pub(super) async fn authorize(&self, request: &mut Request, digest: &[u8]) -> Result<Option<HeaderValue>, Fault> {
        match &self.credentials {
            _ if !request.trusted => {}
            Credentials::None => {}
            Credentials::Fixed(value) => drop(request.headers.insert(header::AUTHORIZATION, value.clone())),
            Credentials::Aliyun(signer) => signer.authorize(request, digest)?,
            Credentials::OAuth2(oauth) => {
                // Boxed, so that the future of every other request stays small.
                let token = Box::pin(oauth.token(self)).await?;
                request.headers.insert(header::AUTHORIZATION, token.clone());
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// After a 401 to `token`: drops it, and says whether to send the request again.
    pub(super) async fn renew(&self, token: Option<HeaderValue>, renewed: &mut bool) -> bool {
        let (Credentials::OAuth2(oauth), Some(token)) = (&self.credentials, token) else { return false };
        // A token that another worker has replaced already says nothing against the new one.
        !oauth.discard(&token).await || !std::mem::replace(renewed, true)
    }

    /// Sends a request as it is, and waits for the head of its answer with no time limit.
    pub(super) async fn send(&self, request: Request) -> Result<Response, Fault> {
        let Request { method, url, mut headers, body, trusted, .. } = request;
        let has_body = method != reqwest::Method::GET;
        if has_body && body.is_empty() {
            headers.insert(header::CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        let mut request = reqwest::Request::new(method, url);
        *request.headers_mut() = headers;
        *request.body_mut() = has_body.then(|| body.into());
        Ok(if trusted { &self.trusted } else { &self.anonymous }.execute(request).await?)
    }

    /// `work` comes pinned, as it is too large to be moved for each request.
    pub(super) async fn in_time<T>(&self, work: Pin<&mut impl Future<Output = T>>) -> Result<T, Fault> {
        tokio::time::timeout(self.timeout, work).await.map_err(|_| {
            let (seconds, key) = (self.timeout.as_secs_f64(), timeout_key(self.role));
            Fault::broken(format!("timed out after {seconds} s; if the server needs longer, raise {key}"))
        })
    }

    /// The next bytes of a download.
    pub async fn chunk(&self, response: &mut Response) -> Result<Option<Bytes>, Fault> {
        Ok(self.in_time(pin!(response.chunk())).await??)
    }

    /// Counts a failure and pauses before the next attempt, or gives the error that ends the job.
    pub async fn back_off(&self, failures: &mut u32, fault: Fault) -> Result<()> {
        let (reason, wait) = match fault {
            Fault::Passing { reason, wait, .. } => (reason, wait),
            Fault::Final(error) => return Err(error),
        };
        *failures += 1;
        match wait {
            Some(wait) if wait > LONGEST_HOLD => {
                let seconds = wait.as_secs();
                return Err(Error::failed(format!("{reason}; Retry-After asks for {seconds} s: run again after that")));
            }
            Some(wait) => self.gate.hold(wait),
            None => {}
        }
        if *failures >= self.backoff.attempts {
            return Err(Error::failed(format!("{reason}; gave up at attempt {failures} (retry.attempts)")));
        }
        if self.stop.sleep(self.backoff.pause(*failures)).await && self.role != Role::Target {
            self.tally.retries.add(1);
        }
        Ok(())
    }
}

fn timeout_key(role: Role) -> &'static str {
    if role == Role::File { "socketTimeoutSeconds" } else { "timeoutSeconds" }
}
