//! What one reply says about whether its request got through to the API.

use http::Method;
use http::header::LOCATION;
use restest_case::Reply;
use restest_openapi::{Operation, StatusRange, media_essence};

const LOGIN_WORDS: [&str; 9] =
    ["login", "logon", "signin", "sso", "auth", "oauth", "oauth2", "authorize", "authenticate"];

/// The last path segments of operations that answer whether or not the rest of the API does.
const SERVICE_WORDS: &str = "health healthz healthcheck heartbeat lbheartbeat ping alive live livez liveness ready readyz \
    readiness status version info about metrics docs apidocs openapi swagger login logout signin signup register";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A success, or a redirect that the document declares.
    Served,
    /// 401, or a redirect to a login.
    Unauthenticated,
    Forbidden,
    /// A redirect that the document does not declare.
    Redirected,
    /// A web page that the document does not declare, or a status that proxies give.
    Foreign,
    NotFound,
    /// Any other refusal or failure.
    Other,
}

impl Answer {
    pub fn of(operation: &Operation, reply: &Reply) -> Self {
        let is_declared = || operation.response_for(reply.status).is_some_and(|it| it.status != StatusRange::Default);
        match reply.status {
            401 => Self::Unauthenticated,
            403 => Self::Forbidden,
            301..=303 | 307 | 308 if leads_to_a_login(operation, reply) => Self::Unauthenticated,
            301..=303 | 307 | 308 if is_declared() => Self::Served,
            301..=303 | 307 | 308 => Self::Redirected,
            407 | 502..=504 | 511 => Self::Foreign,
            // Frameworks show a crash as a page.
            429 | 500 => Self::Other,
            _ if is_an_undeclared_page(operation, reply) => Self::Foreign,
            200..=299 => Self::Served,
            404 | 405 | 410 => Self::NotFound,
            _ => Self::Other,
        }
    }
}

/// Whether `reply` can be the API's own answer to `operation`: no gateway's status, no web page or redirect that the
/// document does not declare, and no redirect to a login. A 401 or a 403 can be.
pub fn is_own_answer(operation: &Operation, reply: &Reply) -> bool {
    match Answer::of(operation, reply) {
        Answer::Served | Answer::NotFound | Answer::Other => true,
        Answer::Unauthenticated | Answer::Forbidden => reply.status > 400 && !is_an_undeclared_page(operation, reply),
        Answer::Redirected | Answer::Foreign => false,
    }
}

/// Whether the path is that of a health check, a version or a login, which say little about the API behind them.
pub fn is_a_service_path(path: &str) -> bool {
    let names_the_service = |segment: &str| {
        let mut name = segment.split('.').next().unwrap_or_default().to_ascii_lowercase();
        name.retain(|letter| letter.is_ascii_alphanumeric());
        SERVICE_WORDS.split_whitespace().any(|word| word == name)
    };
    let last = path.split('/').rfind(|segment| !segment.is_empty());
    !path.contains('{') && (path.contains("/health/") || last.is_none_or(names_the_service))
}

fn leads_to_a_login(operation: &Operation, reply: &Reply) -> bool {
    let target = reply.header(LOCATION).unwrap_or_default().split('?').next().unwrap_or_default();
    let target = target.to_ascii_lowercase().replace("sign_in", "signin").replace("sign-in", "signin");
    let mut words = target.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.any(|word| LOGIN_WORDS.contains(&word) && !operation.path.to_ascii_lowercase().contains(word))
}

fn is_an_undeclared_page(operation: &Operation, reply: &Reply) -> bool {
    let is_html = |media_type: &str| media_essence(media_type).to_ascii_lowercase().contains("html");
    let is_labelled = || reply.media_type().is_some_and(is_html);
    let body = reply.unmarked_body().trim_ascii_start();
    let starts_with = |tag: &[u8]| body.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    // The label alone is not enough: some frameworks put it on any text.
    let is_a_page = match body.first() {
        Some(b'<') => starts_with(b"<!doctype html") || starts_with(b"<html") || is_labelled(),
        None => operation.method == Method::HEAD && is_labelled(),
        Some(_) => false,
    };
    let mut declared = operation.response_for(reply.status).into_iter().flat_map(|response| &response.contents);
    is_a_page && !declared.any(|content| is_html(&content.media_type) || content.media_type == "text/*")
}
