//! Alibaba Cloud's three request signatures.

use std::collections::BTreeMap;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::{Digest, Md5};
use reqwest::header::{self, HeaderName};
use ring::{digest, hmac, rand};
use url::Position;

use super::header_value;
use crate::http::{Request, header_text};
use crate::params::encode_component;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliyunScheme {
    /// HMAC-SHA1, for ROA-style APIs.
    Roa,
    /// ACS3-HMAC-SHA256.
    Acs3,
    /// API Gateway's digest authentication.
    Gateway,
}

pub(in crate::http) struct Signer {
    pub scheme: AliyunScheme,
    pub key: String,
    pub secret: String,
}

impl Signer {
    /// The hash of a body that [`Self::authorize`] needs.
    pub fn digest(&self, body: &[u8]) -> Vec<u8> {
        match self.scheme {
            AliyunScheme::Acs3 => sha256(body),
            AliyunScheme::Roa | AliyunScheme::Gateway => Md5::digest(body).to_vec(),
        }
    }

    /// Adds the time, a nonce and the signature.
    pub fn authorize(&self, request: &mut Request, digest: &[u8]) -> Result<()> {
        let now = SystemTime::now();
        let timestamp = jiff::Timestamp::try_from(now).map_err(|_| Error::failed("this machine's clock is wrong"))?;
        let nonce = nonce()?;
        // Accept is signed, so it cannot be left for the HTTP client to add.
        if !request.headers.contains_key(header::ACCEPT) {
            set(request, "accept", "application/json")?;
        }
        let stamps: &[(_, &str)] = match self.scheme {
            AliyunScheme::Roa => &[
                ("date", &httpdate::fmt_http_date(now)),
                ("x-acs-signature-method", "HMAC-SHA1"),
                ("x-acs-signature-version", "1.0"),
                ("x-acs-signature-nonce", &nonce),
            ],
            AliyunScheme::Acs3 => &[("x-acs-date", &format!("{timestamp:.0}")), ("x-acs-signature-nonce", &nonce)],
            AliyunScheme::Gateway => &[
                ("x-ca-key", &self.key),
                ("x-ca-timestamp", &timestamp.as_millisecond().to_string()),
                ("x-ca-nonce", &nonce),
            ],
        };
        stamps.iter().try_for_each(|(name, value)| set(request, name, value))?;
        self.sign(request, digest)
    }

    fn sign(&self, request: &mut Request, digest: &[u8]) -> Result<()> {
        match self.scheme {
            AliyunScheme::Roa => self.sign_roa(request, digest),
            AliyunScheme::Acs3 => self.sign_acs3(request, digest),
            AliyunScheme::Gateway => self.sign_gateway(request, digest),
        }
    }

    fn sign_roa(&self, request: &mut Request, digest: &[u8]) -> Result<()> {
        if !request.body.is_empty() {
            set(request, "content-md5", &BASE64_STANDARD.encode(digest))?;
        }
        let (_, lines) = signed_headers(request, |name| name.starts_with("x-acs-"));
        let signature = self.hmac(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &summary(request, &lines, ""));
        set(request, "authorization", &format!("acs {}:{}", self.key, BASE64_STANDARD.encode(signature)))
    }

    fn sign_gateway(&self, request: &mut Request, digest: &[u8]) -> Result<()> {
        const LIST: &str = "x-ca-signature-headers";
        // A form is signed field by field, and any other body by its hash.
        if !request.body.is_empty() && request.form().is_none() {
            set(request, "content-md5", &BASE64_STANDARD.encode(digest))?;
        }
        let listed = header_text(&request.headers, LIST).unwrap_or_default();
        let is_listed = |name: &str| listed.split(',').any(|other| other.trim().eq_ignore_ascii_case(name));
        let (names, lines) =
            signed_headers(request, |name| name != LIST && (name.starts_with("x-ca-") || is_listed(name)));
        let algorithm = match header_text(&request.headers, "x-ca-signature-method") {
            Some("HmacSHA1") => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
            _ => hmac::HMAC_SHA256,
        };
        let signature = self.hmac(algorithm, &summary(request, &lines, request.form().unwrap_or_default()));
        set(request, LIST, &names.join(","))?;
        set(request, "x-ca-signature", &BASE64_STANDARD.encode(signature))
    }

    fn sign_acs3(&self, request: &mut Request, digest: &[u8]) -> Result<()> {
        let body_hash = hex(digest);
        set(request, "x-acs-content-sha256", &body_hash)?;
        let host = header_value(&request.url[Position::BeforeHost..Position::AfterPort])?;
        request.headers.entry(header::HOST).or_insert(host);
        let (names, lines) =
            signed_headers(request, |name| matches!(name, "host" | "content-type") || name.starts_with("x-acs-"));
        let mut query: Vec<_> = request.url.query_pairs().collect();
        query.sort();
        let query: Vec<_> = query
            .iter()
            .map(|(name, value)| format!("{}={}", encode_component(name), encode_component(value)))
            .collect();
        let (method, path, query, names) = (&request.method, request.url.path(), query.join("&"), names.join(";"));
        let canonical = format!("{method}\n{path}\n{query}\n{lines}\n{names}\n{body_hash}");
        let text = format!("ACS3-HMAC-SHA256\n{}", hex(&sha256(canonical.as_bytes())));
        let (key, signature) = (&self.key, hex(self.hmac(hmac::HMAC_SHA256, &text).as_ref()));
        let value = format!("ACS3-HMAC-SHA256 Credential={key},SignedHeaders={names},Signature={signature}");
        set(request, "authorization", &value)
    }

    fn hmac(&self, algorithm: hmac::Algorithm, text: &str) -> hmac::Tag {
        hmac::sign(&hmac::Key::new(algorithm, self.secret.as_bytes()), text.as_bytes())
    }
}

/// The string that ROA and the gateway sign: four standard headers, the signed ones, and the decoded resource.
fn summary(request: &Request, header_lines: &str, form: &str) -> String {
    let mut text = format!("{}\n", request.method);
    for name in ["accept", "content-md5", "content-type", "date"] {
        text.extend([header_text(&request.headers, name).unwrap_or_default(), "\n"]);
    }
    text.extend([header_lines, request.url.path()]);
    let mut fields = BTreeMap::new();
    for (name, value) in request.url.query_pairs().chain(url::form_urlencoded::parse(form.as_bytes())) {
        fields.entry(name).or_insert(value);
    }
    for (index, (name, value)) in fields.iter().enumerate() {
        text.extend([if index == 0 { "?" } else { "&" }, name, if value.is_empty() { "" } else { "=" }, value]);
    }
    text
}

/// The sorted names of the headers to sign, and a `name:value` line for each.
fn signed_headers(request: &Request, is_signed: impl Fn(&str) -> bool) -> (Vec<String>, String) {
    let mut names: Vec<_> = request.headers.keys().map(HeaderName::to_string).filter(|name| is_signed(name)).collect();
    names.sort();
    let line = |name| format!("{name}:{}\n", header_text(&request.headers, name).unwrap_or_default());
    let lines = names.iter().map(line).collect();
    (names, lines)
}

fn set(request: &mut Request, name: &'static str, value: &str) -> Result<()> {
    request.headers.insert(name, header_value(value)?);
    Ok(())
}

fn nonce() -> Result<String> {
    let bytes = rand::generate::<[u8; 16]>(&rand::SystemRandom::new());
    Ok(hex(&bytes.map_err(|_| Error::failed("the system gives no random bytes for a nonce"))?.expose()))
}

fn sha256(bytes: &[u8]) -> Vec<u8> {
    digest::digest(&digest::SHA256, bytes).as_ref().to_vec()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::http::Role;

    #[test]
    fn signatures_equal_those_of_alibabas_own_signers() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/aliyun-vectors.json");
        let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        // We send header names in lower case, and the gateway signs them as they are sent.
        let vectors = file["vectors"].as_array().unwrap().iter().filter(|v| !text(&v["name"]).contains("title-case"));
        assert_eq!(vectors.clone().count(), 17);
        for vector in vectors {
            let scheme = match text(&vector["scheme"]).as_str() {
                "roa-hmac-sha1" => AliyunScheme::Roa,
                "acs3-hmac-sha256" => AliyunScheme::Acs3,
                _ => AliyunScheme::Gateway,
            };
            let input = &vector["input"];
            let headers = input["headers"].as_object().unwrap().iter().filter(|(name, _)| *name != "host");
            let mut request = Request {
                role: Role::Target,
                method: text(&input["method"]).parse().unwrap(),
                url: text(&input["url"]).parse().unwrap(),
                headers: headers.map(|(name, value)| (name.parse().unwrap(), text(value).parse().unwrap())).collect(),
                body: text(&input["body"]).into(),
                trusted: true,
                key_digest: None,
            };
            if let Some(extra) = vector["extra_signed_headers"][0].as_str() {
                set(&mut request, "x-ca-signature-headers", extra).unwrap();
            }
            let signer = Signer { scheme, key: text(&file["access_key"]), secret: text(&file["access_secret"]) };
            let digest = signer.digest(&request.body);
            signer.sign(&mut request, &digest).unwrap();
            for (name, value) in vector["expected_headers"].as_object().unwrap() {
                assert_eq!(header_text(&request.headers, name), value.as_str(), "{scheme:?} {}", vector["name"]);
            }
        }
    }
}
