use restest_fixtures::{Process, documents};

use crate::{SECRET, answering, assert_holds, scratch, sized, words};

#[test]
fn the_version_has_two_lines_however_it_is_asked_for() {
    for line in ["version", "-V", "--version", "run -V", "merge --version"] {
        let stdout = scratch().run(&words(line)).exits(0).stdout;
        let [first, second] = stdout.lines().collect::<Vec<_>>()[..] else { panic!("{stdout}") };
        assert_eq!(first, concat!("restest ", env!("CARGO_PKG_VERSION")));
        assert!(second.starts_with("rustc ") && second.ends_with(std::env::consts::ARCH), "{second}");
    }
}

#[test]
fn help_goes_to_stdout_without_colour() {
    for (line, expected) in
        [("help", "completions"), ("-h", "merge"), ("help run", "Exit codes"), ("run --help", "NO_COLOR")]
    {
        let stdout = scratch().run(&words(line)).exits(0).stdout;
        assert_holds(&stdout, expected);
        assert!(!stdout.contains('\x1b'));
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert_holds(&scratch().run(&["completions", shell]).exits(0).stdout, "print-campaign");
    }
}

#[test]
fn a_mistake_is_2_and_its_complaint_repeats_no_secret() {
    let cases = [
        ("", "name a command"),
        ("SECRET", "no such command"),
        ("merg", "did you mean merge"),
        ("run", "<SPEC>"),
        ("run a SECRET", "1 word was"),
        ("run a --auth Bearer SECRET SECRET", "2 words were"),
        ("version SECRET", "1 word was"),
        ("help SECRET", "no such command"),
        ("run a --header X:SECRET", "--auth header:"),
        ("run a --fuzzing 10", "no option --fuzzing"),
        ("run a --token=SECRET", "no option --token"),
        ("run a --token:SECRET", "no option --token"),
        ("run a -pSECRET", "no option -p"),
        ("run a --bugdet 1s", "did you mean --budget"),
        ("run a --authSECRET", "starts with --auth"),
        ("run a --AuthSECRET", "starts with --auth"),
        ("run a --auth-fileSECRET", "starts with --auth"),
        ("run a --url --auth:SECRET", "starts with --auth"),
        ("run a --auth", "needs a value"),
        ("run a --auth --store", "needs a value"),
        ("run a --store=SECRET", "takes no value"),
        ("run a --budget SECRET", "must be a duration"),
        ("run a --budget 0", "above 0"),
        ("run a --budget -5s", "negative"),
        ("run a --seed SECRET", "--seed"),
        ("run a --seed 9223372036854775808", "--seed"),
        ("run a --shard 4/4", "below the second"),
        ("run a --shard SECRET", "--shard"),
        ("run a --url SECRET --url SECRET", "only once"),
        ("run a --set SECRET", "group.key=value"),
        ("run a --set report.html=SECRET", "true or false"),
        ("run a --set report.htm=SECRET", "report.html"),
        ("completions SECRET", "one of bash"),
        ("run --print-campaign --campaign a", "does not go with"),
        ("run --print-campaign --print-settings", "does not go with"),
    ];
    let scratch = scratch();
    for (line, expected) in cases {
        let finished = scratch.run(&words(&line.replace("SECRET", SECRET))).exits(2);
        assert_holds(&finished.stderr, expected);
        assert!(finished.stdout.is_empty() && !finished.stderr.contains("3cr3t"), "{line}: {}", finished.output());
    }
    assert_eq!(scratch.files_in("."), [""; 0]);
}

#[test]
fn two_dashes_end_the_look_out_for_glued_keys() {
    assert_holds(&scratch().run(&words("run -- --authors.yaml")).exits(3).stderr, "--authors.yaml");
}

#[test]
fn a_complaint_cannot_steer_the_terminal() {
    assert_holds(&scratch().run(&["run", "a\x1b[2J.yaml"]).exits(3).stderr, "a\\u001b[2J.yaml");
}

#[test]
fn the_printing_options_need_no_document_and_read_no_key() {
    for option in ["--print-settings", "--print-campaign"] {
        let mut command = scratch().command(&["run", option, "--auth", "x", "--auth-file", "absent"]);
        let finished = Process::spawn(command.current_dir("/").env("RESTEST_AUTH", SECRET)).wait().exits(0);
        assert!(finished.stderr.is_empty() && !finished.stdout.contains(SECRET));
    }
}

#[test]
fn the_seed_the_budget_and_the_shard_reach_the_report() {
    let (scratch, api) = (scratch(), answering(200));
    let document = documents::of(&["GET /a", "GET /b", "GET /c"]);
    let options = format!("--seed -9223372036854775808 --budget PT90S --shard 1/2 {}", sized(10));
    assert_holds(&scratch.test(&document, &api.url(), &options).exits(0).stdout, "-9223372036854775808");
    let report = scratch.report();
    assert_eq!((&report["run"]["seed"], &report["timeline"]["budget"]), (&i64::MIN.into(), &"PT1M30S".into()));
    assert!(api.received().iter().all(|request| request.path == "/b"));
}

#[test]
fn a_key_may_start_with_a_dash_and_is_masked_in_the_log() {
    let (scratch, api) = (scratch(), answering(200));
    let document = r#"{"openapi": "3.0.3", "security": [{"key": []}], "paths": {"/a": {"get": {}}},
        "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "query", "name": "key"}}}}"#;
    let line = format!("run api.json --url {} --auth -{SECRET} {}", api.url(), sized(3));
    let finished =
        Process::spawn(scratch.write("api.json", document).command(&words(&line)).env("RUST_LOG", "trace")).wait();
    assert_eq!(api.received()[0].parameter("key"), Some(format!("-{SECRET}")));
    assert_holds(&finished.stderr, "TRACE");
    assert!(!finished.output().contains(SECRET) && !finished.stdout.contains("TRACE"));
}
