//! What an ordinary turn is spent on: one of the plan's strategies, and whether other requests must come first.

use rand::RngExt;
use restest_config::StrategyKind;
use restest_memory::draw;
use restest_messages::Turn;
use restest_openapi::OperationId;
use restest_run::Pcg;

use crate::agenda::Work;
use crate::desk::JobDesk;
use crate::errand::Errand;
use crate::tactician::{Decision, Tactician};
use crate::twist::Twist;

/// An operation that has had this many requests and accepted none gets help from others.
const REQUESTS_BEFORE_HELP: u64 = 2;

/// A boundary walk with at most this many steps to go is hurried along.
const SHORT_WALK: usize = 100;
/// Until an operation has worked, awkward values get this part of their share, and more as the hope for it fades.
const EARLY_FUZZING: f32 = 0.1;

impl Tactician {
    pub(crate) fn choose_strategy(&self, operation: OperationId, rng: &mut Pcg) -> (Option<usize>, Twist) {
        let (run, lore) = (&self.workshop.run, self.workshop.lore(operation));
        let is_unproven = lore.accepted.is_empty();
        let weights = run.plan.strategies.iter().map(|strategy| {
            strategy.share as f32
                * match strategy.kind {
                    StrategyKind::Mutation if is_unproven => 0.0,
                    StrategyKind::Mutation if self.walk_is_near_its_end(operation) => 2.5,
                    StrategyKind::Fuzzing if is_unproven && run.settings.memory.score_candidates => {
                        (EARLY_FUZZING + lore.sent as f32 / 200.0).min(0.5)
                    }
                    _ => 1.0,
                }
        });
        let index = draw(weights, rng);
        let twist = match index.map(|index| run.plan.strategies[index].kind) {
            Some(StrategyKind::Mutation) => Twist::Mutate,
            Some(StrategyKind::Fuzzing) => Twist::Push,
            _ => Twist::None,
        };
        (index, twist)
    }

    fn walk_is_near_its_end(&self, operation: OperationId) -> bool {
        let left = || self.workshop.changes.walk_length(operation).saturating_sub(self.workshop.lore(operation).walked);
        self.workshop.run.settings.mutation.boundary_walk && (1..=SHORT_WALK).contains(&left())
    }

    /// The first request of a sequence or an errand, if the turn calls for one.
    pub(crate) fn start_a_job(
        &mut self,
        operation: OperationId,
        strategy: Option<usize>,
        twist: Twist,
        turn: &Turn,
        rng: &mut Pcg,
    ) -> Option<Decision> {
        let work = self.sequence(operation, strategy, rng).or_else(|| {
            let helpers = self.helpers_for(operation, rng);
            (!helpers.is_empty()).then(|| Work::Errand(Box::new(Errand::new(operation, &helpers, strategy, twist))))
        })?;
        let task = self.agenda.task(work);
        self.advance(task, turn, rng)
    }

    fn sequence(&mut self, operation: OperationId, strategy: Option<usize>, rng: &mut Pcg) -> Option<Work> {
        let strategies = &self.workshop.run.plan.strategies;
        strategies.get(strategy?).filter(|strategy| strategy.kind == StrategyKind::Sequences)?;
        let share =
            strategies.iter().filter(|one| one.kind == StrategyKind::Sequences).map(|one| one.share as u64).sum();
        if !self.agenda.has_room_for_a_sequence(share) || rng.random::<f32>() >= self.workshop.affordability(operation)
        {
            return None;
        }
        let mut desk = JobDesk::new(&mut self.workshop, self.agenda.next_id());
        self.sequences.start(operation, &mut desk, rng).map(Work::Sequence)
    }

    /// The last is called first.
    fn helpers_for(&mut self, operation: OperationId, rng: &mut Pcg) -> Vec<OperationId> {
        let workshop = &mut self.workshop;
        if !workshop.run.settings.memory.dependency_graph || !workshop.run.plan.observes() {
            return Vec::new();
        }
        let lore = workshop.lore(operation);
        // Help costs requests, so it is given less and less to an operation that it does not help.
        let chance = if lore.misses_something { 0.7 } else { 0.3 } / (1.0 + lore.sent as f64 / 40.0);
        let needs_help = !lore.has_worked && lore.sent >= REQUESTS_BEFORE_HELP && rng.random_bool(chance);
        let mut helpers = Vec::new();
        while needs_help && helpers.len() < 3 {
            helpers.extend(workshop.any_helper(operation, rng));
            if rng.random_bool(0.6) {
                break;
            }
        }
        helpers.extend(workshop.scrap_maker(operation, rng).or_else(|| workshop.missing_maker(operation, &[], rng)));
        helpers
    }
}
