//! Whom to trust, and who we are.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::params::{Params, read_text};
use crate::{Error, Result};

/// Paths of PEM files, as templates.
#[derive(Clone, Copy)]
pub struct Tls {
    /// Certificates to trust besides the usual roots.
    pub ca_file: &'static str,
    /// The client's certificate chain.
    pub cert_file: &'static str,
    /// Its private key, unless that is in `cert_file` too.
    pub key_file: &'static str,
}

impl Tls {
    pub const DEFAULT: Self = Self { ca_file: "", cert_file: "", key_file: "" };

    /// A configuration that shows no client certificate and, if the job has one, another that does.
    pub(super) fn prepare(&self, params: &Params) -> Result<(ClientConfig, Option<ClientConfig>)> {
        let (ca_file, cert_file, key_file) =
            (params.text(self.ca_file)?, params.text(self.cert_file)?, params.text(self.key_file)?);
        #[allow(deprecated, reason = "ring builds far faster than the default provider")]
        let provider = Arc::new(crypto::ring::default_provider());
        let own = if ca_file.is_empty() { Vec::new() } else { certificates(&ca_file, "tls.caFile")? };
        for certificate in &own {
            RootCertStore::empty()
                .add(certificate.clone())
                .map_err(|error| Error::usage(format!("tls.caFile {ca_file} holds a bad certificate: {error}")))?;
        }
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| Error::failed(format!("cannot set up TLS: {error}")))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier { own, roots: OnceLock::new(), algorithms }));
        let anonymous = builder.clone().with_no_client_auth();
        match (cert_file.as_str(), key_file.as_str()) {
            ("", "") => Ok((anonymous, None)),
            ("", _) => Err(Error::usage("tls.keyFile needs tls.certFile, the certificate that the key belongs to")),
            (cert_file @ key_file, "") | (cert_file, key_file) => {
                let identified =
                    builder.with_client_auth_cert(certificates(cert_file, "tls.certFile")?, key(key_file)?);
                let unusable = |error| Error::usage(format!("tls.keyFile does not go with tls.certFile: {error}"));
                Ok((anonymous, Some(identified.map_err(unusable)?)))
            }
        }
    }
}

fn certificates(path: &str, key: &str) -> Result<Vec<CertificateDer<'static>>> {
    let pem = read_text(path.as_ref(), &format!("PEM file of {key},"))?;
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    found.ok().filter(|found| !found.is_empty()).ok_or_else(|| {
        Error::usage(format!("{key} {path} must hold certificates in PEM form, from -----BEGIN CERTIFICATE-----"))
    })
}

fn key(path: &str) -> Result<PrivateKeyDer<'static>> {
    PrivateKeyDer::from_pem_slice(read_text(path.as_ref(), "PEM file of tls.keyFile,")?.as_bytes()).map_err(|_| {
        Error::usage(format!(
            "{path} holds no private key; name one in tls.keyFile, in PEM form and with no passphrase"
        ))
    })
}

/// Verifies as rustls does, but reads the roots at the first handshake: a job that stays on http never pays for them.
#[derive(Debug)]
struct Verifier {
    own: Vec<CertificateDer<'static>>,
    roots: OnceLock<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn load_roots(&self) -> RootCertStore {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if roots.is_empty() {
            roots.add_parsable_certificates(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned());
        }
        roots.add_parsable_certificates(self.own.iter().cloned());
        roots
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let certificate = ParsedCertificate::try_from(end_entity)?;
        let roots = self.roots.get_or_init(|| self.load_roots());
        match verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all) {
            // `openssl req -x509` marks a self-signed certificate as a CA, which webpki refuses from a server once
            // it has checked the dates. The job names this very certificate, so it needs no chain.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(error)))
                if self.own.contains(end_entity) && error.to_string().contains("CaUsedAsEndEntity") => {}
            chain => chain?,
        }
        verify_server_name(&certificate, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
