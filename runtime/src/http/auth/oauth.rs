//! OAuth2's client credentials grant (RFC 6749, section 4.4).

use std::pin::pin;

use reqwest::Method;
use reqwest::header::{self, HeaderValue};
use tokio::sync::Mutex;
use tokio::time::{Duration, Instant};
use url::Url;

use super::{basic, bearer};
use crate::Result;
use crate::format::json::path::{Segment, find, scalar_text};
use crate::http::verdict::is_passing;
use crate::http::{Client, Fault, Request, Role, address, masked, text_of};
use crate::params::{Masker, encode_component};

pub(in crate::http) struct OAuth2 {
    /// The client's secret goes in a Basic header, which the RFC requires servers to take, or in the form, which
    /// is all that many do take.
    requests: [Request; 2],
    /// Held while a token is fetched, so that workers share one.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<Token>,
    /// The secret was last accepted in the form.
    in_form: bool,
}

struct Token {
    header: HeaderValue,
    renew_at: Option<Instant>,
}

impl OAuth2 {
    pub fn new(mut url: Url, id: &str, secret: &str, scope: &str, masker: &Masker) -> Result<Self> {
        address::take_user_info(&mut url);
        let [id, secret, scope] = [id, secret, scope].map(encode_component);
        let mut form = "grant_type=client_credentials".to_owned();
        form.extend((!scope.is_empty()).then(|| format!("&scope={scope}")));
        let mut headers = Role::Api.headers();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        let body = format!("{form}&client_id={id}&client_secret={secret}").into();
        let in_form =
            Request { role: Role::Api, method: Method::POST, url, headers, body, trusted: true, key_digest: None };
        in_form.hide_secrets(masker);
        let mut in_header = Request { body: form.into(), ..in_form.clone() };
        in_header.headers.insert(header::AUTHORIZATION, basic(&id, &secret, masker)?);
        Ok(Self { requests: [in_header, in_form], state: Mutex::default() })
    }

    /// The `Authorization` header, from a new token if the last is about to expire.
    pub async fn token(&self, client: &Client) -> Result<HeaderValue, Fault> {
        let mut state = self.state.lock().await;
        let fresh = |token: &&Token| token.renew_at.is_none_or(|at| Instant::now() < at);
        if let Some(token) = state.token.as_ref().filter(fresh) {
            return Ok(token.header.clone());
        }
        let subject = format!("getting a token from {}", masked(&self.requests[0].url));
        let token = self.fetch(client, &mut state.in_form).await.map_err(|fault| match fault {
            // No record has been sent, whatever became of this request.
            Fault::Passing { reason, wait, .. } => {
                Fault::Passing { reason: format!("{subject}: {reason}"), wait, outcome_unknown: false }
            }
            Fault::Final(error) => Fault::fatal(format!("{subject}: {error}")),
        })?;
        Ok(state.token.insert(token).header.clone())
    }

    /// Forgets a token that was refused, and says whether it was the current one.
    pub async fn discard(&self, refused: &HeaderValue) -> bool {
        self.state.lock().await.token.take_if(|token| token.header == refused).is_some()
    }

    async fn fetch(&self, client: &Client, in_form: &mut bool) -> Result<Token, Fault> {
        let ask = |in_form: bool| async move {
            client.in_time(pin!(client.exchange(self.requests[usize::from(in_form)].clone()))).await?
        };
        let (asked, url) = (Instant::now(), &self.requests[0].url);
        let mut answer = ask(*in_form).await?;
        if matches!(answer.status.as_u16(), 400 | 401 | 403) {
            *in_form = !*in_form;
            answer = ask(*in_form).await?;
        }
        if is_passing(answer.status) {
            return Err(client.passing(url, &answer));
        }
        if !answer.status.is_success() {
            let answer = client.describe(url, &answer);
            return Err(Fault::fatal(format!("{answer}; check tokenUrl, clientId, clientSecret and scope")));
        }
        let body = text_of(&answer.body);
        let field =
            |key| find(&body, &[Segment::Key(key)]).ok().flatten().filter(|&json| json != "null").map(scalar_text);
        // The body is not shown: it may hold a token under another name.
        let token = field("access_token").filter(|token| !token.is_empty()).ok_or_else(|| {
            Fault::fatal(
                "the answer is not a JSON object with an access_token; check tokenUrl, clientId and clientSecret",
            )
        })?;
        client.masker.hide(&token);
        let life = field("expires_in").and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        let renew_at = life.and_then(|life| asked.checked_add(life - (life / 10).min(Duration::from_secs(60))));
        Ok(Token { header: bearer(&token)?, renew_at })
    }
}
