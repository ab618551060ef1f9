//! What one request is asked to be. Nothing here changes while it is composed.

use std::sync::Arc;

use rand::RngExt;
use restest_case::lies_within;
use restest_config::Source;
use restest_memory::Thing;
use restest_openapi::{Operation, OperationId};
use restest_resources::{Facts, ResourceId, Role};
use restest_run::{Pcg, Run};
use restest_values::Values;
use serde_json::Value;

use super::approach::Style;
use crate::gate::Gate;
use crate::profile::{Arm, Choice, Precedent, SlotId};

/// How one request is to be made.
pub(crate) struct Recipe<'a> {
    pub sources: &'a [Source],
    pub style: Style,
    /// A request whose choices are repeated, and the chance of each to be made anew.
    pub model: Option<(Arc<Precedent>, f64)>,
    /// Things that the request should be about, the most recent last.
    pub anchors: &'a [Arc<Thing>],
    /// The path must lead to the first anchor beyond doubt.
    pub exact: bool,
    /// `generation.freshWhereMade` applies: nothing but identifiers is borrowed.
    pub afresh: bool,
}

impl Recipe<'_> {
    /// What the model chose here, unless this is one of the choices that are made anew.
    pub(super) fn modelled(&self, slot: SlotId, is_of_the_sort: fn(Arm) -> bool, rng: &mut Pcg) -> Option<&Choice> {
        let (model, chance_of_change) = self.model.as_ref()?;
        let choice = model.at(slot).find(|choice| is_of_the_sort(choice.arm))?;
        (!rng.random_bool(*chance_of_change)).then_some(choice)
    }
}

pub(crate) struct Brief<'a> {
    pub(super) run: &'a Run,
    pub(super) values: &'a Values,
    pub(super) gate: &'a Gate,
    pub(super) operation: &'a Operation,
    pub(super) facts: &'a Facts,
    pub(super) recipe: Recipe<'a>,
    /// The dictionaries' entries for this operation: their name, the place, and the values.
    pub(super) entries: Vec<(&'a str, &'a str, &'a [Value])>,
}

impl<'a> Brief<'a> {
    pub fn new(run: &'a Run, values: &'a Values, gate: &'a Gate, id: OperationId, recipe: Recipe<'a>) -> Self {
        let (operation, facts) = (run.api.operation(id), run.resources.facts(id));
        Self {
            run,
            values,
            gate,
            operation,
            facts,
            recipe,
            entries: run.dictionaries.for_operation(operation).collect(),
        }
    }

    pub(super) fn learns(&self) -> bool {
        self.run.settings.memory.score_candidates
    }

    pub(super) fn is_guarded(&self) -> bool {
        self.gate.guards(self.operation.id)
    }

    pub(super) fn is_pinned_within(&self, path: &str) -> bool {
        self.run.plan.fixed.keys().any(|place| lies_within(place, path))
    }

    /// The places of this operation that the source has values for, if it is a dictionary.
    pub(super) fn entries_of(&self, source: &Source) -> impl Iterator<Item = &str> {
        let is_asked = move |from: &str| match source {
            Source::Dictionary(name) => name == from,
            other => *other == Source::Dictionaries,
        };
        self.entries.iter().filter(move |(from, ..)| is_asked(from)).map(|(_, place, _)| *place)
    }

    /// Whether a new value for the path variable of `resource` brings a new thing into being.
    pub(super) fn names_a_new_thing(&self, resource: ResourceId) -> bool {
        self.facts.role == Role::Upsert && self.facts.own == Some(resource)
    }
}
