//! Chooses each value's source: the plan says which there are, and names and results say which is likely.

use std::mem::discriminant;

use rand::RngExt;
use rand::seq::IndexedRandom;
use restest_case::{Origin, Stated};
use restest_config::Source;
use restest_memory::{Compact, STRONG, draw};
use restest_openapi::Location;
use restest_resources::{Class, Role, UNUSED_NUMBERS_START, Word, is_unguessable};
use restest_run::Pcg;
use restest_schema::{Direction, JsonType};
use restest_values::{Guide, Slot};
use serde_json::Value;

use super::{Composer, Mark, Style};
use crate::profile::{Arm, Choice, SlotId};

/// Members of a longer enumeration are not scored one by one.
const MOST_MEMBERS_SCORED: usize = 48;
/// Beside the 100 of a weighted group.
const WEIGHT_OF_A_HINT: f32 = 400.0;
const USUAL_OFFERS: usize = 8;

/// An arm, the dictionary that it is held to, and its weight.
pub(super) type Offer<'a> = (Arm, Option<&'a str>, f32);

pub(super) struct Supplied {
    pub value: Value,
    pub mark: Mark,
    pub link: Option<restest_memory::LinkUse>,
}

impl Supplied {
    pub fn plain(value: Value, origin: Origin) -> Self {
        Self { value, mark: Mark::of(origin), link: None }
    }
}

impl Guide for Composer<'_> {
    type Mark = Mark;

    fn supply(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<(Value, Mark)> {
        if let Some(value) = self.with.run.plan.fixed.get(slot.path) {
            return Some((value.clone(), Mark::of(Origin::Generated("fixed".into()))));
        }
        let id = self.with.profile.meet(self.location, slot);
        let is_stale =
            |choice: &Choice| choice.value.is_some() || !(choice.arm.invents() || choice.arm == Arm::AsInThePath);
        let needs_a_new_value = self.with.profile.slot(id).must_be_fresh && self.location != Location::Path;
        let modelled =
            self.modelled(id, Arm::gives_a_value, rng).filter(|choice| !(needs_a_new_value && is_stale(choice)));
        let (arm, Supplied { value, mark, link }) = self.ask_sources(slot, id, modelled, rng)?;
        let is_repeatable = arm.invents() && !mark.is_fresh;
        self.made.choices.push(Choice {
            slot: id,
            arm,
            link,
            value: is_repeatable.then(|| Box::new(Compact::of(&value))),
        });
        self.has_a_fresh_value |= mark.is_fresh && is_unguessable(&value);
        Some((value, mark))
    }

    fn is_telling(mark: &Mark) -> bool {
        mark.from.is_some() || mark.is_fresh
    }

    fn wants(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<bool> {
        Some(self.wants_a_property(slot, rng))
    }

    fn alternative(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<usize> {
        let (id, schemas) = (self.with.profile.meet(self.location, slot), &self.with.run.api.schemas);
        let index = match self.modelled(id, |arm| matches!(arm, Arm::Alternative(_)), rng) {
            Some(Choice { arm: Arm::Alternative(index), .. }) => *index,
            _ => {
                let one_in = self.with.run.settings.generation.null_in_one_in as f32;
                let null_weight = if self.recipe.style == Style::Usual && self.location == Location::Body {
                    1.0 / one_in
                } else {
                    1e-6
                };
                let weights = slot.shape.alternatives.iter().enumerate().map(|(index, alternative)| {
                    let shape = schemas.shape(alternative.schema);
                    let is_null = shape.nullable && shape.likely_type().is_none() && shape.alternatives.is_empty();
                    self.merit(id, Arm::Alternative(index)) * if is_null { null_weight } else { 1.0 }
                });
                draw(weights, rng)?
            }
        };
        self.choose(id, Arm::Alternative(index));
        Some(index)
    }

    fn length(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<usize> {
        let id = self.with.profile.meet(self.location, slot);
        let length = match self.modelled(id, |arm| matches!(arm, Arm::Length(_)), rng) {
            Some(Choice { arm: Arm::Length(length), .. }) => *length,
            _ if self.is_pinned_within(slot.path) || self.with.profile.slot(id).demand >= 1.0 => 1,
            _ if self.recipe.style == Style::Usual && rng.random_bool(0.5) => return None,
            _ => {
                let two = if self.with.run.settings.generation.usual_most_items > 1 { 0.05 } else { 0.0 };
                let priors = [(0, if slot.required { 0.02 } else { 0.1 }), (1, 1.0), (2, two)];
                draw(priors.iter().map(|(length, prior)| prior * self.merit(id, Arm::Length(*length))), rng)?
            }
        };
        self.choose(id, Arm::Length(length));
        Some(length)
    }
}

impl<'a> Composer<'a> {
    /// The `modelled` choice is repeated when its source has its turn, so that it keeps to the plan's order.
    fn ask_sources(
        &mut self,
        slot: &Slot<'_>,
        id: SlotId,
        modelled: Option<&Choice>,
        rng: &mut Pcg,
    ) -> Option<(Arm, Supplied)> {
        let shape = slot.shape;
        let is_leaf = shape.enumeration.is_some()
            || !(matches!(shape.likely_type(), Some(JsonType::Object | JsonType::Array))
                || !shape.alternatives.is_empty()
                || slot.path == "body");
        if !is_leaf {
            let (arm, mut supplied) = self.whole_value(slot, id, modelled, rng)?;
            let is_changed = self.pin(slot.schema, slot.path, &mut supplied.value);
            return (arm == Arm::Dictionary || !is_changed || self.fits(slot, &supplied.value))
                .then_some((arm, supplied));
        }
        let mut offers = std::mem::take(&mut self.offers);
        let supplied = self.leaf_value(slot, id, modelled, &mut offers, rng);
        self.offers = offers;
        supplied
    }

    fn leaf_value(
        &mut self,
        slot: &Slot<'_>,
        id: SlotId,
        modelled: Option<&Choice>,
        offers: &mut Vec<Offer<'a>>,
        rng: &mut Pcg,
    ) -> Option<(Arm, Supplied)> {
        offers.reserve(USUAL_OFFERS.saturating_sub(offers.len()));
        for source in self.recipe.sources {
            offers.clear();
            let members = if let Source::Weighted(members) = source { &members[..] } else { &[] };
            for (member, weight) in
                members.iter().map(|(member, weight)| (member, *weight as f32)).chain([(source, 100.0)])
            {
                offers.extend(self.offer(member, slot, id, rng).map(|(arm, name)| (arm, name, weight)));
            }
            if offers.iter().any(|(arm, ..)| matches!(arm, Arm::Random | Arm::Observed)) {
                offers.extend(
                    (0..self.with.profile.slot(id).hints.len())
                        .map(|index| (Arm::Hinted(index), None, WEIGHT_OF_A_HINT)),
                );
                offers.push((Arm::AsInThePath, None, 20.0));
                let generation = &self.with.run.settings.generation;
                if self.learns() && generation.implied_formats && generation.implied_format_chance > 0.0 {
                    offers.push((Arm::Implied, None, 10.0));
                }
            }
            if let Some(choice) = modelled {
                let is_alike = |arm: &Arm| discriminant(arm) == discriminant(&choice.arm);
                let alike = draw(offers.iter().map(|(arm, _, weight)| if is_alike(arm) { *weight } else { 0.0 }), rng);
                if let Some(repeated) = alike.and_then(|index| self.repeat(choice, offers[index].1, slot, id, rng)) {
                    return Some(repeated);
                }
            }
            for (arm, _, weight) in &mut *offers {
                // A remembered thing that is refused is still a better guess than an invented one.
                let least = if *arm == Arm::Observed
                    && (self.location == Location::Path
                        || (!self.with.profile.has_worked && self.link_strength(slot, id) >= STRONG))
                {
                    0.3
                } else {
                    0.0
                };
                *weight *= self.prior(*arm, slot, id) * self.merit(id, *arm).max(least);
            }
            while let Some(index) = draw(offers.iter().map(|(.., weight)| *weight), rng) {
                let (arm, name, _) = offers.swap_remove(index);
                if let Some(supplied) = self.value_by(arm, name, slot, id, rng) {
                    return Some((arm, supplied));
                }
            }
        }
        Some((Arm::Random, self.invented(slot, id, rng)?))
    }

    pub(super) fn repeat(
        &mut self,
        choice: &Choice,
        name: Option<&str>,
        slot: &Slot<'_>,
        id: SlotId,
        rng: &mut Pcg,
    ) -> Option<(Arm, Supplied)> {
        let supplied = match choice.value.as_deref().map(Compact::to_value) {
            Some(value) if self.fits(slot, &value) => Supplied::plain(value, Origin::RANDOM),
            _ => self.value_by(choice.arm, name, slot, id, rng)?,
        };
        Some((choice.arm, supplied))
    }

    /// The places of this operation that the source has values for, if it is a dictionary.
    pub(super) fn entries_of(&self, source: &Source) -> impl Iterator<Item = &str> {
        let is_asked = move |from: &str| match source {
            Source::Dictionary(name) => name == from,
            other => *other == Source::Dictionaries,
        };
        self.entries.iter().filter(move |(from, ..)| is_asked(from)).map(|(_, place, _)| *place)
    }

    /// The arm that a source stands for here, if it can have a value. An enumeration is never overridden.
    fn offer(&self, source: &'a Source, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<(Arm, Option<&'a str>)> {
        let shape = slot.shape;
        let listed = shape.enumeration.as_ref().map(Vec::len);
        let arm = match source {
            Source::Weighted(_) => return None,
            Source::Enum => self.member(listed?, id, rng)?,
            Source::Random => match listed.or((shape.types == [JsonType::Boolean]).then_some(2)) {
                Some(count) => self.member(count, id, rng)?,
                None => Arm::Random,
            },
            Source::Example if shape.examples.is_empty() && (slot.depth > 0 || self.root_examples.is_empty()) => {
                return None;
            }
            Source::Example => Arm::Example,
            Source::Default => shape.default.as_ref().map(|_| Arm::Default)?,
            Source::Observed => Arm::Observed,
            Source::Dictionaries | Source::Dictionary(_) if listed.is_some() || self.entries.is_empty() => return None,
            Source::Dictionaries => Arm::Dictionary,
            Source::Dictionary(name) => return Some((Arm::Dictionary, Some(name))),
        };
        Some((arm, None))
    }

    fn member(&self, count: usize, id: SlotId, rng: &mut Pcg) -> Option<Arm> {
        if count > MOST_MEMBERS_SCORED {
            return Some(Arm::Listed(rng.random_range(0..count)));
        }
        draw((0..count).map(|index| self.merit(id, Arm::Listed(index))), rng).map(Arm::Listed)
    }

    /// What the names say about a source, before any result.
    fn prior(&mut self, arm: Arm, slot: &Slot<'_>, id: SlotId) -> f32 {
        let kind = self.kind_of(slot);
        let names_a_new_thing = self.names_something_new(slot, id);
        let is_a_guess = self.recipe.style != Style::Usual;
        match arm {
            // The first guess changes a thing that is known to exist; only some APIs create one by its path.
            Arm::Observed
                if names_a_new_thing
                    && self.with.profile.sent == 0
                    && kind.is_some_and(|kind| self.with.memory.has_address(kind, false, |_| true)) =>
            {
                40.0
            }
            Arm::Observed if kind.is_some() && names_a_new_thing => 0.7,
            Arm::Observed if kind.is_some() && self.link_strength(slot, id) < STRONG => 2.0,
            Arm::Observed | Arm::Dictionary if kind.is_some() => 40.0,
            Arm::Random if kind.is_some() && !names_a_new_thing => 0.2,
            Arm::Observed | Arm::Example | Arm::Default if names_a_new_thing && kind.is_none() && is_a_guess => 0.01,
            Arm::Observed | Arm::Example | Arm::Default if names_a_new_thing && kind.is_none() => 0.1,
            Arm::Implied if is_a_guess => 6.0,
            Arm::Observed if self.with.profile.slot(id).must_exist => 40.0,
            Arm::Observed => match self.link_strength(slot, id) {
                strength if strength >= STRONG => 12.0,
                strength => strength * 2.0,
            },
            Arm::AsInThePath if self.with.profile.slot(id).must_be_fresh => 0.01,
            Arm::AsInThePath => self.likeness_to_the_path(id).map_or(0.0, |(_, likeness)| likeness),
            Arm::Dictionary if is_a_guess => 100.0,
            Arm::Example | Arm::Default if is_a_guess => 4.0,
            _ => 1.0,
        }
    }

    pub(super) fn value_by(
        &mut self,
        arm: Arm,
        name: Option<&str>,
        slot: &Slot<'_>,
        id: SlotId,
        rng: &mut Pcg,
    ) -> Option<Supplied> {
        let shape = slot.shape;
        let declared = |value: &Value, stated| Supplied::plain(value.clone(), Origin::Declared(stated));
        let may_point_anywhere = self.is_guarded()
            && (self.location == Location::Path || self.with.profile.slot(id).name.class == Class::Id);
        match arm {
            Arm::Listed(index) => match &shape.enumeration {
                Some(members) => {
                    members.get(index).filter(|one| self.fits(slot, one)).map(|one| declared(one, Stated::Enumeration))
                }
                None => Some(Supplied::plain(Value::Bool(index == 1), Origin::RANDOM))
                    .filter(|one| self.fits(slot, &one.value)),
            },
            Arm::Example | Arm::Default if may_point_anywhere => None,
            Arm::Example => {
                let own = if slot.depth == 0 { self.root_examples } else { &[] };
                let examples: Vec<&Value> =
                    own.iter().chain(&shape.examples).filter(|one| self.fits(slot, one)).collect();
                examples.choose(rng).map(|example| declared(example, Stated::Example))
            }
            Arm::Default => {
                shape.default.as_ref().filter(|one| self.fits(slot, one)).map(|one| declared(one, Stated::Default))
            }
            Arm::Dictionary => {
                let mut entries = self
                    .entries
                    .iter()
                    .filter(|(from, place, _)| *place == slot.path && name.is_none_or(|name| name == *from));
                let (from, _, values) = entries.next()?;
                let (before, after) = values.split_at(rng.random_range(0..values.len().max(1)));
                let value = after.iter().chain(before).find(|one| !self.leaves_an_enumeration(slot, one))?;
                Some(Supplied::plain(value.clone(), Origin::Generated(format!("dictionary:{from}").into())))
            }
            Arm::Observed if shape.likely_type() == Some(JsonType::Object) => self.echoed(slot, id, rng),
            Arm::Observed => self.observed(slot, id, rng),
            Arm::AsInThePath => self.as_in_the_path(slot, id),
            Arm::Random => self.invented(slot, id, rng),
            Arm::Implied => {
                let value = self.with.values.of_kind(self.with.values.implied_kind(slot)?, rng)?;
                self.fits(slot, &value).then(|| self.newly_made(value, slot, id, rng))
            }
            Arm::Hinted(index) => self.hinted(index, slot, id, rng),
            Arm::Absent | Arm::Present | Arm::Alternative(_) | Arm::Length(_) => None,
        }
    }

    fn invented(&self, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<Supplied> {
        let mut invent = || self.with.values.invent(slot, rng).ok();
        let value = invent().filter(|value| !value.is_null() || self.recipe.style == Style::Usual).or_else(invent)?;
        Some(self.newly_made(value, slot, id, rng))
    }

    fn newly_made(&self, value: Value, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Supplied {
        let is_free = slot.shape.enumeration.is_none() && !value.is_null();
        // A text that its reply repeats shows that a creation made something new.
        let could_prove_it = self.with.facts.role == Role::Create
            && self.location == Location::Body
            && !self.has_a_fresh_value
            && slot.shape.format.is_none()
            && value.as_str().is_some_and(|text| {
                text.len() >= 8 && text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
            })
            && self.with.profile.slot(id).name.noun.is_some_and(|noun| !self.with.run.resources.has_noun(noun));
        let is_fresh = is_free && (self.names_something_new(slot, id) || (could_prove_it && slot.depth <= 2));
        // A small number could be the id of a thing that is there.
        let unused = (is_fresh && value.is_number() && self.is_guarded())
            .then(|| Value::from(UNUSED_NUMBERS_START + rng.random_range(0..100_000_000)));
        let value = unused.filter(|unused| self.fits(slot, unused)).unwrap_or(value);
        Supplied { value, mark: Mark { is_fresh, ..Mark::of(Origin::RANDOM) }, link: None }
    }

    /// Whether the API is likely to want a value here that it has not seen before.
    pub(super) fn names_something_new(&self, slot: &Slot<'_>, id: SlotId) -> bool {
        if let Some(kind) = self.kind_of(slot) {
            return self.names_a_new_thing(kind);
        }
        let (profile, facts) = (self.with.profile.slot(id), self.with.facts);
        let is_its_own =
            profile.name.noun.is_none_or(|noun| facts.nouns.first().is_some_and(|own| noun.likeness(*own) >= 0.7));
        let is_a_name = profile.name.class == Class::Name
            || (profile.name.class == Class::Id && facts.role == Role::Create && slot.depth == 1);
        profile.must_be_fresh
            || (is_a_name && profile.words.first() == Some(&Word::of("new")))
            || (facts.role != Role::Read && is_a_name && is_its_own && !profile.must_exist && slot.depth <= 2)
    }

    pub(super) fn fits(&self, slot: &Slot<'_>, value: &Value) -> bool {
        let is_traceless = self.location == Location::Path && (value.is_null() || value == "");
        !is_traceless && self.with.run.api.schemas.is_valid(slot.schema, value, Direction::Request).unwrap_or(true)
    }

    /// The user's word outranks every other rule of the document.
    fn leaves_an_enumeration(&self, slot: &Slot<'_>, value: &Value) -> bool {
        let schemas = &self.with.run.api.schemas;
        let broken = || schemas.violations(slot.schema, value, Direction::Request, usize::MAX).unwrap_or_default();
        (value.is_array() || value.is_object()) && broken().iter().any(|one| matches!(&*one.keyword, "enum" | "const"))
    }

    pub(super) fn is_guarded(&self) -> bool {
        self.with.gate.guards(self.with.operation.id)
    }
}
