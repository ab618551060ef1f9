//! What a run prints.

use std::process::{Command, Stdio};

use restest_fixtures::Process;

use super::*;

#[test]
fn a_problem_is_printed_once_and_the_summary_fits_a_screen_and_ends_with_what_to_do() {
    let (scratch, api) = (scratch(), failing(&["/a"]));
    let printed = scratch.test(&document(), &api.url(), SMALL).exits(1).stdout;
    assert!(printed.lines().next().unwrap().contains(&api.url()), "{printed}");
    assert_eq!(printed.matches("curl ").count(), 1, "{printed}");

    let summary = &printed[printed.find("Errors found: 1 error").unwrap()..];
    assert!(summary.lines().count() <= 24, "{summary}");
    let (figures, next) = summary.split_once("Next").unwrap();
    assert!(figures.contains("2 of 3 answered 2xx") && figures.contains("report.json ("), "{figures}");
    let id = text(&scratch.report()["problems"][0]["id"]).to_owned();
    assert!(next.contains(&format!("restest explain restest-out {id}")) && next.contains("--store"), "{next}");
}

#[test]
fn a_terminal_gets_one_live_line_that_gives_way_to_problems_and_to_the_summary() {
    const ERASE: &str = "\r\x1b[K";
    let (scratch, api) = (scratch(), failing(&["/a"]));
    // util-linux's `script` gives the command a terminal.
    let mut terminal = Command::new("script");
    terminal.args(["-qec", r#"exec "$RESTEST" run api.yaml --url "$API" --budget 4s"#, "/dev/null"]);
    terminal.envs([
        ("RESTEST", env!("CARGO_BIN_EXE_restest")),
        ("API", &api.url()),
        ("NO_COLOR", "1"),
        ("TERM", "xterm"),
    ]);
    terminal.current_dir(scratch.write("api.yaml", document()).path(".")).stdin(Stdio::null());
    let shown = Process::spawn(&mut terminal).wait().exits(1).stdout;

    let last_live_line = shown.rsplit(ERASE).nth(1).unwrap();
    for part in ["█", " requests/s, 2/3 operations reached, 1 error, 0 warnings"] {
        assert!(last_live_line.contains(part), "{last_live_line:?}");
    }
    assert!(shown.contains("s left, "), "{shown:?}");
    let left_on_the_screen: String = shown.split("\r\n").filter_map(|line| line.rsplit(ERASE).next()).collect();
    assert!(!left_on_the_screen.contains("requests/s") && !left_on_the_screen.contains('\x1b'), "{shown:?}");
    assert!(left_on_the_screen.contains("curl ") && left_on_the_screen.contains("Errors found: 1 error"), "{shown:?}");
}

#[test]
fn problems_beyond_the_limit_are_counted() {
    let api = failing(&["/a", "/b", "/c"]);
    let more = format!("{SMALL} --set report.faultsShownOnTheConsole=1");
    let printed = scratch().test(&document(), &api.url(), &more).exits(1).stdout;
    assert_eq!(printed.matches("curl ").count(), 1, "{printed}");
    assert!(printed.contains("Not printed above: 2 problems"), "{printed}");
}

#[test]
fn a_run_without_one_2xx_names_the_likely_cause() {
    for (status, cause) in [(404, "the directory in the address"), (403, "the key")] {
        let api = Server::start(move |_| Reply::status(status));
        let printed = scratch().test(&document(), &api.url(), SMALL).exits(3).stdout;
        assert!(printed.contains("No operation ever answered 2xx") && printed.contains(cause), "{printed}");
    }
}

#[test]
fn no_control_character_of_the_api_or_the_document_is_printed() {
    let (scratch, api) = (scratch(), Server::start(|_| Reply::text(500, HOSTILE)));
    let mut document: Value = serde_json::from_str(&document()).unwrap();
    document["info"]["title"] = HOSTILE.into();
    document["paths"]["/a"]["get"]["operationId"] = HOSTILE.into();
    let mut printed = scratch.test(&document.to_string(), &api.url(), SMALL).exits(1).output();
    for problem in items(&scratch.report()["problems"]) {
        printed += &scratch.run(&["explain", "restest-out", text(&problem["id"])]).exits(0).stdout;
    }
    printed += &scratch.run(&["accept", "restest-out", "--baseline", "known.json"]).exits(0).stdout;
    assert!(printed.contains(r"\u{1b}[2J"), "{printed}");
    assert!(!printed.contains(|it: char| it.is_control() && it != '\n' || it == '\u{202e}'), "{printed:?}");
}

#[test]
fn a_closed_stdout_costs_neither_the_code_nor_the_report() {
    let (scratch, api) = (scratch(), failing(&["/a"]));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = scratch.write("api.yaml", document()).command(&["run", "api.yaml", "--url", &api.url()]);
    let status = command.args(SMALL.split_whitespace()).stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(1));
    assert_eq!(scratch.report()["verdict"], "errorsFound");
}
