//! What the run has created and not deleted, for `schedule.cleanUp`.

use std::sync::Arc;

use restest_case::{CaseId, Interaction, Purpose, TestCase};
use restest_memory::{Role, Thing, Topology};
use restest_openapi::OperationId;
use restest_run::Pcg;
use rustc_hash::FxHashMap;

use crate::workshop::{Aim, Daring, Workshop};

/// Things past this are counted, and left.
const MOST_THINGS: usize = 20_000;
const ATTEMPTS: u8 = 2;

struct Piece {
    thing: Arc<Thing>,
    attempts: u8,
}

#[derive(Default)]
pub(crate) struct Litter {
    /// By the request that created each, so that children come after their parents.
    pieces: std::collections::BTreeMap<CaseId, Piece>,
    /// The pieces whose deletion is under way, and how deep they lie.
    deleting: Vec<(CaseId, usize)>,
    left: FxHashMap<OperationId, u64>,
}

impl Litter {
    pub fn observe(&mut self, interaction: &Interaction, made: Option<Arc<Thing>>, topology: &Topology) {
        let case = &interaction.case;
        if let Some(thing) =
            made.filter(|_| interaction.status() == Some(201) || topology.made_by(case.operation).is_some())
        {
            if self.pieces.len() < MOST_THINGS {
                self.pieces.insert(case.id, Piece { thing, attempts: 0 });
            } else {
                *self.left.entry(case.operation).or_default() += 1;
            }
        }
        let facts = topology.facts(case.operation);
        let last = facts.variables.last().filter(|_| facts.role == Role::Delete && facts.own.is_some());
        let derivation = last.and_then(|(name, _)| case.derivations.iter().find(|one| one.place.name == *name));
        let Some(creation) = derivation.map(|one| &one.from.case) else { return };
        self.deleting.retain(|(id, _)| *id != creation.id);
        let is_gone = interaction.succeeded()
            || (case.purpose == Purpose::CleanUp && matches!(interaction.status(), Some(404 | 410)));
        if is_gone && topology.made_by(creation.operation) == facts.own {
            self.pieces.remove(&creation.id);
        }
    }

    /// A deletion that was never sent, or never answered, holds nothing up.
    pub fn abandon(&mut self) {
        self.deleting.pop();
    }
}

impl Workshop {
    /// The deletion of the newest thing, unless a deeper one is still being deleted.
    pub fn next_deletion(&mut self, rng: &mut Pcg) -> Option<TestCase> {
        loop {
            let is_waiting = |id: &CaseId| self.litter.deleting.iter().all(|(other, _)| other != id);
            let (id, piece) = self.litter.pieces.iter().rev().find(|(id, _)| is_waiting(id))?;
            let (id, anchors, attempts) = (*id, [Arc::clone(&piece.thing)], piece.attempts);
            let maker = anchors[0].shown_by().operation;
            let is_deleter =
                |one: &OperationId| self.topology.facts(*one).role == Role::Delete && self.run.allowed.contains(*one);
            let deleter = self
                .topology
                .made_by(maker)
                .and_then(|kind| self.topology.kind(kind).own.iter().copied().find(is_deleter));
            let depth = deleter.map_or(0, |deleter| self.topology.facts(deleter).variables.len());
            if self.litter.deleting.iter().any(|(_, other)| *other > depth) {
                return None;
            }
            let is_alive = self.memory.is_alive(&anchors[0]);
            let aim = Aim { strategy: None, anchors: &anchors, exact: true };
            let deleter = deleter.filter(|_| is_alive && attempts < ATTEMPTS);
            if let Some(draft) = deleter.and_then(|deleter| self.compose(deleter, Daring::BestGuess, aim, rng).ok()) {
                self.litter.pieces.entry(id).and_modify(|piece| piece.attempts += 1);
                self.litter.deleting.push((id, depth));
                return Some(TestCase { purpose: Purpose::CleanUp, ..draft.case });
            }
            self.litter.pieces.remove(&id);
            *self.litter.left.entry(maker).or_default() += u64::from(is_alive);
        }
    }

    /// By the operation that created them.
    pub fn left_behind(&self) -> Vec<(OperationId, u64)> {
        let mut counts = self.litter.left.clone();
        for piece in self.litter.pieces.values().filter(|piece| self.memory.is_alive(&piece.thing)) {
            *counts.entry(piece.thing.shown_by().operation).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 0).collect();
        counts.sort();
        counts
    }
}
