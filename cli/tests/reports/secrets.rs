//! What the API hands out shows in nothing that is written, and stays usable.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use restest_fixtures::{Reply, Scratch, Server, documents};
use serde_json::json;

use crate::scratch;

const SECRET: &str = "mV4t8Qw2Zr6Yb1Nc";
const EVERYTHING: &str = "--store --seed 1 --set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping=400 \
    --set report.junit=true --set report.sarif=true --set report.har=true --set report.markdown=true --set report.hurl=true";

#[track_caller]
fn assert_in_no_file(scratch: &Scratch, secret: &str) {
    for name in scratch.files_in("restest-out") {
        assert!(!scratch.read(&format!("restest-out/{name}")).contains(secret), "{name}");
    }
}

#[test]
fn a_secret_is_hidden_in_exchanges_before_and_after_the_one_that_shows_what_it_is() {
    let api = Server::start(|request| match request.path.as_str() {
        "/audit" => Reply::text(500, &format!("cannot parse {SECRET}")).header("x-last", SECRET),
        "/denied" => Reply::bytes(400, "text/plain", [b"\xe9chec: ", SECRET.as_bytes()].concat()),
        _ if request.number < 300 => Reply::status(204),
        _ => Reply::status(204).header("set-cookie", &format!("visit={SECRET}; Path=/")),
    });
    let scratch = scratch();
    scratch.test(&documents::of(&["GET /audit", "GET /denied", "GET /visit"]), &api.url(), EVERYTHING).exits(1);
    assert_in_no_file(&scratch, SECRET);
    assert!(scratch.read("restest-out/report.json").contains("cannot parse REDACTED"));
    assert_eq!(fs::metadata(scratch.path("restest-out/run.sqlite")).unwrap().permissions().mode() & 0o777, 0o600);
    scratch.run(&["recheck", "restest-out", "--out", "again"]).exits(1);
    assert_eq!(scratch.json("again/report.json")["problems"][0]["id"], scratch.report()["problems"][0]["id"]);
}

#[test]
fn a_token_that_is_an_id_is_used_masked_replayed_and_left_unjudged() {
    let document = "
openapi: 3.0.3
paths:
  /invites:
    post:
      responses:
        201:
          content:
            application/json:
              schema: {properties: {token: {type: string, pattern: '^inv'}, seats: {type: integer}}}
  /invites/{token}:
    get:
      parameters: [{name: token, in: path, required: true, schema: {type: string}}]
      responses: {default: {description: Anything}}";
    let mut issued = Vec::new();
    let api = Server::start(move |request| match request.path.strip_prefix("/invites/") {
        Some(token) if issued.iter().any(|known| known == token) => Reply::text(500, &format!("no seats for {token}")),
        Some(_) => Reply::status(404),
        None => {
            issued.push(format!("inv{}{SECRET}", request.number));
            Reply::json(201, &json!({"token": issued.last(), "seats": "two"}))
        }
    });
    let scratch = scratch();
    assert!(!scratch.test(document, &api.url(), EVERYTHING).exits(1).output().contains(SECRET));
    assert_in_no_file(&scratch, SECRET);
    assert!(scratch.run(&["replay", "restest-out"]).exits(1).stdout.contains("2 still there"));
    scratch.run(&["recheck", "restest-out", "--out", "again"]).exits(1);
    let ids =
        |file| scratch.json(file)["problems"].as_array().unwrap().iter().map(|it| it["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids("again/report.json"), ids("restest-out/report.json"));
}

#[test]
fn a_key_that_is_also_in_the_address_is_hidden_there() {
    let (api, scratch) = (Server::start(|_| Reply::status(500)), scratch());
    let (url, more) = (format!("{}/bot{SECRET}", api.url()), format!("{EVERYTHING} --auth header:X-Key={SECRET}"));
    assert!(!scratch.test(&documents::of(&["GET /a"]), &url, &more).exits(1).output().contains(SECRET));
    assert_in_no_file(&scratch, SECRET);
}

#[test]
fn no_text_of_the_api_or_the_document_is_a_command_to_a_ci_runner() {
    let commands = ["###vso[task.complete]", "##[error]", "##teamcity[buildStatus]", "section_start:1:a"];
    let text = format!("broken {}\n \u{a0}::stop-commands::x\n", commands.join(" "));
    let (document, scratch) = (documents::of(&["GET /a"]).replace("Test", "::error::a ##vso[b]"), scratch());
    let api = Server::start(move |_| Reply::text(500, &text));
    let mut printed = scratch.test(&document, &api.url(), EVERYTHING).exits(1).output();
    let id = scratch.report()["problems"][0]["id"].as_str().unwrap().to_owned();
    for words in [&["explain", "restest-out", &id][..], &["inspect", "api.yaml"], &["replay", "restest-out"]] {
        printed += &scratch.run(words).output();
    }
    printed += &scratch.read("restest-out/report.md");
    assert!(printed.contains("stop-commands") && !printed.lines().any(|line| line.trim_start().starts_with("::")));
    assert!(["##vso[", "##[", "##teamcity[", "section_start:"].iter().all(|it| !printed.contains(it)), "{printed}");
    let listing = scratch.run(&["inspect", "api.yaml", "--json"]).stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&listing).unwrap()["api"]["title"], "::error::a ##vso[b]");
}
