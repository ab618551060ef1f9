//! A function in place of the network, for tests.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use restest_case::{Ending, FailureKind, HttpRequest};
use tokio::time::{Instant, timeout};
use url::Url;

use super::body;
use super::failure::{failed, late};
use super::limits::Limits;

/// An error is a connection that was refused, if its kind says so, and otherwise one that was closed unanswered.
pub type SimulatedNetwork =
    Arc<dyn Fn(Request<Bytes>) -> BoxFuture<'static, io::Result<Response<Bytes>>> + Send + Sync>;

pub(super) async fn exchange(network: &SimulatedNetwork, request: HttpRequest, url: Url, limits: &Limits) -> Ending {
    let deadline = Instant::now() + limits.call;
    let head = Request::builder().method(request.method).uri(url.as_str());
    let mut outgoing = match head.body(request.body.unwrap_or_default()) {
        Ok(outgoing) => outgoing,
        Err(error) => return failed(FailureKind::Other, error.to_string()),
    };
    *outgoing.headers_mut() = request.headers;
    match timeout(limits.silence.min(limits.call), network(outgoing)).await {
        Ok(Ok(response)) => Ending::Answered(body::read(response.into(), limits, deadline).await.0),
        Ok(Err(error)) if error.kind() == io::ErrorKind::ConnectionRefused => {
            failed(FailureKind::NoConnection, format!("could not connect: {error}"))
        }
        Ok(Err(_)) => failed(FailureKind::Dropped, "the connection was closed before a reply came"),
        Err(_) => late(false, limits.call <= limits.silence),
    }
}
