//! Spots in a request, as JSON pointers and as the dotted paths of plans and dictionaries.

use restest_openapi::Location;
use serde::{Deserialize, Serialize};

use crate::{Text, key_in_pointer, pointer_to};

/// One exact spot in a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    #[serde(rename = "in")]
    pub location: Location,
    /// The parameter's name; empty in a body.
    pub name: Text,
    /// A JSON pointer into the parameter or the body; empty for the whole.
    pub pointer: Text,
}

impl Place {
    pub fn parameter(location: Location, name: &str) -> Self {
        Self { location, name: name.into(), pointer: Text::default() }
    }

    pub fn in_body(pointer: &str) -> Self {
        Self { location: Location::Body, name: Text::default(), pointer: pointer.into() }
    }

    /// The place of a property or an item of the value here.
    pub fn child(&self, key: &str) -> Self {
        Self { pointer: pointer_to(&self.pointer, key), name: self.name.clone(), location: self.location }
    }

    /// Whether `other` is this place or lies below it.
    pub fn holds(&self, other: &Self) -> bool {
        let below = other.pointer.strip_prefix(&*self.pointer);
        self.location == other.location
            && self.name == other.name
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// As plans and dictionaries write it: `ownerId`, `body.tags[].label`.
    pub fn dotted(&self) -> String {
        let root = if self.location == Location::Body { "body" } else { &self.name };
        let mut text = String::with_capacity(root.len() + self.pointer.len());
        text.push_str(root);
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

/// Whether the dotted `path` is `outer` or lies inside it.
pub fn lies_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
