//! Which other operation to call first, so that one has what it needs.

use std::sync::Arc;

use http::Method;
use rand::RngExt;
use restest_memory::{Known, Memory, draw};
use restest_openapi::{Location, OperationId};
use restest_resources::{Facts, Noun, Ranked, ResourceId, Role};
use restest_run::{Pcg, Run};
use rustc_hash::FxHashMap;

use crate::gate::Gate;
use crate::profile::Profiles;

/// A thing that was there before the run, with this many operations below it, is spoiled only as a last resort.
pub(crate) const MANY_DEPENDANTS: usize = 6;
/// An operation that has had this many requests and accepted none gets help from others.
const REQUESTS_BEFORE_HELP: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Resource(ResourceId),
    Noun(Noun),
    State,
    /// A read that shows the latest version of its thing.
    Version,
}

/// Who can meet each need of an operation. Each is worked out once.
#[derive(Default)]
pub(crate) struct Rankings(FxHashMap<(OperationId, Need), Arc<Ranked>>);

pub(crate) struct Helpers<'a> {
    pub run: &'a Run,
    pub memory: &'a Memory,
    pub profiles: &'a Profiles,
    pub gate: &'a Gate,
    pub rankings: &'a mut Rankings,
}

impl Helpers<'_> {
    /// The operations to call before a turn's own. The last is called first.
    pub fn needed_by(&mut self, operation: OperationId, rng: &mut Pcg) -> Vec<OperationId> {
        if !self.is_on() {
            return Vec::new();
        }
        let profile = &self.profiles[operation];
        // Help costs requests, so it is given less and less to an operation that it does not help.
        let chance = if profile.misses_something { 0.7 } else { 0.3 } / (1.0 + profile.sent as f64 / 40.0);
        let needs_help = !profile.has_worked && profile.sent >= REQUESTS_BEFORE_HELP && rng.random_bool(chance);
        let mut helpers = Vec::new();
        if profile.is_outdated {
            let reads = self.ranked(operation, Need::Version);
            helpers.extend(self.draw_helper(&reads, rng));
        }
        while needs_help && helpers.len() < 3 {
            helpers.extend(self.any_helper(operation, rng));
            if rng.random_bool(0.6) {
                break;
            }
        }
        helpers.extend(self.spare_maker(operation, rng).or_else(|| self.missing_maker(operation, &[], rng)));
        helpers
    }

    /// The maker of the outermost thing in the path of which there is none that the operation may use, and for which
    /// none was `asked` yet. Failing that, the maker of what the gate last found lacking in another place.
    pub fn missing_maker(
        &mut self,
        operation: OperationId,
        asked: &[OperationId],
        rng: &mut Pcg,
    ) -> Option<OperationId> {
        let (resources, gate) = (&self.run.resources, self.gate);
        let variables = resources.facts(operation).variables.iter().map(|(_, resource)| *resource);
        for resource in variables.filter(|resource| resources.made_by(operation) != Some(*resource)) {
            let is_usable = |address: &[(ResourceId, Known)]| {
                address
                    .split_last()
                    .is_some_and(|((_, known), parents)| gate.may_name(operation, resource, parents, known))
            };
            if self.memory.has_address(resource, false, is_usable) {
                continue;
            }
            let makers = self.ranked(operation, Need::Resource(resource));
            if !makers.first().is_some_and(|(maker, _)| self.memory.has_things_from(*maker))
                && !makers.iter().any(|(maker, _)| asked.contains(maker))
                && let Some(maker) = self.draw_helper(&makers, rng)
            {
                return Some(maker);
            }
        }
        let makers = self.ranked(operation, Need::Noun(self.profiles[operation].lacks?));
        self.draw_helper(&makers, rng).filter(|_| !makers.iter().any(|(maker, _)| asked.contains(maker)))
    }

    /// Whether a request now would spoil a thing that others use, though one could be made for the purpose later.
    pub fn should_wait(&mut self, operation: OperationId) -> bool {
        let resources = &self.run.resources;
        let has_dependants = resources.spoiled_by(operation).is_some_and(|it| !resources.get(it).below.is_empty());
        has_dependants && self.is_on() && !self.spare_makers(operation).is_empty()
    }

    /// Whether it deletes a thing that many operations need, and that no creation has been able to replace yet.
    pub fn deletes_the_irreplaceable(&self, operation: OperationId) -> bool {
        let facts = self.run.resources.facts(operation);
        let resource = facts.own.filter(|_| facts.role == Role::Delete).map(|it| self.run.resources.get(it));
        self.is_on()
            && resource.is_some_and(|it| {
                let mut makers = it.makers.iter().filter(|maker| self.run.share.contains(**maker)).peekable();
                it.below.len() >= MANY_DEPENDANTS
                    && makers.peek().is_some()
                    && makers.all(|maker| !self.profiles[*maker].has_worked)
            })
    }

    pub fn is_on(&self) -> bool {
        self.run.settings.memory.dependency_graph && self.run.plan.observes()
    }

    /// The maker of a thing for `operation` to spoil, unless there is one already.
    fn spare_maker(&mut self, operation: OperationId, rng: &mut Pcg) -> Option<OperationId> {
        let makers = self.spare_makers(operation);
        self.draw_helper(&makers, rng)
    }

    /// Empty unless `operation` spoils things of a resource of which none is spare.
    fn spare_makers(&mut self, operation: OperationId) -> Ranked {
        let is_an_upsert = self.run.resources.facts(operation).role == Role::Upsert;
        let lacking = self
            .run
            .resources
            .spoiled_by(operation)
            .filter(|it| !is_an_upsert && !self.memory.has_address(*it, true, |_| true));
        let mut makers =
            lacking.map(|it| Ranked::clone(&self.ranked(operation, Need::Resource(it)))).unwrap_or_default();
        makers.retain(|(maker, _)| self.profiles[*maker].has_worked && self.profiles.is_open(*maker));
        makers
    }

    /// For an operation that keeps being refused: the maker of something that it names, or a neighbour.
    fn any_helper(&mut self, operation: OperationId, rng: &mut Pcg) -> Option<OperationId> {
        let profile = &self.profiles[operation];
        let variables = self.run.resources.facts(operation).variables.iter().rev().zip([2.0, 0.5, 0.25, 0.25, 0.25]);
        let urgency = if profile.misses_something { 3.0 } else { 1.0 };
        let mut needs: Vec<(Need, f32)> =
            variables.map(|((_, it), weight)| (Need::Resource(*it), weight * urgency)).collect();
        // Without a thing in the path, it is a field's that was not found.
        let of_a_reference = if profile.misses_something && needs.is_empty() { 6.0 } else { 0.3 };
        needs.push((Need::State, 3.0));
        for (_, slot) in profile.slots().filter(|(_, slot)| slot.location != Location::Path && slot.depth <= 2) {
            let weight = if slot.must_exist || slot.demand >= 1.0 {
                2.0
            } else {
                of_a_reference * f32::from(slot.meaning.identifies())
            };
            needs.extend(slot.meaning.noun.filter(|_| weight > 0.0).map(|noun| (Need::Noun(noun), weight)));
        }
        (0..3).find_map(|_| {
            let (need, _) = needs[draw(needs.iter().map(|(_, weight)| *weight), rng)?];
            let mut helpers = Ranked::clone(&self.ranked(operation, need));
            helpers.retain(|(helper, _)| need != Need::State || self.profiles[*helper].has_worked);
            self.draw_helper(&helpers, rng)
        })
    }

    /// One that has been refused again and again is seldom asked.
    fn draw_helper(&self, helpers: &Ranked, rng: &mut Pcg) -> Option<OperationId> {
        let hope = |helper: OperationId| {
            let profile = &self.profiles[helper];
            self.profiles.affordability(helper)
                * if profile.has_worked { 1.0 } else { 12.0 / (12.0 + profile.sent as f32) }
        };
        let (helper, _) = helpers[draw(helpers.iter().map(|(helper, score)| score * score * hope(*helper)), rng)?];
        (rng.random::<f32>() < hope(helper)).then_some(helper)
    }

    pub fn ranked(&mut self, asker: OperationId, need: Need) -> Arc<Ranked> {
        let (resources, open) = (&self.run.resources, &self.gate.open);
        let rank = || match need {
            Need::Resource(resource) => resources.makers_of(resource, asker, open),
            Need::Noun(noun) => resources.makers_of_noun(noun, asker, open),
            Need::State => resources.neighbours(asker, open),
            Need::Version => {
                let (own, last) = (resources.facts(asker), |facts: &Facts| facts.variables.last().map(|(_, it)| *it));
                let reads = open.iter().map(|id| (id, resources.facts(id))).filter(|(_, it)| it.method == Method::GET);
                let of_its_thing =
                    reads.filter(|(_, it)| last(it) == last(own) && (it.own.is_some() || it.words == own.words));
                of_its_thing.map(|(id, it)| (id, if it.words == own.words { 3.0 } else { 1.0 })).collect()
            }
        };
        Arc::clone(self.rankings.0.entry((asker, need)).or_insert_with(|| Arc::new(rank())))
    }
}
