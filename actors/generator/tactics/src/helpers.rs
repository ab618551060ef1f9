//! Which other operation to call first, so that one has what it needs.

use std::sync::Arc;

use rand::RngExt;
use restest_memory::{KindId, Ranked, Role, draw};
use restest_openapi::{Location, OperationId};
use restest_run::Pcg;
use rustc_hash::FxHashMap;

use crate::workshop::Workshop;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Kind(KindId),
    Noun(restest_memory::Noun),
    State,
}

/// The rankings, each made once.
#[derive(Default)]
pub(crate) struct Helpers {
    ranked: FxHashMap<(OperationId, Need), Arc<Ranked>>,
}

impl Workshop {
    /// The maker of the outermost thing in the path of which there is none, and for which none was `asked` yet.
    pub fn missing_maker(
        &mut self,
        operation: OperationId,
        asked: &[OperationId],
        rng: &mut Pcg,
    ) -> Option<OperationId> {
        let topology = Arc::clone(&self.topology);
        let facts = topology.facts(operation);
        let needed =
            facts.variables.iter().map(|(_, kind)| *kind).filter(|kind| topology.made_by(operation) != Some(*kind));
        for kind in needed {
            if self.memory.has_address(kind, false) {
                continue;
            }
            let makers = self.ranked(operation, Need::Kind(kind));
            if !makers.first().is_some_and(|(maker, _)| self.memory.has_things_from(*maker))
                && !makers.iter().any(|(maker, _)| asked.contains(maker))
                && let Some(maker) = self.draw_helper(&makers, rng)
            {
                return Some(maker);
            }
        }
        None
    }

    /// The maker of a thing for `operation` to spoil, unless there is one already.
    pub fn scrap_maker(&mut self, operation: OperationId, rng: &mut Pcg) -> Option<OperationId> {
        let mut makers = Ranked::clone(&*self.scrap_makers(operation)?);
        makers.retain(|(maker, _)| self.can_make(*maker));
        self.draw_helper(&makers, rng)
    }

    /// Whether a request now would spoil a thing that others use, though one could be made for the purpose later.
    pub fn should_wait(&mut self, operation: OperationId) -> bool {
        let has_dependants =
            self.topology.spoiled_by(operation).is_some_and(|kind| !self.topology.kind(kind).below.is_empty());
        has_dependants
            && self.run.settings.memory.dependency_graph
            && self.run.plan.observes()
            && self.scrap_makers(operation).is_some_and(|makers| makers.iter().any(|(maker, _)| self.can_make(*maker)))
    }

    /// None unless `operation` spoils a kind of thing of which none is spare.
    fn scrap_makers(&mut self, operation: OperationId) -> Option<Arc<Ranked>> {
        let kind = self.topology.spoiled_by(operation)?;
        let needs_one = self.topology.facts(operation).role != Role::Upsert && !self.memory.has_address(kind, true);
        needs_one.then(|| self.ranked(operation, Need::Kind(kind)))
    }

    fn can_make(&self, maker: OperationId) -> bool {
        self.lore(maker).has_worked && self.is_open(maker)
    }

    /// For an operation that keeps being refused: the maker of something that it names, or a neighbour.
    pub fn any_helper(&mut self, operation: OperationId, rng: &mut Pcg) -> Option<OperationId> {
        let variables = self.topology.facts(operation).variables.iter().rev().zip([2.0, 0.5, 0.25, 0.25, 0.25]);
        let mut needs: Vec<(Need, f32)> = variables
            .map(|((_, kind), weight)| {
                (Need::Kind(*kind), weight * if self.lore(operation).misses_something { 3.0 } else { 1.0 })
            })
            .collect();
        needs.push((Need::State, 3.0));
        for (_, slot) in
            self.lore(operation).slots().filter(|(_, slot)| slot.location != Location::Path && slot.depth <= 2)
        {
            let weight =
                if slot.must_exist || slot.demand >= 1.0 { 2.0 } else { 0.3 * f32::from(slot.name.identifies()) };
            needs.extend(slot.name.noun.filter(|_| weight > 0.0).map(|noun| (Need::Noun(noun), weight)));
        }
        (0..3).find_map(|_| {
            let (need, _) = needs[draw(needs.iter().map(|(_, weight)| *weight), rng)?];
            let mut helpers = Ranked::clone(&self.ranked(operation, need));
            helpers.retain(|(helper, _)| need != Need::State || self.lore(*helper).has_worked);
            self.draw_helper(&helpers, rng)
        })
    }

    /// One that has been refused again and again is seldom asked.
    fn draw_helper(&self, helpers: &Ranked, rng: &mut Pcg) -> Option<OperationId> {
        let hope = |helper: OperationId| match self.lore(helper) {
            lore if lore.has_worked => 1.0,
            lore => 12.0 / (12.0 + lore.sent as f32),
        };
        let (helper, _) = helpers[draw(
            helpers.iter().map(|(helper, score)| score * score * hope(*helper) * self.affordability(*helper)),
            rng,
        )?];
        (rng.random::<f32>() < hope(helper) * self.affordability(helper)).then_some(helper)
    }

    fn ranked(&mut self, asker: OperationId, need: Need) -> Arc<Ranked> {
        let (topology, allowed) = (&self.topology, &self.run.allowed);
        let rank = || match need {
            Need::Kind(kind) => topology.makers_of_kind(kind, asker, allowed),
            Need::Noun(noun) => topology.makers_of_noun(noun, asker, allowed),
            Need::State => topology.neighbours(asker, allowed),
        };
        Arc::clone(self.helpers.ranked.entry((asker, need)).or_insert_with(|| Arc::new(rank())))
    }
}
