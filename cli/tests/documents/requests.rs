use restest_fixtures::{Received, Reply, Server};
use serde_json::json;

use crate::scratch;

const NOMINAL_ONLY: &str =
    "version: 2\nstrategies: [{name: only, share: 100, kind: nominal, sources: [{source: random}]}]";

/// What a short run of acceptable requests sends, and its report.
fn nominal_run(
    document: &str,
    files: &[(&str, &str)],
    reply: fn(&Received) -> Reply,
) -> (Vec<Received>, serde_json::Value) {
    let (scratch, api) = (scratch(), Server::start(reply));
    for (name, text) in [("plan.yaml", NOMINAL_ONLY)].iter().chain(files) {
        scratch.write(name, text);
    }
    let size = "--set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping=20";
    scratch.test(document, &api.url(), &format!("--disposable --campaign plan.yaml --seed 1 {size}")).exits(0);
    (api.received(), scratch.report())
}

#[test]
fn a_swagger_upload_arrives_as_a_real_file() {
    let document = "
swagger: '2.0'
basePath: /v1
paths:
  /photos:
    post:
      parameters:
        - {name: photo, in: formData, type: file, required: true}
        - {name: ids, in: query, required: true, type: array, collectionFormat: pipes, minItems: 2, maxItems: 2, items: {enum: [7]}}
      responses: {204: {description: stored}}";
    let (received, _) = nominal_run(document, &[], |_| Reply::status(204));
    assert_eq!(received.len(), 20);
    for request in &received {
        assert_eq!((request.path.as_str(), request.query.as_str()), ("/v1/photos", "ids=7%7C7"));
        assert!(request.header("content-type").unwrap().starts_with("multipart/form-data; boundary="));
    }
    assert!(received[0].body.windows(4).any(|bytes| bytes == b"\x89PNG"));
}

#[test]
fn a_reply_is_checked_against_a_schema_in_another_file() {
    let document = "
openapi: 3.0.3
paths:
  /right: {get: {responses: {200: {content: {application/json: {schema: {$ref: pet.yaml}}}}}}}
  /wrong: {get: {responses: {200: {content: {application/json: {schema: {$ref: pet.yaml}}}}}}}";
    let pet =
        "required: [id, password]\nproperties: {id: {type: integer, nullable: true}, password: {writeOnly: true}}";
    let reply = |request: &Received| Reply::json(200, &json!({"id": (request.path == "/wrong").then_some("seven")}));
    let (_, report) = nominal_run(document, &[("pet.yaml", pet)], reply);
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(Vec::from_iter(problems.iter().map(|problem| &problem["operation"])), ["GET /wrong"]);
}

#[test]
fn a_compressed_reply_is_checked_unless_it_cannot_be_opened() {
    let document = "
openapi: 3.0.3
x-get: &get {responses: {200: {content: {application/json: {schema: {type: array, minItems: 1}}}}}}
paths: {/br: {get: *get}, /zstd: {get: *get}, /compress: {get: *get}}";
    let reply = |request: &Received| {
        let coding = &request.path[1..];
        let list: &[u8] =
            if coding == "br" { b"\x8b\x00\x80[]\x03" } else { b"\x28\xb5\x2f\xfd\x20\x02\x11\x00\x00[]" };
        Reply::bytes(200, "application/json", list).header("content-encoding", coding)
    };
    let (_, report) = nominal_run(document, &[], reply);
    let mut faulty = Vec::from_iter(report["problems"].as_array().unwrap().iter().map(|one| one["operation"].as_str()));
    faulty.sort_unstable();
    assert_eq!(faulty, [Some("GET /br"), Some("GET /zstd")]);
}
