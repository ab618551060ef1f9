use std::thread;

use restest_fixtures::documents;

use crate::{answering, assert_holds, scratch, sized, words};

#[test]
fn two_runs_in_one_process_do_not_disturb_each_other() {
    let run = |status: u16, requests: u32| {
        let (scratch, api) = (scratch(), answering(status));
        let [spec, out] = ["api.json", "out"].map(|name| scratch.path(name).display().to_string());
        scratch.write("api.json", documents::of(&["GET /a"]));
        let options = format!("--url {} --store --auth header:X-Key=key-{status} {}", api.url(), sized(requests));
        let outcome = restest::run([spec.as_str(), "--out", &out].into_iter().chain(words(&options)));
        assert_eq!(outcome.report.as_ref(), Ok(&scratch.json("out/report.json")));
        assert!(api.received().iter().all(|request| request.header("x-key") == Some(&format!("key-{status}"))));
        (outcome.exit_code, api.count())
    };
    thread::scope(|scope| {
        let (passing, failing) = (scope.spawn(|| run(200, 300)), scope.spawn(|| run(500, 200)));
        assert_eq!((passing.join().unwrap(), failing.join().unwrap()), ((0, 300), (1, 200)));
    });
}

#[tokio::test]
async fn a_refusal_comes_back_as_a_sentence_even_inside_a_runtime() {
    let api = answering(404);
    let outcome = restest::run([api.url()]);
    assert_eq!(outcome.exit_code, 3);
    assert_holds(&outcome.report.unwrap_err(), "404");
    assert_eq!(restest::run(["--print-settings"]).exit_code, 2);
}
