//! Puts the plan's `fixed` values into an object or a list that was taken whole.

use restest_case::lies_within;
use restest_run::Run;
use restest_schema::{Direction, JsonType, SchemaId, Shape};
use serde_json::{Map, Value};

/// Only places that the schema declares are set. Returns whether there was one.
pub(super) fn pin(run: &Run, schema: SchemaId, path: &str, value: &mut Value) -> bool {
    if let Some(pinned) = run.plan.fixed.get(path) {
        *value = pinned.clone();
        return true;
    }
    if !run.plan.fixed.keys().any(|place| lies_within(place, path)) {
        return false;
    }
    let schemas = &run.api.schemas;
    let mut alternatives = schemas.shape(schema).alternatives.iter().map(|one| one.schema);
    let fitting = alternatives.clone().find(|one| schemas.is_valid(*one, value, Direction::Request) == Ok(true));
    let shape = schemas.shape(fitting.or_else(|| alternatives.next()).unwrap_or(schema));
    let mut is_changed = false;
    match (value, shape.items) {
        (Value::Object(object), _) => {
            for (key, inner) in &shape.properties {
                let given = object.get(key).filter(|part| !part.is_null()).cloned();
                let mut part = given.unwrap_or_else(|| empty(schemas.shape(*inner)));
                if pin(run, *inner, &format!("{path}.{key}"), &mut part) {
                    object.insert(key.clone(), part);
                    is_changed = true;
                }
            }
        }
        (Value::Array(items), Some(inner)) => {
            let (path, was_empty) = (format!("{path}[]"), items.is_empty());
            items.extend(was_empty.then(|| empty(schemas.shape(inner))));
            for item in &mut *items {
                is_changed |= pin(run, inner, &path, item);
            }
            items.retain(|_| is_changed || !was_empty);
        }
        _ => {}
    }
    is_changed
}

fn empty(shape: &Shape) -> Value {
    match shape.likely_type() {
        Some(JsonType::Array) => Value::Array(Vec::new()),
        _ => Value::Object(Map::new()),
    }
}
