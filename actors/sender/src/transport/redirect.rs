//! The request that a redirect asks for.

use http::Method;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, LOCATION};
use restest_case::{HttpRequest, Reply};
use url::Url;

pub(crate) const MOST_REDIRECTS: usize = 10;

/// `None` unless `reply` redirects `request` to an HTTP address.
pub(crate) fn redirected(request: &HttpRequest, reply: &Reply) -> Option<(HttpRequest, Url)> {
    let becomes_a_read = match reply.status {
        301 | 302 => request.method == Method::POST,
        303 => request.method != Method::HEAD,
        307 | 308 => false,
        _ => return None,
    };
    let mut url = Url::parse(&request.url).ok()?.join(reply.header(LOCATION)?).ok()?;
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    url.set_fragment(None);
    let mut next = HttpRequest { url: url.to_string(), ..request.clone() };
    if becomes_a_read {
        (next.method, next.body) = (Method::GET, None);
        next.headers.remove(CONTENT_TYPE);
        next.headers.remove(CONTENT_LENGTH);
    }
    Some((next, url))
}
