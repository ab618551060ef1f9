//! Which operations bring a sort of thing into being, as far as the paths tell.

use restest_openapi::{OperationId, OperationSet};

use crate::facts::{Facts, ResourceId, Role};
use crate::model::Resources;
use crate::words::Noun;

const MOST_MAKERS: usize = 5;
/// A thing with more operations below it than this is not updated while others use it.
const FEW_DEPENDANTS: usize = 1;

/// An operation, and how likely it is to help.
pub type Ranked = Vec<(OperationId, f32)>;

impl Resources {
    /// The operations that may create a thing of `id`, for a request to `asker`.
    pub fn makers_of(&self, id: ResourceId, asker: OperationId, allowed: &OperationSet) -> Ranked {
        let resource = self.get(id);
        let nouns: Vec<Noun> = resource.noun.into_iter().chain(resource.variable.noun).collect();
        self.ranked(asker, allowed, |facts| match facts.role {
            Role::Create if facts.collection == Some(id) => 3.0,
            Role::Upsert if facts.own == Some(id) => 2.0,
            _ => self.making_likeness(facts, &nouns, asker),
        })
    }

    pub fn makers_of_noun(&self, noun: Noun, asker: OperationId, allowed: &OperationSet) -> Ranked {
        self.ranked(asker, allowed, |facts| self.making_likeness(facts, &[noun], asker))
    }

    /// Writes beside `asker` that may put its thing into the state that it needs, as `start` does for `stop`.
    pub fn neighbours(&self, asker: OperationId, allowed: &OperationSet) -> Ranked {
        let own = self.facts(asker);
        let path = |facts: &Facts| facts.variables.iter().map(|(_, resource)| *resource).collect::<Vec<_>>();
        self.ranked(asker, allowed, |facts| {
            if !matches!(facts.role, Role::Create | Role::Upsert | Role::Update) || !path(own).starts_with(&path(facts))
            {
                return 0.0;
            }
            let shared = own.words.iter().zip(&facts.words).take_while(|(a, b)| a == b).count();
            let apart = own.words.len() + facts.words.len() - 2 * shared + own.variables.len() - facts.variables.len();
            if shared == 0 { 0.0 } else { 0.5_f32.powi(apart.min(30) as i32) }
        })
    }

    /// The resource of thing that other requests could no longer use after `operation`.
    pub fn spoiled_by(&self, operation: OperationId) -> Option<ResourceId> {
        let facts = self.facts(operation);
        let last = facts.variables.last().map(|(_, resource)| *resource);
        match facts.role {
            Role::Harm => last,
            Role::Delete => facts.own.or(facts.collection.and(last)),
            Role::Update | Role::Upsert => facts.own.filter(|resource| {
                self.get(*resource).is_principal || self.get(*resource).below.len() > FEW_DEPENDANTS
            }),
            Role::Read | Role::Create => None,
        }
    }

    fn making_likeness(&self, facts: &Facts, wanted: &[Noun], asker: OperationId) -> f32 {
        let is_relation = facts.own.is_some_and(|resource| self.get(resource).is_relation);
        if !matches!(facts.role, Role::Create | Role::Upsert) || is_relation {
            return 0.0;
        }
        // The path's noun says what is made; the reply's may only say what is shown.
        let weighed = facts.nouns.iter().zip([1.0, 0.7]);
        let likeness = weighed.flat_map(|(noun, weight)| wanted.iter().map(move |one| one.likeness(*noun) * weight));
        likeness.fold(0.0, f32::max) * (1.0 + 0.5 * nearness(facts, self.facts(asker)))
    }

    fn ranked(&self, asker: OperationId, allowed: &OperationSet, score: impl Fn(&Facts) -> f32) -> Ranked {
        let others = allowed.iter().filter(|id| *id != asker);
        let mut ranked: Ranked =
            others.map(|id| (id, score(self.facts(id)))).filter(|(_, score)| *score > 0.1).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.truncate(MOST_MAKERS);
        ranked
    }
}

/// From 0 to 1: how much of the shorter path the two start with in common.
pub fn nearness(one: &Facts, other: &Facts) -> f32 {
    let shared = one.words.iter().zip(&other.words).take_while(|(a, b)| a == b).count();
    shared as f32 / one.words.len().min(other.words.len()).max(1) as f32
}
