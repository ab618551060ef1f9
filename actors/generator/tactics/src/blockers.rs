//! Operations that wait for a thing which no request has made yet. Their turns go to the creation that they wait for,
//! so that the one which frees the most gets the most.

use rand::RngExt;
use restest_case::{Intent, Interaction, Place};
use restest_openapi::{Location, OperationId};
use restest_resources::{ResourceId, Role};
use restest_run::{Pcg, Run};
use rustc_hash::FxHashMap;

use crate::helpers::{Helpers, Need};

/// Requests that did not find a thing of a resource, after which the next is taken to fare no better.
const MISSES: u32 = 2;
/// Refusals that teach nothing, after which hope for a creation has faded; and so many more for each that waits.
const PATIENCE: f32 = 10.0;
const PATIENCE_FOR_EACH_WAITING: f32 = 6.0;
/// A request that cannot succeed can still show a crash, so at least this share is sent.
const LEAST_CHANCE_WHEN_BLOCKED: f64 = 0.2;
/// A field's reference is less sure than a path's.
const CHANCE_THAT_A_FIELD_BLOCKS: f64 = 0.6;
const LONGEST_CHAIN: usize = 4;
/// More of one creation at once would repeat a mistake before its refusal is read.
const MOST_ATTEMPTS_AT_ONCE: u32 = 2;

/// For each resource, the requests that did not find its thing. None once one has.
#[derive(Default)]
pub(crate) struct Misses(FxHashMap<ResourceId, Option<u32>>);

impl Misses {
    pub fn note(&mut self, run: &Run, exchange: &Interaction) {
        let (case, variables) = (&exchange.case, &run.resources.facts(exchange.case.operation).variables);
        if exchange.succeeded() {
            self.0.extend(variables.iter().map(|(_, resource)| (*resource, None)));
        } else if exchange.is_missing() && case.intent == Intent::Acceptable {
            let is_known =
                |name: &str| case.derivations.iter().any(|it| it.place == Place::parameter(Location::Path, name));
            let invented = variables.iter().find(|(name, it)| !is_known(name) && self.0.get(it) != Some(&None));
            if let Some((_, resource)) = invented.or(variables.last()) {
                self.0.entry(*resource).or_insert(Some(0)).iter_mut().for_each(|it| *it = it.saturating_add(1));
            }
        }
    }

    fn is_lacking(&self, resource: ResourceId) -> bool {
        self.0.get(&resource).is_some_and(|misses| misses.is_some_and(|misses| misses >= MISSES))
    }
}

/// The operation that a turn of `operation` is best spent on. None if that is no request at all.
pub(crate) fn redirect(
    helpers: &mut Helpers<'_>,
    misses: &Misses,
    operation: OperationId,
    is_lap: bool,
    rng: &mut Pcg,
) -> Option<OperationId> {
    let Some((makers, waiting)) = blocker_in_the_path(helpers, misses, operation) else {
        let chance = if is_lap { 0.0 } else { CHANCE_THAT_A_FIELD_BLOCKS };
        let makers = rng.random_bool(chance).then(|| blocker_in_a_field(helpers, operation)).flatten();
        return makers.and_then(|makers| hopeful(helpers, &makers, 1, rng)).or(Some(operation));
    };
    let Some(mut maker) = hopeful(helpers, &makers, waiting, rng) else {
        let chance = (1.0 / (1.0 + helpers.profiles[operation].sent as f64)).max(LEAST_CHANCE_WHEN_BLOCKED);
        return (!is_lap && rng.random_bool(chance)).then_some(operation);
    };
    for _ in 0..LONGEST_CHAIN {
        let makers = blocker_in_the_path(helpers, misses, maker).map(|(makers, _)| makers);
        let makers = makers
            .or_else(|| blocker_in_a_field(helpers, maker).filter(|_| rng.random_bool(CHANCE_THAT_A_FIELD_BLOCKS)));
        let Some(deeper) = makers.and_then(|makers| hopeful(helpers, &makers, waiting, rng)) else { break };
        maker = deeper;
    }
    Some(maker)
}

/// The operations that a first success of `maker` frees, those that spoil a thing last.
pub(crate) fn freed_by(run: &Run, maker: OperationId) -> Vec<OperationId> {
    let resource = run.resources.made_by(maker).map(|resource| run.resources.get(resource));
    let mut freed: Vec<_> = resource.iter().flat_map(|it| it.own.iter().chain(&it.below)).copied().collect();
    freed.retain(|id| run.share.contains(*id));
    freed.sort_by_key(|id| (run.resources.spoiled_by(*id).is_some(), run.resources.facts(*id).role != Role::Create));
    freed
}

/// The makers of the outermost thing that is lacking, and how many operations wait for it.
fn blocker_in_the_path(
    helpers: &mut Helpers<'_>,
    misses: &Misses,
    operation: OperationId,
) -> Option<(Vec<OperationId>, usize)> {
    let resources = &helpers.run.resources;
    let mut needed = resources.facts(operation).variables.iter().map(|(_, resource)| *resource);
    let lacking = needed.find(|it| misses.is_lacking(*it) && resources.made_by(operation) != Some(*it))?;
    let waiting = resources.get(lacking).own.len() + resources.get(lacking).below.len();
    Some((unproven_makers(helpers, operation, Need::Resource(lacking))?, waiting))
}

/// The makers of what a refusal said that a field must name.
fn blocker_in_a_field(helpers: &mut Helpers<'_>, operation: OperationId) -> Option<Vec<OperationId>> {
    let profile = Some(&helpers.profiles[operation]).filter(|it| !it.has_worked && it.misses_something)?;
    let fields = profile.slots().filter(|(_, slot)| slot.must_exist && slot.location != Location::Path);
    let (resources, memory) = (&helpers.run.resources, helpers.memory);
    let is_known =
        |noun| resources.all().any(|(id, it)| it.noun == Some(noun) && memory.has_address(id, false, |_| true));
    let mut nouns = fields.filter_map(|(_, slot)| slot.meaning.noun).filter(|noun| !is_known(*noun));
    nouns.find_map(|noun| unproven_makers(helpers, operation, Need::Noun(noun)))
}

/// The likeliest makers, unless one of them has worked.
fn unproven_makers(helpers: &mut Helpers<'_>, asker: OperationId, need: Need) -> Option<Vec<OperationId>> {
    let ranked = helpers.ranked(asker, need);
    let (_, best) = ranked.first()?;
    let makers: Vec<_> = ranked.iter().filter(|(_, score)| *score >= 0.6 * best).map(|(maker, _)| *maker).collect();
    makers.iter().all(|maker| !helpers.profiles[*maker].has_worked).then_some(makers)
}

fn hopeful(helpers: &Helpers<'_>, makers: &[OperationId], waiting: usize, rng: &mut Pcg) -> Option<OperationId> {
    let profiles = helpers.profiles;
    let ready = makers.iter().filter(|it| profiles.is_open(**it) && profiles[**it].in_flight < MOST_ATTEMPTS_AT_ONCE);
    let maker = *ready.min_by_key(|maker| profiles[**maker].fruitless)?;
    let patience = PATIENCE + PATIENCE_FOR_EACH_WAITING * waiting as f32;
    let hope = (patience / (patience + profiles[maker].fruitless as f32)).powi(4);
    (rng.random::<f32>() < hope * profiles.affordability(maker)).then_some(maker)
}
