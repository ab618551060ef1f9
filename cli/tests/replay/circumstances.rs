//! Faults that need more than their own request: company, or what other requests have left behind.

use std::collections::BTreeSet;
use std::time::Duration;

use restest_fixtures::{Received, Reply, documents};
use restest_simulation::{Simulation, requests};
use serde_json::json;

fn tested(operations: &[&str], api: impl FnMut(&Received) -> Reply + Send + 'static, size: u32) -> Simulation {
    let simulation = Simulation::new(1);
    simulation
        .test(&documents::of(operations), &simulation.serve(api).url(), &format!("--disposable {}", requests(size)))
        .exits(1);
    simulation
}

fn replayed(simulation: &Simulation, api: impl FnMut(&Received) -> Reply + Send + 'static, code: i32) -> String {
    simulation
        .run(&format!("replay ./restest-out --disposable --url {}", simulation.serve(api).url()))
        .exits(code)
        .stdout
}

#[test]
fn a_fault_of_overlapping_requests_is_replayed_with_several_at_once() {
    const WORK: Duration = Duration::from_millis(300);
    let locking = || {
        let mut busy_until = Duration::ZERO;
        move |request: &Received| {
            if request.at < busy_until {
                return Reply::text(500, "the database is locked").after(WORK / 10);
            }
            busy_until = request.at + WORK;
            Reply::status(200).after(WORK)
        }
    };
    // What only the run's load brings about is a warning.
    let (simulation, options) = (Simulation::new(1), format!("--set checks.failOnWarnings=true {}", requests(60)));
    let document = documents::of(&["POST /a", "POST /b", "POST /c"]);
    simulation.test(&document, &simulation.serve(locking()).url(), &format!("--disposable {options}")).exits(1);
    let said = replayed(&simulation, locking(), 1);
    assert!(said.contains("several requests at once") && said.contains(" 0 fixed, 0 could not tell"), "{said}");
}

#[test]
fn a_request_that_once_worked_proves_no_fix_by_working() {
    let spoilable = || {
        let mut is_spoiled = false;
        move |request: &Received| {
            is_spoiled |= request.number > 30 && request.path == "/settings";
            Reply::status(if is_spoiled && request.path == "/health" { 500 } else { 200 })
        }
    };
    let simulation = tested(&["GET /health", "POST /settings"], spoilable(), 300);
    assert!(replayed(&simulation, spoilable(), 3).contains("needs state that no step sets up"));
}

#[test]
fn a_bare_request_on_a_new_thing_that_once_worked_proves_no_fix_either() {
    let spoilable = || {
        let mut is_spoiled = false;
        move |request: &Received| {
            is_spoiled |= request.number > 60 && request.path == "/settings";
            match request.line().as_str() {
                "POST /crates" => Reply::json(201, &json!({"id": 5_000_000 + request.number})),
                line if line.starts_with("DELETE /crates/500") => Reply::status(if is_spoiled { 500 } else { 204 }),
                "POST /settings" => Reply::status(200),
                _ => Reply::status(404),
            }
        }
    };
    let simulation = tested(&["POST /crates", "DELETE /crates/{id}", "POST /settings"], spoilable(), 600);
    assert!(replayed(&simulation, spoilable(), 3).contains(" 0 fixed"));
}

#[test]
fn a_problem_that_changes_what_the_server_came_with_is_played_last() {
    let api = |request: &Received| match request.line().as_str() {
        "GET /modes" => Reply::json(200, &json!([{"id": 5_000_000}])),
        "POST /modes/5000000" | "PUT /rest" => Reply::status(500),
        _ => Reply::status(404),
    };
    let said = replayed(&tested(&["GET /modes", "POST /modes/{id}", "PUT /rest"], api, 200), api, 1);
    assert!(said.find("PUT /rest").unwrap() < said.find("POST /modes/{id}").unwrap(), "{said}");
}

/// A box that was sealed cannot be read.
fn boxes() -> impl FnMut(&Received) -> Reply + Send {
    let (mut made, mut sealed) = (BTreeSet::new(), BTreeSet::new());
    move |request: &Received| {
        let id = request.path.split('/').nth(2).and_then(|id| id.parse::<u64>().ok()).filter(|id| made.contains(id));
        match (request.method.as_str(), id) {
            ("POST", _) if request.path == "/boxes" => {
                made.insert(5_000_000 + request.number);
                Reply::json(201, &json!({"id": made.last()}))
            }
            ("POST", Some(id)) => Reply::status(if sealed.insert(id) { 200 } else { 204 }),
            (_, Some(id)) => Reply::status(if sealed.contains(&id) { 500 } else { 200 }),
            _ => Reply::status(404),
        }
    }
}

#[test]
fn a_fault_in_a_thing_that_another_request_changed_gets_that_request_as_a_step() {
    let simulation = tested(&["POST /boxes", "POST /boxes/{id}/seal", "GET /boxes/{id}"], boxes(), 700);
    let steps = simulation.report()["problems"][0]["steps"].clone();
    let operations: Vec<_> = steps.as_array().unwrap().iter().map(|step| &step["testCase"]["operation"]).collect();
    assert_eq!(operations, ["POST /boxes", "POST /boxes/{id}/seal", "GET /boxes/{id}"]);
    assert!(replayed(&simulation, boxes(), 1).contains("1 still there"));
}

#[test]
fn a_problem_that_the_run_had_no_time_to_confirm_is_never_called_fixed() {
    let simulation = tested(&["GET /a"], |_| Reply::status(500), 3);
    let said = replayed(&simulation, |_| Reply::status(200), 3);
    assert!(said.contains("the run had not confirmed"), "{said}");
}

#[test]
fn an_empty_list_proves_nothing_about_its_items() {
    let simulation = Simulation::new(1);
    let listing = |pets| move |_: &Received| Reply::json(200, &pets);
    let options = format!("--only listPets --set mutation.violations=false {}", requests(200));
    simulation.test(documents::PETS, &simulation.serve(listing(json!([{"id": 1}]))).url(), &options).exits(0);
    assert!(replayed(&simulation, listing(json!([])), 3).contains("nothing in the list"));
    assert!(replayed(&simulation, listing(json!([{"id": 1, "name": "Rex"}])), 0).contains("1 fixed"));
}

#[test]
fn a_crash_that_needs_any_thing_in_its_collection_is_replayed_with_one() {
    let hooks = || {
        let mut has_one = false;
        move |request: &Received| match request.line().as_str() {
            line if line.starts_with("POST ") => {
                has_one |= line == "POST /site/hooks";
                Reply::json(201, &json!({"id": 5_000_000 + request.number}))
            }
            line => match line.strip_prefix("DELETE /site/hooks/") {
                Some(id) if has_one && id.contains('.') => Reply::text(500, "a deletion needs a condition"),
                Some(id) if id.starts_with("500") => Reply::status(204),
                _ => Reply::status(404),
            },
        }
    };
    let makers = ["a", "b", "c", "d", "site"].map(|owner| format!("POST /{owner}/hooks"));
    let operations: Vec<_> = makers.iter().map(String::as_str).chain(["DELETE /site/hooks/{id}"]).collect();
    let said = replayed(&tested(&operations, hooks(), 1500), hooks(), 1);
    assert!(said.contains("after the run's earlier writes") && said.contains(" 0 fixed"), "{said}");
}

#[test]
fn an_answer_that_load_causes_elsewhere_proves_no_fix_by_its_absence() {
    const WORK: Duration = Duration::from_millis(300);
    let mut busy_until = Duration::ZERO;
    let busy = move |request: &Received| {
        if request.method == "GET" {
            return Reply::status(200).after(WORK / 10);
        }
        if request.at < busy_until || request.path == "/c" {
            return Reply::text(503, "Service Unavailable").after(WORK / 10);
        }
        busy_until = request.at + WORK;
        Reply::status(200).after(WORK)
    };
    let simulation = tested(&["POST /a", "POST /b", "POST /c", "GET /d"], busy, 200);
    let said = replayed(&simulation, |_| Reply::status(200), 3);
    let of_c = said.lines().find(|line| line.contains("POST /c")).unwrap();
    assert!(of_c.starts_with("could not tell") && of_c.contains("in other operations"), "{said}");
}
