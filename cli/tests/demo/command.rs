//! The command's own options.

use restest_fixtures::{Reply, Server, wait_until};

use crate::scratch;

#[test]
fn it_exits_with_0_whatever_it_finds_and_prints_no_key() {
    let scratch = scratch();
    let finished = scratch
        .run(&["demo", "--only", "importCatalogue", "--budget", "80s", "--set", "schedule.stopAfterRequests=true"])
        .exits(0);
    assert_eq!(scratch.report()["verdict"], "errorsFound");
    assert!(!finished.output().contains("demo-key"));
}

#[test]
fn the_line_that_serve_prints_tests_the_api() {
    let scratch = scratch();
    let server = scratch.spawn(&["demo", "--serve", "--fixed"]);
    wait_until("the command line", || server.stdout().contains("--budget 10s"));
    let printed = server.stdout();
    let words = printed.lines().last().unwrap().split_whitespace().skip(1);
    scratch
        .run(&words.chain(["--only", "getStatistics", "--set", "schedule.stopAfterRequests=true"]).collect::<Vec<_>>())
        .exits(0);
    assert!(scratch.report()["replies"]["byClass"]["2xx"].as_u64() > Some(0));
    server.signal("TERM");
    server.wait().exits(143);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let other = Server::start(|_| Reply::status(204));
    let port = other.port().to_string();
    let finished = scratch().run(&["demo", "--serve", "--port", &port]).exits(3);
    assert!(finished.stderr.contains(&format!("port {port}")), "{}", finished.stderr);
}

#[test]
fn the_gate_finds_each_breaking_change_and_nothing_else() {
    let scratch = scratch();
    let size = ["--set", "schedule.stopAfterRequests=true", "--set", "schedule.requestsBeforeStopping=2500"];
    // The requests would be used up while a proof's last round waits.
    let gate = ["demo", "--gate", "--seed", "1", "--budget", "100s", "--set", "checks.patience=50ms"];
    scratch.run(&[&gate[..], &size[..]].concat()).exits(0);
    let report = scratch.report();
    let errors = report["problems"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    let mut found: Vec<_> = errors.map(|it| it["signature"].as_str().unwrap()).collect();
    let mut changes = restest_fixtures::demo::BREAKING_CHANGES;
    found.sort_unstable();
    changes.sort_unstable();
    assert_eq!(found, changes);
}
