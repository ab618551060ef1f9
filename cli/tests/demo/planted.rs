//! The demo's faults are found, and nothing else is.

use restest_fixtures::demo::{self, Mode, PLANTED};
use restest_simulation::{Simulation, requests};
use serde_json::Value;

use crate::{headline, problems};

fn report_on(mode: Mode, seed: u64, size: u32) -> Value {
    let (simulation, (key, timeout)) = (Simulation::new(seed), demo::READ_TIMEOUT);
    simulation.write("members.yaml", demo::auth_file());
    let api = simulation.serve(demo::api(mode).unwrap());
    // The whole run takes a few seconds on the virtual clock, so the wait for a store that lags is to scale.
    let options = format!(
        "--set checks.patience=200ms --disposable --auth-file ./members.yaml --set {key}={timeout} {}",
        requests(size)
    );
    simulation.test(demo::DOCUMENT, &api.url(), &options).exits(i32::from(mode == Mode::Planted));
    simulation.report()
}

fn finds_each_planted_fault_as_one_problem(seed: u64) {
    let report = report_on(Mode::Planted, seed, 13_000);
    let counts =
        PLANTED.iter().map(|fault| (fault.what, problems(&report).iter().filter(|problem| fault.is(problem)).count()));
    let not_once: Vec<_> = counts.filter(|(_, count)| *count != 1).collect();
    let unplanted = problems(&report).iter().filter(|problem| !PLANTED.iter().any(|fault| fault.is(problem)));
    assert_eq!((not_once, unplanted.map(headline).collect::<Vec<_>>()), (vec![], vec![]));
}

#[test]
fn each_planted_fault_is_one_problem_with_seed_1() {
    finds_each_planted_fault_as_one_problem(1);
}

#[test]
fn each_planted_fault_is_one_problem_with_seed_2() {
    finds_each_planted_fault_as_one_problem(2);
}

#[test]
fn the_fixed_api_gives_no_finding_and_every_operation_works() {
    let report = report_on(Mode::Fixed, 3, 3000);
    assert_eq!(problems(&report).iter().map(headline).collect::<Vec<_>>(), [""; 0]);
    assert_eq!((&report["totals"]["faults"], &report["verdict"]), (&0.into(), &"noErrorsFound".into()));
    for operation in report["operations"].as_array().unwrap() {
        assert!(operation["replies"]["byClass"]["2xx"].as_u64() > Some(0), "{operation}");
    }
}

#[test]
fn every_check_has_a_planted_fault() {
    // The user's own checks need hooks, which the demo does not have.
    for kind in restest_checks::kinds().filter(|kind| kind.check != restest_case::UserCheck::SWITCH) {
        let of_its_check = |code| restest_checks::kinds().any(|other| other.code == code && other.check == kind.check);
        assert!(PLANTED.iter().any(|fault| of_its_check(fault.code)), "{}", kind.check);
    }
}
