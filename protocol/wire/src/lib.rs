//! Internal to restest, with no stable interface: test cases as HTTP requests.

use restest_messages::{HttpRequest, TestCase};
use restest_openapi::Api;

/// HTTP or the media type cannot carry a value, or the request would reach another operation.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unsendable(pub String);

/// The request for `case`, without keys. `base_url` has no slash at its end.
pub fn encode(_api: &Api, _base_url: &str, _case: &TestCase) -> Result<HttpRequest, Unsendable> {
    Err(Unsendable(String::new()))
}

/// A shell line that sends the same request.
pub fn curl(_request: &HttpRequest) -> String {
    String::new()
}
