//! One TLS configuration for all of a run's connections.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;

use crate::small_file::read_small_file;

/// A setting for TLS or the proxy cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub(super) String);

const CA: &str = "engine.caCertificate";
const CLIENT: &str = "engine.clientCertificate";

pub(super) fn configure(ca: Option<&str>, client: Option<&str>, verify: bool) -> Result<ClientConfig, SetupError> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let trusted = ca.map(|path| certificates(CA, &read(CA, path)?)).transpose()?.unwrap_or_default();
    let trust = Trust { verify, trusted, provider: Arc::clone(&provider), with_system_roots: OnceLock::new() };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| SetupError(format!("TLS could not be set up: {error}")))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(trust));
    let mut config = match client {
        None => builder.with_no_client_auth(),
        Some(path) => {
            let pem = read(CLIENT, path)?;
            let chain = certificates(CLIENT, &pem)?;
            let key = PrivateKeyDer::from_pem_slice(&pem).map_err(|_| {
                SetupError(format!("{CLIENT}: the file must hold the unencrypted private key too, as PEM"))
            })?;
            builder.with_client_auth_cert(chain, key).map_err(|error| SetupError(format!("{CLIENT}: {error}")))?
        }
    };
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

fn read(setting: &str, path: &str) -> Result<Vec<u8>, SetupError> {
    let text = read_small_file(path.as_ref());
    // The key itself, given in place of its file's name, must not be repeated.
    let name = if path.contains("-----") { "the file (give its name, not its content)" } else { path };
    text.map(String::into_bytes).map_err(|error| SetupError(format!("{setting}: cannot read {name}: {error}")))
}

fn certificates(setting: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| SetupError(format!("{setting}: the file holds no readable certificate in PEM format")))
}

#[derive(Debug)]
struct Trust {
    verify: bool,
    trusted: Vec<CertificateDer<'static>>,
    provider: Arc<CryptoProvider>,
    /// Loaded at the first handshake, so that plain HTTP neither waits for the system's roots nor needs any.
    with_system_roots: OnceLock<Option<Verifier>>,
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.verify {
            return Ok(ServerCertVerified::assertion());
        }
        // A self-signed certificate is usually marked as an authority, which a chain may not end in.
        if self.trusted.contains(presented) {
            rustls::client::verify_server_name(&ParsedCertificate::try_from(presented)?, name)?;
            return Ok(ServerCertVerified::assertion());
        }
        let load = || Verifier::new_with_extra_roots(self.trusted.clone(), Arc::clone(&self.provider)).ok();
        let verifier = self.with_system_roots.get_or_init(load).as_ref().ok_or(CertificateError::UnknownIssuer)?;
        verifier.verify_server_cert(presented, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
