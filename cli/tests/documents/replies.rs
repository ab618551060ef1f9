//! Which of a response's schemas a reply is held to.

use restest_fixtures::Reply;
use restest_simulation::{Simulation, requests};
use serde_json::{Value, json};

fn signatures(content: Value, media_type: &'static str, body: &'static str) -> Vec<Value> {
    let feed = json!({"get": {"responses": {"200": {"description": "News", "content": content}}}});
    let simulation = Simulation::new(1);
    let api = simulation.serve(move |_| Reply::bytes(200, media_type, body));
    simulation.test(&json!({"openapi": "3.2.0", "paths": {"/feed": feed}}).to_string(), &api.url(), &requests(5));
    simulation.report()["problems"].as_array().unwrap().iter().map(|problem| problem["signature"].clone()).collect()
}

#[test]
fn each_record_of_a_stream_is_held_to_the_item_schema() {
    let lines = || json!({"application/jsonl": {"itemSchema": {"properties": {"n": {"type": "integer"}}}}});
    assert!(signatures(lines(), "application/jsonl", "{\"n\":1}\n{\"n\":2}\n").is_empty());
    assert_eq!(signatures(lines(), "application/jsonl", "{\"n\":1}\n{\"n\":\"2\"}\n"), ["200 record.n: type"]);
    let events = json!({"text/event-stream": {"itemSchema": {"required": ["id"]}}});
    assert_eq!(signatures(events, "text/event-stream", "id: 1\ndata: a\n\ndata: b\n\n"), ["200 record.id: required"]);
}

#[test]
fn the_narrowest_media_range_counts_wherever_it_stands() {
    let of = |sort: &str| json!({"schema": {"type": sort}});
    let ranges = || json!({"*/*": of("string"), "application/*": of("array"), "application/*+json": of("object")});
    assert!(signatures(ranges(), "application/hal+json", "{}").is_empty());
    assert_eq!(signatures(ranges(), "application/hal+json", "[]"), ["200 body: type"]);
}
