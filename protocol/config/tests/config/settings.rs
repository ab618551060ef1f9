use restest_config::{Layer, Plan, Settings};

fn of_file(text: &str) -> Result<Settings, String> {
    Layer::file("s.yaml", text).and_then(|layer| Settings::layered([layer])).map_err(|error| error.to_string())
}

fn row(settings: &Settings, key: &str) -> String {
    let row = settings.rows().into_iter().find(|row| row.key == key).unwrap();
    format!("{} ({})", row.text, row.source)
}

fn set(assignments: &str) -> Result<Settings, String> {
    let assignments: Vec<_> = assignments.split(' ').map(String::from).collect();
    Layer::assignments(&assignments).and_then(|layer| Settings::layered([layer])).map_err(|error| error.to_string())
}

#[test]
fn the_keys_of_restest_2_are_all_accepted() {
    let keys: Vec<_> = include_str!("restest-2-keys.txt").split_whitespace().collect();
    assert_eq!(keys.len(), 107);
    assert_eq!(keys.into_iter().filter(|key| !Settings::knows(key)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_default_is_within_its_range() {
    let pairs: Vec<_> = Settings::default().rows().into_iter().map(|row| (row.key, row.text)).collect();
    assert!(Settings::with(&pairs).unwrap().rows().iter().all(|row| !row.off_default));
}

#[test]
fn a_later_layer_wins_and_each_value_has_its_source() {
    let file = "engine:\n  maxConcurrency: 2\n  userAgent: filed\nreport.html: false\nmemory.mostNames: 5";
    let variables = [("RESTEST_ENGINE_USER_AGENT", "007"), ("RESTEST_MEMORY_MOST_NAMES", "6")];
    let layers = [
        Layer::file("s.yaml", file),
        Layer::environment(variables),
        Layer::assignments(&["memory.mostNames=7".into()]),
    ];
    let settings = Settings::layered(layers.map(Result::unwrap)).unwrap();
    assert_eq!(row(&settings, "engine.readTimeout"), "30s (default)");
    assert_eq!(row(&settings, "report.html"), "false (file)");
    assert_eq!(row(&settings, "engine.userAgent"), "007 (environment)");
    assert_eq!(row(&settings, "memory.mostNames"), "7 (command line)");
    assert_eq!(row(&settings, "engine.initialConcurrency"), "2 (worked out)");
    assert_eq!(settings.file.as_deref(), Some("s.yaml"));
}

#[test]
fn an_unknown_variable_is_refused_only_inside_a_group() {
    assert!(
        Layer::environment([("RESTEST_SERVICE_HOST", "x"), ("RESTEST_AUTH", "x"), ("RESTEST_ENGINE", "x")]).is_ok()
    );
    assert!(Layer::environment([("RESTEST_MEMORY_AS_DEEP_AS_A_REPLY_IS_READ", "3")]).is_ok());
    let refusal = Layer::environment([("RESTEST_ENGINE_MAXCONCURRENCY", "2")]).unwrap_err().to_string();
    assert!(refusal.ends_with("the nearest is RESTEST_ENGINE_MAX_CONCURRENCY"), "{refusal}");
}

#[test]
fn defaults_are_worked_out_from_what_is_named() {
    let cases = [
        ("engine.minConcurrency=8", "engine.initialConcurrency", "8 (worked out)"),
        ("engine.maxConcurrency=8", "engine.initialConcurrency", "4 (default)"),
        ("engine.writeTimeout=2m", "engine.callTimeout", "4m (worked out)"),
        ("engine.readTimeout=1s", "engine.callTimeout", "20s (worked out)"),
        ("engine.readTimeout=500h", "engine.callTimeout", "576h (worked out)"),
        ("engine.callTimeout=15s", "engine.readTimeout", "15s (worked out)"),
        ("engine.callTimeout=15s", "engine.connectTimeout", "10s (default)"),
        ("engine.mostRequestsPerMinute=600", "engine.limitTheRate", "true (worked out)"),
        ("engine.mostRequestsPerMinute=6 engine.limitTheRate=false", "engine.limitTheRate", "false (command line)"),
    ];
    for (assignments, key, expected) in cases {
        assert_eq!(row(&set(assignments).unwrap(), key), expected, "{assignments}");
    }
}

#[test]
fn a_refusal_names_the_key_and_the_range() {
    let cases = [
        ("engine.maxConcurency=2", "the nearest is engine.maxConcurrency"),
        ("schedule.readTimeout=2", "the nearest is engine.readTimeout"),
        ("engine.maxConcurrency", "--set needs group.key=value"),
        ("engine.maxConcurrency=many", "must be a whole number"),
        ("engine.maxConcurrency=0", "must be from 1 to 10000"),
        ("report.html=maybe", "must be true or false"),
        ("report.timelineIntervals=10001", "must be from 1 to 10000"),
        ("engine.slowdownFactor=1", "must be above 1"),
        ("generation.lowestNumber=1e400", "must be a finite number"),
        ("generation.roomAboveIt=1e999999999", "must be a finite number"),
        ("generation.optionalBodyChance=NaN", "must be a finite number"),
        ("generation.hardNestingDepth=100000", "must be from 1 to"),
        ("engine.readTimeout=577h", "must be from 1ms to 576h"),
        ("engine.readTimeout=0.5ms", "whole number of milliseconds"),
        ("engine.mostRequestsPerMinute=0", "must be from 1 to"),
        ("schedule.firstGuessedWait=0", "must be at least 1ms"),
        ("schedule.interruptWritingGrace=0", "must be at least 1ms"),
        ("schedule.interruptLookingGrace=0", "must be at least 1ms"),
        (
            "schedule.longestGuessedWait=5ms",
            "schedule.firstGuessedWait (1s) must be at most schedule.longestGuessedWait (5ms)",
        ),
        ("engine.minConcurrency=17", "engine.minConcurrency (17) must be at most engine.maxConcurrency (16)"),
        ("engine.initialConcurrency=17", "engine.initialConcurrency (17) must be at most engine.maxConcurrency (16)"),
        (
            "engine.callTimeout=5s engine.readTimeout=6s",
            "engine.readTimeout (6s) must be at most engine.callTimeout (5s)",
        ),
    ];
    for (assignments, expected) in cases {
        let refusal = set(assignments).unwrap_err();
        assert!(refusal.contains(expected), "{assignments}: {refusal}");
    }
    assert!(set("schedule.interruptGrace=0").is_ok());
}

#[test]
fn a_file_keeps_the_spelling_of_its_values() {
    for spelling in ["1.10", "007", "True", "0x1F", "NO", "123456789012345678901234567890"] {
        assert_eq!(of_file(&format!("engine: {{userAgent: {spelling}}}")).unwrap().engine.user_agent, spelling);
    }
    let settings = of_file("engine:\nreport:\n  maskFields: [pin, 12]\nengine.proxy: null\n").unwrap();
    assert_eq!((settings.report.mask_fields, settings.engine.proxy), (vec!["pin".into(), "12".into()], None));
    let json =
        of_file(r#"{"engine": {"userAgent": "\\ud83d\ud83d\ude00\u00e9\u00e9\/", "maxConcurrency": 2.0}}"#).unwrap();
    assert_eq!((json.engine.user_agent.as_str(), json.engine.max_concurrency), ("\\ud83d😀éé/", 2));
    for empty in ["", "\n# nothing\n", "---\n", "{}"] {
        assert_eq!(of_file(empty).unwrap().engine, Settings::default().engine);
    }
}

#[test]
fn a_doubtful_file_is_refused() {
    let bomb =
        (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |file, n| format!("{file}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let cases = [
        ("report:\n  html: true\n  html: false", "`html` is repeated at line 3"),
        ("report.html: true\nreport: {html: false}", "report.html is named twice"),
        ("report:\n  html:", "must be true or false"),
        ("report: {html: [true]}", "must be a single value"),
        ("- report", "must hold groups"),
        ("report: {", "line"),
        ("report:\n\thtml: true", "not tabs"),
        ("report:\u{a0}true\nengine:\n", "no-break spaces"),
        (&bomb, "cannot be used"),
        (&"[".repeat(200_000), "nested more than"),
    ];
    for (file, expected) in cases {
        let refusal = of_file(file).unwrap_err();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn a_proxy_password_is_in_no_row() {
    let settings = set("engine.proxy=http://me:p@ss@proxy.test:3128").unwrap();
    assert_eq!(row(&settings, "engine.proxy"), "http://REDACTED-AUTH@proxy.test:3128 (command line)");
}

#[test]
fn a_plan_that_uses_no_reply_turns_off_the_unnamed_switches_that_do() {
    let plan = "version: 2\nstrategies: [{name: all, share: 100, kind: nominal, sources: [source: random]}]";
    let plan = Plan::read("p.yaml", plan).unwrap();
    let settings = set("schedule.waitWhenToldTo=false").unwrap();
    assert_eq!(row(&settings.clone().under(&Plan::default()), "memory.dependencyGraph"), "true (default)");
    assert!(!settings.repeats_exactly(&plan));
    let settings = settings.under(&plan);
    assert_eq!(row(&settings, "memory.dependencyGraph"), "false (worked out)");
    assert!(settings.repeats_exactly(&plan));
    let named = set("schedule.waitWhenToldTo=false report.shrink=true").unwrap().under(&plan);
    assert!(named.report.shrink && !named.repeats_exactly(&plan));
}
