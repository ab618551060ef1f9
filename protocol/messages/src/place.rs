//! Spots in a request, as JSON pointers and as the dotted paths of plans and dictionaries.

use std::borrow::Cow;

use restest_openapi::Location;
use serde::{Deserialize, Serialize};

/// One exact spot in a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    #[serde(rename = "in")]
    pub location: Location,
    /// The parameter's name; empty in a body.
    pub name: String,
    /// A JSON pointer into the parameter or the body; empty for the whole.
    pub pointer: String,
}

impl Place {
    pub fn parameter(location: Location, name: &str) -> Self {
        Self { location, name: name.to_owned(), pointer: String::new() }
    }

    pub fn in_body(pointer: &str) -> Self {
        Self { location: Location::Body, name: String::new(), pointer: pointer.to_owned() }
    }

    /// The place of a property or an item of the value here.
    pub fn child(&self, key: &str) -> Self {
        Self { pointer: pointer_to(&self.pointer, key), name: self.name.clone(), location: self.location }
    }

    /// Whether `other` is this place or lies below it.
    pub fn holds(&self, other: &Self) -> bool {
        let below = other.pointer.strip_prefix(&self.pointer);
        self.location == other.location
            && self.name == other.name
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// As plans and dictionaries write it: `ownerId`, `body.tags[].label`.
    pub fn dotted(&self) -> String {
        let mut text = if self.location == Location::Body { "body".to_owned() } else { self.name.clone() };
        for key in self.pointer.split('/').skip(1) {
            if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit()) {
                text.push_str("[]");
            } else {
                text.push('.');
                text.push_str(&key_in_pointer(key));
            }
        }
        text
    }
}

/// The JSON pointer of `key` inside `parent`.
pub fn pointer_to(parent: &str, key: &str) -> String {
    let mut pointer = String::with_capacity(parent.len() + 1 + key.len());
    pointer.push_str(parent);
    extend_pointer(&mut pointer, key);
    pointer
}

/// Makes `pointer` lead on to `key`.
pub fn extend_pointer(pointer: &mut String, key: &str) {
    pointer.push('/');
    if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(key);
    }
}

/// Whether the dotted `path` is `outer` or lies inside it.
pub fn lies_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The key that one segment of a JSON pointer stands for.
pub fn key_in_pointer(segment: &str) -> Cow<'_, str> {
    if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() }
}
