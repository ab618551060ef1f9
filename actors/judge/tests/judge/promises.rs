//! Header schemas, write-only properties and closed objects.

use restest_messages::Unjudgeable;
use serde_json::{Value, json};

use crate::bench::{Draft, call, judge};

const NONE: [&str; 0] = [];

fn found(draft: Draft) -> Vec<String> {
    let judged = judge().judge(draft.done()).judged;
    judged.findings.iter().map(|finding| format!("{} {}", finding.kind.code, finding.signature)).collect()
}

fn in_header(name: &'static str, lines: &[&str]) -> Vec<String> {
    let mut draft = call("promised", 204);
    lines.iter().for_each(|line| _ = draft.reply.headers.append(name, line.parse().unwrap()));
    found(draft)
}

fn in_body(body: Value) -> Vec<String> {
    found(call("promised", 200).json(body))
}

#[test]
fn a_header_is_held_to_the_rule_that_its_nearest_reading_breaks() {
    assert_eq!(in_header("x-count", &["2 rows"]), ["938 204 x-count: type"]);
    assert_eq!(in_header("x-count", &["3", "-1"]), ["938 204 x-count: minimum"]);
    assert_eq!(in_header("x-ids", &["1, two"]), ["938 204 x-ids: type"]);
    assert_eq!(in_header("x-ids", &["1,2", "3"]), ["938 204 x-ids: maxItems"]);
    assert_eq!(in_header("x-mode", &["fast"]), ["938 204 x-mode: enum"]);
}

#[test]
fn a_header_passes_under_any_reading_and_is_not_held_to_its_format() {
    for (name, lines) in [
        ("x-count", &["007", "12"][..]),
        ("x-count", &["REDACTED"]),
        ("x-ids", &["1, 2"]),
        ("x-ids", &["[1,2]"]),
        ("x-ids", &[""]),
        ("x-mode", &["5"]),
        ("x-more", &["True"]),
        ("x-range", &["from,1,to,2"]),
        ("last-modified", &["Thu, 01 Jan 2026 00:00:00 GMT"]),
    ] {
        assert_eq!(in_header(name, lines), NONE, "{name}: {lines:?}");
    }
}

#[test]
fn a_write_only_property_is_found_at_any_depth_and_never_quoted() {
    assert_eq!(in_body(json!({"notes": [{"text": "a", "password": "sesame"}]})), ["939 200 body.notes[].password"]);
    assert_eq!(
        in_body(json!({"byName": {"a": {"text": "a", "password": "sesame"}}})),
        ["939 200 body.byName.*.password"]
    );
    let judged =
        judge().judge(call("promised", 200).json(json!({"lock": {"kind": "keypad", "code": 4711}})).done()).judged;
    assert_eq!(judged.findings[0].details, ["Shown: body/lock/code"]);
}

#[test]
fn a_cleared_or_masked_value_and_another_branchs_readable_one_show_nothing() {
    for password in ["", "********", "sk-***1234", "<not shown>", "[FILTERED]"] {
        assert_eq!(in_body(json!({"notes": [{"text": "a", "password": password}]})), NONE, "{password}");
    }
    assert_eq!(in_body(json!({"lock": {"kind": "keypad", "code": 0}})), NONE);
    assert_eq!(in_body(json!({"lock": {"kind": "model", "code": 4711}})), NONE);
}

#[test]
fn a_stored_reply_whose_secret_is_masked_is_not_checked() {
    let stored = call("promised", 200).json(json!({"notes": [{"text": "a", "password": "REDACTED-1"}]}));
    let judged = judge().judge(stored.done()).judged;
    let unjudged: Vec<_> = judged.not_checked.iter().map(|it| (it.kind.code, it.reason)).collect();
    assert_eq!((judged.findings.len(), unjudged), (0, vec![(939, Unjudgeable::KeyHidden)]));
}

#[test]
fn an_undeclared_property_of_a_closed_object_is_one_problem_whatever_its_name() {
    for name in ["debug", "sql"] {
        assert_eq!(in_body(json!({name: 1})), ["200 200 body: additionalProperties"]);
    }
}
