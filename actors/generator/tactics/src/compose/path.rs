//! Fills a path from its last variable to its first, since a thing knows its parents.

use std::sync::Arc;

use restest_config::Source;
use restest_memory::{Fingerprint, Known, Recalled, Use};
use restest_openapi::{Location, Parameter};
use restest_resources::{ResourceId, Role};
use restest_run::Pcg;
use restest_values::{Built, Slot};

use super::{Composer, Mark, Unbuildable};
use crate::profile::{Arm, Choice, SlotId};

/// An operation that has had this many requests without a success tries things off the beaten track.
const REQUESTS_BEFORE_SEARCHING: u64 = 3;

impl<'a> Composer<'a> {
    pub(super) fn fill_path(&mut self, rng: &mut Pcg) -> Result<(), Unbuildable> {
        for anchor in self.recipe.anchors.iter().rev() {
            self.adopt_parents(anchor.scope(), self.with.facts.variables.len());
        }
        let operation = self.with.operation;
        let in_the_path = || operation.parameters.iter().filter(|one| one.location == Location::Path);
        let position =
            |parameter: &Parameter| self.with.facts.variables.iter().position(|(name, _)| *name == parameter.name);
        let mut parameters: Vec<_> = in_the_path().map(|parameter| (position(parameter), parameter)).collect();
        parameters.sort_by_key(|(position, parameter)| {
            let kind = position.map(|position| self.with.facts.variables[position].1);
            // These go first, or a deeper thing would bring parents of its own in their place.
            let is_decided =
                self.is_dictated(&parameter.name) || kind.is_some_and(|kind| self.must_be_the_anchors(kind));
            std::cmp::Reverse((is_decided, *position))
        });
        self.case.parameters.reserve_exact(parameters.len());
        for (position, parameter) in parameters {
            let kind = position.map(|position| self.with.facts.variables[position].1);
            let built = match kind.and_then(|kind| self.settled(kind, parameter, rng)) {
                Some(known) => {
                    let (value, mark) = Mark::remembered(known);
                    Built { value, marks: vec![("".into(), mark)] }
                }
                None if kind.is_some_and(|kind| {
                    self.must_be_the_anchors(kind) && !self.is_pinned_as_known(kind, parameter)
                }) =>
                {
                    return Err(Unbuildable::NoSuchThing(parameter.name.clone()));
                }
                None => self.build_parameter(parameter, rng)?,
            };
            if let Some(kind) = kind.filter(|kind| self.known(*kind).is_none()) {
                let from = built.marks.first().and_then(|(_, mark)| mark.from.clone());
                self.bind(kind, Known { value: built.value.clone(), from, is_made: false });
            }
            self.add_parameter(parameter, built);
        }
        let variables = &self.with.facts.variables;
        self.case.parameters.sort_by_key(|one| variables.iter().position(|(name, _)| *name == one.name));
        Ok(())
    }

    /// Whether the plan pins the variable, or asks a dictionary that has it before anything else that could answer.
    fn is_dictated(&self, variable: &str) -> bool {
        let is_listed_by = |source: &Source| self.entries_of(source).any(|place| place == variable);
        let mut leading = self
            .recipe
            .sources
            .iter()
            .take_while(|source| matches!(source, Source::Enum | Source::Dictionaries | Source::Dictionary(_)));
        self.is_pinned_within(variable) || (!self.recipe.exact && leading.any(is_listed_by))
    }

    fn is_pinned_as_known(&self, kind: ResourceId, parameter: &Parameter) -> bool {
        let both = self.with.run.plan.fixed.get(&parameter.name).zip(self.known(kind));
        both.is_some_and(|(pinned, known)| Fingerprint::of(pinned) == Fingerprint::of(&known.value))
    }

    /// The value that an anchor, or a thing deeper in the path, has already decided.
    fn settled(&mut self, kind: ResourceId, parameter: &'a Parameter, rng: &mut Pcg) -> Option<Known> {
        if self.is_dictated(&parameter.name) {
            return None;
        }
        if let Some(known) = self.known(kind) {
            return Some(known.clone());
        }
        let slot = self.enter(parameter);
        let id = self.with.profile.meet(Location::Path, &slot);
        let surely = self.recipe.exact && self.companions.is_empty();
        if slot.shape.enumeration.is_some() || (self.recipe.exact && !self.must_be_the_anchors(kind)) {
            return None;
        }
        let recalled = self.recall_from_companions(&slot, id, surely, rng)?;
        self.made.choices.push(Choice { slot: id, arm: Arm::Observed, link: recalled.link, value: None });
        Some(self.take_address(kind, recalled))
    }

    /// A remembered thing for the variable that is being filled.
    pub(super) fn recall_address(
        &mut self,
        slot: &Slot<'_>,
        id: SlotId,
        kind: ResourceId,
        rng: &mut Pcg,
    ) -> Option<Recalled> {
        let profile = &self.with.profile;
        let purpose = match self.with.run.resources.spoiled_by(self.with.operation.id) {
            Some(spoiled) if spoiled == kind => Use::Spoil,
            _ if !profile.has_worked && profile.sent >= REQUESTS_BEFORE_SEARCHING => Use::Search,
            _ => Use::Keep,
        };
        let recalled = self.asking(slot, id, |memory, ask| memory.recall_address(kind, purpose, ask, rng))?;
        let link = recalled.link;
        Some(Recalled { known: self.take_address(kind, recalled), link, scope: Arc::default(), thing: None })
    }

    /// The kind of the variable, if the slot is a whole one.
    pub(super) fn kind_of(&self, slot: &Slot<'_>) -> Option<ResourceId> {
        let is_here = |name: &str| self.location == Location::Path && slot.depth == 0 && name == slot.name;
        self.with.facts.variables.iter().find(|(name, _)| is_here(name)).map(|(_, kind)| *kind)
    }

    /// Whether a new value here brings a new thing into being.
    pub(super) fn names_a_new_thing(&self, kind: ResourceId) -> bool {
        self.with.facts.role == Role::Upsert && self.with.facts.own == Some(kind)
    }

    fn take_address(&mut self, kind: ResourceId, recalled: Recalled) -> Known {
        let position = self.with.facts.variables.iter().position(|(_, one)| *one == kind).unwrap_or(0);
        self.adopt_parents(&recalled.scope, position);
        self.bind(kind, recalled.known.clone());
        self.companions.extend(recalled.thing);
        recalled.known
    }

    /// Takes from `scope` the first `count` variables of this path that it has and that are still open.
    fn adopt_parents(&mut self, scope: &[(ResourceId, Known)], count: usize) {
        for (_, kind) in self.with.facts.variables.iter().take(count) {
            if let Some((_, known)) = scope.iter().find(|(other, _)| other == kind) {
                self.bind(*kind, known.clone());
            }
        }
    }

    /// The address is kept in the path's order, which is that of the kinds.
    fn bind(&mut self, kind: ResourceId, known: Known) {
        if let Err(position) = self.address.binary_search_by_key(&kind, |(kind, _)| *kind) {
            self.address.insert(position, (kind, known));
        }
    }

    fn known(&self, kind: ResourceId) -> Option<&Known> {
        self.address.iter().find(|(other, _)| *other == kind).map(|(_, known)| known)
    }

    /// Whether the variable stands for the thing that the path must lead to, or for a parent of it.
    fn must_be_the_anchors(&self, kind: ResourceId) -> bool {
        let anchor = self.recipe.anchors.first().filter(|_| self.recipe.exact);
        let made = anchor.and_then(|anchor| self.with.run.resources.made_by(anchor.shown_by().operation));
        made.is_some_and(|made| kind <= made)
    }
}
