//! Edits of a test case that keep its derivations true.

use std::borrow::Cow;

use bytes::Bytes;
use restest_case::{BodyValue, Derivation, Origin, ParameterValue, Place, TestCase, key_in_pointer};
use restest_openapi::{Api, Location};
use serde_json::Value;

use super::raw;

pub(super) enum Edit {
    Put(Value),
    Remove,
    MoveTo(Location),
    /// The value at another place of the request, with its derivations.
    CopyFrom(Place),
    RepeatFirstItem,
    /// Changes some properties of an object, so that the others keep their derivations.
    Members {
        put: Vec<(String, Value)>,
        remove: Option<String>,
    },
    /// These bytes in place of the body, under another media type if one is given.
    Send(Bytes, Option<String>),
}

/// An edit that is meant to break the document.
pub(super) struct Change {
    pub edit: Edit,
    /// Follows the place's name: "is left out".
    pub description: String,
    pub coercible: bool,
}

impl Change {
    pub fn new(edit: Edit, description: impl Into<String>) -> Self {
        Self { edit, description: description.into(), coercible: false }
    }

    pub fn put(value: impl Into<Value>, description: impl Into<String>) -> Self {
        Self::new(Edit::Put(value.into()), description)
    }

    pub fn coercible_if(self, coercible: bool) -> Self {
        Self { coercible, ..self }
    }
}

impl Edit {
    /// None if the place cannot take it. `source` names the origin of a parameter or body that is wholly replaced.
    pub fn apply(self, api: &Api, case: &mut TestCase, place: &Place, source: &'static str) -> Option<()> {
        match self {
            Self::Put(value) => {
                let was_spelled_out = raw::begin_edit(case);
                let outcome = put_as(api, case, place, value, Origin::Generated(source.into()));
                raw::end_edit(case, was_spelled_out);
                outcome?;
            }
            Self::Remove => remove(case, place).then_some(())?,
            Self::MoveTo(location) => {
                parameter_at(case, place)?.location = location;
                let derived = case.derivations.iter_mut().map(|derivation| &mut derivation.place);
                derived
                    .chain(&mut case.fresh)
                    .filter(|moved| place.holds(moved))
                    .for_each(|moved| moved.location = location);
            }
            Self::CopyFrom(from) => copy(api, case, &from, place, source)?,
            Self::RepeatFirstItem => {
                let end = place.child(&case.value_at(place)?.as_array()?.len().to_string());
                copy(api, case, &place.child("0"), &end, source)?;
            }
            Self::Members { put, remove: unwanted } => {
                put.into_iter()
                    .try_for_each(|(name, value)| Self::Put(value).apply(api, case, &place.child(&name), source))?;
                if let Some(name) = unwanted {
                    remove(case, &place.child(&name));
                }
            }
            Self::Send(bytes, media_type) => {
                let body = case.body.as_mut()?;
                body.sent_as = Some(bytes);
                if let Some(media_type) = media_type {
                    body.media_type = media_type.into();
                }
            }
        }
        Some(())
    }
}

fn copy(api: &Api, case: &mut TestCase, from: &Place, to: &Place, source: &'static str) -> Option<()> {
    let value = case.value_at(from).filter(|value| case.value_at(to) != Some(value))?.clone();
    let mut derivations: Vec<_> =
        case.derivations.iter().filter(|derivation| from.holds(&derivation.place)).cloned().collect();
    for Derivation { place, .. } in &mut derivations {
        *place = Place { pointer: to.pointer.clone() + &place.pointer[from.pointer.len()..], ..to.clone() };
    }
    Edit::Put(value).apply(api, case, to, source)?;
    case.derivations.extend(derivations);
    // The two must stay equal when the request is sent again.
    case.fresh.retain(|fresh| !from.holds(fresh));
    Some(())
}

fn parameter_at<'a>(case: &'a mut TestCase, place: &Place) -> Option<&'a mut ParameterValue> {
    case.parameters.iter_mut().find(|parameter| parameter.location == place.location && parameter.name == place.name)
}

/// The place of the list or object that holds `place`, and the key in it.
fn split(place: &Place) -> Option<(Place, Cow<'_, str>)> {
    let (parent, key) = place.pointer.rsplit_once('/')?;
    Some((Place { pointer: parent.into(), ..place.clone() }, key_in_pointer(key)))
}

/// Replaces the value at `place`, or adds one there. None if what would hold it is missing.
pub fn put(api: &Api, case: &mut TestCase, place: &Place, value: Value) -> Option<()> {
    Edit::Put(value).apply(api, case, place, "random")
}

fn put_as(api: &Api, case: &mut TestCase, place: &Place, value: Value, origin: Origin) -> Option<()> {
    case.forget_within(place);
    if let Some((parent, key)) = split(place) {
        match case.value_at_mut(&parent)? {
            Value::Object(object) => drop(object.insert(key.into_owned(), value)),
            Value::Array(items) => match items.get_mut(key.parse::<usize>().ok()?) {
                Some(item) => *item = value,
                None => items.push(value),
            },
            _ => return None,
        }
    } else if place.location == Location::Body {
        let declared = || Some(api.operation(case.operation).body.as_ref()?.contents.first()?.media_type.as_str());
        let media_type = case.body.as_ref().map(|body| body.media_type.as_str()).or_else(declared)?;
        case.body = Some(BodyValue::new(media_type, value, origin));
    } else {
        let parameter = ParameterValue { name: place.name.clone(), location: place.location, value, origin };
        match parameter_at(case, place) {
            Some(present) => *present = parameter,
            None => case.parameters.push(parameter),
        }
    }
    Some(())
}

/// Takes out the parameter, body, property or item at `place`. False if there is none.
pub fn remove(case: &mut TestCase, place: &Place) -> bool {
    if case.value_at(place).is_none() {
        return false;
    }
    let was_spelled_out = raw::begin_edit(case);
    case.forget_within(place);
    match split(place) {
        None if place.location == Location::Body => case.body = None,
        None => {
            case.parameters.retain(|parameter| parameter.location != place.location || parameter.name != place.name)
        }
        Some((parent, key)) => match (case.value_at_mut(&parent), key.parse::<usize>()) {
            (Some(Value::Object(object)), _) => drop(object.shift_remove(&*key)),
            (Some(Value::Array(items)), Ok(index)) => {
                items.remove(index);
                close_the_gap(case, &parent, index);
            }
            _ => {}
        },
    }
    raw::end_edit(case, was_spelled_out);
    true
}

/// The places of a list's later items move up by one.
fn close_the_gap(case: &mut TestCase, list: &Place, gap: usize) {
    let derived = case.derivations.iter_mut().map(|derivation| &mut derivation.place);
    let mutated = case.mutation.iter_mut().map(|mutation| &mut mutation.place);
    for place in derived.chain(&mut case.fresh).chain(mutated).filter(|place| list.holds(place)) {
        let below = place.pointer.get(list.pointer.len() + 1..).unwrap_or_default();
        let (index, rest) = below.split_at(below.find('/').unwrap_or(below.len()));
        if let Some(index) = index.parse::<usize>().ok().filter(|index| *index > gap) {
            place.pointer = format!("{}/{}{rest}", list.pointer, index - 1).into();
        }
    }
}

/// Puts `value` in place of the one at `place`, also in bytes that are sent in place of the body. It keeps what the
/// case says of the value's origin. False if there is no value there.
pub fn rewrite(case: &mut TestCase, place: &Place, value: Value) -> bool {
    // A token that is put back as it is stays one.
    let Some(old) = case.value_at(place).filter(|old| **old != value).map(Value::to_string) else {
        return case.value_at(place).is_some();
    };
    let (new, was_spelled_out) = (value.to_string(), raw::begin_edit(case));
    case.value_at_mut(place).into_iter().for_each(|held| held.clone_from(&value));
    raw::end_edit(case, was_spelled_out);
    if !was_spelled_out
        && place.location == Location::Body
        && let Some(bytes) = case.body.as_mut().and_then(|body| body.sent_as.as_mut())
        && let Ok(text) = str::from_utf8(bytes)
    {
        let key = split(place).map(|(_, key)| key).filter(|key| key.parse::<usize>().is_err());
        let lead = key.map(|key| format!("{}:", Value::from(key))).unwrap_or_default();
        *bytes = text.replacen(&format!("{lead}{old}"), &format!("{lead}{new}"), 1).into();
    }
    true
}
