use restest_fixtures::Scratch;
use restest_fixtures::demo::{self, Mode};

#[test]
fn the_demos_problems_are_still_there_on_a_fresh_server_and_fixed_on_a_fixed_one() {
    let scratch = Scratch::new(env!("CARGO_BIN_EXE_restest"));
    scratch.write("members.yaml", demo::auth_file());
    let size = "--set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping=5000 --budget 5m";
    let options =
        format!("--seed 1 --auth-file members.yaml {size} --set {}={}", demo::READ_TIMEOUT.0, demo::READ_TIMEOUT.1);
    scratch.test(demo::DOCUMENT, &demo::start(Mode::Planted, 0).unwrap().url(), &options).exits(1);
    let found = scratch.report()["problems"].as_array().unwrap().len();
    assert!(found >= 20, "{found}");

    for (mode, code, right, wrong) in
        [(Mode::Planted, 1, "still there", "fixed"), (Mode::Fixed, 0, "fixed", "still there")]
    {
        let api = demo::start(mode, 0).unwrap();
        let replay = scratch.run(&["replay", "restest-out", "--url", &api.url(), "--auth-file", "members.yaml"]);
        let count = |verdict: &str| replay.stdout.lines().filter(|line| line.starts_with(verdict)).count();
        // Which things a run's requests meet depends on timing, and now and then it is one that no step makes.
        assert!(count(wrong) == 0 && count(right) * 10 >= found * 9, "{}", replay.output());
        replay.exits(code);
    }
}
