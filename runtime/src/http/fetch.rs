//! One attempt to read from a source, through its redirects.

use std::pin::pin;

use bytes::Bytes;
use reqwest::header::{self, HeaderMap};
use reqwest::{Method, Response, StatusCode};

use super::client::MOST_HOPS;
use super::verdict::{advice, is_passing};
use super::{Answer, Client, Fault, Request, header_text, masked};

impl Client {
    /// Gives an answer that carries the data, or a 416 to a `range`. Those headers go to every origin.
    pub(crate) async fn fetch(&self, request: &Request, range: &HeaderMap) -> Result<Response, Fault> {
        // Lets the pool notice the connections that were closed while nothing drove it.
        tokio::task::yield_now().await;
        let mut request = request.clone();
        let mut renewed = false;
        for _ in 0..=MOST_HOPS {
            if !self.gate.pass(&self.stop).await {
                return Err(Fault::fatal("stopped"));
            }
            let mut sent = request.clone();
            sent.headers.extend(range.clone());
            let token = self.authorize(&mut sent, &self.credentials.digest(&request.body)).await?;
            let response = self.in_time(pin!(self.send(sent))).await??;
            let status = response.status();
            match (status.as_u16(), header_text(response.headers(), header::LOCATION)) {
                (200 | 201 | 203 | 204, _) => return Ok(response),
                (206 | 416, _) if !range.is_empty() => return Ok(response),
                (301..=303 | 307 | 308, Some(location)) => {
                    let to_get = status == StatusCode::SEE_OTHER
                        || (status == StatusCode::FOUND && request.method == Method::POST);
                    if to_get {
                        (request.method, request.body) = (Method::GET, Bytes::new());
                        request.headers.remove(header::CONTENT_TYPE);
                    }
                    let moved = request.moved(&request.url, location, &self.masker);
                    request = moved.map_err(|error| error.within(format_args!("HTTP {status}")))?;
                }
                (401, _) if self.renew(token, &mut renewed).await => self.tally.retries.add(1),
                _ => return Err(self.refusal(&request, &self.read_answer(hyper::Response::from(response)).await?)),
            }
        }
        Err(Fault::fatal(format!("more than {MOST_HOPS} redirects; put the final address in the job")))
    }

    fn refusal(&self, request: &Request, answer: &Answer) -> Fault {
        let status = answer.status;
        if is_passing(status) {
            return self.passing(&request.url, answer);
        }
        let advice = if status.is_success() { "that is not the whole of the data" } else { advice(status) };
        let mut message = format!("{}; {advice}", self.describe(&request.url, answer));
        if !request.trusted {
            let url = masked(&request.url);
            message += &format!(". The answer is from {url}, another origin, which gets no headers or credentials");
        }
        Fault::fatal(message)
    }
}
