use restest_fixtures::{Process, documents};

use crate::{answering, assert_holds, scratch, setting, sized, words};

#[test]
fn the_four_layers_reach_the_wire_and_the_report() {
    let (scratch, api) = (scratch(), answering(200));
    scratch.write("api.json", documents::of(&["GET /a"]));
    scratch.write("s.yaml", "\u{feff}engine:\r\n  maxConcurrency: 2\r\n  userAgent: filed\r\n");
    let line = format!("run api.json --url {} --settings s.yaml {}", api.url(), sized(2));
    let variables = [
        ("RESTEST_ENGINE_USER_AGENT", "007"),
        ("RESTEST_SCHEDULE_REQUESTS_BEFORE_STOPPING", "9"),
        ("RESTEST_SERVICE_PORT", "80"),
    ];
    let stdout = Process::spawn(scratch.command(&words(&line)).envs(variables)).wait().exits(0).stdout;
    assert_holds(&stdout, "engine.maxConcurrency");
    assert_eq!((api.received()[0].header("user-agent"), api.count()), (Some("007"), 2));
    let report = scratch.report();
    assert_eq!(report["run"]["settingsFile"], "s.yaml");
    assert_eq!(setting(&report, "engine.readTimeout"), "30s (default)");
    assert_eq!(setting(&report, "engine.maxConcurrency"), "2 (file)");
    assert_eq!(setting(&report, "engine.userAgent"), "007 (environment)");
    assert_eq!(setting(&report, "schedule.requestsBeforeStopping"), "2 (command line)");
    assert_eq!(setting(&report, "engine.initialConcurrency"), "2 (worked out)");
}

#[test]
fn printed_settings_can_be_handed_back() {
    let scratch = scratch();
    let first =
        scratch.run(&["run", "--print-settings", "--set", "engine.userAgent=a\n\"b\"\x1b\u{85}😀"]).exits(0).stdout;
    let second = scratch.write("s.yaml", &first).run(&words("run --print-settings --settings s.yaml")).exits(0).stdout;
    let values = |file: &str| {
        file.lines().map(|line| line.rsplit_once("  # ").map(|parts| parts.0.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(values(&first), values(&second));
    assert_holds(&second, "userAgent: \"a\\u000a\\\"b\\\"\\u001b\\u0085\\U0001f600\"  # file");
}

#[test]
fn a_refused_setting_is_2_before_any_request() {
    let (scratch, api) = (scratch(), answering(200));
    scratch.write("s.yaml", "engine: {readTimout: 1s}");
    let cases = [
        ("--settings absent.yaml", "absent.yaml cannot be read"),
        ("--settings s.yaml", "engine.readTimeout"),
        ("--set engine.maxConcurrency=0", "from 1 to"),
        ("--set engine.userAgent=a\x01", "engine.userAgent"),
    ];
    for (options, expected) in cases {
        assert_holds(&scratch.test(documents::PETS, &api.url(), options).exits(2).stderr, expected);
    }
    assert_eq!((api.count(), scratch.path("restest-out").exists()), (0, false));
}

#[test]
fn a_rate_that_is_named_while_off_is_mentioned() {
    let api = answering(200);
    let options = sized(3) + " --set engine.limitTheRate=false --set engine.mostRequestsPerMinute=1";
    assert_holds(&scratch().test(&documents::of(&["GET /a"]), &api.url(), &options).exits(0).stdout, "not limited");
}
