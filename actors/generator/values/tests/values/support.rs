use std::sync::Arc;

use rand::SeedableRng;
use restest_case::{BodyValue, Origin, ParameterValue, TestCase};
use restest_config::{Plan, Settings};
use restest_openapi::Location;
use restest_run::{Pcg, Run};
use restest_values::Slot;
use serde_json::{Value, json};

pub fn rng(seed: u64) -> Pcg {
    Pcg::seed_from_u64(seed)
}

/// A run of one operation, `POST /things/{id}`, whose body has the schema `#/components/schemas/Body`.
pub fn run_of(body: Value, parameters: Value, settings: &[(&str, &str)]) -> Run {
    let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Body"}}});
    let mut parameters = parameters.as_array().cloned().unwrap_or_default();
    parameters.push(json!({"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}));
    let operation = json!({
        "parameters": parameters,
        "requestBody": {"required": true, "content": content},
        "responses": {"200": {"description": "done"}},
    });
    let document = json!({
        "openapi": "3.1.0",
        "info": {"title": "Things", "version": "1"},
        "paths": {"/things/{id}": {"post": operation}},
        "components": {"schemas": {"Body": body}},
    });
    let api = Arc::new(restest_openapi::from_text(&document.to_string()).unwrap());
    Run { settings: Settings::with(settings).unwrap(), ..Run::new(api, "http://127.0.0.1:1") }
}

pub fn body_slot(run: &Run) -> Slot<'_> {
    let schema = run.api.operations[0].body.as_ref().unwrap().contents[0].schema.unwrap();
    let shape = run.api.schemas.shape(schema);
    Slot { path: "body", name: "body", schema, shape, description: None, required: true, depth: 0 }
}

/// A run whose one operation has every kind of rule, and a request that keeps to them.
pub fn order(settings: &[(&str, &str)], plan: &str) -> (Arc<Run>, TestCase) {
    let line = json!({"type": "object", "required": ["count"], "properties": {
        "count": {"type": "integer", "minimum": 1, "maximum": 9},
        "weight": {"type": "integer", "format": "int32"},
    }});
    let body = json!({"type": "object", "required": ["code", "lines", "tenant"], "properties": {
        "code": {"type": "string", "pattern": "^[A-Z]+$", "minLength": 2, "maxLength": 4},
        "tenant": {"type": "string"},
        "lines": {"type": "array", "minItems": 1, "maxItems": 3, "items": line},
        "due": {"type": "string", "format": "date"},
        "link": {"type": "string", "format": "uri"},
        "gift": {"type": "object", "properties": {"wrap": {"type": "string", "enum": ["red", "green"]}}},
    }});
    let parameters = json!([
        {"name": "shop", "in": "query", "required": true, "schema": {"type": "string"}},
        {"name": "limit", "in": "query", "schema": {"type": "integer", "maximum": 50}},
    ]);
    let plan = Plan::read("plan", &format!("version: 2\n{plan}")).unwrap();
    let parameter =
        |location, name: &str, value| ParameterValue { name: name.into(), location, value, origin: Origin::RANDOM };
    let value = json!({"code": "ABC", "tenant": "acme", "lines": [{"count": 2}], "due": "2030-01-01"});
    let case = TestCase {
        parameters: vec![parameter(Location::Query, "shop", json!("north")), parameter(Location::Path, "id", json!(7))],
        body: Some(BodyValue::new("application/json", value, Origin::RANDOM)),
        ..TestCase::default()
    };
    (Arc::new(Run { plan, ..run_of(body, parameters, settings) }), case)
}

pub fn body_of(case: &TestCase) -> &Value {
    case.body.as_ref().map_or(&Value::Null, |body| &body.value)
}
