//! Crashes and missing validation that only a systematic change brings out.

use std::collections::BTreeMap;

use restest_fixtures::{Received, Reply};
use restest_simulation::{Simulation, requests};
use serde_json::{Value, json};

use crate::{headline, problems};

/// Only the walk changes requests here, so chance finds nothing for it.
const WALK: &str = "version: 2\nstrategies: [{name: plain, share: 1, kind: nominal, sources: &s [{source: random}]}, \
    {name: walk, share: 99, kind: mutation, sources: *s}]";

/// The problems of an API with one operation, which answers as `status` says.
fn problems_with(schema: Value, mut status: impl FnMut(&Value) -> u16 + Send + 'static, size: u32) -> Vec<String> {
    let body = json!({"required": true, "content": {"application/json": {"schema": schema}}});
    let post = json!({"operationId": "add", "requestBody": body, "responses": {"default": {"description": "Any."}}});
    let document =
        json!({"openapi": "3.1.0", "info": {"title": "Jobs", "version": "1"}, "paths": {"/jobs": {"post": post}}});
    let simulation = Simulation::new(1);
    let api = simulation.serve(move |request| Reply::status(request.json().map_or(400, |body| status(&body))));
    simulation.write("plan.yaml", WALK);
    simulation.test(&document.to_string(), &api.url(), &format!("--campaign ./plan.yaml {}", requests(size)));
    problems(&simulation.report()).iter().map(headline).collect()
}

fn crashes_on(is_fatal: fn(&Value) -> bool) -> bool {
    let text = json!({"type": "string"});
    let retry = json!({"type": "object", "properties": {
        "every": {"type": "integer", "minimum": -900, "maximum": 900},
        "until": {"type": ["string", "null"]},
        "a": text, "b": text, "c": text, "d": text, "e": text, "f": text,
    }});
    let schema = json!({"type": "object", "properties": {"note": text, "policy": {"properties": {"retry": retry}}}});
    let status = move |body: &Value| if is_fatal(body) { 500 } else { 200 };
    problems_with(schema, status, 120).iter().any(|problem| problem.starts_with("100 add"))
}

#[test]
fn a_nested_integer_gets_zero() {
    assert!(crashes_on(|body| body["policy"]["retry"]["every"] == 0));
}

#[test]
fn a_nested_nullable_field_gets_null() {
    assert!(crashes_on(|body| body["policy"]["retry"].get("until") == Some(&Value::Null)));
}

#[test]
fn a_nested_optional_field_is_sent_alone() {
    assert!(crashes_on(|body| {
        let retry = &body["policy"]["retry"];
        body.get("note").is_none() && retry["d"].is_string() && retry.as_object().unwrap().len() == 1
    }));
}

#[test]
fn a_nested_optional_field_is_left_out_from_among_its_siblings() {
    assert!(crashes_on(|body| {
        body["policy"]["retry"].as_object().is_some_and(|retry| retry.len() == 7 && !retry.contains_key("d"))
    }));
}

#[test]
fn each_keyword_is_broken_below_an_optional_object() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let rules = json!({
        "step": {"type": "integer", "multipleOf": 5},
        "share": {"type": "number", "multipleOf": 0.25},
        "tags": {"type": "array", "items": text, "uniqueItems": true},
        "marks": {"type": "array", "items": number, "contains": {"const": 777}, "maxContains": 1},
        "labels": {"type": "object", "propertyNames": {"pattern": "^[a-z]+$"}, "additionalProperties": text},
        "card": {"type": "object", "properties": {"pan": text, "cvc": text}, "dependentRequired": {"pan": ["cvc"]}},
        "either": {"type": "object", "properties": {"a": text, "b": text}, "not": {"required": ["a", "b"]}},
        "role": {"type": "string", "not": {"const": "root"}},
        "free": {"type": "object", "maxProperties": 1},
        "pair": {"const": [1, 2]},
        "link": {"type": "string", "format": "uri-reference"},
        "closed": {"type": "object", "properties": {"a": text}, "required": ["a"], "additionalProperties": false},
    });
    let schema = json!({"type": "object", "properties": {"in": {"type": "object", "properties": rules}}});
    let found = problems_with(schema, |_| 200, 500);
    let wanted = [
        "step: may be no multiple",
        "share: may be no multiple",
        "tags: may repeat an item",
        "marks: may lack what it must contain",
        "marks: may contain too many",
        "labels: may have any names",
        "card: may lack a dependency",
        "either: may be what is ruled out",
        "role: may be what is ruled out",
        "free: may be outside its limits",
        "pair: may be off its list",
        "link: may break its format",
        "closed.a: may be left out",
    ];
    let missed: Vec<_> = wanted.iter().filter(|it| !found.contains(&format!("206 add: body.in.{it}"))).collect();
    assert!(missed.is_empty(), "{missed:?} in {found:#?}");
}

#[test]
fn an_undeclared_property_that_is_accepted_is_only_a_warning() {
    let schema = json!({"type": "object", "properties": {"on": {"const": true}}, "additionalProperties": false});
    let is_refused = |body: &Value| !body.is_object() || body.get("on").is_some_and(|on| on != true);
    let found = problems_with(schema, move |body| if is_refused(body) { 400 } else { 200 }, 30);
    assert!(found.contains(&"206 add: accepts values that can be coerced".to_owned()), "{found:?}");
}

const BUCKETS: &str = "
openapi: 3.0.3
info: {title: Buckets, version: '1'}
paths:
  /buckets:
    get: {operationId: list, responses: &any {default: {description: Anything.}}}
    post:
      operationId: create
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [name], properties: {name: {type: string}}}}}
      responses: *any
  /buckets/{name}:
    parameters: &name [{name: name, in: path, required: true, schema: {type: string}}]
    get: {operationId: read, responses: *any}
    delete: {operationId: delete, responses: *any}
  /buckets/{name}/files:
    parameters: *name
    delete: {operationId: empty, responses: *any}
";

/// It refuses round brackets in a name, and crashes below a bucket with a square one. Two buckets are there at first.
fn buckets() -> impl FnMut(&Received) -> Reply {
    let mut buckets: BTreeMap<_, _> = ["payroll", "old[1"].map(|name| (name.to_owned(), json!({"name": name}))).into();
    move |request| {
        let segments: Vec<_> = request.path.split('/').skip(2).map(|it| it.replace("%5B", "[")).collect();
        let name = request.json().and_then(|body| Some(body["name"].as_str()?.to_owned()));
        let is_plain = |name: &String| name.chars().all(|it| it.is_ascii_alphanumeric() || "-_[".contains(it));
        match (request.method.as_str(), &segments[..], name.filter(is_plain)) {
            ("GET", [], _) => Reply::json(200, &buckets.values().cloned().collect()),
            ("POST", [], Some(name)) if !buckets.contains_key(&name) => {
                Reply::json(201, buckets.entry(name.clone()).or_insert(json!({"name": name})))
            }
            (_, [], _) => Reply::status(400),
            (_, [name, ..], _) if !buckets.contains_key(name) => Reply::status(404),
            ("GET", [name], _) => Reply::json(200, &buckets[name]),
            (_, [name], _) => Reply::json(200, &buckets.remove(name).unwrap()),
            (_, [name, ..], _) if name.contains('[') => Reply::text(500, "unterminated character set"),
            _ => Reply::status(204),
        }
    }
}

#[test]
fn a_parent_gets_a_name_that_is_special_in_patterns_and_others_things_are_left_alone() {
    let strategies = "[{name: plain, share: 70, kind: nominal, sources: [{source: observed}, {source: random}]}, \
        {name: series, share: 30, kind: sequences, sources: [{source: random}]}]";
    for (is_on, wanted) in [(true, 1), (false, 0)] {
        let simulation = Simulation::new(1);
        let api = simulation.serve(buckets());
        simulation.write("plan.yaml", format!("version: 2\nstrategies: {strategies}"));
        let options = format!("--campaign ./plan.yaml --set sequences.oddParentName={is_on} {}", requests(1200));
        simulation.test(BUCKETS, &api.url(), &options).exits(wanted);
        let is_on_others =
            |it: &&Received| it.method != "GET" && ["/payroll", "/old"].iter().any(|name| it.path.contains(name));
        assert_eq!(api.received().iter().filter(is_on_others).map(Received::line).collect::<Vec<_>>(), [""; 0]);
        if is_on {
            let found: Vec<_> = problems(&simulation.report()).iter().map(headline).collect();
            assert!(matches!(&found[..], [only] if only.starts_with("100 empty: 500 unterminated")), "{found:?}");
            let said = simulation.run(&format!("replay ./restest-out --url {}", simulation.serve(buckets()).url()));
            assert!(said.exits(1).stdout.contains("1 still there"));
        }
    }
}
