//! Making a user with no configuration.

use restest_fixtures::{Reply, Server};
use serde_json::{Value, json};

use crate::token_server::Tokens;
use crate::{assert_nowhere, requests, scratch};

const DOCUMENT: &str = "
openapi: 3.0.3
info: {title: Test, version: '1'}
paths:
  /users:
    post:
      operationId: register
      requestBody:
        content:
          application/json:
            schema:
              properties:
                user:
                  required: [username, email, password, terms]
                  properties:
                    username: {type: string, maxLength: 10}
                    email: {type: string}
                    password: {type: string, minLength: 20}
                    terms: {type: boolean}
      responses: {default: {description: Anything}}
  /users/login:
    post:
      operationId: login
      requestBody:
        content:
          application/json:
            schema: {properties: {email: {type: string}, password: {type: string}}}
      responses: {default: {description: Anything}}
  /me:
    get: {operationId: me, security: [{token: []}], responses: {default: {description: Anything}}}
components: {securitySchemes: {token: {type: apiKey, in: header, name: Authorization}}}
";

fn api() -> Server {
    let (mut tokens, mut users) = (Tokens::default(), Vec::new());
    Server::start(move |request| {
        let body = request.json().unwrap_or_default();
        let length = |field: &Value| field.as_str().map_or(0, str::len);
        let user = &body["user"];
        match request.path.as_str() {
            "/users" if length(&user["username"]) <= 10 && length(&user["password"]) >= 20 && user["terms"] == true => {
                users.push(json!({"email": user["email"], "password": user["password"]}));
                Reply::status(201)
            }
            "/users/login" if users.contains(&body) => {
                Reply::json(200, &json!({"user": {"token": tokens.issue(request)}}))
            }
            "/me" => tokens.guard(request, request.header("authorization").and_then(|it| it.strip_prefix("Token "))),
            _ => Reply::status(400),
        }
    })
}

fn options(more: &str) -> String {
    format!("{} --store --set checks.invalidDataAccepted=false {more}", requests(40))
}

#[test]
fn the_run_makes_itself_a_user_and_finds_how_to_send_its_token() {
    let (api, scratch) = (api(), scratch());
    let finished = scratch.test(DOCUMENT, &api.url(), &options("")).exits(0);
    assert!(finished.output().contains("Signed up as") && !finished.output().contains("was not given"));
    assert!(scratch.report()["operations"][2]["replies"]["byClass"]["2xx"].as_u64() > Some(0));
    assert_nowhere("TOKEN-", &scratch, &finished);
    assert_nowhere(api.received()[0].json().unwrap()["user"]["password"].as_str().unwrap(), &scratch, &finished);
}

#[test]
fn the_switch_the_plan_and_a_key_each_prevent_it() {
    for (more, code) in [("--set engine.signUp=false", 0), ("--except register", 5), ("--auth header:X-Key=abcd", 5)] {
        let api = api();
        let finished = scratch().test(DOCUMENT, &api.url(), &options(more)).exits(code);
        assert!(
            !finished.output().contains("Signed up") && finished.output().contains("--auth 'token=<key>'"),
            "{more}"
        );
        assert_eq!(api.count(), 40, "{more}");
    }
}

#[test]
fn a_refused_sign_up_is_a_remark() {
    let api = Server::start(|_| Reply::text(403, "registration is closed"));
    let finished = scratch().test(DOCUMENT, &api.url(), &options("")).exits(5);
    assert!(finished.output().contains("POST /users answered 403: registration is closed"));
}
