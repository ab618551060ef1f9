use restest_fixtures::{Record, Reply, Server, documents, wait_until};
use restest_simulation::Simulation;

use crate::{requests, scratch};

const PATIENCE: &str = "--budget 1h --set schedule.outagePatience=500ms";

fn three_reads() -> String {
    documents::of(&["GET /a", "GET /b", "GET /c"])
}

#[test]
fn an_api_that_stays_away_ends_the_run_with_5_and_no_fault() {
    let (api, scratch) = (Server::start(|_| Reply::status(200)), scratch());
    let run = scratch.start_testing(&three_reads(), &api.url(), PATIENCE);
    wait_until("requests", || api.count() > 100);
    drop(api);
    run.wait().exits(5);
    let report = scratch.report();
    assert!(report["verdict"] == "stoppedAnswering" && report["totals"]["faults"] == 0, "{}", report["totals"]);
}

#[test]
fn a_run_resumes_when_the_api_returns() {
    let (api, scratch) = (Server::start(|_| Reply::status(200)), scratch());
    let run = scratch.start_testing(&three_reads(), &api.url(), "--budget 1h --set schedule.outagePatience=1h");
    wait_until("requests", || api.count() > 100);
    let port = api.port();
    drop(api);
    wait_until("the pause", || run.stdout().contains("stopped answering"));
    let api = Server::listen(port, Record::CountOnly, |_| Reply::status(200)).unwrap();
    wait_until("more requests", || api.count() > 100);
    run.signal("TERM");
    run.wait().exits(143);
    let report = scratch.report();
    assert_eq!((report["outages"].as_array().unwrap().len(), report["totals"]["faults"].as_u64()), (1, Some(0)));
}

#[test]
fn gateway_errors_everywhere_are_one_outage() {
    let simulation = Simulation::new(1);
    let mut fell = None;
    let api = simulation.serve(move |request| {
        let away = request.number > 100 && (request.at - *fell.get_or_insert(request.at)).as_millis() < 1000;
        Reply::status(if away { 502 } else { 200 })
    });
    simulation.test(&three_reads(), &api.url(), &requests(600)).exits(0);
    let report = simulation.report();
    assert_eq!((report["outages"].as_array().unwrap().len(), report["totals"]["faults"].as_u64()), (1, Some(0)));
    assert!(report["replies"]["byClass"]["5xx"].as_u64().unwrap() < 100);
}

#[test]
fn one_operation_that_answers_502_is_a_fault() {
    let simulation = Simulation::new(1);
    let api = simulation.serve(|request| Reply::status(if request.path == "/b" { 502 } else { 200 }));
    simulation.test(&three_reads(), &api.url(), &requests(300)).exits(1);
    assert_eq!(simulation.report()["outages"].as_array().unwrap().len(), 0);
}

#[test]
fn a_lock_out_ends_the_run_with_5_and_names_the_request_before_it() {
    let simulation = Simulation::new(1);
    let mut revoked = false;
    let api = simulation.serve(move |request| {
        let status = if revoked { 401 } else { 200 };
        revoked |= request.number > 50 && request.path == "/revoke";
        Reply::status(status)
    });
    let document = documents::of(&["GET /a", "GET /b", "POST /revoke"]);
    simulation.test(&document, &api.url(), &format!("{PATIENCE} --disposable --auth header:X-Key=sesame")).exits(5);
    let report = simulation.report();
    assert_eq!(report["verdict"], "lockedOut");
    assert!(report["outages"].to_string().contains("/revoke"), "{}", report["outages"]);
}
