//! `report.maskFields`: secrets that the API itself hands out. The run's own keys are masked by the sender.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use restest_case::{Spot, TestCase};
use serde_json::Value;

const MASKED: &str = "REDACTED";
/// A shorter value could be an ordinary word, so it is masked only where its name stands beside it.
const SHORTEST_SECRET_SOUGHT: usize = 8;
const MOST_SECRETS_SOUGHT: usize = 200;

/// The name of a JSON property or of an XML element. Working on text keeps the layout, and serves a body cut short.
static NAME: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#""([^"\\]+)"[ \t\r\n]*:[ \t\r\n]*|<([A-Za-z_][^ <>/]*)[^<>]*>"#).ok());

pub(crate) struct Masking {
    names: Vec<String>,
}

/// Values that were masked in one place, and must not show in another.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Masking {
    pub fn new(fields: &[String]) -> Self {
        Self { names: fields.iter().map(|field| folded(field)).filter(|name| !name.is_empty()).collect() }
    }

    fn covers(&self, name: &str) -> bool {
        let name = folded(name);
        self.names.iter().any(|masked| name.contains(masked))
    }

    pub fn header(&self, name: &str, value: &mut Cow<str>, secrets: &mut Secrets) {
        if self.covers(name) {
            secrets.add(value);
            *value = Cow::Borrowed(MASKED);
        }
    }

    pub fn body(&self, text: &str, secrets: &mut Secrets) -> String {
        if !self.covers(text) {
            return text.to_owned();
        }
        let (mut masked, mut copied, mut searched) = (String::new(), 0, 0);
        while let Some(found) = NAME.as_ref().and_then(|name| name.captures_at(text, searched)) {
            searched = found.get_match().end();
            let rest = &text[searched..];
            let (length, quote) = match (found.get(1), found.get(2)) {
                (Some(name), _) if self.covers(name.as_str()) => (secrets.take_json(rest), "\""),
                (_, Some(name)) if self.covers(name.as_str()) => (secrets.take_element_text(rest), ""),
                _ => continue,
            };
            if length > 0 {
                masked.extend([&text[copied..searched], quote, MASKED, quote]);
                searched += length;
                copied = searched;
            }
        }
        masked + &text[copied..]
    }

    /// Notes the values that `case` took from masked parts of earlier replies.
    pub fn trace(&self, case: &TestCase, secrets: &mut Secrets) {
        for derivation in &case.derivations {
            let (Spot::ReplyBody(source) | Spot::ReplyHeader(source)) = &derivation.from.spot else { continue };
            let Some(value) = case.value_at(&derivation.place) else { continue };
            if source.split('/').any(|name| self.covers(name)) {
                secrets.add_within(value);
            } else if value.is_object() || value.is_array() {
                self.body(&value.to_string(), secrets);
            }
        }
    }
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_SECRET_SOUGHT && self.0.len() < MOST_SECRETS_SOUGHT {
            self.0.push(secret.to_owned());
        }
    }

    fn add_within(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_within(item)),
            Value::Object(properties) => properties.values().for_each(|property| self.add_within(property)),
            _ => {}
        }
    }

    /// The length of the JSON value that `text` starts with, or 0 if there is nothing to hide.
    fn take_json(&mut self, text: &str) -> usize {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        match values.next() {
            Some(Ok(Value::Null | Value::Bool(_))) | None => 0,
            Some(Ok(value)) => {
                self.add_within(&value);
                values.byte_offset()
            }
            // A value that breaks off hides the rest; words after a quoted name are no value.
            Some(Err(_)) if text.starts_with(['"', '{', '[']) => text.len(),
            Some(Err(_)) => 0,
        }
    }

    fn take_element_text(&mut self, text: &str) -> usize {
        let content = text.split('<').next().unwrap_or_default();
        self.add(content.trim());
        content.trim_end().len()
    }

    pub fn hidden_in(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASKED))
    }

    pub fn hide_within(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => *text = self.hidden_in(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_within(item)),
            Value::Object(properties) => properties.values_mut().for_each(|property| self.hide_within(property)),
            _ => {}
        }
    }
}

/// `Set-Cookie`, `set_cookie` and `setCookie` are one name.
fn folded(name: &str) -> String {
    let mut folded = name.to_lowercase();
    folded.retain(char::is_alphanumeric);
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        Masking::new(&["token".to_owned(), "pin".to_owned()]).body(text, &mut Secrets::default())
    }

    #[test]
    fn masks_values_of_any_shape_and_keeps_the_rest() {
        assert_eq!(
            masked(r#"{"a": 1, "Access_Token" : "x\"y", "PIN":1234,"tokens":{"b":["c"]},"hasToken":true}"#),
            r#"{"a": 1, "Access_Token" : "REDACTED", "PIN":"REDACTED","tokens":"REDACTED","hasToken":true}"#
        );
        assert_eq!(masked("<a><token k='v'>abc</token></a>"), "<a><token k='v'>REDACTED</token></a>");
    }

    #[test]
    fn masks_a_value_that_is_cut_short_but_not_a_sentence() {
        assert_eq!(masked(r#"{"token":"abcd"#), r#"{"token":"REDACTED""#);
        assert_eq!(masked(r#"field "token": expected a string"#), r#"field "token": expected a string"#);
    }

    #[test]
    fn hides_a_masked_value_elsewhere() {
        let mut secrets = Secrets::default();
        Masking::new(&["token".to_owned()]).body(r#"{"token":"0123456789"}"#, &mut secrets);
        assert_eq!(secrets.hidden_in("0123456789 is no integer"), "REDACTED is no integer");
    }
}
