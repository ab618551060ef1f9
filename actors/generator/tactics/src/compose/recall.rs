//! Values from the memory and from the request's own path, drawn so that they belong together.

use std::sync::Arc;

use rand::RngExt;
use restest_memory::{Ask, Fingerprint, Known, Memory, Recalled, STRONG, Thing, Use};
use restest_openapi::Location;
use restest_resources::{Class, Facts, ResourceId};
use restest_run::Pcg;
use restest_schema::{Direction, JsonType};
use serde_json::Value;

use super::draft::Supplied;
use super::site::Site;
use crate::helpers::MANY_DEPENDANTS;

/// An operation that has had this many requests without a success tries things off the beaten track.
const REQUESTS_BEFORE_SEARCHING: u64 = 3;
/// After this many, it tries its weaker links too.
const REQUESTS_BEFORE_ANY_LINK: u64 = 8;
const REQUESTS_BEFORE_A_LAST_RESORT: u64 = 30;
const ENOUGH_TO_SPARE_ONE: usize = 3;
const MOST_COMPANIONS: usize = 4;

/// The memory, and what one request has taken from it so far.
pub(super) struct Recall<'a> {
    pub memory: &'a mut Memory,
    /// In the path's order, which is that of the resources.
    address: Vec<(ResourceId, Known)>,
    /// The things that values were taken from; later values prefer them.
    companions: Vec<Arc<Thing>>,
    /// The remembered values, those of the path aside.
    used: Vec<Fingerprint>,
}

impl<'a> Recall<'a> {
    pub fn new(memory: &'a mut Memory) -> Self {
        Self { memory, address: Vec::new(), companions: Vec::new(), used: Vec::new() }
    }

    pub fn observed(&mut self, site: &Site<'_>, rng: &mut Pcg) -> Option<Supplied> {
        let learned = site.learned;
        let is_a_reference = learned.meaning.identifies();
        let is_invented_afresh =
            site.brief.recipe.afresh && site.location == Location::Body && !is_a_reference && !learned.must_exist;
        let recalled = match site.resource {
            Some(resource) => return self.thing_for_the_path(site, resource, rng),
            None if is_invented_afresh => return None,
            None => self.unused_value(site, rng)?,
        };
        self.companions.extend(recalled.thing.filter(|_| is_a_reference && self.companions.len() < MOST_COMPANIONS));
        let mut supplied = Supplied::remembered(recalled.known, recalled.link);
        // A value that only describes needs no earlier request to be sent again.
        if !(is_a_reference || site.location == Location::Path || learned.must_exist || self.strength(site) >= STRONG) {
            supplied.mark.from = None;
        }
        Some(supplied)
    }

    pub fn any(&mut self, site: &Site<'_>, rng: &mut Pcg) -> Option<Recalled> {
        self.asking(site, |memory, ask| memory.recall(ask, rng))
    }

    /// Any value that the input's links have, whoever's it is. It is only to be imitated.
    pub fn sample(&mut self, site: &Site<'_>, rng: &mut Pcg) -> Option<Value> {
        let recalled = self.asking(site, |memory, ask| memory.recall(&Ask { permits: &|_, _| true, ..*ask }, rng));
        recalled.map(|recalled| recalled.known.value)
    }

    pub fn carried(&self, site: &Site<'_>) -> Option<Supplied> {
        let mut known = self.memory.carried(site.learned.token?, site.brief.facts, &self.address)?.clone();
        if !site.fits(&known.value) {
            let respelt =
                known.value.as_str().map_or_else(|| Some(known.value.to_string().into()), |it| it.parse().ok());
            known.value = respelt.filter(|value| site.fits(value))?;
        }
        Some(Supplied::remembered(known, None))
    }

    /// What the request's other things have for a path variable, which is then bound.
    pub fn settle(&mut self, site: &Site<'_>, resource: ResourceId, rng: &mut Pcg) -> Option<Supplied> {
        let surely = site.brief.recipe.exact && self.companions.is_empty();
        let recalled = self.of_companions(site, surely, rng)?;
        Some(self.take_address(site.brief.facts, resource, recalled))
    }

    /// The score of the site's best link so far.
    pub fn strength(&mut self, site: &Site<'_>) -> f32 {
        site.links.map_or(0.0, |links| self.memory.strength(links))
    }

    /// The value of the path that a field seems to repeat, and how much that is to be favoured.
    pub fn likeness_to_the_path(&self, site: &Site<'_>) -> Option<(&Known, f32)> {
        let (name, depth) = (site.learned.meaning, site.learned.depth);
        if site.location == Location::Path || !name.identifies() || depth > 2 {
            return None;
        }
        self.address.iter().rev().enumerate().find_map(|(from_the_end, (id, known))| {
            let resource = site.brief.run.resources.get(*id);
            let is_about_it = match name.noun {
                Some(noun) => resource.noun == Some(noun) || resource.variable.noun == Some(noun),
                None => from_the_end == 0 && (site.brief.facts.own.is_some() || depth == 2),
            };
            let is_alike = name.noun.is_some() || [name.class, Class::Other].contains(&resource.variable.class);
            is_about_it.then_some((known, if is_alike { 30.0 } else { 0.3 }))
        })
    }

    pub fn as_in_the_path(&self, site: &Site<'_>) -> Option<Supplied> {
        let (known, _) = self.likeness_to_the_path(site)?;
        site.fits(&known.value).then(|| Supplied::remembered(known.clone(), None))
    }

    /// Binds each of `variables` that is still open, and that `scope` has a value for.
    pub fn adopt(&mut self, scope: &[(ResourceId, Known)], variables: impl Iterator<Item = ResourceId>) {
        for (resource, known) in variables.filter_map(|resource| scope.iter().find(|(other, _)| *other == resource)) {
            self.bind(*resource, known.clone());
        }
    }

    /// The first value for a variable stays.
    pub fn bind(&mut self, resource: ResourceId, known: Known) {
        if let Err(position) = self.address.binary_search_by_key(&resource, |(resource, _)| *resource) {
            self.address.insert(position, (resource, known));
        }
    }

    pub fn bound(&self, resource: ResourceId) -> Option<&Known> {
        self.address.iter().find(|(other, _)| *other == resource).map(|(_, known)| known)
    }

    /// Two references of one sort, such as `from` and `to`, are seldom meant to be the same.
    fn unused_value(&mut self, site: &Site<'_>, rng: &mut Pcg) -> Option<Recalled> {
        let near = rng.random_bool(0.8).then(|| self.of_companions(site, false, rng)).flatten();
        let first = near.or_else(|| self.any(site, rng))?;
        let second = self.used.contains(&Fingerprint::of(&first.known.value)).then(|| self.any(site, rng)).flatten();
        let recalled = second.unwrap_or(first);
        self.used.push(Fingerprint::of(&recalled.known.value));
        Some(recalled)
    }

    fn thing_for_the_path(&mut self, site: &Site<'_>, resource: ResourceId, rng: &mut Pcg) -> Option<Supplied> {
        let purpose = match site.brief.run.resources.spoiled_by(site.brief.operation.id) {
            Some(spoiled) if spoiled == resource => Use::Spoil,
            _ if !site.profile.has_worked && site.profile.sent >= REQUESTS_BEFORE_SEARCHING => Use::Search,
            _ => Use::Keep,
        };
        let recalled = self.asking(site, |memory, ask| memory.recall_address(resource, purpose, ask, rng))?;
        Some(self.take_address(site.brief.facts, resource, recalled))
    }

    fn take_address(&mut self, facts: &Facts, resource: ResourceId, recalled: Recalled) -> Supplied {
        self.adopt(&recalled.scope, facts.variables.iter().map(|(_, one)| *one).take_while(|one| *one != resource));
        self.bind(resource, recalled.known.clone());
        self.companions.extend(recalled.thing);
        Supplied::remembered(recalled.known, recalled.link)
    }

    fn of_companions(&mut self, site: &Site<'_>, surely: bool, rng: &mut Pcg) -> Option<Recalled> {
        let things: Vec<_> = self.companions.iter().chain(site.brief.recipe.anchors.iter().rev()).cloned().collect();
        self.asking(site, |memory, ask| things.iter().find_map(|thing| memory.recall_from(thing, ask, surely, rng)))
    }

    fn asking<T>(&mut self, site: &Site<'_>, ask: impl FnOnce(&mut Memory, &Ask<'_>) -> Option<T>) -> Option<T> {
        let Site { brief, slot, profile, resource, .. } = *site;
        let (links, run, gate, operation) = (site.links?, brief.run, brief.gate, brief.operation.id);
        let spoiled = run.resources.spoiled_by(operation).filter(|spoiled| Some(*spoiled) == resource);
        let has_many_dependants = spoiled.is_some_and(|it| run.resources.get(it).below.len() >= MANY_DEPENDANTS);
        let can_spare_one = spoiled.is_some_and(|it| self.memory.count_of(it) >= ENOUGH_TO_SPARE_ONE);
        let patience = if can_spare_one { 1 } else { REQUESTS_BEFORE_A_LAST_RESORT };
        let only_made = has_many_dependants && (profile.has_worked || profile.sent < patience);
        let permits = |scope: &[(ResourceId, Known)], known: &Known| match resource {
            Some(resource) => gate.may_name(operation, resource, scope, known),
            None => gate.may_refer(
                operation,
                &site.learned.label,
                &known.value,
                known.from.as_ref().map(|from| &*from.case),
            ),
        };
        let is_an_object = slot.shape.likely_type() == Some(JsonType::Object);
        let fits = |value: &Value| {
            is_an_object || run.api.schemas.is_valid(slot.schema, value, Direction::Request).unwrap_or(true)
        };
        let is_searching = !profile.has_worked && profile.sent >= REQUESTS_BEFORE_ANY_LINK;
        ask(self.memory, &Ask { links, fits: &fits, scope: &self.address, only_made, is_searching, permits: &permits })
    }
}
