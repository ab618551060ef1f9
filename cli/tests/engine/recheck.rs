use restest_fixtures::{Reply, Scratch, Server, demo, documents};
use serde_json::{Value, json};

use crate::{STORE, query, requests, scratch, total};

fn problems(report: &Value) -> Vec<(String, u64)> {
    let problem = |problem: &Value| (problem["id"].to_string(), problem["count"].as_u64().unwrap());
    let mut problems: Vec<_> = report["problems"].as_array().unwrap().iter().map(problem).collect();
    problems.sort();
    problems
}

/// A stored run in which `listPets` answers 500 and the other replies are off their schema.
fn faulty_run(arguments: &str, code: i32) -> Scratch {
    let api =
        Server::start(|request| Reply::json(if request.line() == "GET /pets" { 500 } else { 200 }, &json!({"id": 1})));
    let scratch = scratch();
    scratch.write("plan.yaml", "version: 2\nignoreChecks: {listPets: [internalServerError]}\n");
    let only_reads = "--only listPets --only getPet --set mutation.violations=false";
    scratch
        .test(documents::PETS, &api.url(), &format!("{} --store {only_reads} {arguments}", requests(40)))
        .exits(code);
    scratch
}

#[test]
fn it_gives_the_counts_of_the_run_and_sends_nothing() {
    let (api, scratch) = (demo::start(demo::Mode::Planted, 0).unwrap(), scratch());
    scratch.write("auth.yaml", demo::auth_file());
    let arguments = format!("{} --store --auth-file auth.yaml --set engine.readTimeout=300ms", requests(800));
    scratch.test(demo::DOCUMENT, &api.url(), &arguments).exits(1);
    let sent = api.count();
    scratch.run(&["recheck", STORE, "--out", "again"]).exits(1);
    let (mut first, again) = (scratch.report(), scratch.json("again/report.json"));
    // The stored document lacks the original's lines, and only the generator knows what it left behind.
    for operation in first["operations"].as_array_mut().unwrap() {
        operation.as_object_mut().unwrap().retain(|key, _| key != "leftBehind" && key != "declaredAt");
    }
    assert!(problems(&first).len() > 3);
    assert_eq!((problems(&again), api.count()), (problems(&first), sent));
    for key in ["replies", "serverErrors", "operations", "notChecked", "faultsByCategory", "verdict"] {
        assert_eq!(again[key], first[key], "{key}");
    }
    assert_eq!(scratch.files_in("restest-out"), ["learned.json", "report.html", "report.json", "run.sqlite"]);
}

#[test]
fn the_stored_settings_and_plan_apply_below_new_settings() {
    faulty_run("--campaign plan.yaml", 0).run(&["recheck", STORE]).exits(0);
    let scratch = faulty_run("--set checks.internalServerError=false", 0);
    scratch.run(&["recheck", "restest-out"]).exits(0);
    scratch.run(&["recheck", STORE, "--set", "checks.internalServerError=true"]).exits(1);
    assert_eq!(scratch.files_in("."), ["api.yaml", "plan.yaml", "restest-out"]);
}

#[test]
fn another_document_gives_other_verdicts() {
    let scratch = faulty_run("", 1);
    assert!(scratch.report()["totals"]["warnings"].as_u64().unwrap() > 0);
    scratch.write("mended.yaml", documents::PETS.replace("[id, name]", "[id]").replace("listPets", "renamed"));
    let output = scratch.run(&["recheck", STORE, "mended.yaml", "--out", "again"]).exits(0).output();
    let again = scratch.json("again/report.json");
    assert!(again["totals"]["faults"] == 0 && total(&again) < 40 && output.contains("left out"), "{output}");
}

#[test]
fn what_is_no_store_gives_3_and_an_out_that_holds_it_gives_2() {
    let scratch = faulty_run("", 1);
    scratch.run(&["recheck", STORE, "--out", "restest-out"]).exits(2);
    query(&scratch, "PRAGMA user_version = 7").unwrap();
    scratch.write("empty", "");
    for (file, cause) in
        [(STORE, "version 7"), ("api.yaml", "not a database"), ("empty", "not a store"), ("gone", "No such file")]
    {
        let complaint = scratch.run(&["recheck", file, "--out", "again"]).exits(3).stderr;
        assert!(complaint.contains(file) && complaint.contains(cause), "{complaint}");
    }
    assert!(!scratch.path("again").exists());
}
