//! Values as text, and text as it may stand in each part of a request.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use restest_openapi::{Location, Serialization, Style};
use serde_json::Value;

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const NEVER_IN_A_COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');
/// No cookie can carry these, so even a value that is to pass unchanged has them escaped.
const ENDS_A_COOKIE: &AsciiSet = &CONTROLS.add(b';');
/// `&`, `+` and `#` would change the value, and clients rewrite `'`.
const RESERVED_PATH: &AsciiSet = &ALL_BUT_UNRESERVED
    .remove(b':')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b';')
    .remove(b'=');
const RESERVED_QUERY: &AsciiSet = &RESERVED_PATH.remove(b'/').remove(b'?');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escaping {
    Url,
    Cookie,
    /// The three of `allowReserved`, which also leave an escape as it is.
    ReservedPath,
    ReservedQuery,
    ReservedCookie,
    RawCookie,
    None,
}

impl Escaping {
    /// A form's fields are escaped as a query's.
    pub fn at(location: Location, how: &Serialization) -> Self {
        match (location, how.allow_reserved) {
            (Location::Header, _) => Self::None,
            (Location::Cookie, _) if how.style == Style::Cookie => Self::RawCookie,
            (Location::Cookie, true) => Self::ReservedCookie,
            (Location::Cookie, false) => Self::Cookie,
            (Location::Path, true) => Self::ReservedPath,
            (_, true) => Self::ReservedQuery,
            (_, false) => Self::Url,
        }
    }

    pub fn is_for_cookies(self) -> bool {
        matches!(self, Self::Cookie | Self::ReservedCookie | Self::RawCookie)
    }

    pub fn push(self, out: &mut String, text: &str) {
        match self {
            Self::Url => out.extend(utf8_percent_encode(text, ALL_BUT_UNRESERVED)),
            Self::Cookie => out.extend(utf8_percent_encode(text, NEVER_IN_A_COOKIE)),
            Self::ReservedPath => push_keeping_escapes(out, text, RESERVED_PATH),
            Self::ReservedQuery => push_keeping_escapes(out, text, RESERVED_QUERY),
            Self::ReservedCookie => push_keeping_escapes(out, text, NEVER_IN_A_COOKIE),
            Self::RawCookie => out.extend(utf8_percent_encode(text, ENDS_A_COOKIE)),
            Self::None => out.push_str(text),
        }
    }
}

fn push_keeping_escapes(out: &mut String, text: &str, escaped: &'static AsciiSet) {
    for (index, piece) in text.split('%').enumerate() {
        if index > 0 {
            let is_an_escape = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
            out.push_str(if is_an_escape { "%" } else { "%25" });
        }
        out.extend(utf8_percent_encode(piece, escaped));
    }
}

/// A string as it is, anything else as JSON.
pub(crate) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}
