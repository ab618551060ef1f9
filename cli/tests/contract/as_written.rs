//! What people write reaches the API as they wrote it.

use restest_fixtures::{Received, Reply, Server};
use restest_simulation::Simulation;
use serde_json::{Value, json};

use crate::{answering, assert_holds, scratch, sized};

const PLAIN: &str = "version: 2\nstrategies: [{name: plain, share: 100, sources: [{source: random}]}]\n";

fn posting(properties: &Value) -> String {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    let body = json!({"required": true, "content": {"application/json": {"schema": {"required": required, "properties": properties}}}});
    let serial = json!({"name": "serial", "in": "query", "required": true, "schema": {"type": "integer"}});
    let post = json!({"operationId": "add", "parameters": [serial], "requestBody": body, "responses": {"default": {}}});
    json!({"openapi": "3.0.3", "paths": {"/parts": {"post": post}}}).to_string()
}

fn parts() -> String {
    let text = json!({"type": "string"});
    posting(
        &json!({"tags": {"type": "array", "items": text}, "weight": {"type": "number"}, "spare": {"type": "boolean"}}),
    )
}

#[test]
fn unquoted_values_of_plans_and_dictionaries_take_the_declared_type() {
    let (tags, serial) =
        ("[2.50, 123456789012345678901234, 42, true, 1e3, +31, 010, 2031-01-02]", "340282366920938463463");
    let fixed = format!("{PLAIN}fixed: {{body.tags: {tags}, body.weight: 2.50, body.spare: True, serial: {serial}}}");
    let body = format!("{{tags: {tags}, weight: 2.50, spare: True}}");
    let dictionary = format!("version: 1\nname: mine\nvalues: {{add: {{body: [{body}], serial: [{serial}]}}}}");
    for (plan, more) in [(fixed, ""), (PLAIN.replace("source: random", "dictionary: mine"), "--dictionary mine.yaml")] {
        let (api, scratch) = (answering(200), scratch());
        scratch.write("plan.yaml", plan).write("mine.yaml", &dictionary);
        scratch.test(&parts(), &api.url(), &format!("{} --campaign plan.yaml {more}", sized(1))).exits(0);
        let texts = ["2.50", "123456789012345678901234", "42", "true", "1e3", "+31", "010", "2031-01-02"];
        assert_eq!(api.received()[0].json().unwrap(), json!({"tags": texts, "weight": 2.5, "spare": true}));
        assert_eq!(api.received()[0].parameter("serial").unwrap(), serial);
    }
}

#[test]
fn a_number_that_would_be_rounded_is_refused() {
    let scratch = scratch();
    scratch.write("plan.yaml", format!("{PLAIN}fixed: {{body.weight: 0.12345678901234567890123}}"));
    assert_holds(&scratch.test(&parts(), &Server::vacant_url(), "--campaign plan.yaml").exits(2).stderr, "more digits");
}

#[test]
fn a_baseline_and_a_report_may_be_utf_16() {
    let (api, scratch) = (answering(500), scratch());
    scratch.test(&parts(), &api.url(), &sized(10)).exits(1);
    let report = format!("\u{feff}{}", scratch.read("restest-out/report.json"));
    scratch.write("wide/report.json", report.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.run(&["explain", "wide"]).exits(0);
    scratch.test(&parts(), &api.url(), &format!("{} --baseline wide/report.json", sized(10))).exits(0);
}

#[test]
fn a_body_that_must_be_gigantic_is_not_built() {
    let list = |items| json!({"type": "array", "minItems": 90, "items": items});
    let document = posting(&json!({"cube": list(list(list(json!({"type": "string", "minLength": 9000}))))}));
    let (api, scratch) = (answering(200), scratch());
    scratch.test(&document, &api.url(), "--budget 1s").exits(3);
    assert_eq!((api.count(), &scratch.report()["operations"][0]["state"]), (0, &json!("couldNotBeTested")));
}

#[test]
fn a_token_that_is_not_json_is_shrunk_and_replayed_as_it_was_sent() {
    let is_infinite = |request: &Received| String::from_utf8_lossy(&request.body).contains("\"weight\":Infinity");
    let (scratch, document) = (Simulation::new(1), parts().replace(r#"["tags","weight","spare"]"#, "[]"));
    let api = scratch.serve(move |request| Reply::status(if is_infinite(request) { 500 } else { 200 }));
    scratch.test(&document, &api.url(), &format!("{} --set checks.invalidDataAccepted=false", sized(4000))).exits(1);
    let step = &scratch.report()["problems"][0]["steps"][0];
    assert_eq!(step["request"]["body"]["text"], r#"{"weight":Infinity}"#);
    assert_eq!(step["testCase"]["body"]["value"], json!({"weight": "Infinity"}));
    scratch.run("replay ./restest-out").exits(1);
    assert!(!format!("{:?}", api.received()).contains("raw-json"));
}
