//! The keys of JSON pointers.

use std::borrow::Cow;

use jsonptr::Token;

use crate::Text;

/// The JSON pointer of `key` inside `parent`.
pub fn pointer_to(parent: &str, key: &str) -> Text {
    Text::from_iter([parent, "/", Token::new(key).encoded()])
}

/// The key that one segment of a JSON pointer stands for.
pub fn key_in_pointer(segment: &str) -> Cow<'_, str> {
    Token::from_encoded(segment).map_or(Cow::Borrowed(segment), |token| Cow::Owned(token.decoded().into_owned()))
}
