//! The values of an exchange by which it may name a thing, in a few bytes each.

use std::cell::OnceCell;
use std::hash::Hasher;

use bytes::Bytes;
use http::header::LOCATION;
use percent_encoding::percent_decode_str;
use restest_case::Interaction;
use restest_openapi::Location;
use rustc_hash::FxHasher;
use serde_json::Value;

use crate::scalars::{Scalar, first_scalars};

/// For the request, and as many again for the reply.
const MOST_IDENTIFIERS: usize = 32;
const USUAL_IDENTIFIERS: usize = 12;
const LONGEST_BODY_KEPT: usize = 512;
const LONGEST_IDENTIFIER: usize = 128;
/// Set in a small letter, and not in its capital.
const CASE_BIT: u8 = 0x20;

/// A number, or the hash of a text whatever its case. A collision only withholds a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Identifier {
    Number(i64),
    Text(u64),
}

impl Identifier {
    /// The last segment of an address.
    pub fn at_the_end_of(address: &str) -> Self {
        Self::of(&percent_decode_str(address.rsplit('/').next().unwrap_or_default()).decode_utf8_lossy())
    }

    fn of(text: &str) -> Self {
        text.parse().map(Self::Number).unwrap_or_else(|_| {
            let (words, rest) = text.as_bytes()[..text.len().min(LONGEST_IDENTIFIER)].as_chunks::<8>();
            let last = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte | CASE_BIT));
            let mut hasher = FxHasher::default();
            words.iter().for_each(|word| hasher.write_u64(u64::from_le_bytes(word.map(|byte| byte | CASE_BIT))));
            hasher.write_u64(last);
            Self::Text(hasher.finish())
        })
    }
}

#[derive(Debug)]
pub(crate) struct Identifiers {
    found: Found,
    /// A short reply. Few writes are ever asked about.
    unread: Option<Bytes>,
    of_the_unread: OnceCell<Found>,
}

/// Each identifier, and whether the request sent it in a field that is named as a reference.
#[derive(Debug, Default)]
struct Found(Vec<(Identifier, bool)>);

impl Identifiers {
    pub fn of(interaction: &Interaction) -> Self {
        let (case, mut identifiers) = (&interaction.case, Found(Vec::with_capacity(USUAL_IDENTIFIERS)));
        for parameter in &case.parameters {
            identifiers.add(&parameter.value, parameter.location != Location::Path && is_reference(&parameter.name));
        }
        if let Some(body) = &case.body {
            identifiers.add(&body.value, body.value.is_array());
        }
        let location = interaction.reply().and_then(|reply| reply.header(LOCATION));
        identifiers.0.extend(location.map(|location| (Identifier::at_the_end_of(location), false)));
        let mut unread = None;
        match interaction.reply() {
            Some(reply) if reply.body.len() <= LONGEST_BODY_KEPT => {
                unread = Some(reply.body.slice_ref(reply.unmarked_body()));
            }
            Some(reply) => identifiers.add_reply(reply.unmarked_body()),
            None => {}
        }
        Self { found: identifiers, unread, of_the_unread: OnceCell::new() }
    }

    pub fn mention(&self, identifier: Identifier) -> bool {
        let read = || {
            let mut found = Found::default();
            found.add_reply(self.unread.as_deref().unwrap_or_default());
            found
        };
        self.found.holds(identifier) || self.of_the_unread.get_or_init(read).holds(identifier)
    }

    /// Whether a write to another collection may mean the thing with `identifier`. Every collection counts from 1, so a
    /// number does only as a reference.
    pub fn refer_to(&self, identifier: Identifier) -> bool {
        match identifier {
            Identifier::Number(_) => self.found.0.contains(&(identifier, true)),
            Identifier::Text(_) => self.mention(identifier),
        }
    }
}

impl Found {
    fn holds(&self, identifier: Identifier) -> bool {
        self.0.iter().any(|(held, _)| *held == identifier)
    }

    fn add_reply(&mut self, json: &[u8]) {
        first_scalars(json, MOST_IDENTIFIERS, |scalar| match scalar {
            Scalar::Text(text) => self.0.push((Identifier::of(text), false)),
            Scalar::Integer(number) => self.0.push((Identifier::Number(number), false)),
        });
    }

    fn add(&mut self, value: &Value, refers: bool) {
        match value {
            _ if self.0.len() >= MOST_IDENTIFIERS => {}
            Value::String(text) => self.0.push((Identifier::of(text), refers)),
            Value::Number(number) => self.0.extend(number.as_i64().map(|number| (Identifier::Number(number), refers))),
            Value::Array(items) => items.iter().take(MOST_IDENTIFIERS).for_each(|item| self.add(item, refers)),
            Value::Object(fields) => fields.iter().for_each(|(name, field)| self.add(field, is_reference(name))),
            Value::Null | Value::Bool(_) => {}
        }
    }
}

fn is_reference(name: &str) -> bool {
    matches!(name.strip_suffix('s').unwrap_or(name).as_bytes(), [.., b'i' | b'I', b'd'] | [.., b'I', b'D'])
}
