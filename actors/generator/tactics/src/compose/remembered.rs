//! Values from the memory, from the request's own path, and from what refusals asked for.

use rand::RngExt;
use rand::seq::IndexedRandom;
use restest_case::Origin;
use restest_memory::{Ask, Class, Hint, Input, LinkSetId, Memory, Print, Recalled, Role, STRONG};
use restest_openapi::Location;
use restest_run::Pcg;
use restest_schema::{Additional, Direction, JsonType, SchemaId};
use restest_values::Slot;
use serde_json::Value;

use super::sources::Supplied;
use super::{Composer, Mark};
use crate::lore::SlotId;

/// A hinted number or length with only one limit stays this close to it.
const ROOM_BESIDE_A_LIMIT: f64 = 8.0;

/// An operation that has had this many requests without a success tries its weaker links too.
const REQUESTS_BEFORE_ANY_LINK: u64 = 8;

/// A thing that was there before the run, with this many operations below it, is spoiled only as a last resort.
const DEPENDANTS_OF_A_PILLAR: usize = 6;
const REQUESTS_BEFORE_SPOILING_A_PILLAR: u64 = 30;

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
                    .contains(&Print::of(&first.known.value))
                    .then(|| self.asking(slot, id, |memory, ask| memory.recall(ask, rng)))
                    .flatten();
                let recalled = second.unwrap_or(first);
                self.used.push(Print::of(&recalled.known.value));
                recalled
            }
        };

        let is_a_reference = self.with.lore.slot(id).name.identifies();
        self.companions.extend(recalled.thing.filter(|_| is_a_reference && self.companions.len() < 4));
        let (value, mut mark) = Mark::remembered(recalled.known);
        // A value that only describes needs no earlier request to be sent again.
        if !(is_a_reference
            || self.location == Location::Path
            || self.with.lore.slot(id).must_exist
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
        let (run, topology) = (self.with.run, self.with.memory.topology());
        let spoiled = topology.spoiled_by(self.with.operation.id).filter(|kind| Some(*kind) == self.kind_of(slot));
        let is_protected =
            spoiled.is_some() && run.settings.memory.protect_own_identity && !run.roster.users.is_empty();
        let is_a_principal = is_protected && spoiled.is_some_and(|kind| topology.kind(kind).is_principal);
        let lore = &self.with.lore;
        let is_a_pillar = spoiled.is_some_and(|kind| topology.kind(kind).below.len() >= DEPENDANTS_OF_A_PILLAR);
        let is_spared = is_a_pillar && (lore.has_worked || lore.sent < REQUESTS_BEFORE_SPOILING_A_PILLAR);
        let only_made = is_a_principal || is_spared || (self.only_made() && self.refers_to_a_thing(slot, id));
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
                is_searching: !self.with.lore.has_worked && self.with.lore.sent >= REQUESTS_BEFORE_ANY_LINK,
                spare_own_identity: is_protected,
            },
        )
    }

    pub(super) fn link_strength(&mut self, slot: &Slot<'_>, id: SlotId) -> f32 {
        self.links(slot, id).map_or(0.0, |links| self.with.memory.strength(links))
    }

    fn links(&mut self, slot: &Slot<'_>, id: SlotId) -> Option<LinkSetId> {
        let lore = self.with.lore.slot_mut(id);
        if lore.links.is_none_or(|(schema, _)| schema != slot.schema) {
            let Slot { path, name, shape, .. } = *slot;
            let input = Input { operation: self.with.operation.id, location: self.location, path, name, shape };
            lore.links = Some((slot.schema, self.with.memory.links_for(&input)));
        }
        lore.links?.1
    }

    fn is_invented_afresh(&self, id: SlotId) -> bool {
        let lore = self.with.lore.slot(id);
        self.afresh && self.location == Location::Body && !lore.name.identifies() && !lore.must_exist
    }

    /// The path variable that a field seems to repeat, and how much that is to be favoured.
    pub(super) fn likeness_to_the_path(&self, id: SlotId) -> Option<(usize, f32)> {
        let (lore, facts, topology) = (self.with.lore.slot(id), self.with.facts, self.with.memory.topology());
        if self.location == Location::Path || !lore.name.identifies() || lore.depth > 2 {
            return None;
        }
        self.address.iter().enumerate().rev().find_map(|(position, (id, _))| {
            let kind = topology.kind(*id);
            let is_about_it = match lore.name.noun {
                Some(noun) => kind.noun == Some(noun) || kind.variable.noun == Some(noun),
                None => position + 1 == self.address.len() && (facts.own.is_some() || lore.depth == 2),
            };
            let is_alike = lore.name.noun.is_some()
                || lore.name.class == kind.variable.class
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
        let value = Value::Object(self.with.lore.slot(id).asked_keys.iter().filter_map(entry).collect());
        self.fits(slot, &value).then(|| Supplied::plain(value, Origin::Generated("refusal".into())))
    }

    pub(super) fn hinted(&self, index: usize, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<Supplied> {
        let (values, shape) = (self.with.values, slot.shape);
        let is_text = shape.likely_type().is_none_or(|sort| sort == JsonType::String);
        let hint = self.with.lore.slot(id).hints.get(index)?;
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
