use std::collections::BTreeSet;

use restest_case::{Intent, TestCase};
use restest_values::Changes;
use serde_json::json;

use crate::support::{body_of, order, rng};

fn mutants(settings: &[(&str, &str)], plan: &str) -> Vec<TestCase> {
    let (run, accepted) = order(settings, plan);
    let changes = Changes::new(run);
    (0..1_500).filter_map(|seed| changes.mutate(&accepted, &mut rng(seed))).collect()
}

fn operators(mutants: &[TestCase]) -> BTreeSet<&str> {
    mutants.iter().filter_map(|case| case.mutation.as_ref()).map(|mutation| mutation.operator.as_str()).collect()
}

#[test]
fn all_fifteen_operators_make_confirmed_changes_at_any_depth() {
    let mutants = mutants(&[], "");
    assert_eq!(operators(&mutants).len(), 15, "{:?}", operators(&mutants));
    assert!(mutants.iter().all(|case| (case.intent == Intent::RefusalExpected) == case.mutation.is_some()));
    assert!(
        mutants.iter().filter_map(|case| case.mutation.as_ref()).any(|it| it.place.dotted() == "body.lines[].count")
    );
}

#[test]
fn switches_turn_operators_off() {
    assert!(!operators(&mutants(&[("mutation.sendNull", "false")], "")).contains("sendNull"));
    assert!(mutants(&[("mutation.violations", "false")], "").is_empty());
}

#[test]
fn values_that_frameworks_convert_are_marked_and_can_be_switched_off() {
    let quoted = |case: &&TestCase| body_of(case)["lines"][0]["count"] == "2" || body_of(case)["tenant"].is_number();
    let all = mutants(&[], "");
    let marks: BTreeSet<_> = all.iter().filter(quoted).map(|case| case.mutation.as_ref().unwrap().coercible).collect();
    assert_eq!(marks, [true].into());
    assert_eq!(mutants(&[("mutation.coercibleValues", "false")], "").iter().filter(quoted).count(), 0);
}

#[test]
fn a_part_that_was_already_invalid_expects_no_refusal() {
    let (run, mut accepted) = order(&[], "");
    accepted.body.as_mut().unwrap().value_mut()["code"] = json!("off the pattern");
    let changes = Changes::new(run);
    let mutations = (0..200).filter_map(|seed| changes.mutate(&accepted, &mut rng(seed))?.mutation);
    let places: BTreeSet<_> = mutations.map(|mutation| mutation.place.dotted()).collect();
    assert!(places.contains("shop") && !places.iter().any(|place| place.starts_with("body")), "{places:?}");
}

#[test]
fn fixed_places_are_never_changed_or_left_out() {
    let (run, accepted) = order(&[], "fixed: {shop: north, body.tenant: acme}");
    let changes = Changes::new(run);
    let random =
        (0..600).flat_map(|seed| [changes.mutate(&accepted, &mut rng(seed)), changes.push(&accepted, &mut rng(seed))]);
    let walked = (0..changes.walk_length(accepted.operation)).map(|step| changes.walk(&accepted, step, &mut rng(1)));
    for case in random.chain(walked).flatten() {
        assert_eq!((&case.parameters[0], &body_of(&case)["tenant"]), (&accepted.parameters[0], &json!("acme")));
        assert!(case.body.unwrap().sent_as.is_none_or(|bytes| String::from_utf8_lossy(&bytes).contains("acme")));
    }
}

#[test]
fn each_operator_meets_each_place_early() {
    let early = mutants(&[], "").into_iter().take(70).filter_map(|case| case.mutation);
    let met: BTreeSet<_> = early.map(|it| format!("{} {} {}", it.operator, it.place.dotted(), it.coercible)).collect();
    let wanted = [
        "wrongContentType body false",
        "breakAFormat body.due false",
        "sendNull body.link true",
        "wrongType body.lines[].count true",
    ];
    assert!(wanted.iter().all(|change| met.contains(*change)), "{met:#?}");
}
