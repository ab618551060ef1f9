//! What a request's identifiers rest on, which decides whether they hold on another server.

use std::ops::Range;

use restest_case::{Place, TestCase};
use restest_openapi::Location;
use restest_run::Run;

const SMALL_IDS: Range<u64> = 1..100_000;

/// Whether `case` is a read that rests on reads alone, so that it shows whatever happens to be there.
pub fn only_found(run: &Run, case: &TestCase) -> bool {
    run.api.operation(case.operation).method.is_safe()
        && case.derivations.iter().all(|derivation| only_found(run, &derivation.from.case))
}

/// Whether `place` is the last variable of the case's path.
pub fn is_the_target(run: &Run, case: &TestCase, place: &Place) -> bool {
    let last_variable = run.api.operation(case.operation).path.rsplit(['{', '}']).nth(1);
    place.location == Location::Path && last_variable == Some(&place.name)
}

/// Whether the value is a small number that no reply supplied. As an id, it names another thing on another server.
pub fn is_a_guess(case: &TestCase, place: &Place) -> bool {
    let number = case.value_at(place).and_then(|value| value.as_u64().or_else(|| value.as_str()?.parse().ok()));
    number.is_some_and(|number| SMALL_IDS.contains(&number))
        && !case.fresh.contains(place)
        && case.derivations.iter().all(|derivation| derivation.place != *place)
}

pub fn guesses_its_path(case: &TestCase) -> bool {
    guesses_in_its_path(case).next().is_some()
}

pub fn guesses_in_its_path(case: &TestCase) -> impl Iterator<Item = Place> {
    let variables = case.parameters.iter().filter(|parameter| parameter.location == Location::Path);
    variables.map(|variable| Place::parameter(Location::Path, &variable.name)).filter(|place| is_a_guess(case, place))
}
