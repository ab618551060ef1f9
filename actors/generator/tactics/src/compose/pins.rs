//! Puts the plan's `fixed` values into an object or a list that was taken whole.

use restest_schema::{Direction, JsonType, SchemaId};
use serde_json::{Map, Value};

use super::Composer;

impl Composer<'_> {
    /// Only places that the schema declares are set. Returns whether there was one.
    pub(super) fn pin(&self, schema: SchemaId, path: &str, value: &mut Value) -> bool {
        if let Some(pinned) = self.with.run.plan.fixed.get(path) {
            *value = pinned.clone();
            return true;
        }
        if !self.is_pinned_within(path) {
            return false;
        }
        let schemas = &self.with.run.api.schemas;
        let mut alternatives = schemas.shape(schema).alternatives.iter().map(|one| one.schema);
        let fitting = alternatives.clone().find(|one| schemas.is_valid(*one, value, Direction::Request) == Ok(true));
        let shape = schemas.shape(fitting.or_else(|| alternatives.next()).unwrap_or(schema));
        let mut is_changed = false;
        match (value, shape.items) {
            (Value::Object(object), _) => {
                for (key, inner) in &shape.properties {
                    let mut part =
                        object.get(key).filter(|part| !part.is_null()).cloned().unwrap_or_else(|| self.empty(*inner));
                    if self.pin(*inner, &format!("{path}.{key}"), &mut part) {
                        object.insert(key.clone(), part);
                        is_changed = true;
                    }
                }
            }
            (Value::Array(items), Some(inner)) => {
                let (path, was_empty) = (format!("{path}[]"), items.is_empty());
                items.extend(was_empty.then(|| self.empty(inner)));
                for item in &mut *items {
                    is_changed |= self.pin(inner, &path, item);
                }
                items.retain(|_| is_changed || !was_empty);
            }
            _ => {}
        }
        is_changed
    }

    fn empty(&self, schema: SchemaId) -> Value {
        match self.with.run.api.schemas.shape(schema).likely_type() {
            Some(JsonType::Array) => Value::Array(Vec::new()),
            _ => Value::Object(Map::new()),
        }
    }
}
