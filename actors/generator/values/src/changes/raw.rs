//! JSON tokens that a `Value` cannot hold, such as `NaN` or half of a surrogate pair. In a test case one is a text that
//! the bytes to send hold without quotes. During an edit it is a marked text, from which those bytes are spelled anew.

use restest_case::TestCase;
use restest_openapi::MediaKind;
use serde_json::Value;

pub(super) const MARK: &str = "raw-json:";

pub(super) fn token(token: &str) -> Value {
    Value::String([MARK, token].concat())
}

fn holds_a_token(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_a_token),
        Value::Object(object) => object.values().any(holds_a_token),
        other => other.as_str().is_some_and(|text| text.starts_with(MARK)),
    }
}

/// Whether the bytes to send are the body's value as JSON, so that they follow its edits.
pub(super) fn is_spelled_out(case: &TestCase) -> bool {
    marked(case).is_some()
}

/// Call it before an edit, and hand its answer to [`end_edit`]. True if the body [`is_spelled_out`].
pub(super) fn begin_edit(case: &mut TestCase) -> bool {
    marked(case).zip(case.body.as_mut()).map(|(value, body)| body.value = value.into()).is_some()
}

/// Sets the bytes to send if the body holds a token, or did, and takes the marks off.
pub(super) fn end_edit(case: &mut TestCase, was_spelled_out: bool) {
    case.parameters.iter_mut().for_each(|parameter| unmark(&mut parameter.value));
    let Some(body) = &mut case.body else { return };
    if holds_a_token(&body.value) || (was_spelled_out && body.sent_as.is_some()) {
        if was_spelled_out || MediaKind::of(&body.media_type) == MediaKind::Json {
            body.sent_as = Some(spell(&body.value).into());
        }
        unmark(body.value_mut());
    }
}

fn marked(case: &TestCase) -> Option<Value> {
    let body = case.body.as_ref()?;
    let mut rest = &body.sent_as.as_ref()?[..];
    let mut value = Value::clone(&body.value);
    mark(&mut value, &mut rest).filter(|()| rest.is_empty()).map(|()| value)
}

/// Reads `value` off the start of `bytes`, and marks the texts that stand there as they are.
fn mark(value: &mut Value, bytes: &mut &[u8]) -> Option<()> {
    let skip = |bytes: &mut &[u8], text: &str| bytes.strip_prefix(text.as_bytes()).map(|rest| *bytes = rest);
    match value {
        Value::Array(items) => {
            skip(bytes, "[")?;
            for (index, item) in items.iter_mut().enumerate() {
                skip(bytes, if index > 0 { "," } else { "" })?;
                mark(item, bytes)?;
            }
            skip(bytes, "]")
        }
        Value::Object(object) => {
            skip(bytes, "{")?;
            for (index, (key, field)) in object.iter_mut().enumerate() {
                skip(bytes, &format!("{}{}:", if index > 0 { "," } else { "" }, Value::from(key.as_str())))?;
                mark(field, bytes)?;
            }
            skip(bytes, "}")
        }
        _ => skip(bytes, &spell(value)).or_else(|| {
            *value = token(value.as_str().filter(|text| !text.is_empty())?);
            skip(bytes, &spell(value))
        }),
    }
}

fn unmark(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(unmark),
        Value::Object(object) => object.values_mut().for_each(unmark),
        Value::String(text) if text.starts_with(MARK) => text.replace_range(..MARK.len(), ""),
        _ => {}
    }
}

fn spell(value: &Value) -> String {
    match value {
        Value::String(text) if text.starts_with(MARK) => text[MARK.len()..].to_owned(),
        Value::Array(items) => format!("[{}]", items.iter().map(spell).collect::<Vec<_>>().join(",")),
        Value::Object(object) => {
            let entry = |(key, value): (&String, &Value)| format!("{}:{}", Value::from(key.as_str()), spell(value));
            format!("{{{}}}", object.iter().map(entry).collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}
