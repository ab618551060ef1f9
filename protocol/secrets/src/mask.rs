//! Replacing secrets in texts and records. Each function gives None if there is nothing to hide.

use std::hash::BuildHasher;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Secrets;
use crate::escapes::layers;
use crate::values::Values;

/// What stands in place of a secret, or starts what does.
pub const MASKED: &str = "REDACTED";

/// The keys of a record whose texts are restest's own, and are read back.
const STRUCTURE: &str = "id from of follows problem operation name in method mediaType kind kindId check label title \
    severity intent purpose identity stated operator shape expectation failure protocol timedOutWaitingFor sentAt elapsed";

pub struct Mask<'a> {
    secrets: &'a Secrets,
    /// Values that are hidden in one exchange only.
    own: Values,
    is_numbered: bool,
}

impl<'a> Mask<'a> {
    pub(crate) fn new(secrets: &'a Secrets, own: Values) -> Self {
        Self { secrets, own, is_numbered: false }
    }

    /// Gives each secret a number of its own, so that checks can still tell whether two are the same.
    pub fn numbered(self) -> Self {
        Self { is_numbered: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.secrets.count() == 0
    }

    pub fn header(&self, name: &str, value: &str) -> Option<String> {
        if self.secrets.names.occur_in(name.as_bytes()) {
            return Some(self.stand_in(value.as_bytes()));
        }
        self.reply(value.as_bytes()).map(into_text)
    }

    /// What the API said, without its masked fields and without the known values.
    pub fn reply(&self, said: &[u8]) -> Option<Vec<u8>> {
        if let Some(text) = from_utf_16(said) {
            let in_order = if said.starts_with(b"\xfe") { u16::to_be_bytes } else { u16::to_le_bytes };
            let masked = into_text(self.reply(text.as_bytes())?);
            return Some([0xfeff].into_iter().chain(masked.encode_utf16()).flat_map(in_order).collect());
        }
        let fields = self.secrets.names.fields_in(said).into_iter().map(|field| (field.range, field.needs_quotes));
        let masked = self.replace(said, fields.collect());
        self.bytes(masked.as_deref().unwrap_or(said)).or(masked)
    }

    /// [`Self::reply`], for a sentence that may quote one.
    pub fn said(&self, text: &str) -> String {
        self.reply(text.as_bytes()).map_or_else(|| text.to_owned(), into_text)
    }

    /// JSON stays JSON.
    pub fn bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        let masked = self.replace(text, self.find(text))?;
        match serde_json::from_slice::<IgnoredAny>(&masked).is_err().then(|| serde_json::from_slice(text)) {
            Some(Ok(mut json)) => {
                self.hide_in(&mut json, true);
                Some(json.to_string().into_bytes())
            }
            _ => Some(masked),
        }
    }

    pub fn text(&self, text: &str) -> Option<String> {
        self.bytes(text.as_bytes()).map(into_text)
    }

    pub fn hide(&self, text: &str) -> String {
        self.text(text).unwrap_or_else(|| text.to_owned())
    }

    /// For the JSON of a record of restest's.
    pub fn record_text(&self, json: &str) -> serde_json::Result<Option<String>> {
        if self.find(json.as_bytes()).is_empty() {
            return Ok(None);
        }
        let mut record = parse(json)?;
        self.hide_in(&mut record, false);
        Ok(Some(record.to_string()))
    }

    /// Going through JSON is slow, and misses no field.
    pub fn record<T: Serialize + DeserializeOwned>(&self, record: &mut T) -> serde_json::Result<()> {
        if !self.is_empty()
            && let Some(masked) = self.record_text(&serde_json::to_string(record)?)?
        {
            *record = serde_json::from_value(parse(&masked)?)?;
        }
        Ok(())
    }

    /// In data, which is what was or would be sent, keys and numbers can be secrets too.
    fn hide_in(&self, value: &mut Value, is_data: bool) {
        match value {
            Value::String(text) => *text = self.hide(text),
            Value::Number(number) if is_data && !self.find(number.to_string().as_bytes()).is_empty() => {
                *value = self.stand_in(number.to_string().as_bytes()).into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item, is_data)),
            Value::Object(fields) if is_data => {
                fields.values_mut().for_each(|field| self.hide_in(field, true));
                *fields = std::mem::take(fields).into_iter().map(|(key, field)| (self.hide(&key), field)).collect();
            }
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| self.hide_in_field(key, field)),
            _ => {}
        }
    }

    fn hide_in_field(&self, key: &str, field: &mut Value) {
        match (key, field) {
            ("base64" | "sentAsBytes", Value::String(encoded)) => {
                if let Some(masked) = BASE64_STANDARD.decode(&encoded).ok().and_then(|bytes| self.bytes(&bytes)) {
                    *encoded = BASE64_STANDARD.encode(masked);
                }
            }
            _ if STRUCTURE.split_whitespace().any(|structural| structural == key) => {}
            (_, field) => self.hide_in(field, key == "value"),
        }
    }

    fn find(&self, text: &[u8]) -> Vec<(Range<usize>, bool)> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for layer in layers(text) {
            // A password may be a word that is also the name of a property.
            let own = self.own.find(&layer.text).into_iter().filter(|it| !layer.text[it.end..].starts_with(b"\":"));
            found.extend(own.chain(self.secrets.find(&layer.text)).map(|range| (layer.source_of(range), false)));
        }
        found
    }

    /// Each range comes with whether its stand-in needs quotes. They may overlap.
    fn replace(&self, text: &[u8], mut ranges: Vec<(Range<usize>, bool)>) -> Option<Vec<u8>> {
        ranges.first()?;
        ranges.sort_by_key(|(range, needs_quotes)| (range.start, !needs_quotes, usize::MAX - range.end));
        let (mut masked, mut done) = (Vec::with_capacity(text.len()), 0);
        for (range, needs_quotes) in ranges {
            if let Some(between) = text.get(done..range.start) {
                let quote: &[u8] = if needs_quotes { b"\"" } else { b"" };
                masked.extend([between, quote, self.stand_in(&text[range.clone()]).as_bytes(), quote].concat());
            }
            done = done.max(range.end);
        }
        masked.extend_from_slice(&text[done..]);
        Some(masked)
    }

    fn stand_in(&self, secret: &[u8]) -> String {
        match layers(secret).last().filter(|_| self.is_numbered) {
            Some(plain) => format!("{MASKED}-{}", self.secrets.hasher.hash_one(plain.text) >> 24),
            None => MASKED.to_owned(),
        }
    }
}

/// What was written once must be read, however deep a body lies in it.
fn parse(json: &str) -> serde_json::Result<Value> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    Value::deserialize(&mut reader)
}

fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The text of a body that starts with UTF-16's byte order mark.
pub(crate) fn from_utf_16(body: &[u8]) -> Option<String> {
    matches!(body, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]).then(|| encoding_rs::UTF_8.decode(body).0.into_owned())
}
