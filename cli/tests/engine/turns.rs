use std::time::Duration;

use restest_fixtures::{Process, Reply, Server, documents, wait_until};
use restest_simulation::Simulation;

use crate::{requests, scratch, total};

#[test]
fn a_known_size_is_exact() {
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    scratch.test(documents::PETS, &api.url(), &requests(333)).exits(0);
    let report = scratch.report();
    assert_eq!((api.count(), total(&report), report["engine"]["requestsSent"].as_u64()), (333, 333, Some(333)));
}

#[test]
fn a_run_ends_when_every_operation_has_had_its_most() {
    let (api, scratch) = (Server::start(|_| Reply::status(200)), scratch());
    scratch.write("plan.yaml", "version: 2\nmostRequests: {\"GET /a\": 3, \"GET /b\": 20}\n");
    scratch.test(&documents::of(&["GET /a", "GET /b"]), &api.url(), "--campaign plan.yaml --budget 1h").exits(0);
    assert_eq!(api.count(), 23);
}

#[test]
fn a_run_in_which_nothing_answers_stops_early_with_3() {
    let scratch = scratch();
    scratch.test(documents::PETS, &Server::vacant_url(), "--budget 1h").exits(3);
    assert_eq!(scratch.report()["verdict"], "nothingAnswered");
}

#[test]
fn an_operation_that_is_told_to_wait_rests_while_the_others_go_on() {
    let simulation = Simulation::new(1);
    let limited = |path: &str| path == "/limited";
    let api = simulation.serve(move |request| match limited(&request.path) {
        true => Reply::status(429).header("retry-after", "600"),
        false => Reply::status(200),
    });
    simulation.test(&documents::of(&["GET /limited", "GET /free"]), &api.url(), &requests(200)).exits(0);
    assert_eq!(api.received().iter().filter(|request| limited(&request.path)).count(), 1);
    let waits = &simulation.report()["toldToWait"];
    assert!(waits["operations"][0]["operation"] == "GET /limited" && waits["operations"][0]["stated"] == 1, "{waits}");
}

#[test]
fn the_whole_api_rests_when_two_operations_are_told_to() {
    let simulation = Simulation::new(1);
    let api = simulation.serve(|request| match request.number {
        1 | 2 => Reply::status(429).header("retry-after", "1"),
        _ => Reply::status(200),
    });
    simulation.test(&documents::of(&["GET /a", "GET /b", "POST /c"]), &api.url(), &requests(50)).exits(0);
    let received = api.received();
    assert!(received[2].at - received[1].at >= Duration::from_secs(1));
    assert_eq!(simulation.report()["toldToWait"]["wholeApi"]["times"], 1);
}

#[test]
fn an_operation_that_never_answers_does_not_hold_up_the_others() {
    let simulation = Simulation::new(1);
    let api = simulation.serve(|request| if request.path == "/silent" { Reply::never() } else { Reply::status(200) });
    let arguments = "--budget 3s --set engine.readTimeout=1m --set schedule.openingLapPatience=100ms";
    simulation.test(&documents::of(&["GET /silent", "GET /quick"]), &api.url(), arguments).exits(1);
    assert!(api.count() > 2000, "{}", api.count());
}

#[test]
fn the_log_says_why_requests_were_sent_and_held_back_and_why_the_run_stopped() {
    let api = Server::start(|request| match request.path.as_str() {
        "/limited" => Reply::status(429).header("retry-after", "600"),
        "/silent" => Reply::never(),
        _ => Reply::status(200),
    });
    let scratch = scratch();
    scratch.write("api.yaml", documents::of(&["GET /limited", "GET /silent", "GET /a", "GET /b"]));
    let options = "--set engine.readTimeout=1h --set schedule.interruptGrace=0 --budget 1h";
    let mut command = scratch.command(&["run", "api.yaml", "--url", &api.url()]);
    let run = Process::spawn(command.args(options.split(' ')).env("RUST_LOG", "restest=debug"));
    let expected = [
        r#"a turn is given turn=1 kind=OpeningLap operation="GET /"#,
        r#"rests, as the API asked operation="GET /limited" status=429 retry_after=Some(600s)"#,
        r#"stalled: far past its usual time operation="GET /silent""#,
        "the concurrency limit goes from",
    ];
    wait_until("the log", || expected.iter().all(|line| run.stderr().contains(line)));
    run.signal("TERM");
    assert!(run.wait().exits(143).stderr.contains("no more turns are given reason=Signal"));
}

#[test]
fn a_memory_with_no_room_still_tests() {
    for limit in ["mostValuesUnderOneName", "mostNames", "longestValueKept", "longestReplyRead", "asDeepAsAReplyIsRead"]
    {
        let simulation = restest_simulation::Simulation::new(1);
        let api = simulation.serve(restest_fixtures::documents::pets());
        let options = format!("--set memory.{limit}=0 {}", restest_simulation::requests(60));
        simulation.test(restest_fixtures::documents::PETS, &api.url(), &options).exits(0);
    }
}
