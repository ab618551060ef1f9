//! Texts, lists and objects of an exact length that keep to the rest of their schema as far as they can.

use restest_run::Pcg;
use restest_schema::{Additional, SchemaId};
use serde_json::Value;

use super::pinned;
use crate::draw::{word, word_of};
use crate::{Slot, Values};

/// Past this many, a list's items are copies.
const MOST_INVENTED_ITEMS: usize = 200;

pub(super) fn text(values: &Values, slot: &Slot<'_>, length: usize, rng: &mut Pcg) -> Value {
    let patterns = &slot.shape.patterns;
    let fits = |text: &str| patterns.iter().all(|pattern| values.matches(pattern, text));
    let hints = values.hints(slot);
    let plain = hints.declared.or(hints.implied).and_then(|kind| kind.of_length(length, rng)).filter(|text| fits(text));
    let plain = plain.unwrap_or_else(|| word_of(length, rng));
    if fits(&plain) {
        return plain.into();
    }
    let mut matching =
        patterns.iter().filter_map(|pattern| values.matching_such_that(pattern, length, length, rng, fits));
    matching.next().unwrap_or(plain).into()
}

/// Starts with the items of `present`, which the API has accepted.
pub(super) fn list(
    values: &Values,
    slot: &Slot<'_>,
    present: Option<&Value>,
    length: usize,
    rng: &mut Pcg,
) -> Option<Value> {
    let mut items: Vec<_> = present.and_then(Value::as_array).into_iter().flatten().take(length).cloned().collect();
    let schema = slot.shape.items.unwrap_or(SchemaId::ANY);
    let path = format!("{}[]", slot.path);
    let shape = values.run.api.schemas.shape(schema);
    let item = Slot { path: &path, schema, shape, depth: slot.depth + 1, ..*slot };
    for _ in 0..MOST_INVENTED_ITEMS {
        let is_heavy = items.len() > 8 && items[0].is_object() && !slot.shape.unique_items;
        if items.len() == length || is_heavy {
            break;
        }
        let value = pinned::invent(values, &item, rng)?;
        if !slot.shape.unique_items || !items.contains(&value) {
            items.push(value);
        }
    }
    Some(items.iter().cycle().take(length).cloned().collect())
}

/// An invented object, without optional properties or with further ones until it has `size`.
pub(super) fn object(values: &Values, slot: &Slot<'_>, size: usize, rng: &mut Pcg) -> Option<Value> {
    let Value::Object(mut object) = pinned::invent(values, slot, rng)? else { return None };
    while object.len() > size {
        let optional = object.keys().find(|key| !slot.shape.required.contains(key))?.clone();
        object.shift_remove(&optional);
    }
    while object.len() < size {
        let schemas = &values.run.api.schemas;
        let mut declared = slot.shape.properties.iter();
        let absent = declared.find(|(name, schema)| !object.contains_key(*name) && !schemas.shape(**schema).read_only);
        let (name, schema) = match (absent, slot.shape.additional) {
            (Some((name, schema)), _) => (name.clone(), *schema),
            (None, Additional::Allowed(schema)) => (word(rng), schema),
            (None, Additional::Unstated) => (word(rng), SchemaId::ANY),
            (None, Additional::Forbidden) => return None,
        };
        let path = format!("{}.{}", slot.path, absent.map_or("*", |(name, _)| name));
        let entry = Slot { path: &path, schema, shape: schemas.shape(schema), depth: slot.depth + 1, ..*slot };
        object.insert(name, pinned::invent(values, &entry, rng)?);
    }
    Some(object.into())
}
