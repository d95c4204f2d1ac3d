//! Why an attempt failed, and whether another could do better.

use std::error::Error as StdError;
use std::io;
use std::time::Duration;

use rustls::{AlertDescription, CertificateError};

use crate::Error;

pub(crate) enum Fault {
    Passing {
        reason: String,
        /// What `Retry-After` asks for.
        wait: Option<Duration>,
        /// The server may have carried the request out.
        outcome_unknown: bool,
    },
    Final(Error),
}

impl Fault {
    /// An exchange that began and did not end.
    pub fn broken(reason: impl Into<String>) -> Self {
        Self::Passing { reason: reason.into(), wait: None, outcome_unknown: true }
    }

    /// A fault of TCP or TLS, before or after the connection `was_made`.
    pub fn of_connection(error: &(dyn StdError + 'static), was_made: bool) -> Self {
        if let Some(tls) = causes(error).find_map(|cause| cause.downcast_ref())
            && let Some(advice) = tls_advice(tls)
        {
            return Self::fatal(format!("TLS failed: {tls}; {advice}"));
        }
        let what = if was_made { "the connection broke" } else { "cannot connect" };
        Self::Passing { reason: format!("{what}: {}", cause(error)), wait: None, outcome_unknown: was_made }
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self::Final(Error::failed(message))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<hyper::Error> for Fault {
    fn from(error: hyper::Error) -> Self {
        Self::of_connection(&error, true)
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        // reqwest would print the URL, query and all.
        let error = error.without_url();
        let fault = Self::of_connection(&error, !error.is_connect());
        let cause = cause(&error);
        let reason = match error.proxy_url() {
            _ if matches!(fault, Self::Final(_)) => return fault,
            _ if error.is_builder() => return Self::fatal(format!("the request cannot be made: {cause}")),
            Some(proxy) => format!("cannot connect through the proxy {}: {cause}", super::masked(proxy)),
            // hyper-util keeps the type of this error private.
            None if cause.starts_with("tunnel error") => {
                format!("cannot connect through the proxy: {cause}; check HTTPS_PROXY and NO_PROXY")
            }
            None if error.is_connect() && error.is_timeout() => "no connection within the connect timeout".to_owned(),
            None => return fault,
        };
        Self::Passing { reason, wait: None, outcome_unknown: !error.is_connect() }
    }
}

fn cause(error: &(dyn StdError + 'static)) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

/// An `io::Error`'s `source` skips the error that it wraps, which is where rustls puts its own.
fn causes<'a>(error: &'a (dyn StdError + 'static)) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

/// What to change, for the TLS faults that trying again cannot mend.
fn tls_advice(error: &rustls::Error) -> Option<&'static str> {
    use AlertDescription::{BadCertificate, CertificateExpired, CertificateRequired, HandshakeFailure, UnknownCA};
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    match error {
        InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::Other(_)) => {
            Some("if the server has a private or self-signed certificate, name its CA's file in tls.caFile")
        }
        InvalidCertificate(_) => Some("check the host name, the server's certificate and this machine's clock"),
        AlertReceived(BadCertificate | CertificateExpired | CertificateRequired | HandshakeFailure | UnknownCA) => {
            Some("the server may want a client certificate that it trusts: check tls.certFile and tls.keyFile")
        }
        InvalidMessage(_) => Some("check that this port speaks https and not http"),
        PeerIncompatible(_) | AlertReceived(AlertDescription::ProtocolVersion) => {
            Some("the server must offer TLS 1.2 or 1.3")
        }
        _ => None,
    }
}
