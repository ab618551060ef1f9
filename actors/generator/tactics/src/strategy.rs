//! Which of the plan's strategies an ordinary turn is spent on.

use restest_config::StrategyKind;
use restest_memory::draw;
use restest_openapi::OperationId;
use restest_run::{Pcg, Run};

use crate::knowledge::Knowledge;

/// A boundary walk with at most this many steps to go is hurried along.
const SHORT_WALK: usize = 100;
/// Until an operation has worked, awkward values get this part of their share, and more as the hope for it fades.
const EARLY_FUZZING: f32 = 0.1;

/// Its position in the plan, and its kind. While sequences have had their share, the others divide the turns.
pub(crate) fn choose(
    knowledge: &Knowledge,
    operation: OperationId,
    has_room_for_a_sequence: bool,
    rng: &mut Pcg,
) -> (Option<usize>, StrategyKind) {
    let (run, profile) = (&knowledge.run, &knowledge.profiles[operation]);
    let is_unproven = profile.accepted.is_empty();
    let walk_is_near_its_end = || {
        let left = || knowledge.changes.walk_length(operation).saturating_sub(profile.walked);
        run.settings.mutation.boundary_walk && (1..=SHORT_WALK).contains(&left())
    };
    let weights = run.plan.strategies.iter().map(|strategy| {
        strategy.share as f32
            * match strategy.kind {
                StrategyKind::Sequences if !has_room_for_a_sequence && !is_unproven => 0.0,
                StrategyKind::Mutation if is_unproven => 0.0,
                StrategyKind::Mutation if walk_is_near_its_end() => 2.5,
                StrategyKind::Fuzzing if is_unproven && run.settings.memory.score_candidates => {
                    (EARLY_FUZZING + profile.sent as f32 / 200.0).min(0.5)
                }
                _ => 1.0,
            }
    });
    let index = draw(weights, rng);
    (index, index.map_or(StrategyKind::Nominal, |index| run.plan.strategies[index].kind))
}

/// Out of 100.
pub(crate) fn share_of_sequences(run: &Run) -> u64 {
    run.plan.strategies.iter().filter(|one| one.kind == StrategyKind::Sequences).map(|one| one.share as u64).sum()
}
