//! Sends the checks' scripts, and repeats on fresh things whatever the judge suspects in them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::BoxFuture;
use restest_case::{Interaction, Purpose, TestCase};
use restest_checks::{Driver, Script};
use restest_config::{Strategy, StrategyKind};
use restest_messages::{Lesson, Sighting, Standing};
use restest_openapi::{Location, OperationId};
use restest_resources::Role;
use restest_run::Run;
use restest_schema::SchemaId;
use restest_values::Slot;
use serde_json::Value;

use crate::compose::{Approach, Choices, Draft};
use crate::jobs::{Class, Context, Job, Shared};
use crate::knowledge::Aim;
use crate::trace::{Attempt, Trace, Way};

/// A new script gets turns of any operation until it is well tried, and at most this many.
const MOST_FIRST_ROUNDS: usize = 10;
/// The credit at which a script is well tried. A round earns 1 if it is judged, and half of it all if it ends early.
const WELL_TRIED: u32 = 6;
const ATTEMPTS_AT_A_CREATION: usize = 6;
/// Repeats of steps that need luck, before a suspicion is dropped.
const REPEATS_OF_A_RACE: usize = 12;

struct Entry {
    script: Script,
    rounds: AtomicU32,
    credit: AtomicU32,
}

/// Which script is next.
pub(crate) struct Scripts {
    /// By operation, once it has worked: the scripts that its later turns go round.
    repertoires: Vec<Option<VecDeque<Arc<Entry>>>>,
    /// Scripts in their first rounds.
    newcomers: VecDeque<Arc<Entry>>,
}

impl Scripts {
    pub fn new(run: &Run) -> Self {
        Self { repertoires: vec![None; run.api.operations.len()], newcomers: VecDeque::new() }
    }

    /// A sequence for a turn of the `sequences` strategy at `operation`, if one is worth sending.
    pub fn next(&mut self, run: &Run, operation: OperationId, has_worked: bool) -> Option<SequenceJob> {
        let repertoire = &mut self.repertoires[operation.index()];
        if repertoire.is_none() && has_worked {
            let entry = |script| Arc::new(Entry { script, rounds: 0.into(), credit: 0.into() });
            let entries: Vec<_> = restest_checks::scripts(run, operation).into_iter().map(entry).collect();
            entries.iter().rev().for_each(|entry| self.newcomers.push_front(Arc::clone(entry)));
            *repertoire = Some(entries.into_iter().filter(|entry| !entry.script.is_brief).collect());
        }
        let is_new = |entry: &Arc<Entry>| {
            entry.credit.load(Ordering::Relaxed) < WELL_TRIED
                && (entry.rounds.load(Ordering::Relaxed) as usize) < MOST_FIRST_ROUNDS
        };
        let (entry, queue) = match std::iter::from_fn(|| self.newcomers.pop_front()).find(is_new) {
            Some(entry) => (entry, &mut self.newcomers),
            None => repertoire.as_mut().and_then(|queue| Some((queue.pop_front()?, queue)))?,
        };
        queue.push_back(Arc::clone(&entry));
        Some(SequenceJob { round: entry.rounds.fetch_add(1, Ordering::Relaxed) as usize, entry })
    }
}

pub(crate) struct SequenceJob {
    entry: Arc<Entry>,
    round: usize,
}

impl Job for SequenceJob {
    const CLASS: Class = Class::Sequence;

    async fn run(self, context: Context) {
        let (script, run) = (&self.entry.script, Arc::clone(&context.run));
        let driver = Arc::new(JobDriver { context: context.clone(), log: Shared::new(Log::default()) });
        let has_finished = script.start(run, Arc::clone(&driver) as Arc<dyn Driver>, self.round).await.is_some();
        let Log { sightings, has_begun, was_judged, was_cut_off, .. } = driver.log.with(std::mem::take);
        let mut own =
            sightings.into_iter().filter(|(sighting, _)| Some(sighting.kind.check) == script.check()).peekable();
        let mut credit = match own.peek() {
            None if was_cut_off || !has_begun => 0,
            None if was_judged && !script.is_brief => 1,
            None => WELL_TRIED / 2,
            Some(_) => u32::from(!has_finished),
        };
        for (sighting, exchange) in own.collect::<Vec<_>>() {
            let is_reported = sighting.standing != Standing::Suspected;
            if is_reported || (has_finished && confirm(&context, &sighting, &exchange).await) {
                credit = WELL_TRIED;
            }
        }
        self.entry.credit.fetch_add(
            credit.min(WELL_TRIED.saturating_sub(self.entry.credit.load(Ordering::Relaxed))),
            Ordering::Relaxed,
        );
    }
}

async fn confirm(context: &Context, sighting: &Sighting, exchange: &Interaction) -> bool {
    if !context.with(|knowledge, _| knowledge.suspicions.is_due(sighting.problem)) {
        return false;
    }
    let (trace, mut rng) = (Trace::of(&context.run, &exchange.case, sighting.kind.check), context.rng());
    let attempt =
        Attempt { is_patient: true, ..Attempt::new(&trace, Way::Rebuilt, Purpose::Confirm, sighting.problem) };
    // A wide write may get in the way once.
    for _ in 0..if trace.is_a_race() { REPEATS_OF_A_RACE } else { 2 } {
        context.release(false);
        match attempt.send(&context.run, context, &mut rng).await {
            Ok(played) if played.is_shown || !trace.is_a_race() => return played.is_shown,
            Ok(_) | Err(_) => {}
        }
    }
    false
}

#[derive(Default)]
struct Log {
    /// Of the last request that was composed.
    composed: Option<(OperationId, Choices)>,
    sightings: Vec<(Sighting, Arc<Interaction>)>,
    has_begun: bool,
    was_judged: bool,
    was_cut_off: bool,
}

struct JobDriver {
    context: Context,
    log: Shared<Log>,
}

impl JobDriver {
    fn guess(&self, operation: OperationId, aim: Aim<'_>) -> Option<TestCase> {
        let is_asked = |one: &Strategy| one.kind == StrategyKind::Sequences && one.share > 0 && one.has_own_sources;
        let aim = Aim { strategy: self.context.run.plan.strategies.iter().position(is_asked), ..aim };
        let draft =
            self.context.with(|knowledge, rng| knowledge.compose(operation, Approach::BestGuess, aim, rng)).ok()?;
        self.log.with(|log| log.composed = draft.choices.map(|choices| (operation, choices)));
        Some(draft.case)
    }
}

impl Driver for JobDriver {
    fn best_guess(&self, operation: OperationId) -> Option<TestCase> {
        // An upsert creates only under a new name, which is a matter of chance.
        let needs_a_new_name = self.context.run.resources.facts(operation).role == Role::Upsert;
        let creates =
            |case: &TestCase| !needs_a_new_name || case.fresh.iter().any(|place| place.location == Location::Path);
        (0..ATTEMPTS_AT_A_CREATION).filter_map(|_| self.guess(operation, Aim::default())).find(creates)
    }

    fn aimed_at(&self, operation: OperationId, creation: &Interaction) -> Option<TestCase> {
        let anchors = [self.context.with(|knowledge, _| knowledge.memory.held(creation.case.id))?];
        self.guess(operation, Aim { strategy: None, anchors: &anchors, exact: true })
    }

    fn invent(&self, name: &str, schema: SchemaId) -> Option<Value> {
        let (path, shape) = (["body.", name].concat(), self.context.run.api.schemas.shape(schema));
        let slot = Slot {
            path: &path,
            name,
            schema,
            shape,
            description: shape.description.as_deref(),
            required: true,
            depth: 1,
        };
        self.context.with(|knowledge, rng| knowledge.values.invent(&slot, rng).ok())
    }

    fn send(&self, cases: Vec<TestCase>) -> BoxFuture<'_, Option<Vec<Arc<Interaction>>>> {
        let draft = |case: TestCase| {
            let composed = self.log.with(|log| log.composed.take_if(|(operation, _)| *operation == case.operation));
            Draft { case, choices: composed.map(|(_, choices)| choices) }
        };
        let drafts = cases.into_iter().map(draft).collect();
        Box::pin(async move {
            let lessons = self.context.send_drafts(drafts, false).await;
            self.log.with(|log| {
                log.was_cut_off |= lessons.is_err();
                let note = |Lesson { interaction, sightings }| {
                    log.has_begun |= interaction.succeeded();
                    log.was_judged |= interaction.case.expectation().is_some();
                    log.sightings.extend(sightings.into_iter().map(|sighting| (sighting, Arc::clone(&interaction))));
                    interaction
                };
                Some(lessons.ok()?.into_iter().map(note).collect())
            })
        })
    }
}
