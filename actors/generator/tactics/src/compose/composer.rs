//! Answers the builder of values at each slot, and notes what was chosen.

use rand::RngExt;
use restest_case::Origin;
use restest_memory::{Compact, Memory, draw};
use restest_openapi::Location;
use restest_resources::{ResourceId, is_unguessable};
use restest_run::Pcg;
use restest_schema::JsonType;
use restest_values::{Built, Guide, Slot, Unbuildable};
use serde_json::Value;

use super::approach::Style;
use super::brief::Brief;
use super::draft::{Mark, Supplied};
use super::invented::could_prove_a_creation;
use super::optional::{Presence, chance_of_a_property};
use super::recall::Recall;
use super::site::{Root, Site};
use super::{leaf, pins, whole};
use crate::profile::{Arm, Choice, Profile};

/// Room is made at once for two choices at each of this many slots: its presence, and its value.
const USUAL_MOST_SLOTS: usize = 16;

pub(super) struct Composer<'a> {
    brief: &'a Brief<'a>,
    profile: &'a mut Profile,
    pub recall: Recall<'a>,
    pub choices: Vec<Choice>,
    /// What is being built.
    root: Root<'a>,
    presence: Presence,
    has_a_fresh_value: bool,
}

impl<'a> Composer<'a> {
    pub fn new(brief: &'a Brief<'a>, profile: &'a mut Profile, memory: &'a mut Memory) -> Self {
        let choices = Vec::with_capacity(profile.slots().len().min(USUAL_MOST_SLOTS) * 2);
        Self {
            choices,
            brief,
            profile,
            recall: Recall::new(memory),
            root: Root { location: Location::Path, examples: &[] },
            presence: Presence::default(),
            has_a_fresh_value: false,
        }
    }

    /// A whole parameter or body.
    pub fn build(&mut self, root: Root<'a>, slot: &Slot<'_>, rng: &mut Pcg) -> Result<Built<Mark>, Unbuildable> {
        self.root = root;
        self.brief.values.build(slot, self, rng)
    }

    /// Whether an optional parameter or body is sent.
    pub fn includes(&mut self, root: Root<'_>, slot: &Slot<'_>, chance: f32, rng: &mut Pcg) -> bool {
        let site = Site::meet(self.brief, root, slot, self.profile, self.recall.memory);
        let is_wanted = self.presence.decide(&site, &mut self.recall, chance, rng);
        self.choices.push(Choice::of(site.id, if is_wanted { Arm::Present } else { Arm::Absent }));
        is_wanted
    }

    /// The value that an anchor, or a thing deeper in the path, has for a path variable.
    pub fn settle(&mut self, root: Root<'_>, slot: &Slot<'_>, resource: ResourceId, rng: &mut Pcg) -> Option<Supplied> {
        let site = Site::meet(self.brief, root, slot, self.profile, self.recall.memory);
        let supplied = self.recall.settle(&site, resource, rng)?;
        self.choices.push(Choice { link: supplied.link, ..Choice::of(site.id, Arm::Observed) });
        Some(supplied)
    }
}

impl Guide for Composer<'_> {
    type Mark = Mark;

    fn supply(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<(Value, Mark)> {
        if let Some(value) = self.brief.run.plan.fixed.get(slot.path) {
            return Some((value.clone(), Mark::of(Origin::Generated("fixed".into()))));
        }
        let site = Site::meet(self.brief, self.root, slot, self.profile, self.recall.memory);
        let (arm, Supplied { value, mut mark, link }) = choose_a_value(&site, &mut self.recall, rng)?;
        mark.is_fresh |= matches!(arm, Arm::Random | Arm::Implied)
            && !self.has_a_fresh_value
            && could_prove_a_creation(&site, &value);
        let repeatable = (arm.invents() && !mark.is_fresh).then(|| Box::new(Compact::of(&value)));
        self.choices.push(Choice { slot: site.id, arm, link, value: repeatable });
        self.has_a_fresh_value |= mark.is_fresh && site.location == Location::Body && is_unguessable(&value);
        Some((value, mark))
    }

    fn is_telling(mark: &Mark) -> bool {
        mark.from.is_some() || mark.is_fresh || mark.fresh_field.is_some()
    }

    fn wants(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<bool> {
        let site = Site::meet(self.brief, self.root, slot, self.profile, self.recall.memory);
        let chance = chance_of_a_property(&site, &mut self.recall, self.choices.len());
        let is_wanted = self.presence.decide(&site, &mut self.recall, chance, rng);
        self.choices.push(Choice::of(site.id, if is_wanted { Arm::Present } else { Arm::Absent }));
        Some(is_wanted)
    }

    fn alternative(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<usize> {
        let site = Site::meet(self.brief, self.root, slot, self.profile, self.recall.memory);
        let index = choose_an_alternative(&site, rng)?;
        self.choices.push(Choice::of(site.id, Arm::Alternative(index)));
        Some(index)
    }

    fn length(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<usize> {
        let site = Site::meet(self.brief, self.root, slot, self.profile, self.recall.memory);
        let length = choose_a_length(&site, rng)?;
        self.choices.push(Choice::of(site.id, Arm::Length(length)));
        Some(length)
    }
}

fn choose_a_value(site: &Site<'_>, recall: &mut Recall<'_>, rng: &mut Pcg) -> Option<(Arm, Supplied)> {
    let Site { brief, slot, .. } = *site;
    let is_stale =
        |choice: &Choice| choice.value.is_some() || !(choice.arm.invents() || choice.arm == Arm::AsInThePath);
    let needs_a_new_value = site.learned.must_be_fresh && site.location != Location::Path;
    let modelled = brief.recipe.modelled(site.id, Arm::gives_a_value, rng);
    let modelled = modelled.filter(|choice| !(needs_a_new_value && is_stale(choice)));
    let has_parts = matches!(slot.shape.likely_type(), Some(JsonType::Object | JsonType::Array))
        || !slot.shape.alternatives.is_empty()
        || slot.path == "body";
    if !has_parts || slot.shape.enumeration.is_some() {
        return leaf::choose(site, recall, modelled, rng);
    }
    let (arm, mut supplied) = whole::choose(site, recall, modelled, rng)?;
    let is_changed = pins::pin(brief.run, slot.schema, slot.path, &mut supplied.value);
    (arm == Arm::Dictionary || !is_changed || site.fits(&supplied.value)).then_some((arm, supplied))
}

fn choose_an_alternative(site: &Site<'_>, rng: &mut Pcg) -> Option<usize> {
    let (run, recipe) = (site.brief.run, &site.brief.recipe);
    let modelled = recipe.modelled(site.id, |arm| matches!(arm, Arm::Alternative(_)), rng);
    if let Some(Choice { arm: Arm::Alternative(index), .. }) = modelled {
        return Some(*index);
    }
    let may_be_null = recipe.style == Style::Usual && site.location == Location::Body;
    let null_weight = if may_be_null { 1.0 / run.settings.generation.null_in_one_in as f32 } else { 1e-6 };
    let weights = site.slot.shape.alternatives.iter().enumerate().map(|(index, alternative)| {
        let shape = run.api.schemas.shape(alternative.schema);
        let is_null = shape.nullable && shape.likely_type().is_none() && shape.alternatives.is_empty();
        site.merit(Arm::Alternative(index)) * if is_null { null_weight } else { 1.0 }
    });
    draw(weights, rng)
}

/// None leaves it to chance.
fn choose_a_length(site: &Site<'_>, rng: &mut Pcg) -> Option<usize> {
    let Site { brief, slot, .. } = *site;
    match brief.recipe.modelled(site.id, |arm| matches!(arm, Arm::Length(_)), rng) {
        Some(Choice { arm: Arm::Length(length), .. }) => Some(*length),
        _ if brief.is_pinned_within(slot.path) || site.learned.demand >= 1.0 => Some(1),
        _ if brief.recipe.style == Style::Usual && rng.random_bool(0.5) => None,
        _ => {
            let two = if brief.run.settings.generation.usual_most_items > 1 { 0.05 } else { 0.0 };
            let priors = [(0, if slot.required { 0.02 } else { 0.1 }), (1, 1.0), (2, two)];
            draw(priors.iter().map(|(length, prior)| prior * site.merit(Arm::Length(*length))), rng)
        }
    }
}
