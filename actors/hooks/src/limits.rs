//! What a hook may not change. The gate has decided where a request goes, and by which method.

use restest_case::HttpRequest;
use url::form_urlencoded;

/// Frameworks and gateways let these stand in for the method or the path.
const REROUTING_HEADERS: [&str; 5] =
    ["x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-rewrite-url"];
const REROUTING_FIELD: &str = "_method";

pub(crate) fn check(original: &HttpRequest, changed: &HttpRequest) -> Result<(), String> {
    let is_new = |name: &&&str| changed.headers.get(**name).is_some_and(|it| Some(it) != original.headers.get(**name));
    let forbidden = if changed.method != original.method {
        "changed the method".to_owned()
    } else if split(changed).0 != split(original).0 {
        "changed the address before its query".to_owned()
    } else if let Some(name) = REROUTING_HEADERS.iter().find(is_new) {
        format!("set {name}")
    } else if overrides(changed).iter().any(|method| !overrides(original).contains(method)) {
        format!("set {REROUTING_FIELD}")
    } else {
        return Ok(());
    };
    Err(format!("it {forbidden}. A hook may change the query, the headers and the body, and not where a request goes"))
}

fn split(request: &HttpRequest) -> (&str, &str) {
    request.url.split_once('?').unwrap_or((&request.url, ""))
}

fn overrides(request: &HttpRequest) -> Vec<String> {
    let forms = [split(request).1.as_bytes(), request.body.as_deref().unwrap_or_default()];
    let fields = forms.into_iter().flat_map(form_urlencoded::parse);
    fields.filter(|(name, _)| name == REROUTING_FIELD).map(|(_, method)| method.into_owned()).collect()
}
