//! Where the things stand in a body: inside envelopes, and in lists.

use restest_case::{Text, pointer_to};
use serde_json::{Map, Value};

use crate::words::{Name, Noun, is_on, words_of};

/// What an envelope such as `{"data": …}` or `{"pets": […], "total": 2}` holds, and its pointer.
pub fn unwrapped(mut value: &Value) -> (&Value, Text) {
    let mut pointer = Text::default();
    while let Some((key, inner)) = value.as_object().and_then(content_of) {
        pointer = pointer_to(&pointer, key);
        value = inner;
    }
    (value, pointer)
}

/// Whether an object with this key is a thing. A `code` or a `title` may as well be an envelope's.
pub fn names_its_object(key: &str) -> bool {
    is_on("key", &key.to_ascii_lowercase())
}

fn content_of(object: &Map<String, Value>) -> Option<(&String, &Value)> {
    if object.iter().any(|(key, value)| !value.is_null() && names_its_object(key)) {
        return None;
    }
    let holders = || object.iter().filter(|(_, value)| value.is_object() || value.is_array());
    let is_envelope = |key: &str| matches!(&words_of(key)[..], [word] if is_on("envelope", word));
    holders().find(|(key, _)| is_envelope(key)).or_else(|| {
        let is_plain = || !object.iter().any(|(key, value)| value.is_string() && Name::of(key).identifies());
        let mut lists = holders().filter(|(_, value)| value.is_array());
        let only_list = lists.next().filter(|_| lists.next().is_none() && object.len() <= 6);
        only_list.or_else(|| holders().next().filter(|_| object.len() == 1)).filter(|_| is_plain())
    })
}

/// A value as a path spells it, so that `7` and `"7"` are the same. None for what cannot name a thing.
pub fn spelling(value: &Value) -> Option<Text> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// The id in a thing's own address, as `7` in `{"name": "shelves/7"}` or `{"href": "/shelves/7"}`.
pub fn id_in_address<'a>(key: &str, value: &'a Value, noun: Option<&Noun>) -> Option<&'a str> {
    let (collection, id) = value.as_str()?.trim_end_matches('/').rsplit_once('/')?;
    let is_its_own = ["self", "href", "url", "uri"].contains(&key) || Name::of(key).is_bare();
    let is_in_its_collection =
        || noun.is_some() && Name::of(collection.rsplit('/').next().unwrap_or_default()).noun.as_ref() == noun;
    (is_its_own && !id.contains(['?', '#', '%']) && is_in_its_collection()).then_some(id)
}
