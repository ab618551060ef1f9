//! JSON pointers. Nearly every request follows several, and `Value::pointer` makes two copies of each key.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::Text;

/// Up to this size, comparing an object's keys is quicker than hashing one.
const SMALL_OBJECT: usize = 16;

/// The JSON pointer of `key` inside `parent`.
pub fn pointer_to(parent: &str, key: &str) -> Text {
    let mut pointer = Text::with_capacity(parent.len() + 1 + key.len());
    pointer.push_str(parent);
    extend_pointer(&mut pointer, key);
    pointer
}

/// Makes `pointer` lead on to `key`.
pub fn extend_pointer(pointer: &mut Text, key: &str) {
    pointer.push('/');
    if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(key);
    }
}

/// The key that one segment of a JSON pointer stands for.
pub fn key_in_pointer(segment: &str) -> Cow<'_, str> {
    if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() }
}

/// As `Map::get`.
pub fn member<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    if object.len() > SMALL_OBJECT {
        return object.get(key);
    }
    object.iter().find_map(|(name, value)| (name == key).then_some(value))
}

/// As `Value::pointer`.
pub fn at_pointer<'a>(whole: &'a Value, pointer: &str) -> Option<&'a Value> {
    segments(pointer)?.try_fold(whole, |value, segment| match value {
        Value::Object(object) => member(object, &key_in_pointer(segment)),
        other => other.as_array()?.get(index_in_pointer(segment)?),
    })
}

/// As `Value::pointer_mut`.
pub fn at_pointer_mut<'a>(whole: &'a mut Value, pointer: &str) -> Option<&'a mut Value> {
    segments(pointer)?.try_fold(whole, |value, segment| match value {
        Value::Object(object) => object.get_mut(&*key_in_pointer(segment)),
        other => other.as_array_mut()?.get_mut(index_in_pointer(segment)?),
    })
}

fn segments(pointer: &str) -> Option<impl Iterator<Item = &str>> {
    let mut segments = pointer.split('/');
    segments.next().is_some_and(str::is_empty).then_some(segments)
}

fn index_in_pointer(segment: &str) -> Option<usize> {
    segment.parse().ok().filter(|_| segment == "0" || !segment.starts_with(['0', '+']))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pointer_leads_where_the_librarys_does() {
        let wide: Map<_, _> = (0..40).map(|number| (format!("k{number}"), json!(number))).collect();
        let mut whole = json!({"": {"": 1}, "a/b": [2, {"~": 3}], "~1": 4, "0": [[5]], "wide": wide});
        let keys = ["", "a~1b", "a", "~0", "~01", "~", "0", "1", "2", "00", "01", "+1", "-1", "wide", "k39"];
        let mut pointers = vec![String::new(), "wide".to_owned()];
        for _ in 0..3 {
            let longer = pointers.iter().flat_map(|pointer| keys.map(|key| format!("{pointer}/{key}")));
            pointers.extend(longer.collect::<Vec<_>>());
        }
        for pointer in pointers {
            let expected = whole.pointer(&pointer).cloned();
            assert_eq!(at_pointer(&whole, &pointer).cloned(), expected, "{pointer}");
            assert_eq!(at_pointer_mut(&mut whole, &pointer).cloned(), expected, "{pointer}");
        }
    }
}
