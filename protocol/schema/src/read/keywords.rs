//! Reading the keywords that hold no subschema, in the spellings that real documents use.

use serde_json::{Number, Value};

use crate::located::member;
use crate::pattern::is_usable_pattern;
use crate::{Bound, JsonType, Shape, XmlHints, XmlNode};

const LIMITS: [&str; 7] = ["minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems"];

/// Whether `key` is true, as a boolean or as text.
pub fn flag(object: &Value, key: &str) -> bool {
    match member(object, key) {
        Some(Value::Bool(set)) => *set,
        Some(Value::String(text)) => text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("yes"),
        _ => false,
    }
}

/// The keywords that describe a value without constraining it.
pub(super) fn annotations(schema: &Value) -> Shape {
    let mut examples: Vec<Value> =
        ["example", "x-example"].iter().filter_map(|key| member(schema, key)).cloned().collect();
    match member(schema, "examples") {
        Some(Value::Array(list)) => examples.extend(list.iter().cloned()),
        Some(Value::Object(named)) => examples.extend(named.values().filter_map(|one| one.get("value")).cloned()),
        _ => {}
    }
    // Its author means what the reference leads to.
    examples.retain(|example| member(example, "$ref").is_none() && !is_rounded(example));
    Shape {
        description: text(schema, "description"),
        examples,
        default: member(schema, "default").filter(|default| !is_rounded(default)).cloned(),
        read_only: flag(schema, "readOnly"),
        write_only: flag(schema, "writeOnly"),
        xml: xml_hints(schema),
        ..Shape::default()
    }
}

/// Adds the constraints of `schema` to `shape`, and returns what could not be used.
pub(super) fn add_constraints(schema: &Value, shape: &mut Shape) -> Vec<String> {
    let mut problems = Vec::new();
    shape.format = text(schema, "format");
    add_types(schema, shape, &mut problems);
    add_content(schema, shape);
    add_enumeration(schema, shape, &mut problems);
    match text(schema, "pattern") {
        Some(pattern) if is_usable_pattern(&pattern) => shape.patterns.push(pattern),
        Some(pattern) => problems.push(format!("the pattern `{pattern}` is no regular expression, and is ignored")),
        None => {}
    }
    shape.min_length = count(schema, "minLength");
    shape.max_length = count(schema, "maxLength");
    shape.min_items = count(schema, "minItems");
    shape.max_items = count(schema, "maxItems");
    shape.min_properties = count(schema, "minProperties");
    shape.max_properties = count(schema, "maxProperties");
    shape.unique_items = flag(schema, "uniqueItems");
    shape.minimum = bound(schema, "minimum", "exclusiveMinimum", Bound::higher);
    shape.maximum = bound(schema, "maximum", "exclusiveMaximum", Bound::lower);
    shape.multiple_of = number(schema, "multipleOf").filter(|step| step.as_f64().is_some_and(|step| step > 0.0));
    let is_unreadable =
        |key: &&&str| member(schema, key).is_some_and(|limit| !limit.is_null()) && number(schema, key).is_none();
    problems
        .extend(LIMITS.iter().filter(is_unreadable).map(|key| format!("`{key}` is no usable number, and is ignored")));
    shape.required = member(schema, "required").map(names).unwrap_or_default();
    problems
}

pub(super) fn count(schema: &Value, key: &str) -> Option<u64> {
    let number = number(schema, key)?;
    number.as_u64().or_else(|| number.as_f64().filter(|count| *count >= 0.0).map(|count| count as u64))
}

/// The distinct names in a list.
pub(super) fn names(list: &Value) -> Vec<String> {
    let names: indexmap::IndexSet<String> = list.as_array().into_iter().flatten().filter_map(scalar_text).collect();
    names.into_iter().collect()
}

/// YAML turns an unquoted name such as `2024` into a number.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn text(schema: &Value, key: &str) -> Option<String> {
    member(schema, key)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn number(schema: &Value, key: &str) -> Option<Number> {
    match member(schema, key)? {
        Value::Number(number) => Some(number.clone()),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

/// The exclusive keyword is a flag up to OpenAPI 3.0 and a number after it.
fn bound(schema: &Value, key: &str, exclusive_key: &str, tighter: fn(Bound, Bound) -> Bound) -> Option<Bound> {
    let plain = number(schema, key).map(|limit| Bound { limit, exclusive: flag(schema, exclusive_key) });
    let exclusive = number(schema, exclusive_key).map(|limit| Bound { limit, exclusive: true });
    plain.into_iter().chain(exclusive).reduce(tighter)
}

fn add_types(schema: &Value, shape: &mut Shape, problems: &mut Vec<String>) {
    let declared = match member(schema, "type") {
        Some(Value::Array(list)) => list.as_slice(),
        Some(one @ Value::String(_)) => std::slice::from_ref(one),
        // In YAML `type: null` lacks its quotes. Beside other keywords, it is a generator's way to give no type.
        Some(null @ Value::Null) if only_names_a_type(schema) => std::slice::from_ref(null),
        _ => return,
    };
    for name in declared.iter().map(|name| name.as_str().unwrap_or("null")) {
        let lower = name.trim().to_ascii_lowercase();
        if lower == "null" {
            shape.nullable = true;
        } else if let Some((kind, format)) = type_named(&lower) {
            shape.types.extend((!shape.types.contains(&kind)).then_some(kind));
            shape.format = shape.format.take().or(format.map(str::to_owned));
        } else {
            problems.extend((lower != "any").then(|| format!("`{name}` is no type, so any type is accepted")));
            (shape.types, shape.nullable) = (Vec::new(), false);
            return;
        }
    }
}

fn only_names_a_type(schema: &Value) -> bool {
    let mut keys = schema.as_object().into_iter().flat_map(|keywords| keywords.keys());
    keys.all(|key| matches!(key.as_str(), "type" | "title" | "description"))
}

/// JSON Schema's types, and the names that programming languages leave in documents.
fn type_named(name: &str) -> Option<(JsonType, Option<&'static str>)> {
    Some(match name {
        "string" | "str" | "text" => (JsonType::String, None),
        "integer" | "int" | "long" | "int32" | "int64" => (JsonType::Integer, None),
        "number" | "float" | "double" | "decimal" => (JsonType::Number, None),
        "boolean" | "bool" => (JsonType::Boolean, None),
        "array" | "list" => (JsonType::Array, None),
        "object" | "dict" | "map" => (JsonType::Object, None),
        "file" | "binary" => (JsonType::String, Some("binary")),
        "date" => (JsonType::String, Some("date")),
        "datetime" | "date-time" => (JsonType::String, Some("date-time")),
        "uuid" => (JsonType::String, Some("uuid")),
        _ => return None,
    })
}

fn add_content(schema: &Value, shape: &mut Shape) {
    shape.content_media_type = text(schema, "contentMediaType");
    let implied = match text(schema, "contentEncoding") {
        Some(encoding) if encoding.eq_ignore_ascii_case("base64") => Some("byte"),
        Some(encoding) => encoding.eq_ignore_ascii_case("base64url").then_some("base64url"),
        None => shape.content_media_type.as_ref().map(|_| "binary"),
    };
    shape.format = shape.format.take().or(implied.map(str::to_owned));
}

fn add_enumeration(schema: &Value, shape: &mut Shape, problems: &mut Vec<String>) {
    let listed = match (member(schema, "const"), member(schema, "enum")) {
        (Some(only), _) => std::slice::from_ref(only),
        (None, Some(Value::Array(list))) if !list.is_empty() => list.as_slice(),
        _ => return,
    };
    if listed.iter().any(is_rounded) {
        problems.push("the `enum` holds a whole number beyond 64 bits, which is sent and compared rounded".into());
    }
    let fits =
        |value: &Value| value.is_null() || shape.types.is_empty() || shape.types.iter().any(|kind| kind.admits(value));
    if listed.iter().all(fits) {
        shape.enumeration = Some(listed.to_vec());
        return;
    }
    if shape.types == [JsonType::Object] && !listed.iter().any(Value::is_object) {
        problems.push("the `enum` holds no object, so the `type` is ignored".into());
        (shape.types, shape.nullable, shape.enumeration) = (Vec::new(), false, Some(listed.to_vec()));
        return;
    }
    let retyped = |value: &Value| shape.types.iter().find_map(|kind| retype(value, *kind));
    let usable: Vec<Value> =
        listed.iter().filter_map(|value| if fits(value) { Some(value.clone()) } else { retyped(value) }).collect();
    problems
        .push("the `enum` holds values of another type; those that can be read as the declared one are used".into());
    shape.enumeration = usable.iter().any(|value| !value.is_null()).then_some(usable);
}

/// A whole number too long to have been read as it was written.
fn is_rounded(value: &Value) -> bool {
    value.is_f64() && value.as_f64().is_some_and(|number| number.abs() >= i64::MAX as f64)
}

fn retype(value: &Value, kind: JsonType) -> Option<Value> {
    let text = scalar_text(value)?;
    match kind {
        JsonType::String => Some(Value::String(text)),
        _ => serde_json::from_str(&text).ok().filter(|read| kind.admits(read)),
    }
}

fn xml_hints(schema: &Value) -> Option<Box<XmlHints>> {
    let xml = member(schema, "xml")?;
    let named = XmlNode::NAMES.iter().find(|(name, _)| xml["nodeType"] == *name).map(|(_, node)| *node);
    let flagged =
        [("attribute", XmlNode::Attribute), ("wrapped", XmlNode::Element)].into_iter().find(|(key, _)| flag(xml, key));
    let node = named.or(flagged.map(|(_, node)| node));
    // What the reference leads to is then the node.
    let defers = node == Some(XmlNode::None) && member(schema, "$ref").is_some();
    let hints =
        XmlHints { name: text(xml, "name"), namespace: text(xml, "namespace"), prefix: text(xml, "prefix"), node };
    (!defers).then(|| hints.into())
}
