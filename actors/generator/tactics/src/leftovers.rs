//! What the run has created and not deleted, for `schedule.cleanUp`.

use std::collections::BTreeMap;
use std::sync::Arc;

use restest_case::{CaseId, Interaction, Purpose};
use restest_memory::{Memory, Thing};
use restest_openapi::OperationId;
use restest_resources::{Resources, Role};
use restest_run::Run;

/// Things past this are left.
const MOST_THINGS: usize = 20_000;
const ATTEMPTS: u8 = 2;

#[derive(Default)]
pub(crate) struct Leftovers {
    /// By the request that created each, so that children come after their parents, with the attempts at it.
    things: BTreeMap<CaseId, (Arc<Thing>, u8)>,
    /// By the request that is deleting it: a thing, and how deep it lies.
    deleting: BTreeMap<CaseId, (CaseId, usize)>,
}

impl Leftovers {
    pub fn observe(&mut self, interaction: &Interaction, made: Option<Arc<Thing>>, resources: &Resources) {
        let case = &interaction.case;
        if let Some(thing) =
            made.filter(|_| resources.made_by(case.operation).is_some() && self.things.len() < MOST_THINGS)
        {
            self.things.insert(case.id, (thing, 0));
        }
        self.abandon(case.id);
        let facts = resources.facts(case.operation);
        let last = facts.variables.last().filter(|_| facts.role == Role::Delete && facts.own.is_some());
        let derivation = last.and_then(|(name, _)| case.derivations.iter().find(|one| one.place.name == *name));
        let is_gone = interaction.succeeded() || (case.purpose == Purpose::CleanUp && interaction.is_missing());
        if let Some(creation) =
            derivation.map(|one| &one.from.case).filter(|it| is_gone && resources.made_by(it.operation) == facts.own)
        {
            self.things.remove(&creation.id);
        }
    }

    /// The deletion that `request` was has ended, or will never, and holds nothing up.
    pub fn abandon(&mut self, request: CaseId) {
        self.deleting.remove(&request);
    }

    /// The newest thing and what deletes it, unless a deeper one is still being deleted. That counts as under way.
    pub fn next(&mut self, request: CaseId, run: &Run, memory: &Memory) -> Option<(OperationId, Arc<Thing>)> {
        self.abandon(request);
        loop {
            let is_waiting = |id: &CaseId| self.deleting.values().all(|(other, _)| other != id);
            let (&id, (thing, attempts)) = self.things.iter_mut().rev().find(|(id, _)| is_waiting(id))?;
            let is_deleter =
                |one: &OperationId| run.resources.facts(*one).role == Role::Delete && run.allowed.contains(*one);
            let resource = run.resources.made_by(thing.shown_by().operation);
            let deleter =
                resource.and_then(|resource| run.resources.get(resource).own.iter().copied().find(is_deleter));
            let Some(deleter) = deleter.filter(|_| *attempts < ATTEMPTS && memory.is_alive(thing)) else {
                self.things.remove(&id);
                continue;
            };
            let depth = run.resources.facts(deleter).variables.len();
            if self.deleting.values().any(|(_, other)| *other > depth) {
                return None;
            }
            *attempts += 1;
            self.deleting.insert(request, (id, depth));
            return Some((deleter, Arc::clone(thing)));
        }
    }
}
