//! Everything that requests are made from and learned into, apart from whose turn it is.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use restest_case::{Identity, Intent, Interaction, Purpose, TestCase};
use restest_config::{Source, StrategyKind};
use restest_memory::{Memory, Occasion, Thing, Topology};
use restest_messages::Note;
use restest_openapi::OperationId;
use restest_run::{Pcg, Run};
use restest_values::{Changes, Values};

use crate::compose::{Composer, Draft, Making, Materials, Recipe, Style, Unbuildable};
use crate::helpers::Helpers;
use crate::litter::Litter;
use crate::lore::{Accepted, Lore};
use crate::writes::Writes;

/// Choices that are made anew in a variation of an accepted request.
const CHANGES_IN_A_VARIATION: f64 = 2.5;

/// Answers within this many seconds all count as quick.
const QUICK: f32 = 0.01;

/// How boldly a request departs from what is known to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Daring {
    BestGuess,
    Explore,
}

/// What a request is to be about, beside its operation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aim<'a> {
    /// A position in the plan. Without one, the first strategy for ordinary requests applies.
    pub strategy: Option<usize>,
    pub anchors: &'a [Arc<Thing>],
    pub exact: bool,
}

/// What an exchange meant for the generator.
pub(crate) struct Progress {
    pub is_novel: bool,
    /// The refusal said how to do better.
    pub is_repairable: bool,
}

pub(crate) struct Workshop {
    pub run: Arc<Run>,
    pub values: Values,
    pub changes: Changes,
    pub memory: Memory,
    pub topology: Arc<Topology>,
    pub lores: Vec<Lore>,
    pub helpers: Helpers,
    pub writes: Writes,
    pub litter: Litter,
    pub notes: Vec<Note>,
    /// A moving geometric mean over all answers.
    typical_seconds: f32,
}

impl Workshop {
    pub fn new(run: Arc<Run>) -> Self {
        let memory = Memory::new(Arc::clone(&run));
        Self {
            values: Values::new(Arc::clone(&run)),
            changes: Changes::new(Arc::clone(&run)),
            topology: Arc::clone(memory.topology()),
            memory,
            lores: run.api.operations.iter().map(|_| Lore::default()).collect(),
            helpers: Helpers::default(),
            writes: Writes::default(),
            litter: Litter::default(),
            notes: Vec::new(),
            typical_seconds: QUICK,
            run,
        }
    }

    pub fn lore(&self, operation: OperationId) -> &Lore {
        &self.lores[operation.index()]
    }

    /// From 0 to 1. Slow writes tend to queue behind one another, and then hold up everything else.
    pub fn affordability(&self, operation: OperationId) -> f32 {
        let lore = self.lore(operation);
        let slowness = (lore.seconds / (3.0 * self.typical_seconds)).max(1.0);
        if slowness > 1.0 && lore.in_flight > 0 { 0.0 } else { slowness.sqrt().recip() }
    }

    pub fn compose(
        &mut self,
        operation: OperationId,
        daring: Daring,
        aim: Aim<'_>,
        rng: &mut Pcg,
    ) -> Result<Draft, Unbuildable> {
        let strategies = &self.run.plan.strategies;
        let ordinary = || strategies.iter().find(|one| one.kind == StrategyKind::Nominal).or(strategies.first());
        let strategy = aim.strategy.and_then(|index| strategies.get(index)).or_else(ordinary);
        let sources: &[Source] = strategy.map_or(&[], |strategy| &strategy.sources);
        let (style, model) = self.approach(operation, daring, rng);
        let recipe = Recipe { sources, style, model, anchors: aim.anchors, exact: aim.exact };
        let materials = Materials {
            run: &self.run,
            values: &self.values,
            memory: &mut self.memory,
            lore: &mut self.lores[operation.index()],
            operation: self.run.api.operation(operation),
            facts: self.topology.facts(operation),
        };
        Composer::new(materials, &recipe).compose(rng)
    }

    fn approach(&self, operation: OperationId, daring: Daring, rng: &mut Pcg) -> (Style, Option<(Arc<Accepted>, f64)>) {
        let lore = self.lore(operation);
        if !self.run.settings.memory.score_candidates {
            return (if daring == Daring::BestGuess { Style::Likely } else { Style::Usual }, None);
        }
        match (lore.any_accepted(rng), daring) {
            (Some(model), Daring::BestGuess) => (Style::Likely, Some((model, 0.0))),
            (Some(model), Daring::Explore) if rng.random_bool(if lore.tally.odds() < 0.5 { 0.8 } else { 0.5 }) => {
                let chance = (CHANGES_IN_A_VARIATION / model.choices.len().max(1) as f64).min(0.6);
                (Style::Usual, Some((model, chance)))
            }
            (Some(_), Daring::Explore) => (Style::Usual, None),
            (None, _) if lore.sent == 0 => (Style::Likely, None),
            (None, _) => {
                let styles = [
                    Style::Likely,
                    Style::Likely,
                    Style::Bare,
                    Style::Bare,
                    Style::Borrowed,
                    Style::Sparse,
                    Style::Sparse,
                    Style::Usual,
                ];
                (styles.choose(rng).copied().unwrap_or(Style::Likely), None)
            }
        }
    }

    /// `case` is the exchange's, in the form to keep. `making` holds its choices, if it went out as it was composed.
    pub fn learn(
        &mut self,
        interaction: &Interaction,
        case: &Arc<TestCase>,
        making: Option<Making>,
        in_a_job: bool,
    ) -> Progress {
        let settings = &self.run.settings;
        let lore = &mut self.lores[case.operation.index()];
        let seconds = interaction.elapsed.as_secs_f32().max(QUICK);
        lore.in_flight = lore.in_flight.saturating_sub(1);
        lore.seconds += (seconds - lore.seconds) / if lore.seconds == 0.0 { 1.0 } else { 4.0 };
        self.typical_seconds *= (seconds / self.typical_seconds).powf(1.0 / 128.0);
        let is_own = case.identity == Identity::default();
        let had_worked = lore.has_worked;
        let mut is_repairable = false;
        if let Some(Making { choices, media_type }) = making.filter(|_| is_own && case.intent == Intent::Acceptable) {
            let media_type = media_type.and_then(|index| lore.media_types.get_mut(index));
            if interaction.succeeded() {
                media_type.into_iter().for_each(|tally| tally.accept());
                lore.credit(interaction, &choices, &mut self.memory);
                lore.keep(Accepted::new(case, choices), settings.mutation.accepted_kept);
            } else if case.purpose != Purpose::Confirm {
                media_type
                    .into_iter()
                    .for_each(|tally| tally.refuse(if interaction.status() == Some(415) { 8.0 } else { 0.05 }));
                is_repairable = lore.blame(interaction, &choices, &mut self.memory, settings.memory.learn_from_errors);
            }
        }
        lore.has_worked |= is_own && interaction.succeeded();
        let is_novel = lore.answers.is_new(interaction);
        let occasion = Occasion { in_a_job, has_worked: had_worked, takes_any_name: lore.takes_any_name };
        let made = self.memory.remember(interaction, case, occasion);
        if settings.schedule.clean_up {
            self.litter.observe(interaction, made, &self.topology);
        }
        Progress { is_novel, is_repairable }
    }

    /// Gives the case's fresh places new values, and the same again to the places that repeated one.
    pub fn renew(&self, case: &mut TestCase, rng: &mut Pcg) {
        for place in case.fresh.clone() {
            let Some(lore) = self.lore(case.operation).find(place.location, &place.dotted()) else { continue };
            let shape = self.run.api.schemas.shape(lore.schema);
            let description = shape.description.as_deref();
            let slot = restest_values::Slot {
                path: &lore.path,
                name: &lore.label,
                schema: lore.schema,
                shape,
                description,
                required: true,
                depth: 0,
            };
            if let (Ok(new), Some(value)) = (self.values.invent(&slot, rng), case.value_at_mut(&place)) {
                let old = std::mem::replace(value, new.clone());
                if let Some(body) = case.body.as_mut().filter(|_| old.is_string()) {
                    replace_everywhere(body.value_mut(), &old, &new);
                }
            }
        }
    }
}

fn replace_everywhere(value: &mut serde_json::Value, old: &serde_json::Value, new: &serde_json::Value) {
    match value {
        serde_json::Value::Object(object) => object.values_mut().for_each(|inner| replace_everywhere(inner, old, new)),
        _ if value == old => *value = new.clone(),
        _ => {}
    }
}
