//! What a strategy does to a request that works: nothing, one forbidden change, or awkward values.

use rand::RngExt;
use restest_case::{Purpose, TestCase};
use restest_config::StrategyKind;
use restest_openapi::{Location, OperationId};
use restest_run::Pcg;
use restest_values::Resending;

use crate::claims::Write;
use crate::compose::{Approach, Draft, Unbuildable};
use crate::knowledge::{Aim, Knowledge};

/// Steps of the walk that do not apply to the request at hand are passed over, this many in one turn.
const STEPS_PASSED_OVER: usize = 8;

impl Knowledge {
    /// Where nothing can be changed in the way asked for, the request is an ordinary one.
    pub fn varied(
        &mut self,
        operation: OperationId,
        kind: StrategyKind,
        aim: Aim<'_>,
        rng: &mut Pcg,
    ) -> Result<Draft, Unbuildable> {
        let is_varied = matches!(kind, StrategyKind::Mutation | StrategyKind::Fuzzing);
        // Unless the plan says otherwise, a variation starts from an ordinary request, which gets further.
        let is_asked = |index: &usize| !is_varied || self.run.plan.strategies[*index].has_own_sources;
        let aim = Aim { strategy: aim.strategy.filter(is_asked), ..aim };
        if is_varied {
            let base = self.base(operation, kind, aim, rng)?;
            // A step of the walk or the sweep would be spent on a request that does not leave.
            let write = Write::of(&self.run.resources, &base);
            if write.is_some_and(|write| !write.is_wide && !self.claims.touched_by(&write, None).is_empty()) {
                return Ok(base.into());
            }
            let mutated = (kind == StrategyKind::Mutation)
                .then(|| self.walk(&base, rng).or_else(|| self.changes.mutate(&base, rng)));
            let is_pushing = kind == StrategyKind::Fuzzing || self.run.plan.has(StrategyKind::Fuzzing);
            if let Some(case) =
                mutated.flatten().or_else(|| is_pushing.then(|| self.changes.push(&base, rng)).flatten())
            {
                return Ok(case.into());
            }
        }
        self.compose(operation, Approach::Explore, aim, rng)
    }

    /// An accepted request with new names, or where its things may be gone, the same choices made again.
    fn base(
        &mut self,
        operation: OperationId,
        kind: StrategyKind,
        aim: Aim<'_>,
        rng: &mut Pcg,
    ) -> Result<TestCase, Unbuildable> {
        let follows_replies = kind == StrategyKind::Mutation || (self.run.plan.observes() && aim.strategy.is_none());
        let accepted = self.profiles[operation].any_accepted(rng).filter(|_| follows_replies);
        if let Some(accepted) = &accepted
            && aim.anchors.is_empty()
            && self.run.resources.spoiled_by(operation).is_none()
            && accepted.case.derivations.iter().all(|derivation| derivation.place.location == Location::Path)
            && self.memory.path_is_alive(&accepted.case)
        {
            let mut base = accepted.case.again(Purpose::Explore);
            Resending::default().update(&self.run, &mut base, rng);
            return Ok(base);
        }
        let approach = if accepted.is_some() { Approach::BestGuess } else { Approach::Explore };
        let mut base = self.compose(operation, approach, aim, rng)?.case;
        base.id = accepted.map_or(base.id, |accepted| accepted.case.id);
        Ok(base)
    }

    /// Each step is taken once before any is repeated, from a start that the seed gives.
    fn walk(&mut self, base: &TestCase, rng: &mut Pcg) -> Option<TestCase> {
        if !self.run.settings.mutation.boundary_walk {
            return None;
        }
        let length = self.changes.walk_length(base.operation);
        let profile = &mut self.profiles[base.operation];
        if length == 0 || !rng.random_bool(if profile.walked < length { 0.9 } else { 0.1 }) {
            return None;
        }
        let start = crate::learned::walk_start(&self.run, base.operation, length);
        (0..STEPS_PASSED_OVER).find_map(|_| {
            profile.walked += 1;
            self.changes.walk(base, (start + profile.walked) % length, rng)
        })
    }
}
