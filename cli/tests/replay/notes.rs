//! A small API whose one fault lies behind a thing that must be created first.

use std::collections::BTreeSet;

use restest_fixtures::{Received, Reply, Scratch, Server};
use serde_json::{Value, json};

pub const KEY: &str = "header:X-Key=secret-key-1";

const DOCUMENT: &str = r#"
openapi: 3.0.3
info: {title: Notes, version: "1"}
paths:
  /health:
    get: {operationId: health, tags: [status], responses: {default: {description: any}}}
  /folders:
    post:
      operationId: addFolder
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string}, colour: {type: string}}}
      responses:
        "201":
          description: made
          content: {application/json: {schema: {type: object, properties: {id: {type: integer}}}}}
        default: {description: any}
  /folders/{folderId}/notes:
    post:
      operationId: addNote
      parameters:
        - {name: folderId, in: path, required: true, schema: {type: integer}}
        - {name: notify, in: query, schema: {type: boolean}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              properties:
                title: {type: string}
                tags: {type: array, items: {type: string}}
                layout: {type: object, properties: {font: {type: string}, columns: {type: integer, maximum: 12}}}
      responses: {default: {description: any}}
"#;

/// Its folders have ids from `first_id` on, and names that must differ. Twelve columns get `twelve_columns`.
pub fn server(first_id: u64, twelve_columns: u16) -> Server {
    let mut names = BTreeSet::new();
    Server::start(move |request: &Received| {
        let body = request.json().unwrap_or_default();
        let next_id = first_id + names.len() as u64;
        match request.path.split('/').collect::<Vec<_>>()[1..] {
            _ if request.header("x-key").is_none() => Reply::status(401),
            ["health"] => Reply::status(200),
            ["folders"] if body["name"].is_null() => Reply::status(400),
            ["folders"] if names.insert(body["name"].to_string()) => Reply::json(201, &json!({"id": next_id})),
            ["folders"] => Reply::status(409),
            ["folders", id, "notes"] if id.parse().is_ok_and(|id| (first_id..next_id).contains(&id)) => {
                if body["layout"]["columns"] == 12 {
                    Reply::text(twelve_columns, "no room")
                } else {
                    Reply::status(200)
                }
            }
            _ => Reply::status(404),
        }
    })
}

/// A folder that holds a finished run against `api`, and the run's one problem.
pub fn tested(api: &Server, more: &str) -> (Scratch, Value) {
    let scratch = Scratch::new(env!("CARGO_BIN_EXE_restest"));
    let size = "--set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping=1200";
    let checks = "--set checks.invalidDataAccepted=false --set engine.maxConcurrency=1";
    scratch.test(DOCUMENT, &api.url(), &format!("--seed 1 --auth {KEY} {size} {checks} {more}")).exits(1);
    let report = scratch.report();
    let problems: Vec<_> = report["problems"].as_array().unwrap().iter().filter(|it| it["code"] == 100).collect();
    assert_eq!(problems.len(), 1, "{problems:#?}");
    let problem = problems[0].clone();
    (scratch, problem)
}
