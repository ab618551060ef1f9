//! The values that a server could make of something sent as text, where types are lost.

use restest_schema::{JsonType, SchemaId, Schemas, Shape};
use serde_json::{Map, Value, json};

use crate::members::{item_schema, property_schema};
use crate::text::text_of;

const MOST_ALTERNATIVES: usize = 32;
const DEEPEST: usize = 6;
const DELIMITERS: [&str; 4] = [",", " ", "|", "\t"];

/// There is no telling what a server makes of it.
struct Unsure;

pub(super) struct TextReader<'s> {
    schemas: &'s Schemas,
    /// Between the items of the outermost list.
    delimiter: &'static str,
}

impl<'s> TextReader<'s> {
    pub fn new(schemas: &'s Schemas, delimiter: &'static str) -> Self {
        Self { schemas, delimiter }
    }

    /// Whether no reading of `value` fits the schema.
    pub fn refuses(&self, schema: SchemaId, value: &Value) -> bool {
        matches!(self.fitting(schema, value, 0), Ok(None))
    }

    /// As [`Self::refuses`], for the fields of a form or the children of an XML root.
    pub fn refuses_fields(&self, schema: SchemaId, value: &Value) -> bool {
        value.is_object()
            && self.schemas.shape(schema).types.iter().all(|kind| *kind == JsonType::Object)
            && self.refuses(schema, value)
    }

    fn fitting(&self, schema: SchemaId, value: &Value, depth: usize) -> Result<Option<Value>, Unsure> {
        if depth > DEEPEST {
            return Err(Unsure);
        }
        for shape in self.alternatives(schema)? {
            for reading in self.readings(shape, value, depth)? {
                if self.fits(schema, &reading)? {
                    return Ok(Some(reading));
                }
            }
        }
        Ok(None)
    }

    fn fits(&self, schema: SchemaId, reading: &Value) -> Result<bool, Unsure> {
        // Describing a violation is costly, and only one in an object can leave a doubt.
        if !(reading.is_object() || reading.is_array()) {
            return Ok(!self.schemas.certainly_refuses(schema, reading));
        }
        let violations = self.schemas.certain_violations(schema, reading, 1).map_err(|_| Unsure)?;
        match violations.first() {
            // A field that nobody declared is not read at all.
            Some(violation) if violation.keyword == "additionalProperties" => Err(Unsure),
            first => Ok(first.is_none()),
        }
    }

    /// The shapes that a value of `schema` can have, with no choice left in them.
    fn alternatives(&self, schema: SchemaId) -> Result<Vec<&'s Shape>, Unsure> {
        let mut shapes = vec![self.schemas.shape(schema)];
        let mut next = 0;
        while let Some(shape) = shapes.get(next).copied() {
            shapes.extend(shape.alternatives.iter().map(|alternative| self.schemas.shape(alternative.schema)));
            next += 1;
            if shapes.len() > MOST_ALTERNATIVES {
                return Err(Unsure);
            }
        }
        shapes.retain(|shape| shape.alternatives.is_empty());
        Ok(shapes)
    }

    fn readings(&self, shape: &Shape, value: &Value, depth: usize) -> Result<Vec<Value>, Unsure> {
        let takes_an_object = shape.types.contains(&JsonType::Object) || shape.likely_type() == Some(JsonType::Object);
        let is_nested = |member: &Value| member.is_object() || member.is_array();
        match value {
            Value::Object(members) if takes_an_object => Ok(vec![self.object(shape, members, depth)?]),
            _ if takes_an_object => Err(Unsure),
            Value::Array(items) if items.is_empty() => Err(Unsure),
            Value::Object(_) if depth > 0 => Err(Unsure),
            Value::Object(members) if members.values().all(Value::is_null) => Err(Unsure),
            Value::Object(members) => {
                let flat = members.iter().flat_map(|(name, member)| [json!(name), member.clone()]);
                self.list_readings(shape, &flat.collect::<Vec<_>>(), depth)
            }
            Value::Array(items) if items.iter().any(is_nested) && shape.likely_type() != Some(JsonType::Array) => {
                Err(Unsure)
            }
            Value::Array(items) => self.list_readings(shape, items, depth),
            scalar => self.list_readings(shape, std::slice::from_ref(scalar), depth),
        }
    }

    /// Of several values under one name a server takes the first, the last, all of them, or their joined text.
    fn list_readings(&self, shape: &Shape, items: &[Value], depth: usize) -> Result<Vec<Value>, Unsure> {
        let texts: Vec<_> = items.iter().map(text_of).collect();
        let delimiters = if depth == 0 { &[self.delimiter, ","][..] } else { &DELIMITERS[..] };
        let mut readings = Vec::new();
        for text in texts.first().into_iter().chain(texts.last().filter(|_| texts.len() > 1)) {
            readings.extend(scalar_readings(text));
        }
        if texts.len() > 1 {
            readings.extend(delimiters.iter().map(|delimiter| json!(texts.join(delimiter))));
        }
        if shape.types.contains(&JsonType::Array) || shape.likely_type() == Some(JsonType::Array) {
            readings.push(self.list(shape, items, depth)?);
            for delimiter in delimiters.iter().filter(|delimiter| texts.iter().any(|text| text.contains(*delimiter))) {
                let split: Vec<Value> = texts.iter().flat_map(|text| text.split(delimiter)).map(Value::from).collect();
                readings.push(self.list(shape, &split, depth)?);
            }
            let filled: Vec<Value> = items.iter().filter(|item| **item != "").cloned().collect();
            if filled.len() < items.len() {
                readings.push(self.list(shape, &filled, depth)?);
            }
        }
        Ok(readings)
    }

    fn list(&self, shape: &Shape, items: &[Value], depth: usize) -> Result<Value, Unsure> {
        items.iter().enumerate().map(|(index, item)| self.best(item_schema(shape, index), item, depth)).collect()
    }

    fn object(&self, shape: &Shape, members: &Map<String, Value>, depth: usize) -> Result<Value, Unsure> {
        let mut read = Map::new();
        let leaves_a_trace = |member: &Value| member.as_array().is_none_or(|items| !items.is_empty());
        for (name, member) in members.iter().filter(|(_, member)| leaves_a_trace(member)) {
            let is_required = shape.required.contains(name);
            let member = if member.is_null() { &json!("") } else { member };
            // An empty field is how a form leaves something out.
            if is_required || member.as_str().is_none_or(|text| !text.trim().is_empty()) {
                read.insert(name.clone(), self.best(property_schema(self.schemas, shape, name), member, depth)?);
            }
        }
        for name in shape.required.iter().filter(|name| !members.get(*name).is_some_and(leaves_a_trace)) {
            let missing = self.schemas.shape(property_schema(self.schemas, shape, name));
            let traceless = match missing.likely_type() {
                _ if missing.nullable => Value::Null,
                Some(JsonType::Array) => json!([]),
                Some(JsonType::Object) => json!({}),
                _ => continue,
            };
            read.insert(name.clone(), traceless);
        }
        Ok(Value::Object(read))
    }

    fn best(&self, schema: SchemaId, value: &Value, depth: usize) -> Result<Value, Unsure> {
        Ok(self.fitting(schema, value, depth + 1)?.unwrap_or_else(|| value.clone()))
    }
}

fn scalar_readings(text: &str) -> Vec<Value> {
    let trimmed = text.trim();
    let mut readings = vec![json!(text)];
    readings.extend((trimmed != text).then(|| json!(trimmed)));
    readings.extend(serde_json::from_str::<Value>(trimmed).ok().filter(|read| !read.is_string()));
    readings.extend(trimmed.parse::<i64>().ok().map(Value::from));
    readings.extend(trimmed.parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::from));
    readings.extend(match trimmed.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" => Some(json!(true)),
        "false" | "f" | "no" | "n" | "off" | "0" => Some(json!(false)),
        "" => Some(Value::Null),
        _ => None,
    });
    readings
}
