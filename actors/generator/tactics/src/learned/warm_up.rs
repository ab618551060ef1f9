//! Sends the recipes of earlier runs, in their order, before anything else.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{CaseId, Derivation, Interaction, Provenance, TestCase};
use restest_learned::Recipe;
use restest_messages::Turn;
use restest_openapi::OperationId;
use restest_resources::Effect;
use restest_run::{Pcg, Run};
use restest_values::Resending;

use super::cooking::{finished, renewed};
use crate::compose::{Approach, Draft};
use crate::knowledge::{Aim, Knowledge};

/// How far a recipe may overtake those that wait.
const LOOK_AHEAD: usize = 32;
const MOST_REPEATS: u8 = 3;
/// When nothing has moved for this long, the first recipe is given up.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) enum Next {
    /// Follow with [`WarmUp::sent`].
    Send(usize, Box<Draft>),
    /// Each that is left waits for one that is out.
    Later,
    Done,
}

struct Entry {
    operation: OperationId,
    recipe: Recipe,
    is_out: bool,
    /// It met a busy API or a name that is taken, and goes once more as this.
    again: Option<TestCase>,
    tries: u8,
}

#[derive(Default)]
pub(crate) struct WarmUp {
    /// Those that have not ended, by their positions.
    entries: BTreeMap<usize, Entry>,
    out: BTreeMap<CaseId, usize>,
    /// The exchanges of those that later ones take values from.
    sources: BTreeMap<usize, Arc<Interaction>>,
    last_move: Option<Duration>,
}

impl WarmUp {
    /// Of the recipes that this shard needs, and may send.
    pub fn new(run: &Run) -> Self {
        let operation = |recipe: &Recipe| Some(run.api.operation_named(&recipe.operation)?.id);
        let mut learned = restest_learned::Learned { recipes: run.learned.recipes.clone(), ..Default::default() };
        learned.retain_with_sources(|recipe| operation(recipe).is_some_and(|id| run.share.contains(id)));
        let entries = learned.recipes.into_iter().enumerate().filter_map(|(at, recipe)| {
            let operation = operation(&recipe).filter(|id| run.allowed.contains(*id))?;
            Some((at, Entry { operation, recipe, is_out: false, again: None, tries: 0 }))
        });
        Self { entries: entries.collect(), ..Self::default() }
    }

    pub fn next(&mut self, knowledge: &mut Knowledge, turn: &Turn, rng: &mut Pcg) -> Next {
        if turn.now > *self.last_move.get_or_insert(turn.now) + PATIENCE {
            self.entries.pop_first();
            self.last_move = Some(turn.now);
        }
        while let Some(at) = self.ready(knowledge, turn) {
            match self.cook(at, knowledge, rng) {
                Some(draft) => return Next::Send(at, Box::new(draft)),
                None => self.give_up(at),
            }
        }
        if self.entries.values().all(|entry| entry.is_out) { Next::Done } else { Next::Later }
    }

    pub fn sent(&mut self, at: usize, turn: &Turn) {
        self.out.insert(CaseId(turn.number), at);
        self.entries.entry(at).and_modify(|entry| entry.is_out = true);
        self.last_move = self.last_move.max(Some(turn.now));
    }

    pub fn give_up(&mut self, at: usize) {
        self.entries.remove(&at);
    }

    /// No lesson will come of the request.
    pub fn forget(&mut self, case: CaseId) {
        self.out.remove(&case).into_iter().for_each(|at| self.give_up(at));
    }

    pub fn learn(&mut self, knowledge: &mut Knowledge, exchange: &Arc<Interaction>) {
        let Some(at) = self.out.remove(&exchange.case.id) else { return };
        self.last_move = self.last_move.max(Some(exchange.ended()));
        let Some(mut entry) = self.entries.remove(&at) else { return };
        if exchange.succeeded() {
            knowledge.models.add(entry.operation, &entry.recipe);
            knowledge.notebook.keep(&knowledge.run, &exchange.case);
            if self.entries.values().any(|other| other.recipe.sources().any(|source| source == at)) {
                self.sources.insert(at, Arc::clone(exchange));
            }
        } else if let Some(refusal) = exchange.reply().filter(|_| entry.tries < MOST_REPEATS) {
            let (mut case, rng) = (TestCase::clone(&exchange.case), &mut knowledge.run.stream("recipe", at as u64));
            let was_busy = restest_checks::may_be_of_load(exchange) || exchange.is_told_to_wait();
            if was_busy || (entry.tries == 0 && Resending::rename(&knowledge.run, &mut case, refusal, rng)) {
                (entry.again, entry.is_out, entry.tries) = (Some(case), false, entry.tries + 1);
                self.entries.insert(at, entry);
            }
        }
        if self.entries.is_empty() {
            *self = Self::default();
        }
    }

    /// The first that waits for no earlier one: for its sources, for writes to the same things, and if it spoils a
    /// thing or has to find one, for all.
    fn ready(&self, knowledge: &Knowledge, turn: &Turn) -> Option<usize> {
        let run = &knowledge.run;
        let rests = |id| turn.barred.contains(id) && knowledge.check_operation(id).is_ok();
        let window: Vec<_> = self.entries.iter().take(LOOK_AHEAD).collect();
        let writes = |entry: &Entry| run.resources.facts(entry.operation).effect != Effect::Reads;
        let spoils = |entry: &Entry| run.resources.spoiled_by(entry.operation).is_some();
        let waits_for = |entry: &Entry, at: usize, earlier: &Entry| {
            let shares_a_thing =
                || entry.recipe.sources().any(|one| earlier.recipe.sources().any(|other| one == other));
            let may_need_any =
                entry.recipe.needs.iter().any(|need| need.from.is_none()) || entry.recipe.needs.is_empty();
            entry.recipe.sources().any(|source| source == at)
                || (writes(earlier) && (may_need_any || shares_a_thing()))
                || spoils(entry)
        };
        window.iter().enumerate().find_map(|(position, (at, entry))| {
            let is_free = !window[..position].iter().any(|(other, earlier)| waits_for(entry, **other, earlier));
            (!entry.is_out && is_free && !rests(entry.operation)).then_some(**at)
        })
    }

    fn cook(&mut self, at: usize, knowledge: &mut Knowledge, rng: &mut Pcg) -> Option<Draft> {
        let (run, entry) = (Arc::clone(&knowledge.run), self.entries.get_mut(&at)?);
        let (mut case, mut open) = (renewed(&run, &entry.recipe, entry.operation, rng), Vec::new());
        if let Some(again) = entry.again.take() {
            case = again;
        } else {
            for need in &entry.recipe.needs {
                let supplied = need.from.as_ref().and_then(|(source, spot)| {
                    let exchange = self.sources.get(source)?;
                    let value = Resending::yielded(exchange, spot, case.value_at(&need.place)?)?;
                    Some((value, Provenance { case: Arc::clone(&exchange.case), spot: spot.clone() }))
                });
                match supplied {
                    Some((value, from)) if case.replace(&need.place, value.clone()) => {
                        case.derivations.push(Derivation { place: need.place.clone(), from });
                    }
                    _ => open.push(need.place.clone()),
                }
            }
        }
        let needs_a_guess = !open.is_empty() || !run.plan.fixed.is_empty();
        let composed =
            needs_a_guess.then(|| knowledge.compose(entry.operation, Approach::BestGuess, Aim::default(), rng));
        let composed = composed.and_then(Result::ok).map(|draft| draft.case);
        finished(&run, &knowledge.gate, case, &open, composed.as_ref(), rng)
    }
}
