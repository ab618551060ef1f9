//! Internal to restest, with no stable interface: test cases as HTTP requests.

mod body;
mod curl;
mod headers;
mod members;
mod reading;
mod styles;
mod target;
mod text;

use http::{HeaderValue, Method, header};
use restest_case::{HttpRequest, TestCase};
use restest_openapi::Api;

pub use body::{PICTURE, names_a_picture, set_field, stream_records, takes_field};
pub use curl::curl;
pub use reading::breaks_the_document;
pub use styles::with_pair;

/// HTTP or the media type cannot carry a value, or the request would reach another operation.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unsendable(pub String);

/// The request for `case`, without keys. `base_url` has no slash at its end.
pub fn encode(api: &Api, base_url: &str, case: &TestCase) -> Result<HttpRequest, Unsendable> {
    let operation = api.operation(case.operation);
    let url = target::url(api, operation, base_url, case)?;
    let mut headers = headers::of(api, operation, case)?;
    let mut body = None;
    if let Some(value) = &case.body {
        let (content_type, bytes) = body::encode(api, operation, value)?;
        headers.extend(content_type.map(|content_type| (header::CONTENT_TYPE, content_type)));
        body = Some(bytes);
    } else if [Method::POST, Method::PUT, Method::PATCH].contains(&operation.method) {
        // Clients leave it out, and some servers then answer 411.
        headers.insert(header::CONTENT_LENGTH, HeaderValue::from_static("0"));
    }
    Ok(HttpRequest { method: operation.method.clone(), url, headers, body })
}
