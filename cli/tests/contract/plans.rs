use std::collections::BTreeSet;

use restest_fixtures::{Received, Reply, Server, documents};

use crate::docs::example;
use crate::{answering, assert_holds, scratch, sized, words};

fn sent_under(plan: &str, options: &str) -> (Vec<Received>, serde_json::Value) {
    let (scratch, api) = (scratch(), Server::start(documents::pets()));
    scratch
        .write("plan.yaml", plan)
        .test(documents::PETS, &api.url(), &format!("--campaign plan.yaml {options}"))
        .exits(0);
    (api.received(), scratch.report())
}

#[test]
fn the_printed_plan_can_be_handed_back() {
    let printed = scratch().run(&words("run --print-campaign")).exits(0).stdout;
    let (sent, report) = sent_under(&printed, &sized(20));
    assert_eq!((sent.len(), &report["run"]["plan"]), (20, &"plan.yaml".into()));
}

#[test]
fn a_read_only_plan_never_causes_a_write() {
    // Faults to shrink, things that are missing, and a registration that the run could use.
    let api = Server::start(|request| match request.number % 3 {
        0 => Reply::status(500),
        1 => Reply::status(404),
        _ => Reply::json(200, &serde_json::json!([{"id": 1, "name": "Rex"}])),
    });
    let scratch = scratch();
    scratch.write("plan.yaml", example("read-only.yaml"));
    scratch
        .test(documents::PETS, &api.url(), &format!("--campaign plan.yaml --set schedule.cleanUp=true {}", sized(500)))
        .exits(1);
    assert_eq!(
        api.received().iter().map(|request| request.method.to_string()).collect::<BTreeSet<_>>(),
        ["GET".into()].into()
    );
    assert_eq!(scratch.report()["operations"][1]["state"], "leftAloneByThePlan");
}

#[test]
fn a_fixed_value_is_never_changed_and_a_cap_never_passed() {
    let (sent, _) = sent_under(&example("scope.yaml"), &sized(500));
    let of = |method: &'static str| sent.iter().filter(move |request| request.method == method);
    assert_eq!((of("POST").count(), of("DELETE").count()), (3, 0));
    assert!(of("PUT").count() > 10);
    for request in of("POST").chain(of("PUT")) {
        assert_eq!(request.json().map(|body| body["name"].clone()), Some("Rex".into()), "{:?}", request.body);
    }
}

#[test]
fn the_run_ends_when_every_operation_has_had_its_cap() {
    let (sent, _) = sent_under("version: 2\nmostRequests: {'*': 2}", "--budget 1h");
    assert_eq!(sent.len(), 10);
}

#[test]
fn only_and_except_narrow_the_plan() {
    let (sent, _) = sent_under(&example("read-only.yaml"), &format!("--only *Pet* --except getPet {}", sized(50)));
    assert!(sent.iter().all(|request| request.line() == "GET /pets") && !sent.is_empty());
}

#[test]
fn a_check_can_be_ignored_for_one_operation() {
    let (scratch, api) = (scratch(), answering(500));
    scratch.write("plan.yaml", "version: 2\nignoreChecks: {GET /a: [internalServerError]}");
    scratch.test(&documents::of(&["GET /a", "GET /b"]), &api.url(), &(sized(20) + " --campaign plan.yaml")).exits(1);
    let faults = scratch.report()["faultsByOperation"].as_array().unwrap().clone();
    assert_eq!(faults.iter().map(|fault| &fault["operation"]).collect::<Vec<_>>(), ["GET /b"]);
}

#[test]
fn a_plan_that_cannot_be_accepted_is_2_and_nothing_is_sent() {
    let (scratch, api) = (scratch(), answering(200));
    scratch.write("typo.yaml", "version: 2\noperations:\n  metods: [GET]").write("old.yaml", "version: 1");
    let cases = [
        ("--campaign absent.yaml", "absent.yaml cannot be read"),
        ("--campaign typo.yaml", "line 3"),
        ("--campaign old.yaml", "version 2"),
        ("--only getPets", "the nearest is `getPet`"),
        ("--except *", "leave no operation"),
    ];
    for (options, expected) in cases {
        assert_holds(&scratch.test(documents::PETS, &api.url(), options).exits(2).stderr, expected);
    }
    assert_eq!((api.count(), scratch.path("restest-out").exists()), (0, false));
}

#[test]
fn the_documented_files_give_the_identical_series_whatever_the_api_answers() {
    let series = |api: Server, seed: u8| {
        let scratch = scratch();
        scratch.write("p.yaml", example("repeatable-plan.yaml")).write("s.yaml", example("repeatable-settings.yaml"));
        scratch.test(documents::PETS, &api.url(), &format!("--seed {seed} --campaign p.yaml --settings s.yaml"));
        api.received().into_iter().map(|request| (request.line(), request.query, request.body)).collect::<Vec<_>>()
    };
    let erratic =
        |request: &Received| Reply::text([200, 404, 500, 429, 400][request.number as usize % 5], "name is taken");
    let first = series(Server::start(documents::pets()), 7);
    assert_eq!(first.len(), 200);
    assert_eq!(first, series(Server::start(erratic), 7));
    assert_ne!(first, series(Server::start(documents::pets()), 8));
}

#[test]
fn a_redirect_does_not_lead_to_an_operation_that_is_left_alone() {
    let api = Server::start(|request| match request.path.as_str() {
        "/v1/a" => Reply::status(307).header("location", "/v1/b"),
        _ => Reply::status(307).header("location", "/v1/erase/7/"),
    });
    let options = sized(1) + " --disposable --only */a --set engine.followRedirects=true";
    let document = documents::of(&["POST /a", "POST /erase/{id}"]);
    scratch().test(&document, &(api.url() + "/v1"), &options).exits(3);
    assert_eq!(api.received().iter().map(Received::line).collect::<Vec<_>>(), ["POST /v1/a", "POST /v1/b"]);
}

#[test]
fn a_run_that_protects_data_follows_a_write_only_to_its_own_target() {
    for (status, location, followed) in [
        (307, "/people/1", None),
        (308, "/notes?replace=all", None),
        (307, "/notes/", Some("POST /notes/")),
        (303, "/people/1", Some("GET /people/1")),
    ] {
        let api = Server::start(move |request| match request.number {
            1 => Reply::status(status).header("location", location),
            _ => Reply::status(201),
        });
        scratch().test(
            &documents::of(&["POST /notes"]),
            &api.url(),
            &(sized(1) + " --set engine.followRedirects=true"),
        );
        let wanted: Vec<_> = ["POST /notes"].into_iter().chain(followed).collect();
        assert_eq!(api.received().iter().map(Received::line).collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn a_plan_may_name_a_lost_operation_and_a_method_of_the_documents_own() {
    let (scratch, api) = (scratch(), crate::answering(200));
    let document = "{openapi: 3.2.0, paths: {/a: {get: {}, additionalOperations: {PURGE: {operationId: purge}}}}}";
    scratch.write("plan.yaml", "{version: 2, operations: {methods: [purge], only: [purge, 'GET /a', retired]}}");
    let finished =
        scratch.test(document, &api.url(), &format!("--disposable --campaign plan.yaml {}", sized(3))).exits(0);
    assert_holds(&finished.output(), "`retired` in the plan's operations.only matches no operation");
    assert_eq!(api.received().iter().map(|request| request.line()).collect::<Vec<_>>(), ["PURGE /a"; 3]);
}
