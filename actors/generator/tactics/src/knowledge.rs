//! All that the generator knows, in parts that do not know of each other. It hands each task the parts that it needs.

use std::sync::Arc;

use rand::RngExt;
use restest_case::{CaseId, HttpRequest, Identity, Intent, Purpose, TestCase};
use restest_config::{Source, StrategyKind};
use restest_memory::{Memory, Occasion, Thing};
use restest_messages::{Lesson, Note};
use restest_openapi::OperationId;
use restest_resources::{Creation, Role};
use restest_run::{Pcg, Run};
use restest_values::{Changes, Values};

use crate::avoided::Avoided;
use crate::blockers::{self, Misses};
use crate::claims::Claims;
use crate::compose::{Approach, Brief, Choices, Draft, Recipe, Unbuildable, compose};
use crate::gate::{Gate, Refusal};
use crate::helpers::{Helpers, Rankings};
use crate::learned::{Models, Notebook};
use crate::leftovers::Leftovers;
use crate::profile::{Accepted, Profiles};
use crate::suspicions::Suspicions;
use crate::trace::{History, StandIns};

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
    /// The operation has not worked yet, and the refusal said how to do better.
    pub is_repairable: bool,
    pub is_the_first_success: bool,
}

pub(crate) struct Knowledge {
    pub run: Arc<Run>,
    pub values: Values,
    pub changes: Changes,
    pub memory: Memory,
    pub profiles: Profiles,
    pub gate: Gate,
    pub avoided: Avoided,
    pub claims: Claims,
    pub history: History,
    pub models: Models,
    pub notebook: Notebook,
    pub stand_ins: StandIns,
    pub suspicions: Suspicions,
    pub notes: Vec<Note>,
    misses: Misses,
    rankings: Rankings,
    leftovers: Leftovers,
}

impl Knowledge {
    pub fn new(run: Arc<Run>) -> Self {
        Self {
            values: Values::new(Arc::clone(&run)),
            changes: Changes::new(Arc::clone(&run)),
            memory: Memory::new(Arc::clone(&run)),
            profiles: Profiles::new(Arc::clone(&run)),
            gate: Gate::new(Arc::clone(&run)),
            avoided: Avoided::default(),
            claims: Claims::default(),
            history: History::default(),
            models: Models::default(),
            notebook: Notebook::default(),
            stand_ins: StandIns::default(),
            suspicions: Suspicions::default(),
            notes: Vec::new(),
            misses: Misses::default(),
            rankings: Rankings::default(),
            leftovers: Leftovers::default(),
            run,
        }
    }

    pub fn helpers(&mut self) -> Helpers<'_> {
        let Self { run, memory, profiles, gate, rankings, .. } = self;
        Helpers { run, memory, profiles, gate, rankings }
    }

    /// The operation that a turn of `operation` is best spent on, if any.
    pub fn redirect(&mut self, operation: OperationId, is_lap: bool, rng: &mut Pcg) -> Option<OperationId> {
        let Self { run, memory, profiles, gate, rankings, misses, .. } = self;
        let mut helpers = Helpers { run, memory, profiles, gate, rankings };
        if helpers.is_on() { blockers::redirect(&mut helpers, misses, operation, is_lap, rng) } else { Some(operation) }
    }

    pub fn check_operation(&self, operation: OperationId) -> Result<(), Refusal> {
        if self.profiles.is_open(operation) { self.gate.check_operation(operation) } else { Err(Refusal::NotAllowed) }
    }

    pub fn pass(&self, case: &TestCase) -> Result<HttpRequest, Refusal> {
        if self.avoided.holds(case) {
            return Err(Refusal::Suspect);
        }
        if self.profiles.is_open(case.operation) { self.gate.pass(case) } else { Err(Refusal::NotAllowed) }
    }

    /// An ordinary request, without the optional parts that the gate would refuse.
    pub fn compose(
        &mut self,
        operation: OperationId,
        approach: Approach,
        aim: Aim<'_>,
        rng: &mut Pcg,
    ) -> Result<Draft, Unbuildable> {
        let Self { run, values, memory, profiles, gate, .. } = self;
        let strategies = &run.plan.strategies;
        let ordinary = || strategies.iter().find(|one| one.kind == StrategyKind::Nominal).or(strategies.first());
        let strategy = aim.strategy.and_then(|index| strategies.get(index)).or_else(ordinary);
        let sources: &[Source] = strategy.map_or(&[], |strategy| &strategy.sources);
        let (style, model) = approach.style(run, &profiles[operation], rng);
        let generation = &run.settings.generation;
        let afresh = generation.fresh_where_made
            && run.resources.facts(operation).role == Role::Create
            && profiles[operation].sent > 0
            && rng.random_bool(generation.fresh_where_made_chance);
        let recipe = Recipe { sources, style, model, anchors: aim.anchors, exact: aim.exact, afresh };
        let brief = Brief::new(run, values, gate, operation, recipe);
        let mut draft = compose(&brief, &mut profiles[operation], memory, rng)?;
        if let Some(of_a_recipe) = self.models.in_place_of(run, gate, &draft.case, rng) {
            return Ok(of_a_recipe);
        }
        let trimmed = gate.trim(&mut draft.case);
        profiles[operation].lacks = if let Err(Refusal::Reference(_, noun)) = trimmed { noun } else { None };
        Ok(trimmed.map(|()| draft)?)
    }

    /// `choices` are those of the request, if it went out as it was composed.
    pub fn learn(
        &mut self,
        Lesson { interaction, sightings }: &Lesson,
        choices: Option<Choices>,
        in_a_job: bool,
    ) -> Progress {
        let (case, settings) = (&interaction.case, &self.run.settings);
        self.profiles.note_ended(interaction);
        let profile = &mut self.profiles[case.operation];
        let (is_own, had_worked, mut is_repairable) = (case.identity == Identity::default(), profile.has_worked, false);
        if let Some(Choices { choices, media_type, link }) =
            choices.filter(|_| is_own && case.intent == Intent::Acceptable)
        {
            link.into_iter().for_each(|link| self.memory.declared.judge(link, interaction.succeeded()));
            let media_type = media_type.and_then(|index| profile.media_types.get_mut(index));
            if interaction.succeeded() {
                media_type.into_iter().for_each(|tally| tally.accept());
                profile.credit(interaction, &choices, &mut self.memory);
                if !choices.is_empty() {
                    self.models.forget(case.operation);
                }
                profile.keep(Accepted::new(case, choices), settings.mutation.accepted_kept);
            } else {
                media_type
                    .into_iter()
                    .for_each(|tally| tally.refuse(if interaction.status() == Some(415) { 8.0 } else { 0.05 }));
                is_repairable =
                    profile.blame(interaction, &choices, &mut self.memory, settings.memory.learn_from_errors);
            }
        }
        profile.has_worked |= is_own && interaction.succeeded();
        let progress = Progress {
            is_novel: profile.answers.is_new(interaction),
            is_repairable: is_repairable && !had_worked,
            is_the_first_success: profile.has_worked && !had_worked,
        };
        if is_own {
            self.misses.note(&self.run, interaction);
        }
        let is_made = self.gate.observe(interaction) != Creation::None;
        let occasion = Occasion { in_a_job, is_made, has_worked: had_worked, takes_any_name: profile.takes_any_name };
        let made = self.memory.remember(interaction, occasion);
        if settings.schedule.clean_up {
            self.leftovers.observe(interaction, made, &self.run.resources);
        }
        self.notebook.note(&self.run, interaction, &self.history, self.profiles[case.operation].sent);
        self.history.note(interaction);
        self.stand_ins.note(&self.run, interaction);
        self.suspicions.note(interaction, sightings);
        progress
    }

    /// No lesson will come of the request.
    pub fn withdraw(&mut self, case: CaseId, operation: OperationId) {
        self.profiles.note_withdrawn(operation);
        self.leftovers.abandon(case);
    }

    /// The next deletion of the clean-up, which will go out as `request`.
    pub fn next_deletion(&mut self, request: CaseId, rng: &mut Pcg) -> Option<(TestCase, HttpRequest)> {
        loop {
            let (deleter, thing) = self.leftovers.next(request, &self.run, &self.memory)?;
            let aim = Aim { strategy: None, anchors: &[thing], exact: true };
            if let Ok(draft) = self.compose(deleter, Approach::BestGuess, aim, rng)
                && let Ok(http) = self.pass(&draft.case)
            {
                return Some((TestCase { purpose: Purpose::CleanUp, ..draft.case }, http));
            }
        }
    }

    /// The steps of the boundary walk that were taken, and all there are, of the operations that it can start from.
    pub fn walk_progress(&self) -> (u64, u64) {
        let walks = self.run.settings.mutation.boundary_walk && self.run.plan.has(StrategyKind::Mutation);
        let walking = self.run.share.iter().filter(|id| walks && !self.profiles[*id].accepted.is_empty());
        walking.fold((0, 0), |(walked, all), operation| {
            let length = self.changes.walk_length(operation);
            (walked + self.profiles[operation].walked.min(length) as u64, all + length as u64)
        })
    }
}
