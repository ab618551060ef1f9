//! The first writes that each thing has had. A problem may need the state that they left, which its steps do not make.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use restest_case::{CaseId, Place, TestCase};
use restest_openapi::{Location, OperationId};
use rustc_hash::FxHashMap;

use crate::facts::Role;
use crate::model::Resources;

const MOST_WRITES: usize = 2048;
/// Enough things for a list to have a second page.
const MOST_OF_A_KIND: usize = 4;

/// Oldest first.
#[derive(Default)]
pub struct EarlierWrites {
    writes: Vec<Write>,
    counts: FxHashMap<(OperationId, Option<CaseId>), usize>,
}

struct Write {
    case: Arc<TestCase>,
    /// The request that made the thing in its path.
    maker: Option<CaseId>,
}

impl EarlierWrites {
    /// Takes a request that was accepted.
    pub fn note(&mut self, resources: &Resources, case: &Arc<TestCase>) {
        if resources.facts(case.operation).role == Role::Read || self.writes.len() >= MOST_WRITES {
            return;
        }
        let maker = maker_in_the_path(resources, case);
        let count = self.counts.entry((case.operation, maker)).or_default();
        if *count < if maker.is_some() { 1 } else { MOST_OF_A_KIND } {
            *count += 1;
            self.writes.push(Write { case: Arc::clone(case), maker });
        }
    }

    /// For steps whose last goes to `operation`: the writes to the things that they make, and a few creations of what
    /// that operation is about. Each comes with the requests that it rests on.
    pub fn behind(
        &self,
        resources: &Resources,
        steps: &BTreeSet<CaseId>,
        operation: OperationId,
    ) -> BTreeMap<CaseId, Arc<TestCase>> {
        let to_their_things = self.writes.iter().filter(|write| write.maker.is_some_and(|id| steps.contains(&id)));
        let facts = resources.facts(operation);
        let nouns = &facts.nouns;
        let is_kindred = |write: &&Write| {
            let facts = resources.facts(write.case.operation);
            matches!(facts.role, Role::Create | Role::Upsert)
                && facts.nouns.first().is_some_and(|it| nouns.contains(it))
        };
        let mut kindred: Vec<_> = self.writes.iter().filter(is_kindred).collect();
        kindred.sort_by_cached_key(|write| {
            let is_the_likeliest = resources.facts(write.case.operation).nouns.first() == nouns.first();
            let made = resources.made_by(write.case.operation);
            let is_of_its_resource = made.is_some() && [facts.own, facts.collection].contains(&made);
            let has_its_parents = write.case.prerequisites().iter().any(|case| steps.contains(&case.id));
            (!is_of_its_resource, !is_the_likeliest, !has_its_parents)
        });
        let chosen = to_their_things.chain(kindred.into_iter().take(MOST_OF_A_KIND));
        let cases = chosen.flat_map(|write| write.case.prerequisites().into_iter().chain([Arc::clone(&write.case)]));
        cases.map(|case| (case.id, case)).collect()
    }
}

/// Of the innermost thing. The members of a relation live elsewhere, so a write there is to what holds them.
fn maker_in_the_path(resources: &Resources, case: &TestCase) -> Option<CaseId> {
    let variables = resources.facts(case.operation).variables.iter().rev();
    let source = variables.filter(|(_, resource)| !resources.get(*resource).is_relation).find_map(|(name, _)| {
        let place = Place::parameter(Location::Path, name);
        case.derivations.iter().find(|derivation| derivation.place == place)
    })?;
    let from = &source.from.case;
    match resources.facts(from.operation).role {
        Role::Create | Role::Upsert => Some(from.id),
        _ => maker_in_the_path(resources, from),
    }
}
