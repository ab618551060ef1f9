//! Sends the checks' scripts, and repeats on fresh things whatever the judge suspects in them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::BoxFuture;
use rand::RngExt;
use restest_case::{Interaction, Purpose, TestCase};
use restest_checks::{Driver, Script};
use restest_config::{Strategy, StrategyKind};
use restest_messages::{Lesson, ProblemId, Sighting, Standing};
use restest_openapi::{Location, OperationId};
use restest_resources::{ResourceId, Role};
use restest_run::{Pcg, Run};
use restest_schema::SchemaId;
use restest_values::{Resending, Slot, is_an_idempotency_key};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::compose::{Approach, Choices, Draft};
use crate::jobs::{Class, Context, Job, Shared};
use crate::knowledge::Aim;
use crate::trace::{Attempt, Courier, Trace, Unsent, Way};

/// A new script gets turns of any operation until it is well tried, and at most this many.
const MOST_FIRST_ROUNDS: usize = 10;
const MOST_THOROUGH_ROUNDS: usize = 5;
/// The credit at which a script is well tried. A round earns 1 if it is judged, and half of it all if it ends early.
const WELL_TRIED: u32 = 6;
const MOST_ROUNDS_INHERITED: u32 = 1 << 20;
const CHANCE_OF_A_SWEEP: f64 = 0.4;
const ATTEMPTS_AT_A_CREATION: usize = 6;
/// Repeats of steps that need luck, before a suspicion is dropped.
const REPEATS_OF_A_RACE: usize = 12;
/// A wide write or an older job may get in the way.
const REPEATS_WHEN_DISTURBED: usize = 3;

struct Entry {
    script: Script,
    /// Its name and its number among the operation's scripts of that name.
    key: String,
    /// Those of earlier runs included.
    rounds: AtomicU32,
    credit: AtomicU32,
}

impl Entry {
    fn earn(&self, credit: u32) {
        self.credit.store((self.credit.load(Ordering::Relaxed) + credit).min(WELL_TRIED), Ordering::Relaxed);
    }
}

/// Which script is next.
#[derive(Default)]
pub(crate) struct Scripts {
    /// By operation, once it has worked: the scripts that its later turns go round.
    repertoires: FxHashMap<OperationId, VecDeque<Arc<Entry>>>,
    all: Vec<(OperationId, Arc<Entry>)>,
    /// Scripts that wait for their first round, by the rounds that earlier runs gave them. The two kinds take turns, as
    /// thorough ones are long.
    untried_thorough: BTreeMap<(u32, usize, usize), Arc<Entry>>,
    /// Then by how many like it came before, so that every sort of script meets every sort of thing early.
    untried_others: BTreeMap<(u32, usize, usize), Arc<Entry>>,
    is_a_thorough_turn: bool,
    /// For each name of a script and resource, how many such scripts there are.
    alike: FxHashMap<(&'static str, Option<ResourceId>), usize>,
    /// Those in their next few rounds.
    newcomers: VecDeque<Arc<Entry>>,
    /// For each check and operation that thorough scripts cover, the creation whose scripts get the first rounds.
    covered: FxHashMap<(&'static str, OperationId), OperationId>,
    /// Of a comparison. Each has one round.
    sweeps: VecDeque<Script>,
}

impl Scripts {
    /// Takes in the scripts that start with an operation which has worked.
    pub fn admit(&mut self, run: &Run, operation: OperationId) {
        if self.repertoires.contains_key(&operation) || !run.plan.has(StrategyKind::Sequences) {
            return;
        }
        let (inherited, mut counts) =
            (run.learned.scripts.get(&run.api.operation(operation).name), FxHashMap::default());
        let entry = |script: Script| {
            let key =
                format!("{} {}", script.name(), counts.entry(script.name()).and_modify(|it| *it += 1).or_insert(1));
            let rounds = inherited.and_then(|rounds| rounds.get(&key)).map_or(0, |it| *it.min(&MOST_ROUNDS_INHERITED));
            Arc::new(Entry { script, key, rounds: rounds.into(), credit: 0.into() })
        };
        let entries: Vec<_> = restest_checks::scripts(run, operation).into_iter().map(entry).collect();
        let made = run.resources.made_by(operation);
        for entry in &entries {
            let (name, rounds) = (entry.script.name(), entry.rounds.load(Ordering::Relaxed));
            self.all.push((operation, Arc::clone(entry)));
            match entry.script.covers {
                Some(covered) if *self.covered.entry((name, covered)).or_insert(operation) != operation => {}
                Some(_) => _ = self.untried_thorough.insert((rounds, 0, self.all.len()), Arc::clone(entry)),
                None => {
                    let alike = self.alike.entry((name, made)).or_default();
                    *alike += 1;
                    self.untried_others.insert((rounds, *alike, self.all.len()), Arc::clone(entry));
                }
            }
        }
        self.repertoires.insert(operation, entries.into_iter().filter(|entry| !entry.script.is_brief).collect());
        for script in run.against.iter().flat_map(|_| restest_checks::sweeps(run, operation)) {
            let first = script.covers.map(|read| *self.covered.entry((script.name(), read)).or_insert(operation));
            self.sweeps.extend((first == Some(operation)).then_some(script));
        }
    }

    /// Now and then, so that operations which have not worked yet keep about half of the requests.
    pub fn next_sweep(&mut self, rng: &mut Pcg) -> Option<SequenceJob> {
        let script = self.sweeps.pop_front_if(|_| rng.random_bool(CHANCE_OF_A_SWEEP))?;
        let entry = Entry { script, key: String::new(), rounds: 0.into(), credit: 0.into() };
        Some(SequenceJob { entry: Arc::new(entry), round: 0 })
    }

    /// Whether one has had no round, in this run or an earlier one.
    pub fn has_untried(&self) -> bool {
        let queues = [&self.untried_thorough, &self.untried_others];
        queues.iter().any(|queue| matches!(queue.first_key_value(), Some(((0, ..), _))))
    }

    /// For the next run.
    pub fn rounds(&self, run: &Run) -> BTreeMap<String, BTreeMap<String, u32>> {
        let mut all = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (operation, entry) in &self.all {
            if let rounds @ 1.. = entry.rounds.load(Ordering::Relaxed) {
                all.entry(run.api.operation(*operation).name.clone()).or_default().insert(entry.key.clone(), rounds);
            }
        }
        all
    }

    fn next_untried(&mut self) -> Option<Arc<Entry>> {
        self.is_a_thorough_turn = !self.is_a_thorough_turn || self.untried_others.is_empty();
        let thorough = self.is_a_thorough_turn.then(|| self.untried_thorough.pop_first()).flatten();
        thorough.or_else(|| self.untried_others.pop_first()).map(|(_, entry)| entry)
    }

    /// A sequence for a turn of the `sequences` strategy at `operation`, if one is worth sending.
    pub fn next(&mut self, operation: OperationId) -> Option<SequenceJob> {
        let is_new = |entry: &Arc<Entry>| {
            let most = if entry.script.covers.is_some() { MOST_THOROUGH_ROUNDS } else { MOST_FIRST_ROUNDS };
            entry.credit.load(Ordering::Relaxed) < WELL_TRIED && (entry.rounds.load(Ordering::Relaxed) as usize) < most
        };
        let new = self.next_untried().or_else(|| std::iter::from_fn(|| self.newcomers.pop_front()).find(is_new));
        let (entry, queue) = match new {
            Some(entry) => (entry, &mut self.newcomers),
            None => self.repertoires.get_mut(&operation).and_then(|queue| Some((queue.pop_front()?, queue)))?,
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
        let is_thorough = script.covers.is_some();
        let driver = Arc::new(JobDriver { context: context.clone(), is_thorough, log: Shared::new(Log::default()) });
        let has_finished = script.start(run, Arc::clone(&driver) as Arc<dyn Driver>, self.round).await.is_some();
        let Log { sightings, has_begun, was_judged, was_cut_off, .. } = driver.log.with(std::mem::take);
        let own: Vec<_> = sightings.into_iter().filter(|(it, _)| Some(it.kind.check) == script.check()).collect();
        self.entry.earn(match own.first() {
            _ if is_thorough => u32::from(has_finished) * WELL_TRIED / 3,
            _ if own.iter().any(|(sighting, _)| sighting.standing != Standing::Suspected) => WELL_TRIED,
            None if was_cut_off || !has_begun => 0,
            None if was_judged && !script.is_brief => 1,
            None => WELL_TRIED / 2,
            Some(_) => u32::from(!has_finished),
        });
        let mut seen = FxHashSet::default();
        // Each claim of a thorough script stands alone. Of two for one problem, the later has the better control.
        for (sighting, exchange) in own.into_iter().rev().filter(|_| has_finished || is_thorough) {
            if sighting.standing == Standing::Suspected
                && seen.insert(sighting.problem)
                && context.with(|knowledge, _| knowledge.suspicions.is_due(sighting.problem))
            {
                let trace = Trace::of(&context.run, &exchange.case, sighting.kind.check);
                context.start(Confirmation { entry: Arc::clone(&self.entry), problem: sighting.problem, trace }).await;
            }
        }
    }
}

/// The steps of a suspicion once more, on fresh things.
struct Confirmation {
    entry: Arc<Entry>,
    problem: ProblemId,
    trace: Trace,
}

impl Job for Confirmation {
    const CLASS: Class = Class::Confirmation;

    async fn run(self, context: Context) {
        // A list that no operation adds to, such as a history, is empty on a fresh thing.
        for trace in [&self.trace].into_iter().chain(&self.trace.on_the_same_things(&context.run)) {
            if self.is_shown_by(trace, &context).await {
                return self.entry.earn(if self.entry.script.covers.is_some() { 0 } else { WELL_TRIED });
            }
        }
    }
}

impl Confirmation {
    async fn is_shown_by(&self, trace: &Trace, context: &Context) -> bool {
        let (mut rng, is_a_race) = (context.rng(), trace.is_a_race());
        let attempt = Attempt { is_patient: true, ..Attempt::new(trace, Way::Rebuilt, Purpose::Confirm, self.problem) };
        for _ in 0..if is_a_race { REPEATS_OF_A_RACE } else { REPEATS_WHEN_DISTURBED } {
            match attempt.send(&context.run, context, &mut rng).await {
                Ok(played) if played.is_shown || !is_a_race => return played.is_shown,
                Ok(_) | Err(_) => context.release(false),
            }
        }
        false
    }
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
    is_thorough: bool,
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

    fn renew_idempotency_keys(&self, case: &mut TestCase) {
        let keys = case.fresh.iter().filter(|place| is_an_idempotency_key(place)).cloned().collect();
        let fresh = std::mem::replace(&mut case.fresh, keys);
        if !case.fresh.is_empty() {
            *case = self.renewed(case);
        }
        case.fresh = fresh;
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

    fn word(&self, length: usize) -> String {
        self.context.with(|_, rng| (0..length).map(|_| rng.random_range('a'..='z')).collect())
    }

    fn renewed(&self, case: &TestCase) -> TestCase {
        let mut case = case.clone();
        self.context.with(|_, rng| Resending::default().update(&self.context.run, &mut case, rng));
        case
    }

    fn be_patient(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.context.wait(self.context.run.settings.checks.patience))
    }

    fn send(&self, mut cases: Vec<TestCase>) -> BoxFuture<'_, Option<Vec<Arc<Interaction>>>> {
        cases.iter_mut().for_each(|case| self.renew_idempotency_keys(case));
        let draft = |case: TestCase| {
            let composed = self.log.with(|log| log.composed.take_if(|(operation, _)| *operation == case.operation));
            Draft { case, choices: composed.map(|(_, choices)| choices) }
        };
        let drafts = cases.iter().cloned().map(draft).collect();
        Box::pin(async move {
            let mut lessons = self.context.send_drafts(drafts, false).await;
            // A long script would seldom get to its end, and what it suspects is repeated undisturbed anyway.
            if self.is_thorough && matches!(lessons, Err(Unsent::Disturbed)) {
                lessons = self.context.send(cases, false).await;
            }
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
