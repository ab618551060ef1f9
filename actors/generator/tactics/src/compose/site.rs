//! One input of the request that is being composed, with what has been learned about it.

use restest_memory::{Input, LinkSetId, Memory};
use restest_openapi::{Location, Parameter};
use restest_resources::{Class, ResourceId, Role, Word};
use restest_schema::{Direction, SchemaId, Schemas};
use restest_values::Slot;
use serde_json::Value;

use super::brief::Brief;
use crate::profile::{Arm, Profile, SlotId, SlotProfile};

/// The parameter or the body that a slot is part of.
#[derive(Clone, Copy)]
pub(super) struct Root<'a> {
    pub location: Location,
    pub examples: &'a [Value],
}

impl<'a> Root<'a> {
    pub fn of_parameter(schemas: &'a Schemas, parameter: &'a Parameter) -> (Self, Slot<'a>) {
        let slot = root_slot(schemas, &parameter.name, parameter.schema, parameter.required);
        let description = parameter.description.as_deref().or(slot.description);
        (Self { location: parameter.location, examples: &parameter.examples }, Slot { description, ..slot })
    }
}

pub(super) fn root_slot<'a>(schemas: &'a Schemas, name: &'a str, schema: SchemaId, required: bool) -> Slot<'a> {
    let shape = schemas.shape(schema);
    Slot { path: name, name, schema, shape, description: shape.description.as_deref(), required, depth: 0 }
}

pub(super) struct Site<'a> {
    pub brief: &'a Brief<'a>,
    pub slot: &'a Slot<'a>,
    pub id: SlotId,
    pub location: Location,
    /// Those that the document gives beside the schema, for a whole parameter or body.
    pub examples: &'a [Value],
    /// What the slot stands for, if it is a whole path variable.
    pub resource: Option<ResourceId>,
    pub links: Option<LinkSetId>,
    pub profile: &'a Profile,
    pub learned: &'a SlotProfile,
}

impl<'a> Site<'a> {
    /// Enters the slot in the profile, and looks up its links, when it is first met.
    pub fn meet(
        brief: &'a Brief<'a>,
        Root { location, examples }: Root<'a>,
        slot: &'a Slot<'a>,
        profile: &'a mut Profile,
        memory: &mut Memory,
    ) -> Self {
        let id = profile.meet(&brief.run.resources, brief.operation, location, slot);
        let learned = profile.slot_mut(id);
        if learned.links.is_none_or(|(schema, _)| schema != slot.schema) {
            let Slot { path, shape, .. } = *slot;
            let input = Input { operation: brief.operation.id, location, path, name: &learned.label, shape };
            learned.links = Some((slot.schema, memory.links_for(&input)));
        }
        let is_here = |name: &str| location == Location::Path && slot.depth == 0 && name == slot.name;
        let resource = brief.facts.variables.iter().find(|(name, _)| is_here(name)).map(|(_, resource)| *resource);
        let (learned, examples) = (profile.slot(id), if slot.depth == 0 { examples } else { &[] });
        let links = learned.links.and_then(|(_, links)| links);
        Self { brief, slot, id, location, examples, resource, links, profile, learned }
    }

    pub fn fits(&self, value: &Value) -> bool {
        let is_traceless = self.location == Location::Path && (value.is_null() || value == "");
        !is_traceless
            && self.brief.run.api.schemas.is_valid(self.slot.schema, value, Direction::Request).unwrap_or(true)
    }

    /// How much results favour an arm: 1 when untried.
    pub fn merit(&self, arm: Arm) -> f32 {
        if self.brief.learns() { (2.0 * self.learned.tally(arm).odds()).powi(2) } else { 1.0 }
    }

    /// Whether the API is likely to want a value here that it has not seen before.
    pub fn names_something_new(&self) -> bool {
        if let Some(resource) = self.resource {
            return self.brief.names_a_new_thing(resource);
        }
        let (learned, facts, name) = (self.learned, self.brief.facts, self.learned.meaning);
        let is_its_own = name.noun.is_none_or(|noun| facts.nouns.first().is_some_and(|own| noun.likeness(*own) >= 0.7));
        let is_its_id = name.class == Class::Id && facts.role == Role::Create && learned.level == 1;
        let is_a_name = name.class == Class::Name || (is_its_id && !self.slot.path.ends_with("[]"));
        learned.must_be_fresh
            || (is_a_name && learned.words.first() == Some(&Word::of("new")))
            || (facts.role != Role::Read && is_a_name && is_its_own && !learned.must_exist && learned.level <= 2)
    }
}
