//! The values of an exchange by which it may name a thing, in a few bytes each.

use std::hash::Hasher;

use percent_encoding::percent_decode_str;
use restest_messages::Interaction;
use restest_openapi::Location;
use rustc_hash::FxHasher;
use serde_json::Value;

/// For the request, and as many again for the reply.
const MOST_KEYS: usize = 32;
const LONGEST_KEY: usize = 128;

/// A number, or the hash of a text in lower case. A collision only withholds a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Number(i64),
    Text(u64),
}

impl Key {
    /// The last segment of an address.
    pub fn at_the_end_of(address: &str) -> Self {
        Self::of(&percent_decode_str(address.rsplit('/').next().unwrap_or_default()).decode_utf8_lossy())
    }

    fn of(text: &str) -> Self {
        text.parse().map(Self::Number).unwrap_or_else(|_| {
            let mut hasher = FxHasher::default();
            text.bytes().take(LONGEST_KEY).for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
            Self::Text(hasher.finish())
        })
    }
}

/// Each key, and whether the request sent it in a field that is named as a reference.
#[derive(Debug)]
pub(crate) struct Keys(Vec<(Key, bool)>);

impl Keys {
    pub fn of(interaction: &Interaction) -> Self {
        let (case, mut keys) = (&interaction.case, Self(Vec::new()));
        for parameter in &case.parameters {
            keys.add(
                &parameter.value,
                parameter.location != Location::Path && is_reference(&parameter.name),
                MOST_KEYS,
            );
        }
        if let Some(body) = &case.body {
            keys.add(&body.value, body.value.is_array(), MOST_KEYS);
        }
        let location = interaction.reply().and_then(|reply| reply.header("location"));
        keys.0.extend(location.map(|location| (Key::at_the_end_of(location), false)));
        if let Some(reply) = interaction.json() {
            let sent = keys.0.len();
            keys.add(reply, false, sent + MOST_KEYS);
            keys.0[sent..].iter_mut().for_each(|(_, refers)| *refers = false);
        }
        keys
    }

    fn add(&mut self, value: &Value, refers: bool, most: usize) {
        match value {
            _ if self.0.len() >= most => {}
            Value::String(text) => self.0.push((Key::of(text), refers)),
            Value::Number(number) => self.0.extend(number.as_i64().map(|number| (Key::Number(number), refers))),
            Value::Array(items) => items.iter().take(most).for_each(|item| self.add(item, refers, most)),
            Value::Object(fields) => fields.iter().for_each(|(name, field)| self.add(field, is_reference(name), most)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    pub fn mention(&self, key: Key) -> bool {
        self.0.iter().any(|(held, _)| *held == key)
    }

    /// Whether a write to another collection may mean the thing with `key`. Every collection counts from 1, so a
    /// number does only as a reference.
    pub fn refer_to(&self, key: Key) -> bool {
        self.0.iter().any(|(held, refers)| *held == key && (*refers || matches!(key, Key::Text(_))))
    }
}

fn is_reference(name: &str) -> bool {
    ["id", "Id", "ID"].iter().any(|end| name.trim_end_matches('s').ends_with(end))
}
