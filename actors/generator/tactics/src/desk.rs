//! The workshop as one job sees it.

use std::sync::Arc;

use restest_case::{Interaction, TestCase};
use restest_config::{Strategy, StrategyKind};
use restest_memory::Role;
use restest_messages::Note;
use restest_openapi::{Location, OperationId};
use restest_run::{Pcg, Run};

use crate::compose::Making;
use crate::job::{Desk, Relatives};
use crate::workshop::{Aim, Daring, Workshop};
use crate::writes::JobId;

const ATTEMPTS: usize = 6;

pub(crate) struct JobDesk<'a> {
    workshop: &'a mut Workshop,
    job: JobId,
    /// Of the last request that was composed for the job.
    pub composed: Option<(OperationId, Making)>,
}

impl<'a> JobDesk<'a> {
    pub fn new(workshop: &'a mut Workshop, job: JobId) -> Self {
        Self { workshop, job, composed: None }
    }

    fn guess(&mut self, operation: OperationId, aim: Aim<'_>, rng: &mut Pcg) -> Option<TestCase> {
        let is_asked = |one: &Strategy| one.kind == StrategyKind::Sequences && one.share > 0 && one.has_own_sources;
        let strategy = self.workshop.run.plan.strategies.iter().position(is_asked);
        let draft = self.workshop.compose(operation, Daring::BestGuess, Aim { strategy, ..aim }, rng).ok()?;
        self.composed = Some((operation, draft.making));
        Some(draft.case)
    }
}

impl Desk for JobDesk<'_> {
    fn run(&self) -> &Arc<Run> {
        &self.workshop.run
    }

    fn has_worked(&self, operation: OperationId) -> bool {
        self.workshop.lore(operation).has_worked
    }

    fn best_guess(&mut self, operation: OperationId, rng: &mut Pcg) -> Option<TestCase> {
        // An upsert creates only under a new name, which is a matter of chance.
        let needs_a_new_name = self.workshop.topology.facts(operation).role == Role::Upsert;
        let creates =
            |case: &TestCase| !needs_a_new_name || case.fresh.iter().any(|place| place.location == Location::Path);
        (0..ATTEMPTS).filter_map(|_| self.guess(operation, Aim::default(), rng)).find(creates)
    }

    fn aimed_at(&mut self, operation: OperationId, creation: &Interaction, rng: &mut Pcg) -> Option<TestCase> {
        let anchors = [self.workshop.memory.held(creation.case.id)?];
        self.guess(operation, Aim { strategy: None, anchors: &anchors, exact: true }, rng)
    }

    fn relatives(&self, creator: OperationId) -> Relatives {
        let Workshop { topology, run, .. } = &*self.workshop;
        let Some(kind) = topology.made_by(creator).map(|kind| topology.kind(kind)) else { return Relatives::default() };
        let allowed = |ids: &[OperationId]| ids.iter().copied().filter(|id| run.allowed.contains(*id)).collect();
        Relatives { own: allowed(&kind.own), below: allowed(&kind.below) }
    }

    fn was_disturbed(&self, creation: &Interaction) -> bool {
        let Workshop { memory, writes, .. } = &*self.workshop;
        let identifiers = memory.held(creation.case.id).map(|thing| memory.identifiers_of(&thing));
        identifiers.is_none_or(|identifiers| writes.may_have_touched(&creation.case, &identifiers, self.job))
    }

    fn note(&mut self, note: Note) {
        self.workshop.notes.push(note);
    }
}
