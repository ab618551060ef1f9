//! Exit code 0 means that the API was tested, to the end of the run.

use std::fs::File;
use std::time::Duration;

use restest_fixtures::{Received, Reply, Scratch, Server, documents, wait_until};
use serde_json::{Value, json};

use crate::{requests, rows, scratch};

const KEY: &str = "--auth header:X-Key=open-sesame";
const COLLECTIONS: [&str; 4] = ["/cars", "/drivers", "/routes", "/depots"];

type Answer = fn() -> Reply;

/// Four reads and a public health check.
fn document(is_secured: bool) -> Value {
    let shape = json!({"type": "object", "required": ["count"], "properties": {"count": {"type": "integer"}}});
    let read = json!({"responses": {"200": {"description": "", "content": {"application/json": {"schema": shape}}}}});
    let mut document = json!({"openapi": "3.0.3", "info": {"title": "Fleet", "version": "1"}, "paths": {}});
    for path in COLLECTIONS.into_iter().chain(["/healthz"]) {
        document["paths"][path] = json!({"get": read});
    }
    if is_secured {
        document["components"] =
            json!({"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}});
        document["security"] = json!([{"key": []}]);
        document["paths"]["/healthz"]["get"]["security"] = json!([]);
    }
    document
}

fn fine() -> Reply {
    Reply::json(200, &json!({"count": 1}))
}

fn page() -> Reply {
    Reply::bytes(200, "text/html", "<!DOCTYPE html><title>Fleet</title>")
}

fn to_the_login() -> Reply {
    Reply::status(302).header("location", "https://accounts.example/users/sign_in?next=%2F")
}

/// The health check always works, and a request without the right key never does.
fn serving(mut answer: impl FnMut(&Received) -> Reply + Send + 'static) -> Server {
    Server::start(move |request| match request.header("x-key") {
        _ if request.path == "/healthz" => fine(),
        Some("open-sesame") => answer(request),
        _ => Reply::status(401),
    })
}

/// The run, its recheck, its merge and its files must all agree.
#[track_caller]
fn ends_with(document: &Value, api: &Server, more: &str, (code, verdict): (i32, &str)) -> String {
    let scratch = scratch();
    let formats = "--store --set report.junit=true --set report.sarif=true";
    let said = scratch.test(&document.to_string(), &api.url(), &format!("{formats} {more}")).exits(code).stdout;
    assert_eq!(scratch.report()["verdict"], verdict, "{said}");
    assert_eq!(scratch.read("restest-out/junit.xml").contains("<error"), code != 0);
    let sarif = scratch.json("restest-out/report.sarif");
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], code == 0);
    scratch.run(&["recheck", "restest-out"]).exits(code);
    scratch.run(&["merge", "restest-out", "--out", "merged"]).exits(code);
    said
}

#[test]
fn a_run_that_never_gets_through_is_no_pass_though_its_health_check_works() {
    let answers: [(Answer, &str); 8] = [
        (|| Reply::status(400), "were 400"),
        (|| Reply::status(404), "--url"),
        (|| Reply::status(405), "--url"),
        (|| Reply::status(407), "proxy"),
        (|| Reply::status(429).header("retry-after", "0"), "rate"),
        (|| Reply::status(308).header("location", "https://elsewhere.example/"), "redirects"),
        (page, "web page"),
        (|| Reply::json(200, &json!({"service": "gateway"})), "catch-all"),
    ];
    for (answer, cause) in answers {
        let more = format!("{KEY} {}", requests(40));
        let said = ends_with(&document(false), &serving(move |_| answer()), &more, (3, "nothingTested"));
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_key_that_works_nowhere_is_unauthorized() {
    let answers: [Answer; 3] = [|| Reply::status(401), || Reply::status(403), to_the_login];
    for (answer, is_secured) in answers.into_iter().flat_map(|answer| [(answer, true), (answer, false)]) {
        let more = format!("{KEY} {}", requests(40));
        ends_with(&document(is_secured), &serving(move |_| answer()), &more, (5, "unauthorized"));
    }
    ends_with(&document(true), &serving(|_| fine()), &requests(40), (5, "unauthorized"));
}

#[test]
fn an_api_or_a_key_that_is_lost_fails_the_run_however_late() {
    let losses: [(Answer, &str); 7] = [
        (|| Reply::status(401), "lockedOut"),
        (|| Reply::status(403), "lockedOut"),
        (to_the_login, "lockedOut"),
        (|| Reply::status(503), "stoppedAnswering"),
        (|| Reply::status(404), "stoppedAnswering"),
        (page, "stoppedAnswering"),
        (Reply::hang_up, "stoppedAnswering"),
    ];
    for (answer, verdict) in losses {
        for (is_secured, from) in [(true, 140), (false, 140), (false, 60)] {
            let api = serving(move |request| if request.number > from { answer() } else { fine() });
            let more = format!("{KEY} {} --set schedule.outagePatience=200ms", requests(150));
            ends_with(&document(is_secured), &api, &more, (5, verdict));
        }
    }
}

#[test]
fn the_loss_of_an_api_that_has_no_list_to_read_is_seen_too() {
    for (status, verdict) in [(403, "lockedOut"), (404, "stoppedAnswering")] {
        let document = serde_json::from_str(&documents::of(&["POST /cars", "GET /cars/{id}"])).unwrap();
        let api = serving(move |request| match request.number {
            400.. => Reply::status(status),
            _ if request.method == "POST" => Reply::json(201, &json!({"id": request.number})),
            number => Reply::status(if number % 2 == 0 { 200 } else { status }),
        });
        ends_with(
            &document,
            &api,
            &format!("{KEY} {} --set schedule.outagePatience=200ms", requests(600)),
            (5, verdict),
        );
    }
}

#[test]
fn an_api_that_hangs_until_after_the_deadline_fails_the_run() {
    let api = serving(|request| if request.number > 40 { Reply::never() } else { fine() });
    let more = format!("{KEY} --budget 3s --set engine.readTimeout=3s");
    ends_with(&document(false), &api, &more, (5, "stoppedAnswering"));
}

#[test]
fn closed_operations_and_a_passing_outage_leave_a_pass() {
    let api = serving(|request| match request.path.as_str() {
        _ if (100..130).contains(&request.number) => Reply::status(404),
        "/cars" => fine(),
        "/drivers" => Reply::status(404),
        _ => Reply::status(403),
    });
    ends_with(&document(true), &api, &format!("{KEY} {}", requests(300)), (0, "noErrorsFound"));
}

#[test]
fn declared_pages_and_redirects_and_replies_off_their_schema_are_the_apis_own() {
    let answers: [(Answer, Value); 4] = [
        (page, json!({"200": {"description": "", "content": {"text/html": {}}}})),
        (|| Reply::status(302).header("location", "https://cdn.example/a"), json!({"302": {"description": ""}})),
        (|| Reply::bytes(200, "text/html", "ok"), json!({"200": {"description": ""}})),
        (|| Reply::json(200, &json!({"count": "one"})), document(false)["paths"]["/cars"]["get"]["responses"].take()),
    ];
    for (answer, responses) in answers {
        let mut document = document(false);
        COLLECTIONS.iter().for_each(|path| document["paths"][path]["get"]["responses"] = responses.clone());
        ends_with(&document, &serving(move |_| answer()), &format!("{KEY} {}", requests(40)), (0, "noErrorsFound"));
    }
}

fn shard(scratch: &Scratch, api: &Server, index: u32) -> Option<i32> {
    let more = format!("{KEY} {} --shard {index}/4 --out shards/{index}", requests(40));
    scratch.test(&document(true).to_string(), &api.url(), &more).code
}

#[test]
fn a_shard_of_closed_operations_passes_and_one_at_a_wrong_address_fails_the_merge() {
    let api = serving(|request| match request.path.as_str() {
        "/drivers" => Reply::status(404),
        "/routes" => Reply::status(401),
        _ => fine(),
    });
    let scratch = scratch();
    assert_eq!([0, 1, 2, 3].map(|index| shard(&scratch, &api, index)), [Some(0); 4]);
    scratch.run(&["merge", "shards", "--out", "merged"]).exits(0);
    assert_eq!(shard(&scratch, &Server::start(|_| Reply::status(404)), 1), Some(3));
    scratch.run(&["merge", "shards", "--out", "merged"]).exits(3);
}

#[test]
fn a_session_that_ends_is_renewed_however_that_shows() {
    let login = json!({"endpoint": "/enter", "verb": "POST", "expectCookies": true});
    let answers: [Answer; 4] =
        [|| Reply::status(403), to_the_login, || Reply::status(303).header("location", "/"), page];
    for answer in answers {
        let (mut logins, mut served) = (0, 0);
        let api = Server::start(move |request| {
            if request.path == "/enter" {
                (logins, served) = (logins + 1, 0);
                return Reply::status(204).header("set-cookie", &format!("sid=session-{logins}"));
            }
            let is_current = request.header("cookie") == Some(&format!("sid=session-{logins}"));
            served += u32::from(is_current);
            if is_current && (served <= 60 || logins > 2) { fine() } else { answer() }
        });
        let scratch = scratch();
        scratch.write("users.json", json!({"auth": [{"name": "ann", "loginEndpointAuth": login}]}).to_string());
        scratch
            .test(&document(false).to_string(), &api.url(), &format!("--auth-file users.json {}", requests(500)))
            .exits(0);
        assert!(api.received().iter().filter(|request| request.path == "/enter").count() >= 3);
    }
}

#[test]
fn the_store_of_a_run_that_was_stopped_or_killed_is_no_pass() {
    for signal in ["TERM", "KILL"] {
        let (api, scratch) = (Server::start(|_| fine().after(Duration::from_millis(5))), scratch());
        let run = scratch.start_testing(&document(false).to_string(), &api.url(), "--store --budget 1h");
        wait_until("stored exchanges", || rows(&scratch) > 20);
        run.signal(signal);
        run.wait();
        assert!(scratch.run(&["recheck", "restest-out"]).exits(3).stdout.contains("Unfinished"));
    }
}

#[test]
fn no_command_passes_when_its_output_is_lost() {
    let (api, scratch) = (Server::start(|_| fine()), scratch());
    scratch.write("api.json", document(false).to_string());
    let run = format!("run api.json --url {} --store {}", api.url(), requests(20));
    let others = ["inspect api.json", "explain restest-out", "recheck restest-out", "merge restest-out --out merged"];
    let more =
        ["accept restest-out --baseline known.json", "completions bash", "version", "help", "run --print-settings"];
    for words in [run.as_str()].into_iter().chain(others).chain(more) {
        let mut command = scratch.command(&words.split(' ').collect::<Vec<_>>());
        let output = command.stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(4), "{words}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("standard output"));
    }
}
