use serde_json::{Value, json};

use crate::bench::{Sent, play, run_of, successes};
use crate::things::tree;

/// The tree, with one thing in every list that the run did not create.
fn with_a_stranger() -> impl FnMut(&Sent) -> (u16, Value) {
    let mut tree = tree();
    move |sent| match sent.route() {
        ("GET", path) if path == ["me"] => (200, json!({"id": "stranger"})),
        ("GET", path) if path.len() == 1 => (200, json!([{"id": "stranger"}])),
        (_, path) if path.contains(&"stranger") => (200, json!({"id": "stranger"})),
        _ => tree(sent),
    }
}

fn writes_that_name_the_stranger(log: &[Sent]) -> usize {
    log.iter().filter(|sent| sent.method != "GET" && format!("{sent:?}").contains("stranger")).count()
}

#[test]
fn writes_can_be_kept_to_what_the_run_made() {
    let operations = [
        ("GET /farms", Value::Null),
        ("POST /farms", Value::Null),
        ("POST /farms/{id}/barns", Value::Null),
        ("POST /sales", json!({"farmId": {"type": "string"}})),
        ("DELETE /farms/{id}", Value::Null),
        ("DELETE /sales", Value::Null),
    ];
    let play_with = |strict, can_create| {
        let mut run = run_of(&operations, &[("memory.changeOnlyWhatTheRunMade", strict)]);
        run.allowed = run.allowed.iter().filter(|id| can_create || id.index() != 1).collect();

        run.plan = Default::default();
        play(run, 600, with_a_stranger())
    };
    let deletes_the_stranger = |sent: &Sent| sent.route() == ("DELETE", vec!["farms", "stranger"]);
    assert!(play_with("false", false).iter().any(deletes_the_stranger));
    // Where no farm can be made, one that is there may be given barns.
    let log = play_with("true", false);
    assert!(log.iter().all(|sent| sent.method != "DELETE") && successes(&log, "POST", 3) > 0);
    let log = play_with("true", true);
    assert_eq!(writes_that_name_the_stranger(&log), 0);
    assert!(log.iter().all(|sent| sent.route() != ("DELETE", vec!["sales"])));
    assert!(successes(&log, "DELETE", 2) > 0 && successes(&log, "POST", 3) > 0);
}

#[test]
fn the_signed_in_user_is_neither_deleted_nor_changed() {
    let operations = [
        "GET /me",
        "GET /users",
        "POST /users",
        "DELETE /users/{id}",
        "PATCH /users/{id}",
        "DELETE /me",
        "POST /logout",
    ];
    let operations = operations.map(|operation| (operation, Value::Null));
    let log = play(run_of(&operations, &[]), 700, with_a_stranger());
    assert_eq!(writes_that_name_the_stranger(&log), 0);
    assert!(log.iter().all(|sent| sent.method == "GET" || sent.path[0] == "users"));
    assert!(successes(&log, "DELETE", 2) > 0);

    let log = play(
        run_of(&operations, &[("memory.protectOwnIdentity", "false"), ("memory.changeOnlyWhatTheRunMade", "false")]),
        70,
        with_a_stranger(),
    );
    assert!(log.iter().any(|sent| sent.path[0] == "logout"));
}

#[test]
fn a_prerequisite_that_the_plan_leaves_alone_is_not_sent() {
    let mut run = run_of(&[("GET /farms/{id}", Value::Null), ("POST /farms", Value::Null)], &[]);
    run.allowed = run.allowed.iter().take(1).collect();
    run.share = run.allowed.clone();
    let log = play(run, 100, tree());
    assert_eq!(log.iter().filter(|sent| sent.method == "GET").count(), 100);
}

#[test]
fn a_masked_value_is_not_remembered() {
    let operations = [("GET /tokens", Value::Null), ("GET /tokens/{id}", Value::Null)];
    let log = play(run_of(&operations, &[]), 50, |_| (200, json!([{"id": "REDACTED-AUTH"}])));
    assert!(!format!("{log:?}").contains("REDACTED"));
}
