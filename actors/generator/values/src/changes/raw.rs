//! JSON tokens that a `Value` cannot hold, such as `NaN` or half of a surrogate pair. A marked text stands for one,
//! so that the body can still be edited, and the bytes to send are spelled out from it.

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
    case.body.as_ref().is_some_and(|body| body.sent_as.as_ref().is_some_and(|bytes| *bytes == spell(&body.value)))
}

/// Sets the bytes to send, if the body holds a token.
pub(super) fn spell_out(case: &mut TestCase) {
    if let Some(body) = &mut case.body
        && holds_a_token(&body.value)
        && MediaKind::of(&body.media_type) == MediaKind::Json
    {
        body.sent_as = Some(spell(&body.value).into());
    }
}

pub(super) fn spell_again(case: &mut TestCase) {
    if let Some(body) = &mut case.body {
        body.sent_as = Some(spell(&body.value).into());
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
