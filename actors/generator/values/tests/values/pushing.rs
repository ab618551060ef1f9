use std::sync::Arc;

use restest_case::{Intent, Place, TestCase};
use restest_openapi::Location;
use restest_values::{Changes, remove, rewrite};
use serde_json::{Value, json};

use crate::support::{body_of, order, rng, run_of};

fn pushed(count: u64, settings: &[(&str, &str)]) -> Vec<TestCase> {
    let (run, base) = order(settings, "");
    let changes = Changes::new(run);
    (0..count).filter_map(|seed| changes.push(&base, &mut rng(seed))).collect()
}

fn bytes_of(case: &TestCase) -> String {
    let bytes = case.body.as_ref().and_then(|body| body.sent_as.as_deref());
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

#[test]
fn awkward_values_reach_present_and_absent_places() {
    let cases = pushed(3_000, &[]);
    let seen = |pointer: &str, value: Value| cases.iter().any(|case| body_of(case).pointer(pointer) == Some(&value));
    assert!(seen("/tenant", json!("\0")) && seen("/due", json!("9999-12-31")) && seen("/lines", json!([null])));
    assert!(
        seen("/lines", json!([{"count": 2}, {"count": 2}]))
            && seen("/lines/0/weight", json!(-1))
            && seen("/gift", json!({}))
    );
    assert!(cases.iter().any(|case| case.parameter(Location::Query, "limit").is_some_and(|limit| limit.value == -1)));
    assert!(cases.iter().all(|case| case.intent == Intent::Pushing && case.mutation.is_none()));
}

#[test]
fn without_violations_every_awkward_value_is_well_typed() {
    for case in pushed(500, &[("mutation.violations", "false")]) {
        let body = body_of(&case);
        assert!(body["tenant"].is_string() && body["lines"][0]["count"].is_i64(), "{body}");
    }
}

#[test]
fn a_write_keeps_its_path_when_only_the_runs_own_things_may_change() {
    let cases = pushed(500, &[("memory.changeOnlyWhatTheRunMade", "true")]);
    assert!(cases.iter().all(|case| case.parameter(Location::Path, "id").unwrap().value == 7));
}

#[test]
fn a_body_that_is_not_quite_json_follows_later_edits() {
    let is_it = |case: &TestCase| bytes_of(case).contains(r#""tenant":"\ud800""#) && bytes_of(case).contains("due");
    let mut case = pushed(1_000, &[]).into_iter().find(is_it).unwrap();
    assert!(remove(&mut case, &Place::in_body("/due")) && rewrite(&mut case, &Place::in_body("/code"), json!("XY")));
    assert!(bytes_of(&case).starts_with(r#"{"code":"XY","tenant":"\ud800""#) && !bytes_of(&case).contains("due"));
}

#[test]
fn removing_an_item_moves_the_places_of_later_ones() {
    let (_, mut case) = order(&[], "");
    *case.body.as_mut().unwrap().value_mut() = json!({"names": ["a", "b", "c"]});
    case.fresh = vec![Place::in_body("/names/0"), Place::in_body("/names/2")];
    assert!(remove(&mut case, &Place::in_body("/names/0")));
    assert_eq!(case.fresh, [Place::in_body("/names/1")]);
}

#[test]
fn every_place_gets_the_most_telling_values_early() {
    let early = pushed(60, &[("memory.changeOnlyWhatTheRunMade", "false")]);
    for flaw in ['\0', '\''] {
        assert!(early.iter().any(|case| body_of(case)["tenant"].as_str().is_some_and(|text| text.contains(flaw))));
    }
    assert!(early.iter().any(|case| body_of(case)["due"] == "9999-12-31"));
    assert!(early.iter().any(|case| case.parameter(Location::Path, "id").unwrap().value == i64::MAX));
}

#[test]
fn a_pattern_without_an_anchor_gets_text_around_its_match() {
    let header =
        json!([{"name": "If-Match", "in": "header", "schema": {"type": "string", "pattern": r#"^"[0-9]+"$|\*"#}}]);
    let changes = Changes::new(Arc::new(run_of(json!({}), header, &[])));
    let cases = (0..12).filter_map(|seed| changes.push(&TestCase::default(), &mut rng(seed)));
    let sent: Vec<_> =
        cases.filter_map(|case| Some(case.parameter(Location::Header, "If-Match")?.value.clone())).collect();
    assert!(sent.contains(&json!("*xY")) && sent.contains(&json!("xY*")), "{sent:?}");
}
