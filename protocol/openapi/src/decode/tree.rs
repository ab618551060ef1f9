//! Building the value while it is parsed: keys as text, merge keys applied, and aliases counted.

use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde_json::{Map, Value};

use crate::files::escaped_key;

/// Roughly the bytes of memory that one value takes.
const VALUE_SIZE: usize = 64;
/// What aliases may add to a file's own values.
const ROOM_FOR_ALIASES: usize = 32 << 20;
const MOST_REPEATED_KEYS: usize = 100;

#[derive(Default)]
pub(super) struct Tally {
    room: Option<usize>,
    merges: bool,
    pub repeated_keys: Vec<String>,
    /// For each value so far, whether it is a number or a boolean.
    are_bare: Vec<bool>,
    /// The same from an earlier reading. Those values are now read as text.
    to_spell: Vec<bool>,
}

impl Tally {
    pub fn for_json() -> Self {
        Self { room: Some(usize::MAX), ..Self::default() }
    }

    /// A value takes at least two bytes to write down.
    pub fn for_yaml(text_length: usize) -> Self {
        let room = text_length.saturating_mul(VALUE_SIZE / 2).saturating_add(ROOM_FOR_ALIASES);
        Self { room: Some(room), merges: true, ..Self::default() }
    }

    /// For reading the same YAML again.
    pub fn for_spellings(&mut self, text_length: usize) -> Self {
        Self { to_spell: std::mem::take(&mut self.are_bare), ..Self::for_yaml(text_length) }
    }

    pub fn is_spent(&self) -> bool {
        self.room.is_none()
    }

    fn spend<E: Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        self.room.map(drop).ok_or_else(|| E::custom("too many values"))
    }

    /// Puts `key` in front of the pointers that were found below it.
    fn lead_through(&mut self, key: &dyn fmt::Display, since: usize) {
        for pointer in &mut self.repeated_keys[since..] {
            *pointer = format!("/{}{pointer}", escaped_key(&key.to_string()));
        }
    }
}

pub(super) struct Tree<'t>(pub &'t mut Tally);

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        self.0.spend(VALUE_SIZE)?;
        let (number, tally) = (self.0.are_bare.len(), self.0);
        tally.are_bare.push(false);
        let value = match tally.to_spell.get(number) {
            Some(true) => parser.deserialize_str(Tree(tally))?,
            _ => parser.deserialize_any(Tree(tally))?,
        };
        // A tag counts as a value around the one that it marks.
        tally.are_bare[number] = (value.is_number() || value.is_boolean()) && tally.are_bare.len() == number + 1;
        Ok(value)
    }
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.0.spend(text.len())?;
        Ok(text.into())
    }

    /// A YAML tag, which is dropped.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        loop {
            let since = self.0.repeated_keys.len();
            let Some(item) = items.next_element_seed(Tree(self.0))? else { return Ok(Value::Array(list)) };
            self.0.lead_through(&list.len(), since);
            list.push(item);
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        let mut merged = Vec::new();
        while let Some(key) = entries.next_key::<String>()? {
            self.0.spend(key.len())?;
            let since = self.0.repeated_keys.len();
            let value = entries.next_value_seed(Tree(self.0))?;
            if object.contains_key(&key) && self.0.repeated_keys.len() < MOST_REPEATED_KEYS {
                self.0.repeated_keys.push(String::new());
            }
            self.0.lead_through(&key, since);
            match value {
                Value::Array(several) if self.0.merges && key == "<<" => merged.extend(several),
                one @ Value::Object(_) if self.0.merges && key == "<<" => merged.push(one),
                value => drop(object.insert(key, value)),
            }
        }
        for other in merged {
            let Value::Object(other) = other else { continue };
            for (key, value) in other {
                object.entry(key).or_insert(value);
            }
        }
        Ok(Value::Object(object))
    }
}
