//! TLS against a loopback server, with certificates that `openssl` makes for the test.

mod loopback;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use jobc_runtime::http::{Endpoint, Tls};
use jobc_runtime::source::Reader;
use jobc_runtime::source::download::HttpFile;
use loopback::*;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use tempfile::TempDir;

const PRIVATE_CA: Tls = Tls { ca_file: "${dir}/ca.pem", ..Tls::DEFAULT };

/// A self-signed `ca`, and `leaf` and `elsewhere` from it. The last is for another host.
fn certificates() -> TempDir {
    let dir = TempDir::new().unwrap();
    let issued = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE";
    for (name, host, more) in
        [("ca", "IP:127.0.0.1", ""), ("leaf", "IP:127.0.0.1", issued), ("elsewhere", "DNS:a.invalid", issued)]
    {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.pem \
             -subj /CN={name} -addext subjectAltName={host} {more}"
        );
        let done = Command::new("openssl").args(arguments.split_whitespace()).current_dir(&dir).output().unwrap();
        assert!(done.status.success(), "{done:?}");
    }
    dir
}

fn server(dir: &Path, name: &str, wants_client: bool, answer: Reply) -> Server {
    #[allow(deprecated, reason = "the provider that the runtime is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let certificate = |name: &str| CertificateDer::from_pem_file(dir.join(format!("{name}.pem"))).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(certificate("ca")).unwrap();
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
    let clients = if wants_client { clients } else { clients.allow_unauthenticated() };
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let key = PrivateKeyDer::from_pem_file(dir.join(format!("{name}.key"))).unwrap();
    let config =
        builder.with_client_cert_verifier(clients.build().unwrap()).with_single_cert(vec![certificate(name)], key);
    let config = Arc::new(config.unwrap());
    let accept = move |socket| Box::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket)) as _;
    Server::over("https", accept, move |_| answer.clone())
}

#[tokio::test]
async fn only_a_trusted_certificate_for_the_host_will_do() {
    let dir = certificates();
    let identified = Tls { cert_file: "${dir}/leaf.pem", key_file: "${dir}/leaf.key", ..PRIVATE_CA };
    for (name, wants_client, tls, refusal) in [
        ("leaf", false, PRIVATE_CA, None),
        ("ca", false, PRIVATE_CA, None),
        ("leaf", true, identified, None),
        ("leaf", false, Tls::DEFAULT, Some("tls.caFile")),
        ("ca", false, Tls::DEFAULT, Some("tls.caFile")),
        ("elsewhere", false, PRIVATE_CA, Some("host name")),
        ("leaf", true, PRIVATE_CA, Some("tls.certFile")),
    ] {
        let server = server(dir.path(), name, wants_client, reply(200, ""));
        let context = server.context(&[("dir", dir.path().to_str().unwrap())]);
        let outcome = deliver(&Endpoint { tls, ..POST }, &context).await;
        match refusal {
            Some(advice) => assert_says(failure(outcome), advice),
            None => assert_acknowledged(outcome),
        }
        assert_eq!(server.seen().len(), usize::from(refusal.is_none()));
    }
}

#[test]
fn a_redirect_may_go_to_https_but_never_back() {
    let dir = certificates();
    let last = Server::replying([reply(200, "data")]);
    let secure = server(dir.path(), "leaf", false, reply(302, "").with("Location", &last.url));
    let first = Server::replying([reply(301, "").with("Location", &secure.url)]);
    let file = HttpFile { endpoint: Endpoint { tls: PRIVATE_CA, ..QUICK }, ..HttpFile::DEFAULT };
    let mut source = file.prepare(&first.context(&[("dir", dir.path().to_str().unwrap())])).unwrap();
    assert_says(source.open(0, None).err().unwrap(), "never goes from https to http");
    assert_eq!((secure.seen().len(), last.seen().len()), (1, 0));
}
