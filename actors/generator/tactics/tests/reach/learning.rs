use serde_json::{Map, Value, json};

use crate::bench::{Sent, play, run_of, successes};

fn order() -> [(&'static str, Value); 1] {
    let mut properties: Map<_, _> = (0..20).map(|index| (format!("extra{index}"), json!({"type": "string"}))).collect();
    properties.insert("shipping_speed".into(), json!({"type": "string"}));
    properties.insert("weight".into(), json!({"type": "integer"}));
    properties.insert("options".into(), json!({"type": "object"}));
    [("POST /orders", properties.into())]
}

/// None of its rules is in the document.
fn strict(sent: &Sent) -> (u16, Value) {
    let complaint = match &sent.body {
        body if body["shipping_speed"].is_null() => "shipping speed is required",
        body if body["shipping_speed"] != "snail" => "shipping_speed must be one of: snail",
        body if body["weight"].as_i64().is_none_or(|weight| weight <= 70_000) => "weight must be greater than 70000",
        body if body["options"]["wrap"].is_null() => "missing key in options: wrap",
        _ => return (201, json!({})),
    };
    (400, json!({"message": complaint}))
}

#[test]
fn a_request_is_repaired_by_what_its_refusals_say() {
    let log = play(run_of(&order(), &[]), 200, strict);
    assert!(log.iter().position(|sent| sent.status == 201).unwrap() < 40);
    assert!(successes(&log[100..], "POST", 1) > 60);
}

#[test]
fn refusals_are_not_read_when_that_is_switched_off() {
    let log = play(run_of(&order(), &[("memory.learnFromErrors", "false")]), 200, strict);
    assert_eq!(successes(&log, "POST", 1), 0);
}

#[test]
fn counters_alone_find_the_field_that_is_never_welcome() {
    let silent = |sent: &Sent| (if sent.body["extra3"].is_null() { 201 } else { 400 }, Value::Null);
    let late_successes = |scoring| {
        successes(&play(run_of(&order(), &[("memory.scoreCandidates", scoring)]), 300, silent)[200..], "POST", 1)
    };
    let (with, without) = (late_successes("true"), late_successes("false"));
    assert!(with > 75 && without < 40, "{with} and {without}");
}

#[test]
fn a_value_that_exists_already_is_not_sent_again() {
    let mut taken = Vec::new();
    let log = play(
        run_of(&[("POST /books", json!({"shelf": {"type": "string", "example": "top-left"}}))], &[]),
        200,
        |sent| {
            let shelf = sent.body["shelf"].clone();
            match shelf {
                Value::Null => (400, json!({"shelf": ["This field is required."]})),
                _ if taken.contains(&shelf) => (409, json!({"error": format!("{shelf} already exists")})),
                _ => (201, (taken.push(shelf), sent.body.clone()).1),
            }
        },
    );
    assert!(successes(&log[100..], "POST", 1) > 85);
}
