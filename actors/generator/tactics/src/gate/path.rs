//! Whose things a write's path names, and whether it may.

use restest_case::{Place, TestCase, Text};
use restest_openapi::{Location, Operation, OperationId};
use restest_resources::{Class, Effect, Facts, Name, Noun, Ownership, ResourceId, Role, is_opaque, is_unguessable};
use restest_run::Run;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::refusal::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Made,
    /// A name that one of the run's own things showed as its part, such as its first branch.
    Part,
    Supplied,
    /// Invented just now, and too long to name anything.
    Unused,
    Foreign,
}

/// A value for one path variable.
pub(super) struct Named<'a> {
    pub position: usize,
    /// The values before it, as far as they are known.
    pub parents: &'a [Text],
    pub value: &'a str,
    /// The request that showed it.
    pub from: Option<&'a TestCase>,
}

/// What the allowed operations can make.
pub(super) struct Paths {
    nouns: FxHashSet<Noun>,
    resources: FxHashSet<ResourceId>,
    targets: FxHashMap<OperationId, Place>,
}

impl Paths {
    pub fn of(run: &Run) -> Self {
        let creates = |id: &OperationId| {
            let facts = run.resources.facts(*id);
            facts.effect == Effect::Adds || (facts.role == Role::Upsert && run.resources.made_by(*id).is_some())
        };
        let makers = || run.allowed.iter().filter(creates);
        let nouns: FxHashSet<_> = makers().filter_map(|id| run.resources.facts(id).nouns.first().copied()).collect();
        let by_noun = run.resources.all().filter(|(_, it)| it.noun.is_some_and(|noun| nouns.contains(&noun)));
        let resources = makers().filter_map(|id| run.resources.made_by(id)).chain(by_noun.map(|(id, _)| id)).collect();
        let can_name_its_own = |facts: &Facts| {
            facts.effect == Effect::Changes
                && facts.variables.is_empty()
                && facts.nouns.first().is_some_and(|it| nouns.contains(it))
        };
        let naming = run.allowed.iter().filter(|id| can_name_its_own(run.resources.facts(*id)));
        let targets = naming.filter_map(|id| Some((id, target_of(run, run.api.operation(id))?))).collect();
        Self { nouns, resources, targets }
    }

    pub fn can_be_made(&self, resource: ResourceId) -> bool {
        self.resources.contains(&resource)
    }

    pub fn can_make(&self, noun: Noun) -> bool {
        self.nouns.contains(&noun)
    }

    pub fn target_of(&self, operation: OperationId) -> Option<&Place> {
        self.targets.get(&operation)
    }

    pub fn standings(
        &self,
        run: &Run,
        ownership: &Ownership,
        case: &TestCase,
        is_supplied: &dyn Fn(&Place, &Value) -> bool,
    ) -> Vec<Standing> {
        let (facts, operation) = (run.resources.facts(case.operation), run.api.operation(case.operation));
        let path = facts.path_of(case);
        let standing = |(position, (name, _)): (usize, &(String, _))| {
            let place = Place::parameter(Location::Path, name);
            let Some(value) = case.value_at(&place) else { return Standing::Foreign };
            let from = case.derivations.iter().find(|it| it.place == place).map(|it| &*it.from.case);
            let named = Named { position, parents: &path[..position], value: &path[position], from };
            let members = operation
                .parameter(Location::Path, name)
                .and_then(|it| run.api.schemas.shape(it.schema).enumeration.as_ref());
            // Some frameworks read the digits that a text starts with as an id.
            let is_no_number = value.is_number() || named.value.starts_with(|first: char| first.is_ascii_alphabetic());
            match self.standing(run, ownership, facts, &named) {
                Standing::Foreign if is_supplied(&place, value) => Standing::Supplied,
                Standing::Foreign
                    if members.is_some_and(|it| it.contains(value)) && is_below_its_own(ownership, facts, &named) =>
                {
                    Standing::Part
                }
                Standing::Foreign if case.fresh.contains(&place) && is_unguessable(value) && is_no_number => {
                    Standing::Unused
                }
                standing => standing,
            }
        };
        facts.variables.iter().enumerate().map(standing).collect()
    }

    pub fn standing(&self, run: &Run, ownership: &Ownership, facts: &Facts, named: &Named) -> Standing {
        let Some((_, resource)) = facts.variables.get(named.position) else { return Standing::Foreign };
        if ownership.owns_at(*resource, named.parents, named.value) {
            return Standing::Made;
        }
        // An id may be valid under any parent, and a list below a thing may show others' things.
        let is_a_name = named.value.starts_with(|first: char| first.is_ascii_alphabetic())
            && !is_opaque(&run.resources.get(*resource).variable, named.value)
            && !run.resources.get(*resource).noun.is_some_and(|noun| ownership.has_seen(noun, named.value))
            && !ownership.is_own_identity(named.value);
        let is_from_its_own = named.from.is_some_and(|from| ownership.is_inside(from) || ownership.has_made(from));
        if is_a_name && is_from_its_own && is_below_its_own(ownership, facts, named) {
            Standing::Part
        } else {
            Standing::Foreign
        }
    }

    /// Whether the variable can stand for somebody else's thing in a request that passes.
    pub fn may_be_foreign(&self, facts: &Facts, position: usize) -> bool {
        let is_a_parent = position + 1 < facts.variables.len() || facts.effect == Effect::Adds;
        is_a_parent && facts.variables.get(position).is_some_and(|(_, resource)| !self.can_be_made(*resource))
    }

    pub fn check(&self, facts: &Facts, standings: &[Standing]) -> Result<(), Refusal> {
        let is_allowed = match standings.iter().position(|standing| *standing == Standing::Made) {
            // What stands before the run's own thing only leads to it.
            Some(first) => !standings[first..].contains(&Standing::Foreign),
            None if facts.effect == Effect::Adds => self.has_only_parents_that_cannot_be_made(facts, standings),
            None => match standings.split_last() {
                Some((Standing::Unused, parents)) => {
                    facts.own.is_some() && self.has_only_parents_that_cannot_be_made(facts, parents)
                }
                // The user supplied the thing, and not what is in its collections.
                Some((Standing::Supplied, _)) => facts.collection.is_none(),
                Some(_) => false,
                None => true,
            },
        };
        if is_allowed { Ok(()) } else { Err(Refusal::NotMade) }
    }

    fn has_only_parents_that_cannot_be_made(&self, facts: &Facts, parents: &[Standing]) -> bool {
        let mut parents = parents.iter().zip(&facts.variables);
        parents.all(|(standing, (_, resource))| *standing == Standing::Supplied || !self.can_be_made(*resource))
    }
}

fn is_below_its_own(ownership: &Ownership, facts: &Facts, named: &Named) -> bool {
    let mut parents = facts.variables.iter().zip(named.parents).enumerate();
    parents.any(|(at, ((_, resource), value))| ownership.owns_at(*resource, &named.parents[..at], value))
}

/// A required id, or the id in the body of a PUT. An optional one is a filter, and a PATCH's body what is written.
fn target_of(run: &Run, operation: &Operation) -> Option<Place> {
    let own_noun = run.resources.facts(operation.id).nouns.first();
    let is_its_id = |name: &str| {
        let name = Name::of(name);
        name.class == Class::Id && name.noun.is_none_or(|noun| Some(&noun) == own_noun)
    };
    let mut parameters = operation.parameters.iter().filter(|it| it.required && it.location == Location::Query);
    parameters.find(|it| is_its_id(&it.name)).map(|it| Place::parameter(it.location, &it.name)).or_else(|| {
        let shape = run.api.schemas.shape(operation.body.as_ref()?.contents.first()?.schema?);
        let is_binding =
            |name: &String| operation.method == "PUT" || (operation.method != "PATCH" && shape.required.contains(name));
        shape
            .properties
            .keys()
            .find(|name| is_its_id(name) && is_binding(name))
            .map(|name| Place::in_body("").child(name))
    })
}
