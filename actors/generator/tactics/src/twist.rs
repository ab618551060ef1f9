//! What a strategy does to a request that works: nothing, one forbidden change, or awkward values.

use rand::RngExt;
use restest_case::{Purpose, TestCase};
use restest_openapi::{Location, OperationId};
use restest_run::Pcg;

use crate::compose::{Draft, Making, Unbuildable};
use crate::workshop::{Aim, Daring, Workshop};

/// Steps of the walk that do not apply to the request at hand are passed over, this many in one turn.
const STEPS_PASSED_OVER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Twist {
    None,
    Mutate,
    Push,
}

/// A request to send, with its choices if it is as it was composed.
pub(crate) struct Made {
    pub case: TestCase,
    pub making: Option<Making>,
}

impl From<Draft> for Made {
    fn from(Draft { case, making }: Draft) -> Self {
        Self { case, making: Some(making) }
    }
}

impl From<TestCase> for Made {
    fn from(case: TestCase) -> Self {
        Self { case, making: None }
    }
}

impl Workshop {
    /// Where nothing can be changed in the way asked for, the request is an ordinary one.
    pub fn twisted(
        &mut self,
        operation: OperationId,
        twist: Twist,
        aim: Aim<'_>,
        rng: &mut Pcg,
    ) -> Result<Made, Unbuildable> {
        // Unless the plan says otherwise, a twist starts from an ordinary request, which gets further.
        let is_asked = |index: &usize| twist == Twist::None || self.run.plan.strategies[*index].has_own_sources;
        let aim = Aim { strategy: aim.strategy.filter(is_asked), ..aim };
        if twist != Twist::None {
            let base = self.base(operation, twist, aim, rng)?;
            let mutated =
                (twist == Twist::Mutate).then(|| self.walk(&base, rng).or_else(|| self.changes.mutate(&base, rng)));
            let is_pushing = twist == Twist::Push || self.run.plan.has(restest_config::StrategyKind::Fuzzing);
            if let Some(case) =
                mutated.flatten().or_else(|| is_pushing.then(|| self.changes.push(&base, rng)).flatten())
            {
                return Ok(case.into());
            }
        }
        self.compose(operation, Daring::Explore, aim, rng).map(Made::from)
    }

    /// An accepted request with new names, or where its things may be gone, the same choices made again.
    fn base(
        &mut self,
        operation: OperationId,
        twist: Twist,
        aim: Aim<'_>,
        rng: &mut Pcg,
    ) -> Result<TestCase, Unbuildable> {
        let follows_replies = twist == Twist::Mutate || (self.run.plan.observes() && aim.strategy.is_none());
        let accepted = self.lore(operation).any_accepted(rng).filter(|_| follows_replies);
        if let Some(accepted) = &accepted
            && aim.anchors.is_empty()
            && self.topology.spoiled_by(operation).is_none()
            && accepted.case.derivations.iter().all(|derivation| derivation.place.location == Location::Path)
            && self.memory.path_is_alive(&accepted.case)
        {
            let mut base = accepted.case.again(Purpose::Explore);
            self.renew(&mut base, rng);
            return Ok(base);
        }
        let daring = if accepted.is_some() { Daring::BestGuess } else { Daring::Explore };
        let mut base = self.compose(operation, daring, aim, rng)?.case;
        base.id = accepted.map_or(base.id, |accepted| accepted.case.id);
        Ok(base)
    }

    /// Each step is taken once before any is repeated, from a start that the seed gives.
    fn walk(&mut self, base: &TestCase, rng: &mut Pcg) -> Option<TestCase> {
        if !self.run.settings.mutation.boundary_walk {
            return None;
        }
        let length = self.changes.walk_length(base.operation);
        let lore = &mut self.lores[base.operation.index()];
        if length == 0 || !rng.random_bool(if lore.walked < length { 0.9 } else { 0.1 }) {
            return None;
        }
        let start = self.run.stream("walk", base.operation.0.into()).random_range(0..length);
        (0..STEPS_PASSED_OVER).find_map(|_| {
            lore.walked += 1;
            self.changes.walk(base, (start + lore.walked) % length, rng)
        })
    }
}
