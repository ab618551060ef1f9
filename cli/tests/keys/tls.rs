//! HTTPS: private authorities, client certificates and HTTP/2.

use std::convert::Infallible;
use std::sync::Arc;

use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use restest_fixtures::{Finished, Scratch, documents};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::{requests, scratch};

#[derive(Clone, Copy, PartialEq)]
enum Certificate {
    Signed,
    SelfSigned,
    Mutual,
}

/// Answers everything with a document, and leaves `ca.pem` and `client.pem` in its scratch folder.
struct Https {
    url: String,
    scratch: Scratch,
    _runtime: Runtime,
}

impl Https {
    fn start(kind: Certificate) -> Self {
        let params = || CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        let mut authority = params();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "Test authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let signed = params().signed_by(&key, &authority).unwrap();
        let scratch = scratch();
        scratch.write("ca.pem", authority.pem()).write("client.pem", signed.pem() + &key.serialize_pem());

        let mut roots = RootCertStore::empty();
        roots.add(authority.der().clone()).unwrap();
        let provider = Arc::new(aws_lc_rs::default_provider());
        let clients = WebPkiClientVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider));
        let clients = if kind == Certificate::Mutual { clients } else { clients.allow_unauthenticated() };
        let (certificate, key) =
            if kind == Certificate::SelfSigned { (authority.der(), authority.key()) } else { (signed.der(), &key) };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients.build().unwrap())
            .with_single_cert(vec![certificate.clone()], key.serialize_der().try_into().unwrap())
            .unwrap();
        config.alpn_protocols = vec![b"h2".to_vec()];

        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        runtime.spawn(serve(listener, TlsAcceptor::from(Arc::new(config))));
        Self { url, scratch, _runtime: runtime }
    }

    /// Tests it by the document that it serves.
    fn test(&self, settings: &[&str]) -> Finished {
        let size = requests(10);
        let options = settings.iter().flat_map(|setting| ["--set", setting]).chain(size.split(' '));
        self.scratch
            .run(&["run", &self.url, "--url", &self.url, "--store"].into_iter().chain(options).collect::<Vec<_>>())
    }
}

async fn serve(listener: TcpListener, acceptor: TlsAcceptor) {
    while let Ok((stream, _)) = listener.accept().await {
        let handshake = acceptor.accept(stream).into_fallible();
        tokio::spawn(async move {
            let answer = service_fn(async |_| Ok::<_, Infallible>(http::Response::new(documents::of(&["GET /a"]))));
            match handshake.await {
                Ok(stream) => {
                    drop(auto::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), answer).await)
                }
                // Closing with bytes unread would reset the connection, and lose the alert.
                Err((_, mut stream)) => drop(tokio::io::copy(&mut stream, &mut tokio::io::sink()).await),
            }
        });
    }
}

#[test]
fn a_private_authority_is_trusted_only_when_named() {
    for kind in [Certificate::Signed, Certificate::SelfSigned] {
        let api = Https::start(kind);
        let refused = api.test(&[]).exits(3).output();
        assert!(refused.contains("engine.caCertificate") && refused.contains("engine.verifyTls"), "{refused}");
        api.test(&["engine.verifyTls=false"]).exits(0);
        api.test(&["engine.caCertificate=ca.pem"]).exits(0);
        assert!(api.scratch.read("restest-out/run.sqlite").contains(r#""protocol":"h2""#));
    }
}

#[test]
fn another_authority_is_not_trusted() {
    let (api, other) = (Https::start(Certificate::Signed), Https::start(Certificate::Signed));
    api.scratch.write("other.pem", other.scratch.read("ca.pem"));
    assert!(api.test(&["engine.caCertificate=other.pem"]).exits(3).output().contains("invalid peer certificate"));
}

#[test]
fn mutual_tls_needs_the_client_certificate() {
    let api = Https::start(Certificate::Mutual);
    let refused = api.test(&["engine.caCertificate=ca.pem"]).exits(3).output();
    assert!(refused.contains("engine.clientCertificate"), "{refused}");
    api.test(&["engine.caCertificate=ca.pem", "engine.clientCertificate=client.pem"]).exits(0);
    assert_eq!(api.scratch.report()["replies"]["byClass"]["2xx"], 10);
}

#[test]
fn a_run_that_meets_an_unknown_certificate_names_the_setting() {
    let api = Https::start(Certificate::Signed);
    let output = api.scratch.test(&documents::of(&["GET /a"]), &api.url, "").exits(3).output();
    assert!(output.contains("engine.caCertificate"), "{output}");
}

#[test]
fn an_unusable_certificate_file_answers_2() {
    let api = Https::start(Certificate::Signed);
    api.scratch.write("empty.pem", "");
    for setting in
        ["engine.caCertificate=missing.pem", "engine.caCertificate=empty.pem", "engine.clientCertificate=ca.pem"]
    {
        assert!(api.test(&[setting]).exits(2).stderr.contains(setting.split('=').next().unwrap()));
    }
}
