//! Fewer steps: a value that passed through many requests needs only the one that it began in.

use std::sync::Arc;

use restest_messages::{Derivation, Provenance, Run, Spot, TestCase};
use serde_json::Value;

/// `case` with each derivation, and those of its sources, traced back past the requests that only echoed the value.
pub(super) fn shortened(run: &Run, case: &TestCase) -> TestCase {
    let traced = |derivation: &Derivation| {
        let value = case.value_at(&derivation.place)?;
        let mut from = &derivation.from;
        while let Some(earlier) = echoed(run, from, value) {
            from = earlier;
        }
        let is_a_copy = from.case.operation == case.operation && from.case.value_at(&derivation.place) == Some(value);
        // What a body took over from an earlier request of its own operation is a plain value.
        (!is_a_copy || derivation.place.pointer.is_empty()).then(|| Derivation {
            place: derivation.place.clone(),
            from: Provenance { case: Arc::new(shortened(run, &from.case)), spot: from.spot.clone() },
        })
    };
    TestCase { derivations: case.derivations.iter().filter_map(traced).collect(), ..case.clone() }
}

/// Where the request of `from` had the value from, if it was given it.
fn echoed<'a>(run: &Run, from: &'a Provenance, value: &Value) -> Option<&'a Provenance> {
    let is_a_read = run.api.operation(from.case.operation).method.is_safe();
    let is_its_source = |given: &&Derivation| {
        // A new thing's small id can equal its parent's by chance, so the names must agree too.
        let is_the_same_field = match &from.spot {
            Spot::Request(place) => *place == given.place,
            Spot::ReplyBody(pointer) => *pointer == given.place.pointer || (is_a_read && pointer.rfind('/') == Some(0)),
            Spot::ReplyLocation | Spot::ReplyHeader(_) => false,
        };
        is_the_same_field && from.case.value_at(&given.place) == Some(value)
    };
    from.case.derivations.iter().find(is_its_source).map(|given| &given.from)
}
