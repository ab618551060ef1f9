use restest_fixtures::{Reply, Server};
use serde_json::json;

use crate::{inspected, scratch};

const SHOP: &str = r##"
openapi: 3.0.3
info: {title: "Shop\e[2J\nforged"}
servers: [{url: /v1}]
security: [{token: []}]
paths:
  /pets:
    post:
      operationId: addPet
      requestBody:
        required: true
        content: {application/json: {schema: {required: [name], properties: {name: {enum: [Rex]}}}}}
      responses: {201: {content: {application/json: {schema: {properties: {id: {type: integer}}}}}}}
  /pets/{petId}:
    get:
      parameters: [{name: petId, in: path, required: true, schema: {type: integer}}]
      responses: {200: {$ref: "#/gone"}}
  /never:
    get: {parameters: [{name: q, in: query, required: true, schema: false}]}
components: {securitySchemes: {token: {type: apiKey, in: header, name: X-Token}}}
"##;

#[test]
fn the_json_lists_operations_issues_and_keys() {
    let listing = inspected(scratch().write("shop.yaml", SHOP), "shop.yaml");
    let [add, get, never] = [0, 1, 2].map(|index| &listing["operations"][index]);
    assert_eq!(
        [&add["operation"], &add["method"], &add["path"], &add["state"]],
        ["addPet", "POST", "/pets", "testable"]
    );
    assert_eq!(
        [&add["sample"]["url"], &add["sample"]["body"]["text"]],
        ["http://localhost/v1/pets", r#"{"name":"Rex"}"#]
    );
    assert_eq!([&get["links"][0]["input"], &get["links"][0]["operation"]], ["petId", "addPet"]);
    assert!(never["state"] == "couldNotBeTested" && never["reason"].is_string() && never["sample"].is_null());
    assert_eq!(listing["documentIssues"][0]["location"], "shop.yaml#/paths/~1pets~1{petId}/get/responses/200");
    let key = json!({"scheme": "token", "in": "HEADER", "name": "X-Token", "operations": 3, "option": "--auth 'token=<key>'"});
    assert_eq!(listing["keys"], json!([key]));
}

#[test]
fn the_text_says_the_same_and_the_document_cannot_steer_the_terminal() {
    let text = scratch().write("shop.yaml", SHOP).run(&["inspect", "shop.yaml"]).exits(0).stdout;
    for expected in
        ["needs --url", "POST /pets (addPet)", "curl ", "cannot be tested: ", "--auth 'token=<key>'", "`#/gone`"]
    {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    assert!(text.ends_with("3 operations, 2 testable; 1 document issue.\n"), "{text}");
    assert!(!text.contains('\u{1b}') && !text.contains("\nforged"), "{text}");
}

#[test]
fn nothing_is_sent_or_written_and_no_key_is_shown() {
    let (scratch, api) = (scratch(), Server::start(|_| Reply::status(200)));
    scratch.write("shop.yaml", SHOP);
    let text = scratch.run(&["inspect", "shop.yaml", "--url", &api.url(), "--auth", "token=hunter2"]).exits(0).output();
    assert!(text.contains(&format!("{}/v1/pets", api.url())) && !text.contains("hunter2"), "{text}");
    assert_eq!((api.count(), scratch.files_in(".")), (0, vec!["shop.yaml".to_owned()]));
}

#[test]
fn a_link_is_found_across_a_large_document() {
    let showing = |field: &str| {
        let schema = json!({"properties": {field: {"type": "integer"}}});
        json!({"get": {"responses": {"200": {"content": {"application/json": {"schema": schema}}}}}})
    };
    let mut paths = json!({"/pets": showing("id")});
    (0..400).for_each(|number| paths[format!("/other{number}")] = showing("id"));
    paths["/visits"] = json!({"get": {"parameters": [{"name": "petId", "in": "query", "type": "integer"}]}});
    let listing = inspected(scratch().write("large.json", json!({"paths": paths}).to_string()), "large.json");
    assert_eq!(
        listing["operations"][401]["links"],
        json!([{"input": "petId", "operation": "GET /pets", "field": "id"}])
    );
}

#[test]
fn a_loosely_described_json_patch_is_still_a_patch() {
    let document =
        "paths: {/a: {patch: {requestBody: {content: {application/json-patch+json: {schema: {type: array}}}}}}}";
    let listing = inspected(scratch().write("a.yaml", document), "a.yaml");
    let body = listing["operations"][0]["sample"]["body"]["text"].as_str().unwrap();
    assert!(body.starts_with(r#"[{"op":"#) && body.contains(r#""path":"/"#), "{body}");
}
