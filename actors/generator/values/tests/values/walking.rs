use std::collections::BTreeSet;

use restest_case::{Intent, TestCase};
use restest_openapi::Location;
use restest_values::Changes;
use serde_json::Value;

use crate::support::{body_of, order, rng};

fn walk(settings: &[(&str, &str)]) -> Vec<TestCase> {
    let (run, accepted) = order(settings, "");
    let changes = Changes::new(run);
    (0..changes.walk_length(accepted.operation))
        .map(|step| changes.walk(&accepted, step, &mut rng(1)).unwrap())
        .collect()
}

fn measured(cases: &[TestCase], intent: Intent, measure: impl Fn(&Value) -> Option<i64>) -> BTreeSet<i64> {
    cases.iter().filter(|case| case.intent == intent).filter_map(|case| measure(body_of(case))).collect()
}

#[test]
fn each_limit_is_met_from_both_sides() {
    let cases = walk(&[]);
    let count = |body: &Value| body["lines"][0]["count"].as_i64();
    let code = |body: &Value| body["code"].as_str().map(|code| code.len() as i64);
    let lines = |body: &Value| body["lines"].as_array().map(|lines| lines.len() as i64);
    let weight = |body: &Value| body["lines"][0]["weight"].as_i64();
    assert_eq!(measured(&cases, Intent::Acceptable, count), [1, 2, 9].into());
    assert_eq!(measured(&cases, Intent::RefusalExpected, count), [0, 2, 10].into());
    assert_eq!(measured(&cases, Intent::Acceptable, code), [2, 3, 4].into());
    assert_eq!(measured(&cases, Intent::RefusalExpected, code), [1, 3, 5].into());
    assert_eq!(measured(&cases, Intent::Acceptable, lines), [1, 3].into());
    assert_eq!(measured(&cases, Intent::RefusalExpected, lines), [0, 1, 4].into());
    assert_eq!(measured(&cases, Intent::RefusalExpected, weight), [-2_147_483_649, 2_147_483_648].into());
    assert!(cases.iter().all(|case| matches!(case.intent, Intent::Acceptable | Intent::RefusalExpected)));
}

#[test]
fn members_and_optional_fields_each_get_a_step() {
    let cases = walk(&[]);
    assert!(["red", "green"].iter().all(|wrap| cases.iter().any(|case| body_of(case)["gift"]["wrap"] == *wrap)));
    let optional = |case: &TestCase| {
        let limit = case.parameter(Location::Query, "limit").map(|_| "limit");
        ["due", "link", "gift"]
            .into_iter()
            .filter(|name| body_of(case).get(name).is_some())
            .chain(limit)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let sets: Vec<_> = cases.iter().map(optional).collect();
    for wanted in ["", "due", "link", "gift", "limit", "due link gift limit"] {
        assert!(sets.iter().any(|set| set == wanted), "{wanted}: {sets:?}");
    }
}

#[test]
fn switches_shorten_the_walk() {
    let valid = walk(&[("mutation.violations", "false")]);
    assert!(!valid.is_empty() && valid.iter().all(|case| case.intent == Intent::Acceptable));
    assert!(walk(&[("mutation.boundaryWalk", "false")]).is_empty());
}
