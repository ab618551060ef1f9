//! No key leaves the sender.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use restest_fixtures::{Process, Reply, Server, documents};
use serde_json::json;

use crate::{ALL_OUTPUTS, assert_nowhere, requests, scratch};

#[test]
fn a_server_that_echoes_keys_gets_none_into_any_output() {
    let api = Server::start(|request| {
        let header = |name| request.header(name).unwrap_or_default();
        let token = header("authorization").trim_start_matches("Bearer ");
        let basic = STANDARD.decode(header("x-basic").trim_start_matches("Basic ")).unwrap();
        let echo = json!({
            "id": token,
            "name": request.parameter("k"),
            "query": request.query,
            "headers": format!("{:?}", request.headers),
            "basic": String::from_utf8_lossy(&basic).split(':').next_back(),
            "encoded": STANDARD.encode(token),
            token: "as a name",
        });
        let reply = Reply::json([200, 500, 400][request.number as usize % 3], &echo);
        reply.header("x-echo", header("cookie")).header("location", &format!("/pets/{token}?{}", request.query))
    });
    let basic = format!("header:X-Basic=Basic {}", STANDARD.encode("ann:MARKERpassword"));
    let scratch = scratch();
    let mut command = scratch.write("api.yaml", documents::PETS).command(&["run", "api.yaml", "--url", &api.url()]);
    command.args([
        "--auth",
        "header:Authorization=Bearer MARKERtoken",
        "--auth",
        "query:k=MARKER/+\"é &",
        "--auth",
        &basic,
    ]);
    command.env("RESTEST_AUTH", "cookie:sid=MARKERcookie").env("RUST_LOG", "trace");
    let finished =
        Process::spawn(command.args(ALL_OUTPUTS.split_whitespace()).args(requests(60).split(' '))).wait().exits(1);

    for secret in ["MARKER", &STANDARD.encode("ann:MARKERpassword"), &STANDARD.encode("MARKERtoken")[..12]] {
        assert_nowhere(secret, &scratch, &finished);
    }
    assert!(scratch.files_in("restest-out").len() >= 9);
    assert!(scratch.read("restest-out/run.sqlite").contains("REDACTED-AUTH"));
    assert!(finished.stdout.contains("60 replies echoed"), "{}", finished.stdout);
    for request in api.received() {
        assert_eq!(request.parameter("k").as_deref(), Some("MARKER/+\"é &"));
        assert!(
            !format!("{}{:?}", request.path, request.body).contains("REDACTED"),
            "a mask was sent back: {request:?}"
        );
    }
}

#[test]
fn a_redirect_to_a_second_server_carries_no_key() {
    let other = Server::start(|_| Reply::status(200));
    let elsewhere = other.url();
    let api = Server::start(move |_| Reply::status(307).header("location", &elsewhere));
    let options = format!("{} --auth header:X-Key=abcd --set engine.followRedirects=true", requests(5));
    scratch().test(&documents::of(&["GET /a"]), &api.url(), &options).exits(3);
    assert_eq!((api.count(), other.count()), (5, 0));
}

#[test]
fn a_key_that_fits_no_place_answers_2_unrepeated() {
    let api = Server::start(documents::pets());
    let finished = scratch().test(documents::PETS, &api.url(), "--auth MARKER").exits(2);
    assert!(finished.stderr.contains("header:<name>=<key>") && !finished.output().contains("MARKER"));
    assert_eq!(api.count(), 0);
}

#[test]
fn a_session_cookie_that_the_server_replaces_is_masked_and_the_body_still_judged() {
    for key in ["cookie:sid=MARKER-first", "header:Cookie=theme=dark;sid=MARKER-first"] {
        let api = Server::start(|request| {
            Reply::json(200, &json!({})).header("set-cookie", &format!("sid=MARKER-{:04}; HttpOnly", request.number))
        });
        let scratch = scratch();
        let options = format!("{} --only listPets --store --auth {key}", requests(3));
        assert_nowhere("MARKER", &scratch, &scratch.test(documents::PETS, &api.url(), &options).exits(0));
        assert_eq!(scratch.report()["totals"]["warnings"], 3);
    }
}

#[test]
fn a_key_in_the_address_or_a_setting_is_warned_of() {
    let (api, scratch) = (Server::start(|_| Reply::status(200)), scratch());
    let options = format!("{} --auth header:X-Key=MARKER --set engine.userAgent=MARKER", requests(1));
    let finished = scratch.test(&documents::of(&["GET /a"]), &format!("{}/MARKER", api.url()), &options).exits(0);
    assert!(finished.stdout.contains("A key is also part of the API's address and engine.userAgent"), "{finished:?}");
}
