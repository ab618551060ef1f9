//! What the memory gives to a request: single values, and whole addresses.

use std::sync::Arc;

use rand::RngExt;
use restest_case::{Provenance, Text};
use restest_resources::{Facts, ResourceId, spelling};
use restest_run::Pcg;
use serde_json::Value;

use crate::address::{Address, Fingerprint, Known, is_distinctive};
use crate::carried::Token;
use crate::catalogue::{Catalogue, FieldId, PoolId, Sort, Thing};
use crate::links::{CERTAIN, ScoredLink};
use crate::memory::{LinkSetId, LinkUse, Memory};
use crate::proven::{Entry, Favour};
use crate::tally::draw;

/// Links that are tried for one value before the memory is taken to have none.
const ATTEMPTS: usize = 6;
/// A thing's own field is taken for an input from this score on.
const LEAST_SCORE_WITHIN_A_THING: f32 = 0.55;

/// What the request will do to the thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Keep,
    /// As `Keep`, for an operation that the usual things have not satisfied.
    Search,
    Spoil,
}

type Permits<'a> = dyn Fn(&[(ResourceId, Known)], &Known) -> bool + 'a;

pub struct Ask<'a> {
    pub links: LinkSetId,
    /// Whether the input can take a value.
    pub fits: &'a dyn Fn(&Value) -> bool,
    /// The path values that the request has so far.
    pub scope: &'a [(ResourceId, Known)],
    pub only_made: bool,
    /// The usual links have not satisfied this operation, so the others get a chance.
    pub is_searching: bool,
    /// Whether the request may use a value, which goes with these path values.
    pub permits: &'a Permits<'a>,
}

#[derive(Debug)]
pub struct Recalled {
    pub known: Known,
    pub link: Option<LinkUse>,
    /// The path values that go with it, perhaps with its own.
    pub scope: Address,
    pub thing: Option<Arc<Thing>>,
}

impl Memory {
    /// A value from one of the input's links, from the same parents as the request where there is one.
    pub fn recall(&mut self, ask: &Ask<'_>, rng: &mut Pcg) -> Option<Recalled> {
        self.catch_up(ask.links);
        let by_results = self.run.settings.memory.score_candidates;
        let is_open_minded = ask.is_searching && rng.random_bool(0.4);
        let links = &self.set(ask.links).links;
        let has_things =
            |link: &ScoredLink| !self.catalogue.pool(self.catalogue.field(link.field).pool).things.is_empty();
        let weight = |link: &ScoredLink| {
            if has_things(link) && self.catalogue.is_kept(link.field) {
                if is_open_minded { link.score.powi(2) } else { link.weight(by_results) }
            } else {
                0.0
            }
        };
        let mut weights: Vec<f32> = links.iter().map(weight).collect();
        let mut foreign = None;
        for _ in 0..ATTEMPTS {
            let Some(index) = draw(weights.iter().copied(), rng) else { break };
            weights[index] = 0.0;
            let field = self.set(ask.links).links[index].field;
            match self.recall_by(field, ask, rng) {
                Some((recalled, true)) => return Some(recalled),
                Some((recalled, false)) => foreign = foreign.or(Some(recalled)),
                None => {}
            }
        }
        foreign
    }

    /// The value that one thing has for an input. With `surely`, only by a link that leaves no doubt.
    pub fn recall_from(&mut self, thing: &Arc<Thing>, ask: &Ask<'_>, surely: bool, rng: &mut Pcg) -> Option<Recalled> {
        self.catch_up(ask.links);
        let (set, scorer) = (self.set(ask.links), self.scorer());
        let link_to = |field: FieldId| {
            let ranked = set.links.iter().find(|link| link.field == field).copied();
            ranked.unwrap_or_else(|| ScoredLink {
                field,
                score: scorer.score(&set.wanted, field),
                tally: Default::default(),
            })
        };
        let is_sure = |link: &ScoredLink| {
            link.score >= CERTAIN
                || (link.tally.accepted >= 3.0 && link.tally.odds() >= 0.7)
                || set.wanted.kind.is_some_and(|kind| self.has_led_to_its_like(kind, thing, link.field))
        };
        let is_good = |link: &ScoredLink| if surely { is_sure(link) } else { link.score >= LEAST_SCORE_WITHIN_A_THING };
        let mut links: Vec<ScoredLink> =
            thing.values.iter().map(|(field, ..)| link_to(*field)).filter(is_good).collect();
        links.sort_by(|a, b| b.weight(true).total_cmp(&a.weight(true)));
        while !links.is_empty() {
            let index = if surely { 0 } else { draw(links.iter().map(|link| link.weight(true).powi(2)), rng)? };
            if let Some(recalled) = self.take(thing, links.remove(index).field, ask) {
                return Some(recalled);
            }
        }
        None
    }

    /// A thing of `kind` with its parents: one that has answered before, or one that a link suggests.
    pub fn recall_address(&mut self, kind: ResourceId, purpose: Use, ask: &Ask<'_>, rng: &mut Pcg) -> Option<Recalled> {
        self.proven.retain(kind, |entry| self.ledger.none_is_gone(&entry.lifelines));
        let known = self.proven.entries(kind).len() as f64;
        let chance_of_a_new_one = match purpose {
            Use::Keep => 0.04 + 0.3 / (1.0 + known),
            Use::Search => 0.25,
            Use::Spoil => 0.0,
        };
        if rng.random_bool(chance_of_a_new_one) {
            self.recall_unproven(kind, ask, rng).or_else(|| self.recall_proven(kind, purpose, ask, rng))
        } else {
            self.recall_proven(kind, purpose, ask, rng).or_else(|| self.recall_unproven(kind, ask, rng))
        }
    }

    /// What the latest reply about the thing or the list at `address` handed on.
    pub fn carried(&self, token: Token, facts: &Facts, address: &[(ResourceId, Known)]) -> Option<&Known> {
        self.carried.get(token, facts, address)
    }

    /// Whether some address of `kind` has answered and is still there; with `as_spare`, one that may be spoiled.
    pub fn has_address(
        &self,
        kind: ResourceId,
        as_spare: bool,
        suits: impl Fn(&[(ResourceId, Known)]) -> bool,
    ) -> bool {
        let is_there = |entry: &Entry| (entry.is_spare || !as_spare) && self.ledger.none_is_gone(&entry.lifelines);
        self.proven.entries(kind).iter().any(|entry| is_there(entry) && suits(&entry.address))
    }

    /// How many addresses of `kind` have answered.
    pub fn count_of(&self, kind: ResourceId) -> usize {
        self.proven.entries(kind).len()
    }

    /// Each of the thing's own identifiers.
    pub fn identifiers_of(&self, thing: &Thing) -> Vec<Text> {
        let own = thing.values.iter().filter(|(field, ..)| self.catalogue.is_own_identifier(*field));
        own.filter_map(|(_, value, _)| spelling(&value.to_value())).collect()
    }

    /// Whether the same field of another new thing has worked as the address of that thing, in any operation.
    fn has_led_to_its_like(&self, kind: ResourceId, thing: &Thing, field: FieldId) -> bool {
        let Some((_, seen)) = thing.get(field).filter(|(value, _)| is_distinctive(value)) else { return false };
        let own = self.catalogue.provenance(thing, field, seen);
        let makes_the_kind = |from: &Provenance| self.resources.made_by(from.case.operation) == Some(kind);
        let mut sources = self.proven.entries(kind).iter().filter_map(|entry| entry.address.last()?.1.from.as_ref());
        makes_the_kind(&own) && sources.any(|from| from.spot == own.spot && makes_the_kind(from))
    }

    fn recall_unproven(&mut self, kind: ResourceId, ask: &Ask<'_>, rng: &mut Pcg) -> Option<Recalled> {
        (0..3).find_map(|_| {
            let recalled = self.recall(ask, rng)?;
            let parents = recalled.scope.iter().filter(|(other, _)| *other < kind).cloned();
            let address: Vec<_> = parents.chain([(kind, recalled.known.clone())]).collect();
            self.ledger.is_alive(&address, &self.resources).then_some(recalled)
        })
    }

    fn recall_proven(&self, kind: ResourceId, purpose: Use, ask: &Ask<'_>, rng: &mut Pcg) -> Option<Recalled> {
        let is_allowed =
            |entry: &Entry| entry.address.last().is_some_and(|(_, known)| allows(&entry.address, known, ask));
        let suits = |entry: &Entry| is_allowed(entry) && agree(&entry.address, ask.scope);
        let is_made = |entry: &Entry| entry.address.last().is_some_and(|(_, known)| known.is_made);
        let entry = match purpose {
            Use::Spoil => self
                .proven
                .draw(kind, Favour::None, |entry| entry.is_spare && suits(entry), rng)
                .or_else(|| self.proven.draw(kind, Favour::Poorest, |entry| is_made(entry) && suits(entry), rng))
                .or_else(|| self.proven.draw(kind, Favour::Poorest, suits, rng)),
            Use::Search if rng.random_bool(0.3) => self.proven.draw(kind, Favour::None, suits, rng),
            _ => self.proven.draw(kind, Favour::Richest, suits, rng),
        }?;
        let (_, known) = entry.address.last()?;
        (ask.fits)(&known.value).then(|| Recalled {
            known: known.clone(),
            link: None,
            scope: Arc::clone(&entry.address),
            thing: None,
        })
    }

    /// Also says whether the thing has the request's own parents.
    fn recall_by(&mut self, field: FieldId, ask: &Ask<'_>, rng: &mut Pcg) -> Option<(Recalled, bool)> {
        let pool = self.catalogue.field(field).pool;
        let start = self.draw_a_living_thing(pool, rng)?;
        let things = &self.catalogue.pool(pool).things;
        let in_turn = || things.range(start..).chain(things.range(..start)).filter(|thing| thing.may_have(field));
        let is_usable = |thing: &&Arc<Thing>| self.is_alive(thing) && !self.is_held(thing);
        let take = |thing: &Arc<Thing>| self.take(thing, field, ask);
        let is_near = |thing: &Thing| agree(&thing.scope, ask.scope) && !self.names_other_parents(thing, ask.scope);
        let mut near = in_turn().filter(|thing| is_near(thing)).filter(is_usable);
        let Some(first) = near.by_ref().find_map(take) else {
            let foreign = in_turn().filter(|thing| !is_near(thing));
            return Some((foreign.filter(is_usable).find_map(take)?, false));
        };
        // What the run made can be made again on a fresh server; what it only saw may not be there.
        let is_made =
            |thing: &&Arc<Thing>| thing.get(field).is_some_and(|(value, _)| self.trace(thing, field, &value).1);
        let made = near.take(if first.known.is_made { 0 } else { 2 }).filter(is_made);
        Some((made.filter_map(take).next().unwrap_or(first), true))
    }

    /// A thing that was shown outside the path of its parents may still say which they are.
    fn names_other_parents(&self, thing: &Thing, scope: &[(ResourceId, Known)]) -> bool {
        let mut unshown = scope.iter().filter(|(resource, _)| thing.scope.iter().all(|(other, _)| other != resource));
        unshown.any(|(resource, known)| {
            let mut values = thing.values.iter();
            let named =
                values.find(|(field, ..)| self.catalogue.names_a_thing_of(*field, self.resources.get(*resource)));
            named.is_some_and(|(_, value, _)| Fingerprint::of(&value.to_value()) != Fingerprint::of(&known.value))
        })
    }

    /// Its position. Those that turn out to be gone are dropped, so that no later search passes them again.
    fn draw_a_living_thing(&mut self, pool: PoolId, rng: &mut Pcg) -> Option<usize> {
        let things = &mut self.catalogue.pool_mut(pool).things;
        loop {
            let position = rng.random_range(0..things.len().max(1));
            if self.ledger.thing_is_alive(things.get(position)?) {
                return Some(position);
            }
            things.remove(position);
        }
    }

    /// Whether a job made the thing, and keeps it to itself.
    fn is_held(&self, thing: &Thing) -> bool {
        self.held.values().any(|held| held.is_made && held.prints.iter().any(|one| thing.prints.contains(one)))
    }

    /// The other request that created what the field's value identifies, and whether the run created that at all.
    fn trace(&self, thing: &Thing, field: FieldId, value: &Value) -> (Option<&Provenance>, bool) {
        let is_own = self.catalogue.is_own_identifier(field);
        if thing.is_made && is_own {
            return (None, true);
        }
        let noun = if is_own {
            self.catalogue.pool(thing.pool).nouns.first().copied()
        } else {
            self.catalogue.field(field).name.noun
        };
        let is_traceable = thing.scope.is_empty() || is_distinctive(value);
        let print = is_traceable.then(|| Fingerprint::default().then(noun.map(|noun| noun.whole), value));
        let origin = print.and_then(|print| self.ledger.origin(print));
        (origin, origin.is_some())
    }

    fn take(&self, thing: &Arc<Thing>, field: FieldId, ask: &Ask<'_>) -> Option<Recalled> {
        let (value, seen) = thing.get(field)?;
        let (origin, is_made) = self.trace(thing, field, &value);
        let seen = || self.catalogue.provenance(thing, field, seen);
        let wants_text = self.set(ask.links).wanted.sort == Sort::Text;
        let value = if wants_text && value.is_number() { Value::from(value.to_string()) } else { value };
        let known = Known { value, from: Some(origin.cloned().unwrap_or_else(seen)), is_made };
        (allows(&thing.scope, &known, ask) && (ask.fits)(&known.value)).then(|| Recalled {
            known,
            link: Some(LinkUse { set: ask.links, field }),
            scope: Arc::clone(&thing.scope),
            thing: Some(Arc::clone(thing)),
        })
    }

    /// Whether an operation's replies have shown anything yet.
    pub fn has_things_from(&self, operation: restest_openapi::OperationId) -> bool {
        self.catalogue.pool(Catalogue::own_pool(operation)).things.iter().any(|thing| self.is_alive(thing))
    }
}

/// Whether two addresses have the same value wherever they are about the same kind.
fn agree(one: &[(ResourceId, Known)], other: &[(ResourceId, Known)]) -> bool {
    one.iter().zip(other).all(|((kind, known), (other_kind, other))| kind != other_kind || known.value == other.value)
}

fn allows(scope: &[(ResourceId, Known)], known: &Known, ask: &Ask<'_>) -> bool {
    (known.is_made || !ask.only_made) && (ask.permits)(scope, known)
}
