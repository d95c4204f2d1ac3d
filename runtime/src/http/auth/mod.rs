//! The ways to prove who we are.

mod aliyun;
mod oauth;

pub use aliyun::AliyunScheme;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::HeaderValue;

use self::aliyun::Signer;
use self::oauth::OAuth2;
use super::{Endpoint, address};
use crate::params::{DataSource, Masker, Params};
use crate::{Error, Result};

/// Each text is a template. An empty one is taken from the data source.
#[derive(Clone, Copy)]
pub enum Auth {
    /// Whatever the data source says, unless the step has an `Authorization` header of its own.
    Inherited,
    None,
    Basic {
        username: &'static str,
        password: &'static str,
    },
    Token {
        token: &'static str,
    },
    Aliyun {
        scheme: AliyunScheme,
        access_key: &'static str,
        access_secret: &'static str,
    },
    OAuth2 {
        token_url: &'static str,
        client_id: &'static str,
        client_secret: &'static str,
        scope: &'static str,
    },
}

pub(super) enum Credentials {
    None,
    /// An `Authorization` header.
    Fixed(HeaderValue),
    Aliyun(Signer),
    OAuth2(Box<OAuth2>),
}

impl Credentials {
    pub fn new(endpoint: &Endpoint, params: &Params) -> Result<Self> {
        let (source, masker) = (endpoint.datasource(params)?, params.masker());
        let optional = |own: &str, inherited: &str| params.text(if own.is_empty() { inherited } else { own });
        let required = |key: &str, own: &str, inherited: &str| match optional(own, inherited)? {
            value if value.trim().is_empty() => {
                Err(Error::usage(format!("{key} is empty, and this authType needs it; give it a value")))
            }
            value => Ok(value),
        };
        let secret = |key, own, inherited| required(key, own, inherited).inspect(|value| masker.hide(value));
        let has_header = endpoint.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        let auth = match endpoint.auth {
            Auth::Inherited if !has_header => inherited(&source, params)?,
            auth => auth,
        };
        Ok(match auth {
            Auth::Inherited | Auth::None => Self::None,
            Auth::Basic { username, password } => {
                // Some APIs take their key as the password, with no user name.
                let password = optional(password, &source.password)?;
                let username = if password.is_empty() {
                    required("authUsername", username, &source.username)?
                } else {
                    optional(username, &source.username)?
                };
                Self::Fixed(basic(&username, &password, &masker)?)
            }
            Auth::Token { token } => Self::Fixed(bearer(&secret("authToken", token, &source.token)?)?),
            Auth::Aliyun { scheme, access_key, access_secret } => {
                let key = secret("accessKey", access_key, &source.access_key)?.trim().to_owned();
                let secret = secret("accessSecret", access_secret, &source.access_secret)?.trim().to_owned();
                header_value(&key)?;
                Self::Aliyun(Signer { scheme, key, secret })
            }
            Auth::OAuth2 { token_url, client_id, client_secret, scope } => Self::OAuth2(Box::new(OAuth2::new(
                address::parse(&params.url(token_url)?, "tokenUrl")?,
                &required("clientId", client_id, "")?,
                &secret("clientSecret", client_secret, "")?,
                &params.text(scope)?,
                &masker,
            )?)),
        })
    }

    /// Their `Authorization` header or the lack of one, if that is the same for every request.
    pub fn fixed(&self) -> Option<Option<&HeaderValue>> {
        match self {
            Self::None => Some(None),
            Self::Fixed(value) => Some(Some(value)),
            Self::Aliyun(_) | Self::OAuth2(_) => None,
        }
    }

    /// Whether they need a [`Self::digest`] of each body.
    pub fn signs(&self) -> bool {
        matches!(self, Self::Aliyun(_))
    }

    pub fn digest(&self, body: &[u8]) -> Vec<u8> {
        if let Self::Aliyun(signer) = self { signer.digest(body) } else { Vec::new() }
    }
}

/// The kind that a data source names or, where it names none, that its fields imply.
fn inherited(source: &DataSource, params: &Params) -> Result<Auth> {
    const BASIC: Auth = Auth::Basic { username: "", password: "" };
    const TOKEN: Auth = Auth::Token { token: "" };
    const ALIYUN: Auth = Auth::Aliyun { scheme: AliyunScheme::Roa, access_key: "", access_secret: "" };
    let named = params.text(&source.auth_type)?;
    let word = named.to_ascii_lowercase().replace([' ', '_', '-'], "").replace("authtype", "").replace("auth", "");
    match word.as_str() {
        "" if !source.username.is_empty() || !source.password.is_empty() => Ok(BASIC),
        "" if !source.token.is_empty() => Ok(TOKEN),
        "" if !source.access_key.is_empty() => Ok(ALIYUN),
        "" | "no" | "none" => Ok(Auth::None),
        "basic" => Ok(BASIC),
        "token" | "bearer" => Ok(TOKEN),
        "aliyun" | "aliyunapisignature" => Ok(ALIYUN),
        _ => Err(Error::usage(format!(
            "the data source's securityProtocol must be authTypeNone, basic, token or aliyun, not `{named}`"
        ))),
    }
}

pub(super) fn basic(username: &str, password: &str, masker: &Masker) -> Result<HeaderValue> {
    if username.contains(':') {
        return Err(Error::usage("a user name for Basic auth cannot hold `:`; give the password apart from it"));
    }
    let encoded = BASE64_STANDARD.encode(format!("{username}:{password}"));
    // With no password, the user name is an API key.
    masker.hide(if password.is_empty() { username } else { password });
    masker.hide(encoded.trim_end_matches('='));
    header_value(&format!("Basic {encoded}"))
}

/// People paste tokens with and without their `Bearer`.
fn bearer(token: &str) -> Result<HeaderValue> {
    let token = token.trim();
    let bare = token.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    header_value(&format!("Bearer {}", bare.map_or(token, |(_, bare)| bare.trim_start())))
}

fn header_value(text: &str) -> Result<HeaderValue> {
    text.try_into().map_err(|_| Error::usage("a credential holds a line break or another control character; remove it"))
}
