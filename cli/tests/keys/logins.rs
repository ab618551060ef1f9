//! `--auth-file`.

use std::time::Duration;

use restest_fixtures::{Finished, Folder, Process, Received, Reply, Scratch, Server, documents, wait_until};
use restest_simulation::{Api, Simulation};
use serde_json::json;

use crate::token_server::{Tokens, bearer, form_field};
use crate::{ALL_OUTPUTS, assert_nowhere, requests, scratch};

const TOKEN_LOGIN: &str = r#"
auth:
  - name: ann
    loginEndpointAuth:
      endpoint: /login
      verb: POST
      contentType: application/json
      payloadRaw: '{"username": "ann", "password": "${PASSWORD}"}'
      token: {extractFrom: body, extractSelector: /token, sendIn: header, sendName: Authorization, sendTemplate: "Bearer {token}"}
"#;
const PASSWORD: &str = "PASSWORD\"of ann";

fn start(scratch: &Scratch, file: &str, operations: &[&str], url: &str, options: &str) -> Process {
    scratch.write("auth.yaml", file).write("api.yaml", documents::of(operations));
    let mut command = scratch.command(&["run", "api.yaml", "--url", url, "--auth-file", "auth.yaml"]);
    Process::spawn(command.args(options.split_whitespace()).env("PASSWORD", PASSWORD))
}

fn test(file: &str, operations: &[&str], api: &Server, count: u32) -> (Scratch, Finished) {
    let scratch = scratch();
    let finished = start(&scratch, file, operations, &api.url(), &format!("{} --store", requests(count))).wait();
    (scratch, finished)
}

fn logins(received: &[Received]) -> usize {
    received.iter().filter(|request| request.path == "/login").count()
}

fn refused(folder: &Folder) -> u64 {
    folder.report()["replies"]["byClass"]["4xx"].as_u64().unwrap_or(0)
}

fn with_token_login(mut tokens: Tokens, states_lifetime: bool) -> impl FnMut(&Received) -> Reply + Send {
    move |request| match request.path.as_str() {
        "/login" if request.json().is_some_and(|body| body["password"] == PASSWORD) => {
            let expires_in = tokens.lifetime.filter(|_| states_lifetime).map(|lifetime| lifetime.as_secs_f64());
            Reply::json(200, &json!({"token": tokens.issue(request), "expires_in": expires_in}))
        }
        "/logout" => {
            tokens.revoke_all();
            Reply::status(204)
        }
        "/login" | "/never" => Reply::status(401),
        _ => tokens.guard(request, bearer(request)),
    }
}

/// A run of `budget` with [`TOKEN_LOGIN`], on the virtual clock.
fn simulate(answer: impl FnMut(&Received) -> Reply + Send + 'static, budget: &str) -> (Simulation, Api, Finished) {
    let simulation = Simulation::new(1);
    let api = simulation.serve(answer);
    simulation.write("auth.yaml", TOKEN_LOGIN.replace("${PASSWORD}", &PASSWORD.replace('"', "\\\"")));
    let options = format!("--auth-file ./auth.yaml --budget {budget} {ALL_OUTPUTS} --set engine.maxConcurrency=2");
    let finished = simulation.test(&documents::of(&["GET /a", "GET /b"]), &api.url(), &options).exits(0);
    (simulation, api, finished)
}

fn outlive_ten_tokens(states_lifetime: bool) {
    let tokens = Tokens::lasting(Duration::from_millis(800));
    let (simulation, api, finished) = simulate(with_token_login(tokens, states_lifetime), "9s");
    let (refused, logins) = (refused(&simulation), logins(&api.received()));
    assert!(logins > 10 && refused * 100 < api.count(), "{refused} of {}, {logins} logins", api.count());
    assert_nowhere("TOKEN-", &simulation, &finished);
    assert_nowhere("of ann", &simulation, &finished);
}

#[test]
fn a_run_outlives_ten_tokens_of_a_stated_lifetime() {
    outlive_ten_tokens(true);
}

#[test]
fn a_run_outlives_ten_tokens_that_die_unannounced() {
    outlive_ten_tokens(false);
}

#[test]
fn a_renewal_that_is_refused_is_reported_and_tried_again() {
    let (mut tokens, mut asked) = (Tokens::lasting(Duration::from_millis(500)), 0);
    let answer = move |request: &Received| {
        asked += u32::from(request.path == "/login");
        match request.path.as_str() {
            "/login" if asked == 2 => Reply::text(403, "try later"),
            "/login" => Reply::json(200, &json!({"token": tokens.issue(request), "expires_in": 0.5})),
            _ => tokens.guard(request, bearer(request)),
        }
    };
    let (_, api, finished) = simulate(answer, "4s");
    assert!(logins(&api.received()) > 6 && finished.output().contains("POST /login answered 403: try later"));
}

#[test]
fn a_token_whose_death_shows_as_403_is_renewed() {
    let mut answer = with_token_login(Tokens::default(), false);
    let api = Server::start(move |request| {
        let is_dead = request.number > 50 && bearer(request) == Some("TOKEN-00000001");
        if is_dead { Reply::status(403) } else { answer(request) }
    });
    let (scratch, finished) = test(TOKEN_LOGIN, &["GET /a", "GET /b"], &api, 300);
    finished.exits(0);
    assert!(
        logins(&api.received()) == 2 && refused(&scratch) < 50,
        "{} logins, {} refused",
        logins(&api.received()),
        refused(&scratch)
    );
}

#[test]
fn replay_signs_in_with_the_auth_file() {
    let mut answer = with_token_login(Tokens::default(), false);
    let api =
        Server::start(move |request| if bearer(request).is_some() { Reply::status(500) } else { answer(request) });
    let (scratch, finished) = test(TOKEN_LOGIN, &["GET /a"], &api, 10);
    finished.exits(1);
    let mut replay = scratch.command(&["replay", "restest-out", "--auth-file", "auth.yaml"]);
    Process::spawn(replay.env("PASSWORD", PASSWORD)).wait().exits(1);
    assert_eq!(logins(&api.received()), 2);
}

#[test]
fn an_operation_that_always_answers_401_causes_no_storm_of_logins() {
    let api = Server::start(with_token_login(Tokens::default(), false));
    let (scratch, finished) = test(TOKEN_LOGIN, &["GET /a", "GET /never"], &api, 500);
    finished.exits(0);
    assert!(refused(&scratch) > 5 && logins(&api.received()) <= 5, "{} logins", logins(&api.received()));
    assert_eq!(scratch.report()["engine"]["requestsSent"], api.count());
}

#[test]
fn the_documents_logout_does_not_keep_the_run_signed_out() {
    let api = Server::start(with_token_login(Tokens::default(), false));
    let (scratch, options) =
        (scratch(), format!("{} --disposable --set memory.protectOwnIdentity=false", requests(500)));
    start(&scratch, TOKEN_LOGIN, &["GET /a", "POST /logout"], &api.url(), &options).wait().exits(0);
    assert!(refused(&scratch) < 50 && (2..=7).contains(&logins(&api.received())), "{} logins", logins(&api.received()));
}

#[test]
fn tokens_from_the_documents_own_login_are_masked_too() {
    let mut tokens = Tokens::default();
    let api = Server::start(move |request| {
        let token = tokens.issue(request);
        Reply::json(200, &json!({"token": token, "refreshToken": format!("{token}-r")}))
            .header("set-cookie", &format!("s={token}-c"))
    });
    let (scratch, finished) = test(TOKEN_LOGIN, &["POST /login"], &api, 20);
    assert_nowhere("TOKEN-", &scratch, &finished.exits(0));
    assert_eq!(api.count(), 21);
}

#[test]
fn a_refused_login_answers_5_and_tests_nothing() {
    let api =
        Server::start(|request| Reply::text(403, &format!("no such user: {}", String::from_utf8_lossy(&request.body))));
    let (scratch, finished) = test(TOKEN_LOGIN, &["GET /a"], &api, 5);
    let finished = finished.exits(5);
    assert!(["'ann'", "POST /login answered 403", "no such user"].iter().all(|part| finished.output().contains(part)));
    assert_nowhere("of ann", &scratch, &finished);
    assert_eq!((api.count(), &scratch.report()["verdict"]), (1, &"unauthorized".into()));
    scratch.run(&["merge", "restest-out", "--out", "merged"]).exits(5);
}

#[test]
fn a_login_that_hangs_ends_with_the_budget() {
    let (api, scratch) = (Server::start(|_| Reply::never()), scratch());
    let run = start(&scratch, TOKEN_LOGIN, &["GET /a"], &api.url(), "--budget 500ms --set engine.readTimeout=1h");
    assert!(run.wait().exits(3).stdout.contains("The budget ended while signing in"));
    assert_eq!(scratch.report()["totals"]["requests"], 0);
}

#[test]
fn a_malformed_file_answers_2_with_its_line() {
    let api = Server::start(|_| Reply::status(200));
    let (_, finished) = test(&TOKEN_LOGIN.replace("verb: POST", "verb: [POST]"), &["GET /a"], &api, 5);
    assert!(finished.exits(2).stderr.contains("auth.yaml, line 6"));
    assert_eq!(api.count(), 0);
}

#[test]
fn created_users_sign_in_by_a_form_and_keep_their_cookies() {
    let file = r#"
auth: [{name: one}, {name: two}]
authTemplate:
  fixedHeaders: [{name: X-Tenant, value: "7", secret: false}]
  createUsers:
    endpoint: /register
    verb: POST
    contentType: application/json
    payloadRaw: '{"email": "{$email}", "password": "{$password}"}'
    generators:
      - {placeHolder: "{$email}", postfix: "@example.com", maxLength: 20}
      - {placeHolder: "{$password}", prefix: "PASSWORD-"}
  loginEndpointAuth:
    endpoint: /login
    verb: POST
    contentType: application/x-www-form-urlencoded
    payloadUserPwd: {username: "{$email}", password: "{$password}", usernameField: email, passwordField: password}
    expectCookies: true
"#;
    let (mut tokens, mut users) = (Tokens::default(), Vec::new());
    let api = Server::start(move |request| match request.path.as_str() {
        _ if request.header("x-tenant") != Some("7") => Reply::status(400),
        "/register" => {
            users.extend(request.json());
            Reply::status(201)
        }
        "/login"
            if users.contains(
                &json!({"email": form_field(request, "email"), "password": form_field(request, "password")}),
            ) =>
        {
            Reply::status(302)
                .header("location", "/")
                .header("set-cookie", &format!("sid={}; HttpOnly", tokens.issue(request)))
        }
        _ => tokens.guard(request, request.header("cookie").and_then(|cookie| cookie.strip_prefix("sid="))),
    });
    let (scratch, finished) = test(file, &["GET /a"], &api, 20);
    assert_nowhere("TOKEN-", &scratch, &finished.exits(0));
    assert_eq!(refused(&scratch), 0);
    let registered =
        api.received().into_iter().filter_map(|request| request.json()?["email"].as_str().map(String::from));
    let emails: Vec<_> = registered.collect();
    assert!(emails.len() == 2 && emails[0] != emails[1] && emails[0].len() == 20, "{emails:?}");
}

#[test]
fn a_created_password_and_a_refresh_token_stay_masked_after_many_logins() {
    let file = r#"
auth:
  - name: ann
    oauth2: {grant: password, tokenUrl: /login, username: ann, password: "{$password}"}
    createUsers:
      endpoint: /register
      verb: POST
      contentType: application/json
      payloadRaw: '{"password": "{$password}"}'
      generators: [{placeHolder: "{$password}", prefix: "TOKEN-"}]
"#;
    let (mut registered, mut issued) = (None, 0);
    let api = Server::start(move |request| match request.path.as_str() {
        "/register" => {
            registered = request.json();
            Reply::status(201)
        }
        "/login" => {
            issued += 1;
            let refresh_token = (issued == 1).then_some("TOKEN-refresh");
            Reply::json(
                200,
                &json!({"access_token": "access-token", "refresh_token": refresh_token, "expires_in": 0.1}),
            )
        }
        _ => Reply::json(200, &json!([registered, "TOKEN-refresh"])),
    });
    let scratch = scratch();
    let run = start(&scratch, file, &["GET /a"], &api.url(), "--store --set engine.mostRequestsPerMinute=3000");
    wait_until("more logins than are remembered", || logins(&api.received()) > 20);
    run.signal("TERM");
    assert_nowhere("TOKEN-", &scratch, &run.wait().exits(143));
}

#[test]
fn each_oauth_grant_is_used_and_then_its_refresh_token() {
    for (grant, fields) in [
        ("grant: clientCredentials, scope: a b", "grant_type=client_credentials&scope=a%20b"),
        (
            "grant: password, username: ann, password: '${PASSWORD}'",
            "grant_type=password&username=ann&password=PASSWORD%22of%20ann",
        ),
        ("grant: refreshToken, refreshToken: TOKEN-first", "grant_type=refresh_token&refresh_token=TOKEN-first"),
    ] {
        let issuer = Server::start(|request| {
            let token = |kind| format!("TOKEN-{kind}-{}", request.number);
            Reply::json(
                200,
                &json!({"access_token": token("access"), "refresh_token": token("refresh"), "expires_in": 0.2}),
            )
        });
        let api = Server::start(|request| Reply::json(200, &json!(bearer(request))));
        let client = format!("tokenUrl: '{}/token', clientId: app, clientSecret: TOKEN-client", issuer.url());
        let scratch = scratch();
        let file = format!("auth: [{{name: app, oauth2: {{{grant}, {client}}}}}]");
        let run = start(&scratch, &file, &["GET /a"], &api.url(), "--store --auth header:X-Gateway=abcd");
        wait_until("a renewal", || issuer.count() > 2);
        run.signal("TERM");
        assert_nowhere("TOKEN-", &scratch, &run.wait().exits(143));

        let asked = issuer.received();
        assert_eq!(
            (&asked[0].body[..], asked[0].header("authorization")),
            (fields.as_bytes(), Some("Basic YXBwOlRPS0VOLWNsaWVudA=="))
        );
        assert_eq!(form_field(&asked[1], "refresh_token").as_deref(), Some("TOKEN-refresh-1"));
        assert_eq!((asked[0].header("x-gateway"), api.received()[0].header("x-gateway")), (None, Some("abcd")));
    }
}

#[test]
fn a_document_behind_the_login_is_fetched_with_its_token() {
    let mut answer = with_token_login(Tokens::default(), false);
    let api = Server::start(move |request| match request.path.as_str() {
        "/api.json" if bearer(request).is_some() => Reply::text(200, &documents::of(&["GET /a"])),
        _ => answer(request),
    });
    let (scratch, document) = (scratch(), format!("{}/api.json", api.url()));
    let mut command = scratch.write("auth.yaml", TOKEN_LOGIN).command(&["run", &document, "--url", &api.url()]);
    command.args(["--auth-file", "auth.yaml"]).args(requests(5).split(' ')).env("PASSWORD", PASSWORD);
    Process::spawn(&mut command).wait().exits(0);
    assert_eq!((logins(&api.received()), refused(&scratch)), (1, 0));
}

#[test]
fn a_replaced_refresh_token_is_never_shown_again() {
    for setback in [429, 500, 400] {
        let simulation = Simulation::new(1);
        let mut calls = 0;
        let api = simulation.serve(move |request| {
            calls += u32::from(request.path == "/oauth");
            let tokens =
                json!({"access_token": "TOKEN-for-now", "refresh_token": format!("after-{calls}"), "expires_in": 2});
            if request.path == "/oauth" && calls == 2 { Reply::status(setback) } else { Reply::json(200, &tokens) }
        });
        simulation.write(
            "auth.yaml",
            "auth: [{name: a, oauth2: {grant: refreshToken, tokenUrl: /oauth, refreshToken: given}}]",
        );
        let options = "--auth-file ./auth.yaml --budget 5s --set engine.mostRequestsPerMinute=600";
        simulation.test(&documents::of(&["GET /a"]), &api.url(), options).exits(0);
        let shown: Vec<_> = api.received().iter().filter_map(|request| form_field(request, "refresh_token")).collect();
        assert_eq!(shown[..4], ["given", "after-1", "after-1", "after-3"], "{setback}");
    }
}
