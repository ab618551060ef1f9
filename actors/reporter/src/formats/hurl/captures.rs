//! Values that one step takes from the reply to another, and keys, as Hurl variables.

use restest_case::{Identity, Spot};

use super::syntax;
use crate::formats::captures::{Capture, MASKED_KEY};

fn variable(capture: &Capture) -> String {
    format!("p{}_{}", capture.problem, capture.number)
}

pub(super) fn placeholder(capture: &Capture) -> String {
    format!("{{{{{}}}}}", variable(capture))
}

/// Its line under `[Captures]`.
pub(super) fn line(capture: &Capture) -> Option<String> {
    let filter = if capture.needs_encoding { " urlEncode" } else { "" };
    Some(format!("{}: {}{filter}", variable(capture), query(capture.spot)?))
}

/// Puts a variable in place of each masked key: `key`, with the key's name and any user but the first after it.
pub(super) fn with_keys(text: &str, identity: Identity) -> String {
    let variable = |found: &regex::Captures| {
        let name = found.get(1).map(|name| format!("_{}", name.as_str())).unwrap_or_default();
        match identity {
            Identity::User(0) => format!("{{{{key{name}}}}}"),
            Identity::User(position) => format!("{{{{key{name}_user{}}}}}", u32::from(position) + 1),
            Identity::Nobody | Identity::WrongKey => "not-a-valid-key".to_owned(),
        }
    };
    MASKED_KEY.as_ref().map_or_else(|| text.to_owned(), |masked| masked.replace_all(text, variable).into_owned())
}

/// None for a value that the earlier request chose itself, and so chooses again.
fn query(spot: &Spot) -> Option<String> {
    match spot {
        Spot::ReplyBody(pointer) => Some(syntax::json_query(&format!("${}", syntax::selectors(pointer)))),
        Spot::ReplyBodySegment(pointer) => Some(query(&Spot::ReplyBody(pointer.clone()))? + r#" regex "([^/]+)/?$""#),
        Spot::ReplyLocation => Some(r#"header "Location" regex "([^/?#]+)/?(?:[?#]|$)""#.to_owned()),
        Spot::ReplyHeader(name) => Some(format!("header {}", syntax::quoted(name))),
        Spot::Request(_) | Spot::NextPage(_) => None,
    }
}
