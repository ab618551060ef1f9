//! Values from the memory, from the request's own path, and from what refusals asked for.

use rand::RngExt;
use rand::seq::IndexedRandom;
use restest_case::Origin;
use restest_memory::{Ask, Fingerprint, Hint, Input, Known, LinkSetId, Memory, Recalled, STRONG};
use restest_openapi::Location;
use restest_resources::{Class, ResourceId, Role};
use restest_run::Pcg;
use restest_schema::{Additional, Direction, JsonType, SchemaId};
use restest_values::Slot;
use serde_json::Value;

use super::sources::Supplied;
use super::{Composer, Mark};
use crate::profile::SlotId;

/// A hinted number or length with only one limit stays this close to it.
const ROOM_BESIDE_A_LIMIT: f64 = 8.0;

/// An operation that has had this many requests without a success tries its weaker links too.
const REQUESTS_BEFORE_ANY_LINK: u64 = 8;

/// A thing that was there before the run, with this many operations below it, is spoiled only as a last resort.
const MANY_DEPENDANTS: usize = 6;
const REQUESTS_BEFORE_A_LAST_RESORT: u64 = 30;

impl Composer<'_> {
    pub(super) fn observed(&mut self, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<Supplied> {
        let recalled = match self.kind_of(slot) {
            Some(kind) => self.recall_address(slot, id, kind, rng)?,
            None if self.is_invented_afresh(id) => return None,
            None => {
                let near = rng.random_bool(0.8).then(|| self.recall_from_companions(slot, id, false, rng)).flatten();

                let first = near.or_else(|| self.asking(slot, id, |memory, ask| memory.recall(ask, rng)))?;
                // Two references of one sort, such as `from` and `to`, are seldom meant to be the same.
                let second = self
                    .used
                    .contains(&Fingerprint::of(&first.known.value))
                    .then(|| self.asking(slot, id, |memory, ask| memory.recall(ask, rng)))
                    .flatten();
                let recalled = second.unwrap_or(first);
                self.used.push(Fingerprint::of(&recalled.known.value));
                recalled
            }
        };

        let is_a_reference = self.with.profile.slot(id).name.identifies();
        self.companions.extend(recalled.thing.filter(|_| is_a_reference && self.companions.len() < 4));
        let (value, mut mark) = Mark::remembered(recalled.known);
        // A value that only describes needs no earlier request to be sent again.
        if !(is_a_reference
            || self.location == Location::Path
            || self.with.profile.slot(id).must_exist
            || self.link_strength(slot, id) >= STRONG)
        {
            mark.from = None;
        }
        Some(Supplied { value, mark, link: recalled.link })
    }

    pub(super) fn recall_from_companions(
        &mut self,
        slot: &Slot<'_>,
        id: SlotId,
        surely: bool,
        rng: &mut Pcg,
    ) -> Option<Recalled> {
        let things: Vec<_> = self.companions.iter().chain(self.recipe.anchors.iter().rev()).cloned().collect();
        if things.is_empty() {
            return None;
        }
        self.asking(slot, id, |memory, ask| things.iter().find_map(|thing| memory.recall_from(thing, ask, surely, rng)))
    }

    pub(super) fn asking<T>(
        &mut self,
        slot: &Slot<'_>,
        id: SlotId,
        ask: impl FnOnce(&mut Memory, &Ask<'_>) -> Option<T>,
    ) -> Option<T> {
        let links = self.links(slot, id)?;
        let (run, gate, operation) = (self.with.run, self.with.gate, self.with.operation.id);
        let (resource, profile) = (self.kind_of(slot), &self.with.profile);
        let spoiled = run.resources.spoiled_by(operation).filter(|spoiled| Some(*spoiled) == resource);
        let has_many_dependants = spoiled.is_some_and(|it| run.resources.get(it).below.len() >= MANY_DEPENDANTS);
        let only_made = has_many_dependants && (profile.has_worked || profile.sent < REQUESTS_BEFORE_A_LAST_RESORT);
        let permits = |scope: &[(ResourceId, Known)], known: &Known| match resource {
            Some(resource) => gate.may_name(operation, resource, scope, known),
            None => gate.may_refer(operation, slot.name, &known.value, known.from.as_ref().map(|from| &*from.case)),
        };
        let is_an_object = slot.shape.likely_type() == Some(JsonType::Object);
        let fits = |value: &Value| {
            is_an_object || run.api.schemas.is_valid(slot.schema, value, Direction::Request).unwrap_or(true)
        };
        ask(
            self.with.memory,
            &Ask {
                links,
                fits: &fits,
                scope: &self.address,
                only_made,
                is_searching: !self.with.profile.has_worked && self.with.profile.sent >= REQUESTS_BEFORE_ANY_LINK,
                permits: &permits,
            },
        )
    }

    pub(super) fn link_strength(&mut self, slot: &Slot<'_>, id: SlotId) -> f32 {
        self.links(slot, id).map_or(0.0, |links| self.with.memory.strength(links))
    }

    fn links(&mut self, slot: &Slot<'_>, id: SlotId) -> Option<LinkSetId> {
        let profile = self.with.profile.slot_mut(id);
        if profile.links.is_none_or(|(schema, _)| schema != slot.schema) {
            let Slot { path, name, shape, .. } = *slot;
            let input = Input { operation: self.with.operation.id, location: self.location, path, name, shape };
            profile.links = Some((slot.schema, self.with.memory.links_for(&input)));
        }
        profile.links?.1
    }

    fn is_invented_afresh(&self, id: SlotId) -> bool {
        let profile = self.with.profile.slot(id);
        self.afresh && self.location == Location::Body && !profile.name.identifies() && !profile.must_exist
    }

    /// The path variable that a field seems to repeat, and how much that is to be favoured.
    pub(super) fn likeness_to_the_path(&self, id: SlotId) -> Option<(usize, f32)> {
        let (profile, facts, resources) = (self.with.profile.slot(id), self.with.facts, &self.with.run.resources);
        if self.location == Location::Path || !profile.name.identifies() || profile.depth > 2 {
            return None;
        }
        self.address.iter().enumerate().rev().find_map(|(position, (id, _))| {
            let kind = resources.get(*id);
            let is_about_it = match profile.name.noun {
                Some(noun) => kind.noun == Some(noun) || kind.variable.noun == Some(noun),
                None => position + 1 == self.address.len() && (facts.own.is_some() || profile.depth == 2),
            };
            let is_alike = profile.name.noun.is_some()
                || profile.name.class == kind.variable.class
                || kind.variable.class == Class::Other;
            is_about_it.then_some((position, if is_alike { 30.0 } else { 0.3 }))
        })
    }

    pub(super) fn as_in_the_path(&self, slot: &Slot<'_>, id: SlotId) -> Option<Supplied> {
        let (_, known) = self.address.get(self.likeness_to_the_path(id)?.0)?;
        let (value, mark) = Mark::remembered(known.clone());
        self.fits(slot, &value).then_some(Supplied { value, mark, link: None })
    }

    /// A free-form object with the keys that refusals asked for, each with a value that suits its name.
    pub(super) fn with_asked_keys(&self, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<Supplied> {
        let values = self.with.values;
        let schema = if let Additional::Allowed(schema) = slot.shape.additional { schema } else { SchemaId::ANY };
        let shape = self.with.run.api.schemas.shape(schema);
        let entry = |key: &String| {
            let inner = Slot { name: key, schema, shape, description: None, required: true, depth: 0, path: key };
            let implied = values.implied_kind(&inner).and_then(|kind| values.of_kind(kind, rng));
            let value =
                match implied.as_ref().and_then(Value::as_str).and_then(|text| text.strip_prefix("application/")) {
                    // A media type is as often asked for by its short name.
                    Some(short) if rng.random_bool(0.5) => Value::from(short),
                    _ => implied.or_else(|| values.invent(&inner, rng).ok())?,
                };
            Some((key.clone(), value))
        };
        let value = Value::Object(self.with.profile.slot(id).asked_keys.iter().filter_map(entry).collect());
        self.fits(slot, &value).then(|| Supplied::plain(value, Origin::Generated("refusal".into())))
    }

    pub(super) fn hinted(&self, index: usize, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<Supplied> {
        let (values, shape) = (self.with.values, slot.shape);
        let is_text = shape.likely_type().is_none_or(|sort| sort == JsonType::String);
        let hint = self.with.profile.slot(id).hints.get(index)?;
        let value = match hint {
            Hint::OneOf(choices) => choices.choose(rng)?.clone(),
            Hint::Kind("integer") => Value::from(rng.random_range(1..=32).to_string()),
            Hint::Kind("boolean") => Value::from(rng.random_bool(0.5).to_string()),
            Hint::Kind(kind) => values.of_kind(kind, rng)?,
            Hint::Pattern(pattern) => Value::from(values.matching(pattern, shape.min_length, shape.max_length, rng)?),
            Hint::Between(least, most) => {
                let least = least.or(most.map(|most| (most - ROOM_BESIDE_A_LIMIT).max(most.min(1.0))))?.ceil();
                let most = most.unwrap_or(least + ROOM_BESIDE_A_LIMIT).floor().max(least);
                let number = rng.random_range(least as i64..=most as i64);
                let length = u64::try_from(number).ok();
                if is_text {
                    Value::from(values.matching("^[a-z][a-z0-9]*$", length, length, rng)?)
                } else {
                    Value::from(number)
                }
            }
        };
        let value = match value.as_str().filter(|_| !is_text) {
            Some(text) => serde_json::from_str(text).ok()?,
            None => value,
        };
        let is_fresh =
            !matches!(hint, Hint::OneOf(_)) && self.with.facts.role != Role::Read && self.names_something_new(slot, id);
        let mark = Mark { is_fresh, ..Mark::of(Origin::Generated("refusal".into())) };
        // What the API asks for outranks a format in its document.
        let is_of_the_type = shape.format.is_some() && shape.types.iter().any(|sort| sort.admits(&value));
        (is_of_the_type || self.fits(slot, &value)).then_some(Supplied { value, mark, link: None })
    }
}
