//! What a client error means, in words that name the remedy.

use std::error::Error;
use std::io;

use restest_case::{Ending, Failure, FailureKind};
use rustls::{AlertDescription as Alert, CertificateError};

const CLIENT_CERTIFICATE: &str = "; the server may want a certificate that it trusts in engine.clientCertificate";

pub(super) fn failed(kind: FailureKind, reason: impl Into<String>) -> Ending {
    Ending::Failed(Failure { kind, reason: reason.into() })
}

pub(super) fn not_connected_in_time() -> Ending {
    failed(FailureKind::ConnectionTimedOut, "no connection within engine.connectTimeout")
}

pub(super) fn late(is_uploading: bool, is_the_whole_call: bool) -> Ending {
    let setting = match (is_the_whole_call, is_uploading) {
        (true, _) => "engine.callTimeout",
        (false, true) => "engine.writeTimeout",
        (false, false) => "engine.readTimeout",
    };
    if is_uploading {
        // The cause may be this machine's link, so it is no fault of the API.
        failed(FailureKind::Other, format!("the request was not uploaded within {setting}"))
    } else {
        failed(FailureKind::ReplyTimedOut, format!("no reply within {setting}"))
    }
}

pub(super) fn ending_of(error: reqwest::Error) -> Ending {
    // TLS 1.3 refuses a client after the handshake, and the alert that says so can be lost with the connection.
    let is_secure = error.url().is_some_and(|url| url.scheme() == "https");
    let hint = if is_secure {
        format!(" (if every request ends so{})", CLIENT_CERTIFICATE.replace(';', ","))
    } else {
        String::new()
    };
    let error = error.without_url();
    let root = causes(&error).last().map(ToString::to_string).unwrap_or_default();
    let http = find::<hyper::Error>(&error);
    if let Some(tls) = find::<rustls::Error>(&error) {
        failed(FailureKind::NoConnection, format!("TLS failed: {tls}{}", remedy(tls)))
    } else if root.starts_with("received fatal alert") {
        // TLS 1.3 refuses a client after the handshake, and HTTP/2 keeps only the text of that error.
        failed(FailureKind::NoConnection, format!("TLS failed: {root}{CLIENT_CERTIFICATE}"))
    } else if error.is_connect() && error.is_timeout() {
        not_connected_in_time()
    } else if error.is_connect() {
        failed(FailureKind::NoConnection, format!("could not connect: {root}"))
    } else if http.is_some_and(hyper::Error::is_parse_too_large) {
        failed(FailureKind::Other, "the reply's headers are too many or too long to read")
    } else if http.is_some_and(hyper::Error::is_parse) {
        Ending::Malformed { reason: root }
    } else if http.is_some_and(hyper::Error::is_incomplete_message) || was_reset(&error) {
        failed(FailureKind::Dropped, format!("the connection was closed before a reply came: {root}{hint}"))
    } else {
        failed(FailureKind::Other, root + &hint)
    }
}

fn remedy(error: &rustls::Error) -> &'static str {
    match error {
        rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext { .. }) => {
            "; use that name in the address, or set engine.verifyTls=false"
        }
        rustls::Error::InvalidCertificate(_) => {
            "; name the certificate's authority in engine.caCertificate, or set engine.verifyTls=false"
        }
        rustls::Error::AlertReceived(
            Alert::CertificateRequired
            | Alert::BadCertificate
            | Alert::UnknownCA
            | Alert::CertificateUnknown
            | Alert::CertificateExpired
            | Alert::DecryptError
            | Alert::HandshakeFailure,
        ) => CLIENT_CERTIFICATE,
        rustls::Error::InvalidMessage(_) => "; the server may speak plain http://",
        _ => "",
    }
}

fn was_reset(error: &reqwest::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let kind = find::<io::Error>(error).map(io::Error::kind);
    matches!(kind, Some(ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof))
}

fn find<E: Error + 'static>(error: &reqwest::Error) -> Option<&E> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |cause| match cause.downcast_ref::<io::Error>() {
        // Its `source` would skip the error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => (*cause).source(),
    })
}
