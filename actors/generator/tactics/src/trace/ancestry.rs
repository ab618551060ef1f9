//! Where a request's values began: a value that passed through many requests needs only the first of them.

use std::sync::Arc;

use restest_case::{CaseId, Derivation, Interaction, Place, Provenance, Spot, TestCase};
use restest_messages::steps_to;
use restest_openapi::Location;
use restest_resources::{Class, Name};
use restest_run::Run;
use restest_values::{guesses_in_its_path, is_a_guess, only_found};
use rustc_hash::FxHashMap;
use serde_json::Value;

/// `case` with each derivation, and those of its sources, traced back past the requests that only echoed the value.
pub(crate) fn shortened(run: &Run, case: &TestCase) -> TestCase {
    shortened_with(run, case, &mut FxHashMap::default())
}

/// Many values may come from one request, at each generation, so each source is `done` only once.
fn shortened_with(run: &Run, case: &TestCase, done: &mut FxHashMap<CaseId, Arc<TestCase>>) -> TestCase {
    let traced = |derivation: &Derivation| {
        let value = case.value_at(&derivation.place)?;
        let mut from = &derivation.from;
        while let Some(earlier) = echoed(run, from, value) {
            from = earlier;
        }
        let is_a_copy = from.case.operation == case.operation && from.case.value_at(&derivation.place) == Some(value);
        // What a body took over from an earlier request of its own operation is a plain value, unless it names the thing.
        if is_a_copy && !derivation.place.pointer.is_empty() && !name_at(&derivation.place).is_bare() {
            return None;
        }
        let ready = if from.case.derivations.is_empty() { Some(&from.case) } else { done.get(&from.case.id) };
        let source = ready.cloned().unwrap_or_else(|| Arc::new(shortened_with(run, &from.case, done)));
        done.insert(from.case.id, Arc::clone(&source));
        Some(Derivation { place: derivation.place.clone(), from: Provenance { case: source, spot: from.spot.clone() } })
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
            Spot::ReplyLocation | Spot::ReplyBodySegment(_) | Spot::ReplyHeader(_) | Spot::NextPage(_) => false,
        };
        is_the_same_field && from.case.value_at(&given.place) == Some(value)
    };
    let given = from.case.derivations.iter().find(is_its_source)?;
    (!may_make_a_thing_of(run, &from.case, &given.place)).then_some(&given.from)
}

/// Whether `case` may have created something under the name that it was given at `place`.
fn may_make_a_thing_of(run: &Run, case: &TestCase, place: &Place) -> bool {
    let operation = run.api.operation(case.operation);
    let names_its_own = match place.location {
        Location::Path => operation.path.ends_with(&format!("{{{}}}", place.name)),
        _ => name_at(place).is_bare(),
    };
    names_its_own && matches!(operation.method.as_str(), "POST" | "PUT")
}

pub(crate) fn name_at(place: &Place) -> Name {
    Name::of(label_at(place))
}

/// The parameter's name, or the last key on the way to the value.
pub(crate) fn label_at(place: &Place) -> &str {
    place.pointer.rsplit_once('/').map_or(&place.name, |(_, key)| key)
}

/// Whether the steps to `exchange` use a thing that none of them makes, and that an empty server may lack.
pub(crate) fn borrows(run: &Run, exchange: &Interaction) -> bool {
    steps_to(exchange).iter().any(|case| borrowed_places(run, case).next().is_some())
}

/// Whether `case` is a write that would work on an empty server, after those that it rests on.
pub(crate) fn is_self_made(run: &Run, case: &TestCase) -> bool {
    let is_sound = |case: &TestCase| {
        !run.api.operation(case.operation).method.is_safe() && borrowed_places(run, case).next().is_none()
    };
    is_sound(case) && case.prerequisites().iter().all(|earlier| is_sound(earlier))
}

/// Where `case` has a value from a list, or a guess at an id.
pub(crate) fn borrowed_places<'a>(run: &'a Run, case: &'a TestCase) -> impl Iterator<Item = Place> + 'a {
    let listed = case.derivations.iter().filter(|it| only_found(run, &it.from.case)).map(|it| it.place.clone());
    let properties = case.body.iter().filter_map(|body| body.value.as_object()).flat_map(|object| object.keys());
    let ids: Vec<_> = properties
        .filter(|name| Name::of(name).class == Class::Id)
        .map(|name| Place::in_body("").child(name))
        .collect();
    let guessed = ids.into_iter().filter(|place| is_a_guess(case, place));
    listed.chain(guesses_in_its_path(case)).chain(guessed)
}

#[cfg(test)]
mod tests {
    use restest_case::{Origin, ParameterValue};

    use super::*;

    const DOCUMENT: &str = "{openapi: 3.0.3, paths: {/words: {post: {}}, '/roles/{name}': {put: {}, patch: {}},
        '/roles/{name}/secret': {post: {}}}}";

    /// The operations that the last rests on, when each takes its `name` from the one before.
    fn needed(chain: &[&str]) -> Vec<String> {
        let run = Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1");
        let place = Place::parameter(Location::Path, "name");
        let last = (0..).zip(chain).fold(None, |earlier: Option<TestCase>, (id, operation)| {
            let from = earlier.map(|case| Provenance { case: Arc::new(case), spot: Spot::Request(place.clone()) });
            let (name, value) = (place.name.clone(), "reader".into());
            Some(TestCase {
                id: CaseId(id),
                operation: run.api.operation_named(operation).unwrap().id,
                parameters: vec![ParameterValue { name, location: Location::Path, value, origin: Origin::RANDOM }],
                derivations: from.map(|from| Derivation { place: place.clone(), from }).into_iter().collect(),
                ..TestCase::default()
            })
        });
        let prerequisites = shortened(&run, &last.unwrap()).prerequisites();
        prerequisites.iter().map(|case| run.api.operation(case.operation).name.clone()).collect()
    }

    #[test]
    fn a_request_that_made_a_thing_of_a_borrowed_name_stays_a_step() {
        let chain = ["POST /words", "PUT /roles/{name}", "PATCH /roles/{name}", "POST /roles/{name}/secret"];
        assert_eq!(needed(&chain), chain[..2]);
    }

    #[test]
    fn a_source_of_several_values_is_copied_once() {
        let run = Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1");
        let last = (1..=20).fold(TestCase::default(), |earlier, id| {
            let from = Provenance { case: Arc::new(earlier), spot: Spot::ReplyLocation };
            let (names, location) = (["a", "b", "c"], Location::Query);
            let value =
                |name: &str| ParameterValue { name: name.into(), location, value: id.into(), origin: Origin::RANDOM };
            let derivations =
                names.map(|name| Derivation { place: Place::parameter(location, name), from: from.clone() });
            TestCase {
                id: CaseId(id),
                parameters: names.map(value).into(),
                derivations: derivations.into(),
                ..TestCase::default()
            }
        });
        let short = shortened(&run, &last);
        assert!(Arc::ptr_eq(&short.derivations[0].from.case, &short.derivations[2].from.case));
        assert_eq!(short.prerequisites().len(), 20);
    }
}
