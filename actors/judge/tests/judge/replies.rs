//! Checks that need one exchange.

use std::sync::Arc;

use restest_case::{CaseId, Extent, FailureKind, Intent, Mutation, Place, Purpose};
use restest_config::{Plan, Settings};
use restest_judge::Judge;
use restest_messages::{Severity, Standing, Unjudgeable};
use restest_openapi::Location;
use restest_run::Run;
use serde_json::json;

use crate::bench::{Draft, NOTHING, call, codes, confirmed, judge, run};

fn found(draft: Draft) -> Vec<u16> {
    codes(&judge().judge(draft.done()).judged)
}

fn unjudged(draft: Draft) -> Vec<(u16, Unjudgeable)> {
    let judged = judge().judge(draft.done()).judged;
    assert_eq!(codes(&judged), NOTHING);
    judged.not_checked.iter().map(|unjudged| (unjudged.kind.code, unjudged.reason)).collect()
}

pub fn mutated(status: u16, operator: &str, place: Place) -> Draft {
    let mut draft = call("create", status);
    let (operator, description) = (operator.into(), "changed".to_owned());
    draft.case.intent = Intent::RefusalExpected;
    draft.case.mutation = Some(Box::new(Mutation { of: CaseId(0), operator, place, description, coercible: false }));
    draft
}

#[test]
fn each_server_error_has_its_kind_and_is_never_an_undeclared_status() {
    for (status, code) in [(500, 100), (501, 205), (502, 121), (599, 121)] {
        assert_eq!(found(call("strict", status).body("text/html", "<p>Sorry</p>")), [code]);
    }
}

#[test]
fn only_silence_after_connecting_is_a_missing_reply() {
    let after = |kind| codes(&judge().judge(call("strict", 0).failed(kind)).judged);
    assert_eq!(after(FailureKind::ReplyTimedOut), [312]);
    assert_eq!(after(FailureKind::ConnectionTimedOut), NOTHING);
    assert_eq!(after(FailureKind::NoConnection), NOTHING);
}

#[test]
fn a_class_and_a_default_declare_a_status() {
    assert_eq!(found(call("strict", 302)), [920]);
    assert_eq!(found(call("strict", 418)), NOTHING);
    assert_eq!(found(call("read", 302)), NOTHING);
}

#[test]
fn null_in_a_nullable_enumeration_and_an_absent_write_only_property_conform() {
    assert_eq!(unjudged(call("strict", 200).json(json!([{"text": "a", "colour": null}]))), []);
}

#[test]
fn a_204_needs_no_content_type_and_no_body() {
    assert_eq!(unjudged(call("strict", 204)), []);
    assert_eq!(unjudged(call("strict", 204).header("content-type", "application/json")), []);
}

#[test]
fn problem_json_is_checked_as_json_whatever_its_case_and_parameters() {
    assert_eq!(found(call("strict", 400).body("Application/Problem+JSON; charset=utf-8", "{}")), [200]);
    assert_eq!(found(call("strict", 400).body("application/problem+json", "\u{feff}{\"title\": 1}")), NOTHING);
}

#[test]
fn a_missing_content_type_is_not_also_a_schema_fault() {
    let mut draft = call("strict", 200);
    draft.reply.body = "{}".into();
    assert_eq!(found(draft), [921]);
    assert_eq!(found(call("strict", 200).body("text/html", "{}")), [921]);
}

#[test]
fn one_rule_broken_by_many_values_is_named_once() {
    let notes = json!([{"text": 1}, {"text": 2}, {"text": "a", "labels": {"x": 1, "y": 2}}]);
    let judged = judge().judge(call("strict", 200).json(notes).done()).judged;
    let [finding] = &judged.findings[..] else { panic!("{judged:?}") };
    assert_eq!(&*finding.signature, "200 body[].labels.*: type");
    assert_eq!(finding.details.len(), 2, "{:?}", finding.details);
}

#[test]
fn json_that_is_broken_or_absent_is_off_its_schema() {
    assert_eq!(found(call("strict", 200).body("application/json", "[{")), [200]);
    assert_eq!(found(call("strict", 200).body("application/json", "")), [200]);
}

#[test]
fn a_body_that_cannot_be_judged_is_counted_with_its_reason() {
    let with = |change: fn(&mut Draft)| {
        let mut draft = call("strict", 200).body("application/json", "[{");
        change(&mut draft);
        unjudged(draft)
    };
    assert_eq!(with(|draft| draft.reply.extent = Extent::CutShort { wire_length: 9 }), [(200, Unjudgeable::CutShort)]);
    assert_eq!(with(|draft| draft.reply.extent = Extent::ReadInPart), [(200, Unjudgeable::ReadInPart)]);
    assert_eq!(with(|draft| draft.reply.key_hidden = true), [(200, Unjudgeable::KeyHidden)]);
    assert_eq!(with(|draft| draft.reply.body = b"[\"\xff\"]"[..].into()), [(200, Unjudgeable::NotUtf8)]);
    assert_eq!(unjudged(call("strict", 206).body("application/zip", *b"PK\xff\x00")), [(200, Unjudgeable::NotJson)]);
    assert_eq!(
        unjudged(call("read", 200).json(json!({}))),
        [(921, Unjudgeable::NoContentTypeDeclared), (200, Unjudgeable::NoShapeDeclared)]
    );
}

#[test]
fn json_past_the_parsers_limits_is_no_fault() {
    for body in [format!("{}{}", "[".repeat(5000), "]".repeat(5000)), r#"["\ud800"]"#.into(), "[1e999]".into()] {
        assert_eq!(unjudged(call("strict", 200).body("application/json", body)), [(200, Unjudgeable::NotJson)]);
    }
}

#[test]
fn only_a_success_accepts_invalid_data() {
    assert_eq!(found(mutated(201, "wrongType", Place::in_body("/text"))), [206]);
    for status in [202, 302, 400, 401, 403, 404, 406, 422, 429] {
        assert_eq!(found(mutated(status, "wrongType", Place::in_body("/text"))), NOTHING);
    }
}

#[test]
fn a_mutation_that_is_no_longer_invalid_may_succeed() {
    let mut shrunk = mutated(201, "wrongType", Place::in_body("/text"));
    shrunk.case.intent = Intent::Unknown;
    assert_eq!(found(shrunk), NOTHING);
}

#[test]
fn a_header_that_was_filled_in_on_the_way_out_was_not_left_out() {
    let dropped = || mutated(201, "dropRequired", Place::parameter(Location::Header, "X-Tenant"));
    assert_eq!(found(dropped()), [206]);
    let mut filled = dropped();
    filled.request.headers.insert("x-tenant", "acme".parse().unwrap());
    assert_eq!(found(filled), NOTHING);
}

#[test]
fn coerced_values_are_one_warning_for_an_operation() {
    let [one, other] = ["/text", "/colour"].map(|pointer| {
        let mut draft = mutated(201, "wrongType", Place::in_body(pointer));
        draft.case.mutation.as_mut().unwrap().coercible = true;
        judge().judge(draft.done()).judged.findings.remove(0)
    });
    assert_eq!((one.problem, one.severity), (other.problem, Severity::Warning));
}

#[test]
fn a_drop_is_reported_only_when_a_new_connection_is_dropped_too() {
    let mut judge = judge();
    let purposes = [Purpose::Confirm, Purpose::Explore, Purpose::Shrink, Purpose::Confirm, Purpose::Explore];
    let seen = purposes.map(|purpose| {
        let ruling = judge.judge(call("read", 0).to(purpose).failed(FailureKind::Dropped));
        (ruling.sightings[0].standing, ruling.judged.findings.len())
    });
    let suspected = (Standing::Suspected, 0);
    assert_eq!(seen, [suspected, suspected, suspected, (Standing::New, 1), (Standing::Known, 1)]);
}

#[test]
fn hanging_up_on_a_huge_request_is_no_fault() {
    let huge = call("create", 0).sending("x".repeat(100_000).into()).failed(FailureKind::Dropped);
    assert!(judge().judge(huge).sightings.is_empty());
}

#[test]
fn statuses_that_http_rules_out() {
    for (operation, status, expected) in [
        ("read", 201, &[103][..]),
        ("delete", 201, &[102]),
        ("put", 304, &[108]),
        ("read", 700, &[101]),
        ("read", 304, &[]),
        ("patch", 201, &[]),
        ("strict", 201, &[920]),
    ] {
        assert_eq!(codes(&confirmed(|| call(operation, status))), expected, "{operation} {status}");
    }
}

#[test]
fn only_a_required_header_can_be_missing() {
    assert_eq!(codes(&confirmed(|| call("strict", 202))), [922]);
    assert_eq!(codes(&confirmed(|| call("strict", 202).header("retry-after", "1"))), NOTHING);
}

#[test]
fn stack_traces_of_common_runtimes_are_found_in_errors_only() {
    for trace in [
        "java.lang.NullPointerException\n\tat a.B.c(B.java:12)",
        "Traceback (most recent call last):\n  File \"a.py\", line 1",
        "TypeError: x\n    at f (/app/a.js:3:14)",
        "goroutine 7 [running]:\nmain.f()",
        "   at A.B() in /src/A.cs:line 9",
        "#0 /var/www/a.php(3): f()",
        "app/a.rb:4:in `f'",
    ] {
        assert_eq!(codes(&confirmed(|| call("read", 400).json(json!({"trace": trace})))), [309], "{trace}");
        assert_eq!(codes(&confirmed(|| call("read", 200).json(json!({"log": trace})))), NOTHING);
        assert_eq!(codes(&confirmed(|| call("put", 400).sending(trace.into()).json(trace.into()))), NOTHING);
    }
    assert_eq!(codes(&confirmed(|| call("read", 400).body("text/plain", "Bad JSON at line 1:14 of main.js"))), NOTHING);
}

#[test]
fn a_check_is_off_by_its_switch_or_for_the_operations_that_the_plan_names() {
    let settings = Settings::with(&[("checks.internalServerError", "false")]).unwrap();
    let plan = Plan::read("plan", "version: 2\nignoreChecks: {read: [internalServerError]}").unwrap();
    let found = |run, operation| codes(&Judge::new(Arc::new(run)).judge(call(operation, 500).done()).judged);
    assert_eq!(found(Run { settings, ..run() }, "put"), NOTHING);
    assert_eq!(found(Run { plan: plan.clone(), ..run() }, "read"), NOTHING);
    assert_eq!(found(Run { plan, ..run() }, "put"), [100]);
}

#[test]
fn a_body_that_fitted_one_schema_is_still_held_to_another() {
    let mut judge = judge();
    let mut found = |draft: Draft| codes(&judge.judge(draft.done()).judged);
    for _ in 0..2 {
        assert_eq!(found(call("strict", 200).body("application/json", "[]")), NOTHING);
        assert_eq!(found(call("strict", 400).body("application/problem+json", "[]")), [200]);
    }
}
