//! Which optional parameters and properties a request gets.

use rand::RngExt;
use rand::seq::SliceRandom;
use restest_case::lies_within;
use restest_memory::{STRONG, Tally};
use restest_openapi::Location;
use restest_resources::{Class, Role, is_on, words_of};
use restest_run::Pcg;
use restest_schema::JsonType;

use super::approach::Style;
use super::brief::Brief;
use super::recall::Recall;
use super::site::Site;
use crate::profile::{Arm, bit};

/// A slot that refusals asked for is still left out now and then, in case they meant another.
const CHANCE_WHEN_DEMANDED: f32 = 0.97;
const CHANCE_WHEN_OVERDUE: f64 = 0.5;

/// The optional slots decided so far, as `Pairs` reads them.
#[derive(Default)]
pub(super) struct Presence {
    present: u64,
    absent: u64,
}

impl Presence {
    /// `chance` is the one that it would have if nothing were known about it.
    pub fn decide(&mut self, site: &Site<'_>, recall: &mut Recall<'_>, chance: f32, rng: &mut Pcg) -> bool {
        let (brief, path) = (site.brief, site.slot.path);
        let is_the_target = brief.gate.target_of(brief.operation.id).is_some_and(|it| it.dotted() == path);
        let is_wanted = is_the_target
            || brief.is_pinned_within(path)
            || (may_be_given(site, recall) && self.draw(site, chance.max(chance_of_a_token(site, recall)), rng));
        *if is_wanted { &mut self.present } else { &mut self.absent } |= bit(site.id);
        is_wanted
    }

    fn draw(&self, site: &Site<'_>, chance: f32, rng: &mut Pcg) -> bool {
        let Site { brief, learned, .. } = *site;
        let recipe = &brief.recipe;
        let is_a_parameter = site.location != Location::Body && learned.depth == 0;
        // A comparison is short, and sees a change only in an input that it sends.
        let is_overdue = brief.run.against.is_some()
            && recipe.style == Style::Usual
            && site.profile.has_worked
            && learned.depth <= 1
            && (learned.tally(Arm::Present) == Tally::default() || super::leaf::overdue_member(site, rng).is_some());
        if is_overdue && (chance > 0.0 || is_a_parameter) && !recipe.exact && rng.random_bool(CHANCE_WHEN_OVERDUE) {
            return true;
        }
        if let Some(choice) = recipe.modelled(site.id, |arm| matches!(arm, Arm::Present | Arm::Absent), rng)
            && !(recipe.exact && is_a_parameter)
        {
            return choice.arm == Arm::Present;
        }
        let has_entries = brief.entries.iter().any(|(_, place, _)| lies_within(place, &learned.path));
        let chance = match chance {
            _ if learned.demand >= 1.0 => CHANCE_WHEN_DEMANDED,
            _ if learned.demand > 0.0 => chance.max(learned.demand.min(0.5)),
            _ if has_entries && recipe.style != Style::Bare && !recipe.exact => chance.max(0.5),
            chance => chance,
        };
        if !brief.learns() {
            return rng.random::<f32>() < chance;
        }
        if let Some(advice) =
            site.profile.pairs.advice(site.id, self.present, self.absent).filter(|_| rng.random_bool(0.9))
        {
            return advice;
        }
        let [with, without] = [Arm::Present, Arm::Absent].map(|arm| learned.tally(arm).odds());
        // A demanded slot that is refused has the wrong value; leaving it out again would not help.
        let with = if learned.demand >= 1.0 { with.max(without) } else { with };
        rng.random::<f32>() * (chance * with + (1.0 - chance) * without) < chance * with
    }
}

/// One for each of `count` optional parameters.
pub(super) fn chances_of_parameters(brief: &Brief<'_>, count: usize, rng: &mut Pcg) -> Vec<f32> {
    let (generation, mut chances) = (&brief.run.settings.generation, vec![0.0; count]);
    if matches!(brief.recipe.style, Style::Usual | Style::Sparse) && !brief.recipe.exact {
        for chance in &mut chances {
            if generation.optional_parameters_by_size && !rng.random_bool(generation.optional_parameter_continue_chance)
            {
                break;
            }
            if generation.optional_parameters_by_size || rng.random_bool(generation.optional_body_chance) {
                *chance = 0.98;
            }
        }
        chances.shuffle(rng);
    }
    chances
}

pub(super) fn chance_of_a_body(brief: &Brief<'_>) -> f32 {
    let chance = brief.run.settings.generation.optional_body_chance as f32;
    if brief.recipe.style != Style::Usual && chance > 0.0 { 1.0 } else { chance }
}

/// `choices` counts those that the request has so far.
pub(super) fn chance_of_a_property(site: &Site<'_>, recall: &mut Recall<'_>, choices: usize) -> f32 {
    let (generation, style) = (&site.brief.run.settings.generation, site.brief.recipe.style);
    let usual = generation.optional_property_chance as f32;
    match style {
        _ if site.slot.depth > generation.optional_nesting_depth || would_change_credentials(site) => 0.0,
        _ if usual == 0.0 || (usual == 1.0 && style != Style::Likely) => usual,
        Style::Bare => 0.0,
        Style::Likely | Style::Borrowed => f32::from(is_likely_needed(site, recall)),
        Style::Sparse if is_likely_needed(site, recall) => 0.7,
        Style::Sparse => sparse_chance(site) / site.slot.depth.max(1) as f32,
        // Deep and wide schemas would otherwise fill every request to the brim.
        Style::Usual => usual / (1.0 + (choices / 48) as f32).powi(2),
    }
}

/// While nothing has worked, a field with a value that is more than a guess is the better one to add.
fn sparse_chance(site: &Site<'_>) -> f32 {
    let shape = site.slot.shape;
    let is_known = !shape.examples.is_empty() || shape.enumeration.is_some();
    match site.profile.has_worked {
        true => 0.25,
        false if is_known || site.brief.values.implied_kind(site.slot).is_some() => 0.5,
        false => 0.2,
    }
}

/// A value that a reply handed on is meant to be sent.
fn chance_of_a_token(site: &Site<'_>, recall: &Recall<'_>) -> f32 {
    let recipe = &site.brief.recipe;
    let is_welcome = recipe.style != Style::Bare && !recipe.exact && !site.learned.is_a_negative_condition();
    let is_observing = || site.brief.run.plan.observes();
    if is_welcome && site.learned.token.is_some() && is_observing() && recall.carried(site).is_some() {
        0.4
    } else {
        0.0
    }
}

/// Documents made from code often require nothing, though a thing needs a name and its parents.
fn is_likely_needed(site: &Site<'_>, recall: &mut Recall<'_>) -> bool {
    let (name, slot, facts) = (site.learned.meaning, site.slot, site.brief.facts);
    let is_about_the_thing = name.noun.is_none_or(|noun| facts.nouns.contains(&noun));
    let is_an_envelope = || matches!(&words_of(slot.name)[..], [word] if is_on("envelope", word));
    match slot.shape.likely_type() {
        _ if facts.role == Role::Read || site.learned.level > 2 => false,
        Some(JsonType::Object) => slot.depth == 1 && (is_about_the_thing || is_an_envelope()),
        Some(JsonType::Array) if name.class == Class::Other => {
            slot.depth == 1 && (is_about_the_thing || is_an_envelope())
        }
        _ if name.class == Class::Name && is_about_the_thing => true,
        _ if slot.shape.format.as_deref() == Some("binary") => true,
        _ => name.identifies() && !is_about_the_thing && recall.strength(site) >= STRONG,
    }
}

fn would_change_credentials(site: &Site<'_>) -> bool {
    let Brief { run, facts, .. } = site.brief;
    facts.is_about_self
        && facts.role != Role::Create
        && run.settings.memory.protect_own_identity
        && !run.roster.users.is_empty()
        && words_of(&site.learned.label).iter().any(|word| is_on("credential", word))
}

/// An invented identifier could be that of somebody else's thing.
fn may_be_given(site: &Site<'_>, recall: &mut Recall<'_>) -> bool {
    !site.brief.is_guarded() || site.learned.meaning.class != Class::Id || recall.strength(site) >= STRONG
}
