//! What a request's answer rests on: things that both sides made, or data that one may have had before.

use std::sync::Arc;

use restest_case::{Footing, Interaction, Origin, Place, TestCase, key_in_pointer};
use restest_openapi::{Location, Operation};
use restest_resources::{Class, Effect, Name, words_of};
use restest_run::Run;
use restest_values::is_a_guess;
use serde_json::Value;

use crate::steady::Steady;
use crate::things::{By, Things};
use crate::translation::each_leaf;

/// Inputs that choose items by their place among the others, or by their ids.
const POSITIONS: [&str; 11] =
    ["offset", "skip", "start", "from", "since", "after", "before", "until", "cursor", "marker", "page"];
const BOUNDS: [&str; 10] = ["lt", "le", "lte", "gt", "ge", "gte", "less", "greater", "min", "max"];
const LENGTH_OF_AN_ID: usize = 32;
const SIZES: [&str; 3] = ["size", "per", "limit"];

/// The creation of the innermost thing in the path that both sides made, and whether the path ends with it.
pub(crate) fn innermost(run: &Run, things: &Things, case: &TestCase) -> Option<(Arc<TestCase>, bool)> {
    let facts = run.resources.facts(case.operation);
    let path = facts.path_of(case);
    facts.variables.iter().zip(&path).rev().enumerate().find_map(|(depth, ((_, resource), value))| {
        let nouns = Vec::from_iter(run.resources.get(*resource).noun);
        let thing = [By::NewId, By::Alias].into_iter().find_map(|by| things.find(by, &nouns, value))?;
        Some((Arc::clone(&thing.creation), depth == 0))
    })
}

/// For a difference in whether or how the request is accepted.
pub(crate) fn of_the_status(run: &Run, things: &Things, old: &Interaction, new: &Interaction) -> Footing {
    let (case, operation) = (&*new.case, run.api.operation(new.case.operation));
    let (facts, is_missing) = (run.resources.facts(case.operation), old.is_missing() || new.is_missing());
    let is_derived = |place: &Place| case.derivations.iter().any(|it| it.place.holds(place));
    let holds_on_both = |(name, _): &(String, _)| {
        let place = Place::parameter(Location::Path, name);
        let shape = operation.parameter(Location::Path, name).map(|it| run.api.schemas.shape(it.schema));
        let is_supplied = case.parameter(Location::Path, name).is_some_and(
            |it| matches!(&it.origin, Origin::Generated(by) if by == "fixed" || by.starts_with("dictionary:")),
        );
        is_derived(&place)
            || case.fresh.contains(&place)
            || shape.is_some_and(|shape| shape.enumeration.is_some())
            || (is_supplied && !is_missing)
            || (old.is_refused() && !new.succeeded() && !is_a_guess(case, &place))
    };
    let guesses = any_input(case, |place, label, _| Name::of(label).class == Class::Id && is_a_guess(case, place));
    let is_found_on_both = old.succeeded() && (new.succeeded() || new.status().is_none_or(|status| status >= 500));
    if !is_found_on_both && (guesses || !facts.variables.iter().all(holds_on_both)) {
        return Footing::default();
    }
    if let Some((creation, _)) = innermost(run, things, case) {
        return Footing { is_firm: false, made_by: Some(creation), ..Footing::default() };
    }
    // Each side may lack another of the things in the path, unless their names are new.
    let is_new = |(name, _): &(String, _)| case.fresh.contains(&Place::parameter(Location::Path, name));
    if old.is_missing() && new.is_missing() && facts.variables.len() > 1 && !facts.variables.iter().all(is_new) {
        return Footing::default();
    }
    // A thing that both sides listed is there on both, though what lies below it need not be.
    let names_a_listed_thing =
        facts.variables.last().is_some_and(|(name, _)| is_derived(&Place::parameter(Location::Path, name)));
    let reads_it = facts.effect == Effect::Reads && (facts.own.is_some() || !is_missing);
    Footing { is_firm: is_found_on_both || !names_a_listed_thing || reads_it, made_by: None, ..Footing::default() }
}

/// Whether the reply is worked out from the request, and shows no stored thing.
pub(crate) fn is_computed(run: &Run, case: &TestCase, reply: &Value) -> bool {
    let (facts, operation) = (run.resources.facts(case.operation), run.api.operation(case.operation));
    let counts = |key: &str| words_of(key).iter().any(|word| matches!(word.as_str(), "count" | "total" | "stat"));
    let is_a_summary = match reply {
        Value::Object(fields) => fields.iter().any(|(key, field)| field.is_array() || counts(key)),
        other => !other.is_string(),
    };
    let is_apart = facts.variables.is_empty() && facts.collection.is_none() && !counts(&operation.path);
    facts.effect == Effect::Reads && needs_input(operation) && is_apart && !is_a_summary
}

/// A POST that needs nothing and answers with a bare number, such as an average, has not shown that it made a thing.
pub(crate) fn may_sum_up_the_data(run: &Run, exchange: &Interaction) -> bool {
    exchange.json().is_some_and(Value::is_number) && !needs_input(run.api.operation(exchange.case.operation))
}

fn needs_input(operation: &Operation) -> bool {
    operation.parameters.iter().any(|it| it.required) || operation.body.as_ref().is_some_and(|it| it.required)
}

/// Whether ids, clocks or earlier data decide which items the request is shown.
pub(crate) fn is_positional(steady: &Steady, case: &TestCase) -> bool {
    any_input(case, |place, label, value| {
        let words = words_of(label);
        let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        let is_a_number = value.is_number() || value.as_str().is_some_and(|text| text.parse::<f64>().is_ok());
        let is_a_guessed_id = Name::of(label).class == Class::Id && is_a_guess(case, place);
        // Each side draws its own ids, so they are in another order.
        let is_a_bound_on_ids =
            (has(&BOUNDS) || has(&POSITIONS)) && value.as_str().is_some_and(|it| it.len() >= LENGTH_OF_AN_ID);
        steady.is_a_clock(value)
            || is_a_guessed_id
            || is_a_bound_on_ids
            || (has(&POSITIONS) && !has(&SIZES) && is_a_number && *value != 0)
    })
}

/// `holds` is given each value outside the path, with its place and its name.
fn any_input(case: &TestCase, holds: impl Fn(&Place, &str, &Value) -> bool) -> bool {
    let parameters = case.parameters.iter().filter(|it| it.location != Location::Path);
    let parameters = parameters.map(|it| (Place::parameter(it.location, &it.name), &it.value));
    let mut found = false;
    for (root, value) in parameters.chain(case.body.iter().map(|body| (Place::in_body(""), &*body.value))) {
        each_leaf(value, "", &mut |pointer, leaf| {
            let key = pointer.rsplit('/').find(|key| key.parse::<usize>().is_err()).filter(|key| !key.is_empty());
            let label = key.map_or(root.name.as_str().into(), key_in_pointer);
            found |= holds(&Place { pointer: pointer.into(), ..root.clone() }, &label, leaf);
        });
    }
    found
}
