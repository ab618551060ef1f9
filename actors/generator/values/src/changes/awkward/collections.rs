//! Awkward lists and objects.

use restest_run::Pcg;
use restest_schema::Additional;
use serde_json::{Map, Value, json};

use super::tables;
use crate::changes::edit::Edit;
use crate::changes::sized;
use crate::changes::survey::{Scene, Site};
use crate::draw::{between, chance, one_of, pick, word};

/// Past the depth that many validators and encoders allow, and far from any stack's.
const DEEP: usize = 70;

pub(super) fn any_value(rng: &mut Pcg) -> Value {
    match between(0, 15, rng) {
        0 => Value::Null,
        1 => json!([]),
        2 => json!({}),
        3 => json!([null]),
        4 => json!([[]]),
        5 => json!([{}]),
        6 => json!({"": null}),
        7 => json!({"a": {"b": [1, null]}}),
        8 => json!(true),
        9 => json!(-1),
        10 => json!(1.5),
        11 => json!(u64::MAX),
        12 => json!(["a", 1]),
        13 => (0..DEEP).fold(json!(1), |inner, _| Value::from_iter([("a", inner)])),
        14 => json!(word(rng)),
        _ => json!(one_of(tables::CLASSIC, rng)),
    }
}

pub(super) fn odd_length(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let list = |length, rng: &mut Pcg| sized::list(scene.values, &site.slot(), site.value, length, rng);
    let has_an_item = site.value.is_some_and(|list| list.get(0).is_some());
    Some(match between(0, 7, rng) {
        0..=2 => Edit::Put(json!([])),
        3..=5 if has_an_item => Edit::RepeatFirstItem,
        3..=5 => {
            let item = list(1, rng)?.get(0)?.clone();
            Edit::Put(json!([item, item]))
        }
        6 => Edit::Put(list(between(2, 5, rng), rng)?),
        _ => {
            let is_light =
                site.shape.items.is_none_or(|items| scene.run.api.schemas.shape(items).properties.is_empty());
            let most = scene.run.settings.mutation.oversized_items;
            Edit::Put(list(if is_light && chance(0.3, rng) { most } else { most.min(33) }, rng)?)
        }
    })
}

pub(super) fn odd_item(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let item = match between(0, 5, rng) {
        _ if !scene.is_in_json(site) => json!(""),
        0..=2 => Value::Null,
        3 => json!({}),
        _ => any_value(rng),
    };
    let kept = site.value.and_then(|list| list.get(0)).filter(|_| chance(0.3, rng));
    Some(Edit::Put(kept.cloned().into_iter().chain([item]).collect()))
}

fn present_or_invented(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Map<String, Value>> {
    match site.value.filter(|value| value.is_object()).cloned().or_else(|| scene.invent(&site.slot(), rng))? {
        Value::Object(object) => Some(object),
        _ => None,
    }
}

/// Empty, or with empty values: code that checked for the object takes its parts for granted.
pub(super) fn hollow(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let mut object = present_or_invented(site, scene, rng)?;
    match between(0, 2, rng) {
        0 => object.clear(),
        1 => object.retain(|key, _| site.shape.required.contains(key)),
        _ => object
            .iter_mut()
            .filter(|(key, _)| !site.shape.required.contains(key))
            .for_each(|(_, value)| *value = emptied(value)),
    }
    Some(Edit::Put(object.into()))
}

fn emptied(value: &Value) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Bool(_) => json!(false),
        Value::Number(_) => json!(0),
        Value::String(_) => json!(""),
        Value::Array(_) => json!([]),
        Value::Object(_) => json!({}),
    }
}

/// Every optional property is there, and null.
pub(super) fn nulled(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let mut object = present_or_invented(site, scene, rng).filter(|_| scene.is_in_json(site))?;
    let optional = site.shape.properties.keys().filter(|key| !site.shape.required.contains(key));
    object.extend(optional.map(|key| (key.clone(), Value::Null)));
    Some(Edit::Put(object.into()))
}

/// For a map or a free-form object: an awkward key, or one that has a meaning to some library.
pub(super) fn odd_entry(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    if !site.shape.properties.is_empty() || site.shape.additional == Additional::Forbidden {
        return None;
    }
    let usual =
        present_or_invented(site, scene, rng)?.into_iter().next().map_or_else(|| word(rng).into(), |(_, value)| value);
    let (key, value) = match between(0, 3, rng) {
        0 => (one_of(pick(&[tables::CLASSIC, tables::STRANGE], rng)?, rng).to_owned(), usual),
        1 => (word(rng), any_value(rng)),
        2 => (one_of(tables::MEANINGFUL_KEYS, rng).to_owned(), any_value(rng)),
        _ => return serde_json::from_str(one_of(tables::FREE_FORM_OBJECTS, rng)).ok().map(Edit::Put),
    };
    Some(Edit::Put(Value::from_iter([(key, value)])))
}
