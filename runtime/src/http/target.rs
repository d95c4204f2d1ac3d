//! Delivering one batch to the REST API that a job writes to.

use std::io::Write;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::StatusCode;
use reqwest::header::{self, HeaderName, HeaderValue};
use url::Url;

use super::client::MOST_HOPS;
use super::lines::{Head, Lines};
use super::verdict::{Expectation, Verdict, verdict};
use super::{Answer, Client, Endpoint, Fault, Payload, Request, Role, SuccessWhen, header_text, masked, text_of};
use crate::source::Context;
use crate::stop::Stop;
use crate::{Error, Result};

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");
/// From this size on, compressing or hashing a body is worth a trip to another thread.
const LARGE_BODY: usize = 16 << 10;

/// What the writer adds to its [`Endpoint`].
#[derive(Clone, Copy)]
pub struct TargetRules {
    pub success_when: Option<SuccessWhen>,
    /// Bodies are sent under `Content-Encoding: gzip`.
    pub gzip: bool,
    /// Bodies are labelled `application/x-ndjson`, unless the job sets a `Content-Type`.
    pub ndjson: bool,
}

impl TargetRules {
    pub const DEFAULT: Self = Self { success_when: None, gzip: false, ndjson: false };
}

/// What became of a batch.
#[derive(Debug)]
pub enum Outcome {
    Acknowledged,
    /// A 413, with the answer's text.
    TooLarge(String),
    /// The records are at fault, with the answer's text.
    Refused(String),
    Failed(Error),
    /// The job was stopped before the batch was settled.
    Stopped,
}

pub struct Target {
    client: Arc<Client>,
    lines: Option<Lines>,
    /// All of a request but its body and key.
    request: Request,
    /// The same for `lines`, made once where the credentials do not change from request to request.
    fixed_head: Option<Head>,
    expected: Option<Expectation>,
    gzip: bool,
    conflicts_are_real: AtomicBool,
}

/// One batch on its way.
struct Delivery {
    body: Payload,
    digest: Vec<u8>,
    key: HeaderValue,
    /// The records that are not yet counted as maybe duplicated.
    uncounted: u64,
    /// The next request repeats one that failed.
    repeat: bool,
    /// An earlier attempt may have been carried out.
    outcome_unknown: bool,
}

impl Target {
    /// Fills in the parameters and checks them. Makes no request.
    pub fn prepare(endpoint: &Endpoint, rules: &TargetRules, context: &Context, stop: Stop) -> Result<Self> {
        let params = &context.params;
        let mut request = endpoint.request(Role::Target, params)?;
        if request.method == reqwest::Method::GET {
            return Err(Error::usage("the writer's method must be post or put"));
        }
        let label = if rules.ndjson { "application/x-ndjson" } else { "application/json" };
        request.headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static(label));
        if rules.gzip {
            request.headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        // An answer in an encoding that we cannot read could hide a failure.
        request.headers.remove(header::ACCEPT_ENCODING);

        let client = Client::new(endpoint, Role::Target, context, stop)?;
        let expected = rules.success_when.map(|rule| rule.prepare(params)).transpose()?;
        let lines = client.lines_to(&request.url);
        let fixed_head = lines.as_ref().zip(client.credentials.fixed()).map(|(lines, authorization)| {
            let mut request = request.clone();
            request.headers.insert(IDEMPOTENCY_KEY, HeaderValue::from_static(""));
            if let Some(value) = authorization {
                request.headers.insert(header::AUTHORIZATION, value.clone());
            }
            lines.head(request)
        });
        let fixed_head = fixed_head.transpose()?;
        Ok(Self {
            client: Arc::new(client),
            lines,
            request,
            fixed_head,
            expected,
            gzip: rules.gzip,
            conflicts_are_real: false.into(),
        })
    }

    /// All that decides where the records go, and no secret.
    pub fn identity(&self) -> String {
        self.request.identity(&self.client.masker)
    }

    /// Sends `body`, which holds `records` records, under the idempotency `key` until the matter is settled.
    pub async fn deliver(&self, body: Payload, key: &str, records: u64) -> Outcome {
        self.settle(body, key, records, false).await.unwrap_or_else(|error| self.failure(error))
    }

    /// The same, for a batch that an earlier run may have sent, and the target may still be working on.
    pub async fn deliver_again(&self, body: Payload, key: &str, records: u64) -> Outcome {
        self.client.tally.maybe_duplicated.add(records);
        self.settle(body, key, 0, true).await.unwrap_or_else(|error| self.failure(error))
    }

    fn failure(&self, error: Error) -> Outcome {
        Outcome::Failed(error.within(format_args!("{} {}", self.request.method, masked(&self.request.url))))
    }

    async fn settle(&self, body: Payload, key: &str, records: u64, again: bool) -> Result<Outcome> {
        let key = key.try_into().map_err(|_| Error::failed("the idempotency key holds a control character"))?;
        let (body, digest) = self.pack(body).await?;
        let mut delivery = Delivery { body, digest, key, uncounted: records, repeat: false, outcome_unknown: false };
        let mut failures = 0;
        loop {
            // A conflict that outlasts all attempts is the records' own, and then later ones are taken to be so too.
            let has_attempts_left = failures + 1 < self.client.attempts();
            if again && failures > 0 && !has_attempts_left {
                self.conflicts_are_real.store(true, Relaxed);
            }
            let may_be_in_progress = again && has_attempts_left && !self.conflicts_are_real.load(Relaxed);
            let fault = match self.attempt(&mut delivery, may_be_in_progress).await {
                Ok(outcome) => return Ok(outcome),
                Err(fault) => fault,
            };
            delivery.repeat = true;
            delivery.outcome_unknown |= matches!(fault, Fault::Passing { outcome_unknown: true, .. });
            self.client.back_off(&mut failures, fault).await?;
        }
    }

    /// The body as it is sent, and its digest: made once for all attempts.
    async fn pack(&self, body: Payload) -> Result<(Payload, Vec<u8>)> {
        if !self.gzip && !self.client.credentials.signs() {
            return Ok((body.compact(), Vec::new()));
        }
        let (client, gzip, large) = (self.client.clone(), self.gzip, body.len() >= LARGE_BODY);
        let pack = move || {
            let body = if gzip { compress(&body.join())? } else { body.join() };
            let digest = client.credentials.digest(&body);
            Ok((body.into(), digest))
        };
        if large { tokio::task::spawn_blocking(pack).await.map_err(std::io::Error::from)? } else { pack() }
    }

    /// One attempt, with the redirects and the new token that it may take.
    async fn attempt(&self, delivery: &mut Delivery, may_be_in_progress: bool) -> Result<Outcome, Fault> {
        let client = &*self.client;
        let (mut moved, mut renewed) = (None::<Request>, false);
        for _ in 0..=MOST_HOPS {
            if !client.gate.pass(&client.stop).await {
                return Ok(Outcome::Stopped);
            }
            let (answer, token) = match (&self.lines, &self.fixed_head, &moved) {
                (Some(lines), Some(head), None) => {
                    let mut head = head.clone();
                    head.headers.get_mut(IDEMPOTENCY_KEY).into_iter().for_each(|key| key.clone_from(&delivery.key));
                    self.count(delivery);
                    (client.in_time(pin!(lines.exchange(client, head, delivery.body.clone()))).await??, None)
                }
                _ => Box::pin(self.exchange(moved.as_ref().unwrap_or(&self.request).clone(), delivery)).await?,
            };
            if answer.status == StatusCode::UNAUTHORIZED && client.renew(token, &mut renewed).await {
                delivery.repeat = true;
                continue;
            }
            let url = &moved.as_ref().unwrap_or(&self.request).url;
            let (said, after_unknown) =
                (|| client.describe(url, &answer), delivery.outcome_unknown || may_be_in_progress);
            match verdict(answer.status, &text_of(&answer.body), self.expected.as_ref(), after_unknown) {
                Verdict::Acknowledged => return Ok(Outcome::Acknowledged),
                Verdict::TooLarge => return Ok(Outcome::TooLarge(said())),
                Verdict::Refused => return Ok(Outcome::Refused(said())),
                Verdict::Retry => return Err(client.passing(url, &answer)),
                Verdict::Failed(why) => return Err(Fault::fatal(format!("{}; {why}", said()))),
                Verdict::Moved => {
                    let why = "records follow a redirect only within the origin; put the final address in url";
                    moved = Some(self.follow(url, &answer).ok_or_else(|| Fault::fatal(format!("{}; {why}", said())))?);
                }
            }
        }
        Err(Fault::fatal(format!("more than {MOST_HOPS} redirects; put the final address in url")))
    }

    /// Makes a request whose head is its own, and gives the answer and the OAuth2 token that it bore.
    async fn exchange(
        &self,
        mut request: Request,
        delivery: &mut Delivery,
    ) -> Result<(Answer, Option<HeaderValue>), Fault> {
        let client = &*self.client;
        request.headers.insert(IDEMPOTENCY_KEY, delivery.key.clone());
        if client.credentials.signs() || self.lines.is_none() {
            request.body = delivery.body.clone().join();
        }
        let token = client.authorize(&mut request, &delivery.digest).await?;
        self.count(delivery);
        let answer = match &self.lines {
            Some(lines) => {
                client.in_time(pin!(lines.exchange(client, lines.head(request)?, delivery.body.clone()))).await
            }
            None => client.in_time(pin!(client.exchange(request))).await,
        };
        Ok((answer??, token))
    }

    fn follow(&self, from: &Url, answer: &Answer) -> Option<Request> {
        let location = header_text(&answer.headers, header::LOCATION)?;
        self.request.moved(from, location, &self.client.masker).ok().filter(|request| request.trusted)
    }

    fn count(&self, delivery: &mut Delivery) {
        let tally = &self.client.tally;
        tally.requests.add(1);
        if std::mem::take(&mut delivery.repeat) {
            tally.retries.add(1);
        }
        if delivery.outcome_unknown {
            tally.maybe_duplicated.add(std::mem::take(&mut delivery.uncounted));
        }
    }
}

fn compress(body: &[u8]) -> Result<Bytes> {
    let mut encoder = GzEncoder::new(Vec::with_capacity(body.len() / 4), Compression::fast());
    encoder.write_all(body)?;
    Ok(encoder.finish()?.into())
}
