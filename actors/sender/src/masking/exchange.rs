//! Masking the parts of an exchange. Each function says whether it found anything.

use http::{HeaderMap, HeaderValue};
use restest_case::{Extent, HttpRequest, MASK, Reply, TestCase};
use serde_json::Value;

use super::Patterns;

impl Patterns {
    pub(crate) fn hide_in_request(&self, request: &mut HttpRequest) -> bool {
        if self.is_empty() {
            return false;
        }
        let in_url = self.hide_in_text(&mut request.url);
        let body = request.body.as_deref().and_then(|body| self.hide(body));
        let in_body = body.is_some();
        request.body = body.map(Into::into).or(request.body.take());
        self.hide_in_headers(&mut request.headers) || in_url || in_body
    }

    /// Also cuts the body, which may hold a margin for this purpose, down to `kept` bytes.
    pub(crate) fn hide_in_reply(&self, reply: &mut Reply, kept: usize) -> bool {
        let body = match reply.extent {
            Extent::Whole => self.hide(&reply.body),
            Extent::CutShort { .. } | Extent::ReadInPart => self.hide_start(&reply.body, kept),
        };
        let found = !self.is_empty() && self.hide_in_headers(&mut reply.headers) || body.is_some();
        reply.key_hidden |= body.is_some();
        match body {
            Some(masked) => reply.body = masked.into(),
            None if reply.extent == Extent::Whole => {}
            None => reply.body.truncate(kept),
        }
        found
    }

    pub(crate) fn hide_in_case(&self, case: &mut TestCase) {
        for parameter in &mut case.parameters {
            self.hide_in_value(&mut parameter.value);
        }
        if let Some(body) = &mut case.body {
            self.hide_in_value(body.value_mut());
            let sent_as = body.sent_as.as_deref().and_then(|bytes| self.hide(bytes));
            body.sent_as = sent_as.map(Into::into).or(body.sent_as.take());
        }
        if let Some(mutation) = &mut case.mutation {
            self.hide_in_text(&mut mutation.description);
        }
    }

    pub(crate) fn hide_in_text(&self, text: &mut String) -> bool {
        self.hide_text(text).map(|masked| *text = masked).is_some()
    }

    fn hide_in_headers(&self, headers: &mut HeaderMap) -> bool {
        let named: Vec<_> = headers.keys().filter(|name| self.hide(name.as_ref()).is_some()).cloned().collect();
        let mut found = false;
        // A standard name that happens to hold a short key, such as `type`, gives nothing away.
        for name in named.iter().filter(|name| !name.as_str().starts_with("content-")) {
            found |= headers.remove(name).is_some();
        }
        for value in headers.values_mut() {
            if let Some(masked) = self.hide(value.as_bytes()) {
                *value = HeaderValue::from_bytes(&masked).unwrap_or(HeaderValue::from_static(MASK));
                found = true;
            }
        }
        found
    }

    fn hide_in_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => drop(self.hide_in_text(text)),
            Value::Number(number) => {
                if let Some(masked) = self.hide_text(&number.to_string()) {
                    *value = Value::String(masked);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_value(item)),
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    self.hide_in_text(&mut name);
                    self.hide_in_value(&mut field);
                    fields.insert(name, field);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
}
