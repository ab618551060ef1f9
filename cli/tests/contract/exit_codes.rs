use restest_fixtures::{Reply, Server, documents};

use crate::{answering, assert_holds, scratch, sized, words};

#[track_caller]
fn ends(url: &str, options: &str, code: i32, verdict: &str) -> String {
    let scratch = scratch();
    let finished = scratch.test(documents::PETS, url, options).exits(code);
    assert_eq!(scratch.report()["verdict"], verdict);
    finished.stdout
}

#[test]
fn findings_decide_between_0_and_1() {
    let (faultless, failing, mut pets) = (Server::start(documents::pets()), answering(500), documents::pets());
    let undeclared = Server::start(move |it| if it.method == "GET" { Reply::status(418) } else { pets(it) });
    ends(&faultless.url(), &sized(200), 0, "noErrorsFound");
    ends(&failing.url(), &sized(20), 1, "errorsFound");
    ends(&undeclared.url(), &sized(200), 0, "noErrorsFound");
    ends(&undeclared.url(), &(sized(200) + " --set checks.failOnWarnings=true"), 1, "failedOnWarnings");
}

#[test]
fn too_little_reached_is_3_unless_errors_were_found() {
    let (absent, failing) = (answering(404), answering(500));
    let options = sized(20) + " --set checks.leastShareReached=0.5";
    assert_holds(&ends(&absent.url(), &options, 3, "tooLittleReached"), "--url");
    ends(&failing.url(), &options, 1, "errorsFound");
}

#[test]
fn a_refused_connection_ends_the_run_early_and_names_the_address() {
    let url = Server::vacant_url();
    assert_holds(&ends(&url, "--budget 1h", 3, "nothingAnswered"), &url);
}

#[test]
fn a_budget_that_loading_uses_up_tests_nothing() {
    let api = Server::start(|_| Reply::text(200, documents::PETS).after(std::time::Duration::from_millis(200)));
    let scratch = scratch();
    scratch.run(&words(&format!("run {} --budget 100ms", api.url()))).exits(3);
    assert_eq!((&scratch.report()["verdict"], api.count()), (&"nothingTested".into(), 1));
}

#[test]
fn a_refused_opening_lap_is_5() {
    let api = answering(401);
    assert_holds(&ends(&api.url(), "--budget 1h --auth header:X-Key=wrong-key", 5, "unauthorized"), "X-Key");
}

#[test]
fn the_run_lasts_until_its_deadline() {
    let (api, started) = (answering(200), std::time::Instant::now());
    scratch().test(&documents::of(&["GET /a"]), &api.url(), "--budget 1.5").exits(0);
    assert!(started.elapsed().as_millis() >= 1500);
}
