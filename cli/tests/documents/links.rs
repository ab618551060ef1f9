//! The document's `links`. No name but the link's leads to the value that the target wants.

use restest_fixtures::{Received, Reply};
use restest_simulation::{Simulation, requests};
use serde_json::{Value, json};

const PASS: &str = "k7-plum";

type IsRight = fn(&Received) -> bool;

fn parameter(name: &str, location: &str, sort: &str) -> Value {
    json!({"name": name, "in": location, "required": true, "schema": {"type": sort}})
}

fn in_query(sort: &str) -> Value {
    json!({"parameters": [parameter("entry", "query", sort)]})
}

fn in_body(schema: Value) -> Value {
    json!({"requestBody": {"required": true, "content": {"application/json": {"schema": schema}}}})
}

fn document(mut link: Value, path: &str, mut target: Value) -> String {
    let any = json!({"default": {"description": "Anything"}});
    (link["operationId"], target["operationId"], target["responses"]) = ("enter".into(), "enter".into(), any);
    let lane = json!({"name": "lane", "in": "query", "required": true, "schema": {"enum": ["north"]}});
    let source = json!({"parameters": [lane], "responses": {"200": {"description": "Open", "links": {"next": link}}}});
    let method = if target["requestBody"].is_null() { "get" } else { "post" };
    json!({"openapi": "3.1.0", "paths": {"/booth": {"get": source}, path: {method: target}}}).to_string()
}

fn booth(pass: &str) -> Reply {
    Reply::json(200, &json!({"scrawl": pass, "a/b": 7731, "form": {"ink": pass}})).header("X-Turn", "4412")
}

/// Whether the run sends a request to the target that `is_right`.
fn reaches(link: Value, path: &str, target: Value, more: &str, is_right: IsRight) -> bool {
    let simulation = Simulation::new(1);
    let api = simulation.serve(move |request| match request.path.as_str() {
        "/booth" => booth(PASS),
        _ => Reply::status(if is_right(request) { 200 } else { 400 }),
    });
    simulation.write("plan.yaml", "version: 2\nfixed: {entry: mine}");
    simulation.test(&document(link, path, target), &api.url(), &format!("{} {more}", requests(80)));
    api.received().iter().any(|request| request.path != "/booth" && is_right(request))
}

#[test]
fn every_form_of_expression_fills_a_parameter() {
    let cases: [(Value, &str, IsRight); 8] = [
        ("$response.body#/scrawl".into(), "string", |it| it.query == "entry=k7-plum"),
        ("$response.body#/a~1b".into(), "string", |it| it.query == "entry=7731"),
        ("$response.header.x-turn".into(), "integer", |it| it.query == "entry=4412"),
        ("$request.query.lane".into(), "string", |it| it.query == "entry=north"),
        ("{$method}-{$statusCode}-{$response.body#/scrawl}".into(), "string", |it| it.query == "entry=GET-200-k7-plum"),
        ("$url".into(), "string", |it| it.parameter("entry").is_some_and(|url| url.ends_with("/booth?lane=north"))),
        ("$5 {each}".into(), "string", |it| it.parameter("entry").as_deref() == Some("$5 {each}")),
        (90210.into(), "integer", |it| it.query == "entry=90210"),
    ];
    for (value, sort, is_right) in cases {
        assert!(reaches(json!({"parameters": {"entry": value}}), "/hall", in_query(sort), "", is_right), "{value}");
    }
}

#[test]
fn a_location_tells_parameters_of_one_name_apart() {
    let target = json!({"parameters": [parameter("x", "path", "string"), parameter("x", "header", "integer")]});
    let link = json!({"parameters": {"path.x": "$response.body#/scrawl", "header.X": "$response.header.X-Turn"}});
    assert!(reaches(link, "/hall/{x}", target, "", |it| it.path == "/hall/k7-plum" && it.header("x") == Some("4412")));
}

#[test]
fn a_body_is_given_whole_or_field_by_field() {
    let link = json!({"requestBody": "$response.body#/form"});
    assert!(
        reaches(link, "/visits", in_body(json!({"type": "object"})), "", |it| it.json() == Some(json!({"ink": PASS})))
    );

    let link = json!({"requestBody": {"party": {"marks": ["$response.body#/scrawl", 3]}}});
    let schema = json!({"type": "object", "required": ["mood"], "properties": {"mood": {"enum": ["calm"]}}});
    let is_right = |it: &Received| it.json() == Some(json!({"mood": "calm", "party": {"marks": [PASS, 3]}}));
    assert!(reaches(link, "/visits", in_body(schema), "", is_right));
}

#[test]
fn a_fixed_value_outranks_a_link() {
    let link = json!({"parameters": {"entry": PASS}});
    assert!(!reaches(link, "/hall", in_query("string"), "--campaign ./plan.yaml", |it| it.query == "entry=k7-plum"));
}

#[test]
fn a_replay_takes_the_linked_value_anew() {
    let simulation = Simulation::new(1);
    let serve = |pass: &'static str| {
        simulation.serve(move |request| match request.path.as_str() {
            "/booth" => booth(pass),
            _ => Reply::status(if request.parameter("entry").as_deref() == Some(pass) { 500 } else { 400 }),
        })
    };
    let link = json!({"parameters": {"entry": "$response.body#/scrawl"}});
    simulation.test(&document(link, "/hall", in_query("string")), &serve(PASS).url(), &requests(150)).exits(1);
    simulation.run(&format!("replay ./restest-out --url {}", serve("m2-pear").url())).exits(1);
}
