use restest_fixtures::{Reply, Server};
use serde_json::{Value, json};

use crate::notes;

#[test]
fn a_problem_keeps_only_what_it_needs_and_names_its_trigger() {
    let (_, problem) = notes::tested(&notes::server(5_000, 500), "");
    let steps = problem["steps"].as_array().unwrap();
    let operations: Vec<_> = steps.iter().map(|step| &step["testCase"]["operation"]).collect();
    assert_eq!(operations, ["addFolder", "addNote"]);
    let case = &steps[1]["testCase"];
    assert_eq!(case["body"]["value"], json!({"layout": {"columns": 12}}));
    assert_eq!(steps[0]["testCase"]["body"]["value"].as_object().unwrap().keys().collect::<Vec<_>>(), ["name"]);
    assert_eq!(case["parameters"].as_array().unwrap().len(), 1);
    assert_eq!((&problem["reproduced"], &problem["trigger"]["pointer"]), (&json!(true), &json!("/layout/columns")));
}

#[test]
fn a_problem_that_does_not_come_back_is_marked_and_still_reported() {
    let once = Server::start(|request| Reply::status(if request.number == 3 { 500 } else { 200 }));
    let (scratch, problem) = notes::tested(&once, "");
    assert_eq!(problem["reproduced"], false);
    let replay = scratch.run(&["replay", "restest-out", problem["id"].as_str().unwrap()]).exits(3);
    assert!(replay.stdout.contains("1 could not tell."), "{}", replay.stdout);
}

#[test]
fn tries_that_the_api_was_too_busy_for_decide_nothing() {
    let mut has_failed = false;
    let busy = Server::start(move |request| match request.path.as_str() {
        "/health" if std::mem::replace(&mut has_failed, true) => Reply::status(503),
        "/health" => Reply::status(500),
        _ => Reply::status(200),
    });
    assert_eq!(notes::tested(&busy, "").1["reproduced"], Value::Null);
}

#[test]
fn shrinking_can_be_switched_off() {
    let (_, problem) = notes::tested(&notes::server(5_000, 500), "--set report.shrink=false");
    assert_eq!(problem["reproduced"], Value::Null);
}
