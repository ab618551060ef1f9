//! A case of the new side's, with the old side's identifiers.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use restest_case::{Interaction, Place, Provenance, Spot, TestCase, Text, pointer_to};
use restest_openapi::{Location, OperationId};
use restest_resources::{Class, Name, spelling};
use restest_values::rewrite;
use rustc_hash::FxBuildHasher;
use serde_json::Value;

use crate::steady::opaque_parts;
use crate::things::{fingerprint, invented_in};

const MOST_VALUES: NonZeroUsize = NonZeroUsize::new(65_536).unwrap();
/// Sources that are no place in a reply's body.
const IN_THE_REQUEST: &str = "request";
const IN_THE_LOCATION: &str = "location";
/// A name that both sides have accepted as it is.
const SHARED: &str = "shared";
/// After a pointer: the last segment of the address there.
const AT_ITS_END: &str = " segment";

/// For each value that the new side showed and the old did not: what it showed there, or None if it had no such thing.
pub(crate) struct Counterparts(LruCache<u64, Option<Value>, FxBuildHasher>);

/// A value names something that only the new side has.
struct OneSided;

impl Default for Counterparts {
    fn default() -> Self {
        Self(LruCache::with_hasher(MOST_VALUES, FxBuildHasher))
    }
}

impl Counterparts {
    /// `pointer` has `*` for each index.
    pub fn note(&mut self, operation: OperationId, pointer: &str, old: &Value, new: &Value) {
        if let Some((old, new)) = last_segment(old).zip(last_segment(new)) {
            self.note(operation, &[pointer, AT_ITS_END].concat(), &old, &new);
        }
        let Some(key) = key_of(operation, pointer, new) else { return };
        if old == new {
            self.0.pop(&key);
        } else {
            self.0.put(key, Some(old.clone()));
        }
    }

    /// Notes the identifiers in `new`, which has no counterpart. With `has_its_names`, only the ids lack one.
    pub fn note_one_sided(&mut self, operation: OperationId, pointer: &str, new: &Value, has_its_names: bool) {
        each_leaf(new, pointer, &mut |pointer, leaf| {
            let class = Name::of(pointer.trim_end_matches("/*").rsplit('/').next().unwrap_or_default()).class;
            let is_wanted = class == Class::Id || (!has_its_names && (class == Class::Name || pointer.len() < 3));
            let pointer = generalised(pointer);
            if let Some(key) =
                last_segment(leaf).and_then(|id| key_of(operation, &[&pointer, AT_ITS_END].concat(), &id))
            {
                self.0.get_or_insert(key, || None);
            }
            if let Some(key) = key_of(operation, &pointer, leaf).filter(|_| is_wanted)
                && !(is_opaque(leaf) && self.0.contains(&key))
            {
                self.0.put(key, None);
            }
        });
    }

    /// For all that the exchanges show outside their bodies. Without `old`, the request worked on the new side alone.
    pub fn note_the_rest(&mut self, old: Option<&Interaction>, new: &Interaction) {
        let (operation, Some(reply)) = (new.case.operation, new.reply()) else { return };
        let old_reply = old.and_then(Interaction::reply);
        let headers = reply.headers.keys().filter(|name| *name != "date").filter_map(|name| {
            let old = old_reply.and_then(|it| it.header(name)).map(Value::from);
            Some((name.as_str(), old, Value::from(reply.header(name)?)))
        });
        let location = reply.location_segment().map(|segment| {
            (IN_THE_LOCATION, old_reply.and_then(|it| it.location_segment()).map(Value::from), Value::from(segment))
        });
        if let Some(old) = old.filter(|_| !new.request.method.is_safe()) {
            let in_both_paths = new.case.parameters.iter().filter(|it| {
                it.location == Location::Path
                    && old.case.parameter(it.location, &it.name).is_some_and(|old| old.value == it.value)
            });
            let names = in_both_paths.filter_map(|it| it.value.as_str().map(Text::from)).chain(invented_in(&new.case));
            // A small number may count other things on each side.
            for name in names.filter(|name| name.parse::<u32>().is_err()) {
                self.0.put(fingerprint((SHARED, name.as_str())), None);
            }
        }
        let invented = invented_in(&new.case).filter(|_| old.is_none());
        let invented = invented.map(|name| (IN_THE_REQUEST, None, Value::from(name.as_str())));
        for (source, old, new) in headers.chain(location).chain(invented) {
            match (old, key_of(operation, source, &new)) {
                (Some(old), _) => self.note(operation, source, &old, &new),
                (None, Some(key)) => drop(self.0.get_or_insert(key, || None)),
                (None, None) => {}
            }
        }
    }

    /// None if it names something that only the new side has.
    pub fn translate(&self, case: &TestCase) -> Option<TestCase> {
        let mut translated = self.with_values(case, |_| true).ok()?;
        // The gate asks whose thing a value was read from.
        for Provenance { case: source, .. } in translated.derivations.iter_mut().map(|it| &mut it.from) {
            *source = Arc::new(self.with_values(source, |location| location == Location::Path).ok()?);
        }
        for earlier in translated.step.iter_mut().flat_map(|step| &mut step.earlier) {
            *earlier = Arc::clone(&earlier.twin.as_ref()?.old);
        }
        Some(translated)
    }

    fn with_values(&self, case: &TestCase, is_wanted: impl Fn(Location) -> bool) -> Result<TestCase, OneSided> {
        let parameters = case.parameters.iter().map(|it| (Place::parameter(it.location, &it.name), &it.value));
        let roots = parameters.chain(case.body.iter().map(|body| (Place::in_body(""), &*body.value)));
        let (mut translated, mut outcome) = (case.clone(), Ok(()));
        for (root, value) in roots.filter(|(root, _)| is_wanted(root.location)) {
            each_leaf(value, "", &mut |pointer, leaf| {
                let place = Place { pointer: pointer.into(), ..root.clone() };
                match self.counterpart(case, &place, leaf) {
                    Ok(Some(old)) => drop(rewrite(&mut translated, &place, in_the_type_of(leaf, old))),
                    Ok(None) => {}
                    Err(one_sided) => outcome = Err(one_sided),
                }
            });
        }
        outcome.map(|()| translated)
    }

    /// None if the value holds on both sides.
    fn counterpart(&self, case: &TestCase, place: &Place, value: &Value) -> Result<Option<&Value>, OneSided> {
        let look_up = |operation, source: &str| match key_of(operation, source, value).and_then(|it| self.0.peek(&it)) {
            Some(known) => known.as_ref().map(Some).ok_or(OneSided),
            None => Ok(None),
        };
        // Lists whose items have drifted apart would pair it with another thing's name.
        if value.as_str().is_some_and(|name| self.0.contains(&fingerprint((SHARED, name)))) {
            return Ok(None);
        }
        if is_opaque(value)
            && let Some(old) = look_up(case.operation, "")?
        {
            return Ok(Some(old));
        }
        let Some(derivation) = case.derivations.iter().find(|it| it.place.holds(place)) else {
            // An id that was bent out of shape may still find its thing.
            let text = value.as_str().unwrap_or_default().to_lowercase();
            let is_known = opaque_parts(&text).any(|id| self.0.contains(&fingerprint(id)));
            return if is_known { Err(OneSided) } else { Ok(None) };
        };
        let (source, below) = (&derivation.from.case, &place.pointer[derivation.place.pointer.len()..]);
        match &derivation.from.spot {
            Spot::ReplyBody(pointer) => look_up(source.operation, &generalised(&format!("{pointer}{below}"))),
            Spot::ReplyBodySegment(pointer) => look_up(source.operation, &(generalised(pointer) + AT_ITS_END)),
            Spot::ReplyLocation => look_up(source.operation, IN_THE_LOCATION),
            Spot::ReplyHeader(name) => look_up(source.operation, &name.to_ascii_lowercase()),
            Spot::NextPage(_) => Err(OneSided),
            Spot::Request(sent) => {
                look_up(source.operation, IN_THE_REQUEST)?;
                self.counterpart(source, &Place { pointer: sent.pointer.clone() + below, ..sent.clone() }, value)
            }
        }
    }
}

/// An opaque id means one thing wherever it was seen; any other value only beside its source.
fn key_of(operation: OperationId, source: &str, value: &Value) -> Option<u64> {
    let text = spelling(value)?;
    Some(if is_opaque(value) { fingerprint(text.as_str()) } else { fingerprint((operation, source, text.as_str())) })
}

fn last_segment(address: &Value) -> Option<Value> {
    Some(address.as_str()?.trim_end_matches('/').rsplit_once('/')?.1.into())
}

fn is_opaque(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.len() >= 16 && opaque_parts(text).next() == Some(text))
}

fn generalised(pointer: &str) -> String {
    pointer.split('/').map(|key| if key.parse::<usize>().is_ok() { "*" } else { key }).collect::<Vec<_>>().join("/")
}

fn in_the_type_of(sent: &Value, old: &Value) -> Value {
    match (sent, old) {
        (Value::String(_), Value::Number(number)) => number.to_string().into(),
        (Value::Number(_), Value::String(text)) => text.parse().map_or_else(|_| old.clone(), Value::Number),
        _ => old.clone(),
    }
}

pub(crate) fn each_leaf<'a>(value: &'a Value, pointer: &str, visit: &mut impl FnMut(&str, &'a Value)) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| each_leaf(it, &pointer_to(pointer, key), visit)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, it)| each_leaf(it, &format!("{pointer}/{index}"), visit));
        }
        _ => visit(pointer, value),
    }
}
