//! Which optional parameters and properties a request gets.

use http::Method;
use rand::RngExt;
use rand::seq::SliceRandom;
use restest_case::lies_within;
use restest_memory::STRONG;
use restest_openapi::{Location, Parameter};
use restest_resources::{Class, Role, is_on};
use restest_run::Pcg;
use restest_schema::JsonType;
use restest_values::Slot;

use super::{Composer, Style};
use crate::profile::{Arm, SlotId, bit};

/// A slot that refusals asked for is still left out now and then, in case they meant another.
const CHANCE_WHEN_DEMANDED: f32 = 0.97;

impl<'a> Composer<'a> {
    /// Those outside the path, in the document's order.
    pub(super) fn chosen_parameters(&mut self, rng: &mut Pcg) -> Vec<&'a Parameter> {
        let generation = &self.with.run.settings.generation;
        let parameters = || self.with.operation.parameters.iter().filter(|one| one.location != Location::Path);
        let mut drawn: Vec<bool> = parameters().filter(|one| !one.required).map(|_| false).collect();
        if matches!(self.recipe.style, Style::Usual | Style::Sparse) && !self.recipe.exact {
            for is_drawn in &mut drawn {
                if generation.optional_parameters_by_size
                    && !rng.random_bool(generation.optional_parameter_continue_chance)
                {
                    break;
                }
                *is_drawn = generation.optional_parameters_by_size || rng.random_bool(generation.optional_body_chance);
            }
            drawn.shuffle(rng);
        }
        let mut chosen: Vec<&Parameter> = parameters().collect();
        chosen.retain(|parameter| {
            parameter.required || {
                let (slot, is_drawn) = (self.enter(parameter), drawn.pop().unwrap_or(false));
                let id = self.with.profile.meet(parameter.location, &slot);
                self.decide(&slot, id, if is_drawn { 0.98 } else { 0.0 }, rng)
            }
        });
        chosen
    }

    pub(super) fn wants_a_body(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> bool {
        let id = self.with.profile.meet(Location::Body, slot);
        let chance = self.with.run.settings.generation.optional_body_chance as f32;
        let is_a_guess = self.recipe.style != Style::Usual && chance > 0.0;
        ![Method::GET, Method::HEAD].contains(&self.with.operation.method)
            && self.decide(slot, id, if is_a_guess { 1.0 } else { chance }, rng)
    }

    pub(super) fn wants_a_property(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> bool {
        let id = self.with.profile.meet(self.location, slot);
        let generation = &self.with.run.settings.generation;
        let usual = generation.optional_property_chance as f32;
        let depth = slot.depth.max(1) as f32;
        let style = self.recipe.style;
        let chance = match style {
            _ if slot.depth > generation.optional_nesting_depth || self.would_change_credentials(id) => 0.0,
            _ if usual == 0.0 || (usual == 1.0 && self.recipe.style != Style::Likely) => usual,
            Style::Bare => 0.0,
            Style::Likely | Style::Borrowed => f32::from(self.is_likely_needed(slot, id)),
            Style::Sparse if self.is_likely_needed(slot, id) => 0.7,
            Style::Sparse => 0.25 / depth,
            // Deep and wide schemas would otherwise fill every request to the brim.
            Style::Usual => usual / (1.0 + (self.made.choices.len() / 48) as f32).powi(2),
        };
        self.decide(slot, id, chance, rng)
    }

    fn decide(&mut self, slot: &Slot<'_>, id: SlotId, chance: f32, rng: &mut Pcg) -> bool {
        let is_the_target = self.with.gate.target_of(self.with.operation.id).is_some_and(|it| it.dotted() == slot.path);
        let is_wanted = is_the_target
            || self.is_pinned_within(slot.path)
            || (self.may_be_given(slot, id) && self.draw_presence(id, chance, rng));
        *if is_wanted { &mut self.present } else { &mut self.absent } |= bit(id);
        self.choose(id, if is_wanted { Arm::Present } else { Arm::Absent });
        is_wanted
    }

    fn draw_presence(&self, id: SlotId, chance: f32, rng: &mut Pcg) -> bool {
        let is_a_parameter = self.location != Location::Body && self.with.profile.slot(id).depth == 0;
        if let Some(choice) = self.modelled(id, |arm| matches!(arm, Arm::Present | Arm::Absent), rng)
            && !(self.recipe.exact && is_a_parameter)
        {
            return choice.arm == Arm::Present;
        }
        let profile = self.with.profile.slot(id);
        let has_entries = self.entries.iter().any(|(_, place, _)| lies_within(place, &profile.path));
        let chance = match chance {
            _ if profile.demand >= 1.0 => CHANCE_WHEN_DEMANDED,
            _ if profile.demand > 0.0 => chance.max(profile.demand.min(0.5)),
            _ if has_entries && self.recipe.style != Style::Bare && !self.recipe.exact => chance.max(0.5),
            chance => chance,
        };
        if !self.learns() {
            return rng.random::<f32>() < chance;
        }
        if let Some(advice) =
            self.with.profile.pairs.advice(id, self.present, self.absent).filter(|_| rng.random_bool(0.9))
        {
            return advice;
        }
        let [with, without] = [Arm::Present, Arm::Absent].map(|arm| profile.tally(arm).odds());
        // A demanded slot that is refused has the wrong value; leaving it out again would not help.
        let with = if profile.demand >= 1.0 { with.max(without) } else { with };
        rng.random::<f32>() * (chance * with + (1.0 - chance) * without) < chance * with
    }

    pub(super) fn is_pinned_within(&self, path: &str) -> bool {
        self.with.run.plan.fixed.keys().any(|place| lies_within(place, path))
    }

    /// Documents made from code often require nothing, though a thing needs a name and its parents.
    fn is_likely_needed(&mut self, slot: &Slot<'_>, id: SlotId) -> bool {
        let name = self.with.profile.slot(id).name;
        let is_about_the_thing = name.noun.is_none_or(|noun| self.with.facts.nouns.contains(&noun));
        match slot.shape.likely_type() {
            _ if self.with.facts.role == Role::Read || slot.depth > 2 => false,
            Some(JsonType::Object) => slot.depth == 1 && (is_about_the_thing || is_on("envelope", slot.name)),
            _ if name.class == Class::Name && is_about_the_thing => true,
            _ => name.identifies() && !is_about_the_thing && self.link_strength(slot, id) >= STRONG,
        }
    }

    fn would_change_credentials(&self, id: SlotId) -> bool {
        let run = self.with.run;
        self.with.facts.is_about_self
            && self.with.facts.role != Role::Create
            && run.settings.memory.protect_own_identity
            && !run.roster.users.is_empty()
            && restest_resources::words_of(&self.with.profile.slot(id).label)
                .iter()
                .any(|word| is_on("credential", word))
    }

    /// An invented identifier could be that of somebody else's thing.
    fn may_be_given(&mut self, slot: &Slot<'_>, id: SlotId) -> bool {
        !self.is_guarded()
            || self.with.profile.slot(id).name.class != Class::Id
            || self.link_strength(slot, id) >= STRONG
    }
}
