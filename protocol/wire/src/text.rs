//! Values as text, and text as it may stand in each part of a request.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const NEVER_IN_A_COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');
/// `&`, `+` and `#` would change the value, and clients rewrite `'`.
const ALL_BUT_RESERVED: &AsciiSet = &ALL_BUT_UNRESERVED
    .remove(b':')
    .remove(b'/')
    .remove(b'?')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b';')
    .remove(b'=');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escaping {
    Url,
    UrlAllowingReserved,
    Cookie,
    None,
}

impl Escaping {
    pub fn in_query(allow_reserved: bool) -> Self {
        if allow_reserved { Self::UrlAllowingReserved } else { Self::Url }
    }

    pub fn push(self, out: &mut String, text: &str) {
        let escaped = match self {
            Self::Url => ALL_BUT_UNRESERVED,
            Self::UrlAllowingReserved => ALL_BUT_RESERVED,
            Self::Cookie => NEVER_IN_A_COOKIE,
            Self::None => return out.push_str(text),
        };
        out.extend(utf8_percent_encode(text, escaped));
    }
}

/// A string as it is, anything else as JSON.
pub(crate) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}
