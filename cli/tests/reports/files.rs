//! How files come to be in the output directory.

use std::fs;

use restest_fixtures::wait_until;
use serde_json::json;

use super::*;

const CHECKPOINTING: &str = "--budget 60s --set report.checkpointEvery=100ms";

#[test]
fn a_checkpoint_outlives_a_hard_kill_and_the_other_commands_read_it() {
    let (scratch, api) = (scratch(), failing(&["/a"]));
    let run = scratch.start_testing(&document(), &api.url(), CHECKPOINTING);
    let checkpoint = scratch.path("restest-out/checkpoint.json");
    wait_until("a checkpoint with a problem", || fs::read_to_string(&checkpoint).is_ok_and(|it| it.contains("kindId")));
    run.signal("KILL");
    run.wait();

    let saved = scratch.json("restest-out/checkpoint.json");
    schema::assert_valid(&saved);
    assert_eq!((&saved["cutShort"], &saved["verdict"]), (&json!(true), &json!("stopped")));
    scratch.run(&["explain", "restest-out", text(&saved["problems"][0]["id"])]).exits(0);
    assert!(scratch.run(&["merge", "restest-out", "--out", "all"]).exits(1).stdout.contains("was cut short"));
    assert!(scratch.run(&["replay", "restest-out"]).exits(1).stdout.contains("1 still there"));
}

#[test]
fn a_long_drain_saves_a_checkpoint_that_holds_what_was_found() {
    let api = Server::start(|request| if request.path == "/a" { Reply::status(500) } else { Reply::never() });
    let scratch = scratch();
    let waiting = "--budget 3s --set engine.readTimeout=10m --set report.checkpointEvery=10m";
    let _run = scratch.start_testing(&documents::of(&["GET /a", "GET /b"]), &api.url(), waiting);
    wait_until("a checkpoint", || scratch.path("restest-out/checkpoint.json").exists());
    assert_eq!(scratch.json("restest-out/checkpoint.json")["problems"][0]["operation"], "GET /a");
}

#[test]
fn the_report_takes_the_place_of_the_checkpoint() {
    let (scratch, api) = (scratch(), failing(&[]));
    let run = scratch.start_testing(&document(), &api.url(), CHECKPOINTING);
    wait_until("a checkpoint", || scratch.path("restest-out/checkpoint.json").exists());
    run.signal("TERM");
    assert!(run.wait().exits(143).stdout.contains("of 1m, with "));
    assert_eq!(scratch.files_in("restest-out"), ["learned.json", "report.html", "report.json"]);
}

#[test]
fn a_format_that_cannot_be_written_gives_4_and_one_sentence_and_the_others_are_written() {
    let scratch = scratch();
    let obstacles = ["report.html.partial", "junit.xml.partial"].map(|name| scratch.path("restest-out").join(name));
    let api = Server::start(move |_| {
        obstacles.iter().for_each(|obstacle| fs::create_dir_all(obstacle).unwrap());
        Reply::status(200)
    });
    let printed = scratch.test(&document(), &api.url(), &format!("{SMALL} {EVERY_FORMAT}")).exits(4).output();
    assert_eq!(printed.matches("could not be written").count(), 1, "{printed}");
    assert_eq!(scratch.report()["toolFailures"][0]["count"], 2);
    assert!(scratch.path("restest-out/report.md").exists());
}

#[test]
fn masked_fields_of_replies_are_in_no_file_and_on_no_screen() {
    let body = json!({"error": "broken", "user": {"accessToken": "issued-by-the-api", "iban": "account-of-a-user"}});
    let api = Server::start(move |_| Reply::json(500, &body).header("set-cookie", "session=cookie-of-a-user"));
    let scratch = scratch();
    let everything = |more: &str| {
        let printed =
            scratch.test(&document(), &api.url(), &format!("{SMALL} {EVERY_FORMAT} {more}")).exits(1).output();
        scratch
            .files_in("restest-out")
            .iter()
            .fold(printed, |all, name| all + &scratch.read(&format!("restest-out/{name}")))
    };
    let usual = everything("");
    assert!(!usual.contains("issued-by") && !usual.contains("cookie-of") && usual.contains("account-of"));
    assert!(!everything("--set report.maskFields=iban").contains("account-of"));
}
