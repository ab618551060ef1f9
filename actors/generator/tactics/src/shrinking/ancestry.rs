//! Where a request's values began: a value that passed through many requests needs only the first of them.

use std::sync::Arc;

use restest_memory::{Class, Name};
use restest_messages::{Derivation, Interaction, Place, Provenance, Run, Spot, TestCase, steps_to};
use restest_values::{guesses_its_path, is_a_guess, only_found};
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

/// Whether the steps to `exchange` use a thing that none of them makes, and that an empty server may lack.
pub(super) fn borrows(run: &Run, exchange: &Interaction) -> bool {
    let uses_a_list = |case: &TestCase| case.derivations.iter().any(|it| only_found(run, &it.from.case));
    steps_to(exchange).iter().any(|case| uses_a_list(case) || guesses_an_id(case))
}

fn guesses_an_id(case: &TestCase) -> bool {
    let properties = case.body.iter().filter_map(|body| body.value.as_object()).flat_map(|object| object.keys());
    let references = properties.filter(|name| Name::of(name).class == Class::Id);
    guesses_its_path(case)
        || references.map(|name| Place::in_body("").child(name)).any(|place| is_a_guess(case, &place))
}
