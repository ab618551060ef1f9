//! What no change may touch.

use restest_case::lies_within;
use restest_openapi::{Location, Operation};
use restest_resources::Effect;
use restest_run::{Pcg, Run};
use serde_json::Value;

use crate::{Guide, Slot, Values};

/// Whether the place at `path`, or one that holds it, is in the plan's `fixed`.
pub(super) fn is_fixed(run: &Run, path: &str) -> bool {
    run.plan.fixed.keys().any(|fixed| lies_within(path, fixed))
}

/// Whether another value there would turn a write on a thing that the run may not change.
pub(super) fn guards_a_thing(run: &Run, operation: &Operation, location: Location) -> bool {
    run.settings.memory.change_only_what_the_run_made
        && location == Location::Path
        && run.resources.facts(operation.id).effect != Effect::Reads
}

/// An invented value with the plan's fixed values in their places.
pub(super) fn invent(values: &Values, slot: &Slot<'_>, rng: &mut Pcg) -> Option<Value> {
    values.build(slot, &mut FixedValues(&values.run), rng).ok().map(|built| built.value)
}

struct FixedValues<'a>(&'a Run);

impl Guide for FixedValues<'_> {
    type Mark = ();

    fn supply(&mut self, slot: &Slot<'_>, _rng: &mut Pcg) -> Option<(Value, ())> {
        self.0.plan.fixed.get(slot.path).map(|value| (value.clone(), ()))
    }

    fn wants(&mut self, slot: &Slot<'_>, _rng: &mut Pcg) -> Option<bool> {
        self.0.plan.fixed.keys().any(|fixed| lies_within(fixed, slot.path)).then_some(true)
    }
}
