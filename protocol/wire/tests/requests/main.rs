//! Test cases as requests, and back.
#![cfg(test)]

mod bodies;
mod curl_lines;
mod damaged;
mod readings;
mod styles;
mod targets;

use restest_case::{BodyValue, HttpRequest, Origin, ParameterValue, TestCase};
use restest_openapi::{Api, Location, from_text};
use restest_wire::encode;
use serde_json::{Value, json};

const BASE: &str = "http://h/api";

/// An API whose one operation is a POST.
fn api(path: &str, operation: Value) -> Api {
    from_text(&json!({"openapi": "3.1.0", "paths": {path: {"post": operation}}}).to_string()).unwrap()
}

/// An API with one parameter named `p`; `more` adds to its declaration.
fn api_with_parameter(location: Location, mut more: Value) -> Api {
    more["name"] = json!("p");
    if more["in"].is_null() {
        more["in"] = json!(location.name());
    }
    api(if location == Location::Path { "/a/{p}" } else { "/a" }, json!({"parameters": [more]}))
}

fn api_with_body(media_type: &str, content: Value) -> Api {
    api("/a", json!({"requestBody": {"required": true, "content": {media_type: content}}}))
}

fn with_parameter(location: Location, value: Value) -> TestCase {
    let parameter = ParameterValue { name: "p".into(), location, value, origin: Origin::RANDOM };
    TestCase { parameters: vec![parameter], ..TestCase::default() }
}

fn with_body(media_type: &str, value: Value) -> TestCase {
    let body = BodyValue::new(media_type, value, Origin::RANDOM);
    TestCase { body: Some(body), ..TestCase::default() }
}

fn with_bytes(media_type: &str, bytes: &'static str) -> TestCase {
    let mut case = with_body(media_type, Value::Null);
    case.body.as_mut().unwrap().sent_as = Some(bytes.into());
    case
}

fn request(api: &Api, case: &TestCase) -> HttpRequest {
    encode(api, BASE, case).unwrap()
}
