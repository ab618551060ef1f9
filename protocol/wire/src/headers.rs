//! Header and cookie parameters.

use http::{HeaderMap, HeaderName, HeaderValue, header};
use restest_case::TestCase;
use restest_openapi::{Api, Location, Operation, is_reserved_header};

use crate::Unsendable;
use crate::members::serialization_of;
use crate::styles::{Pairs, push_unnamed};
use crate::text::Escaping;

/// A case may narrow `Accept`, which no document declares as a parameter.
pub(crate) fn of(api: &Api, operation: &Operation, case: &TestCase) -> Result<HeaderMap, Unsendable> {
    let mut headers = HeaderMap::new();
    if let Some(accept) = &operation.accept {
        headers.insert(header::ACCEPT, accept.clone());
    }
    let mut cookie_text = String::new();
    let mut cookies = Pairs::new(&mut cookie_text, "", "; ");
    for sent in case.parameters.iter().filter(|sent| matches!(sent.location, Location::Header | Location::Cookie)) {
        let Some(how) = serialization_of(api, operation, sent) else { continue };
        if sent.location == Location::Cookie {
            cookies.add(&sent.name, &sent.value, how, Escaping::at(Location::Cookie, how));
            continue;
        }
        let name = HeaderName::from_bytes(sent.name.as_bytes())
            .ok()
            .filter(|name| name == header::ACCEPT || !is_reserved_header(name));
        let name = name.ok_or_else(|| Unsendable(format!("`{}` cannot be sent as a header", sent.name)))?;
        let mut text = String::new();
        push_unnamed(&mut text, &sent.value, how, Escaping::None);
        if name == header::COOKIE {
            cookies.next_pair().push_str(&text);
        } else {
            let value = header_value(name.as_str(), &text)?;
            headers.try_insert(name, value).map_err(|_| Unsendable("there are too many headers".to_owned()))?;
        }
    }
    if !cookie_text.is_empty() {
        headers.insert(header::COOKIE, header_value("cookie", &cookie_text)?);
    }
    Ok(headers)
}

/// Blanks at its ends are no part of a header's value.
pub(crate) fn header_value(name: &str, text: &str) -> Result<HeaderValue, Unsendable> {
    HeaderValue::from_bytes(text.trim_matches([' ', '\t']).as_bytes())
        .map_err(|_| Unsendable(format!("the header `{name}` cannot hold a control character")))
}
