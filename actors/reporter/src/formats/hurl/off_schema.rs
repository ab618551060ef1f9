//! The rule of a reply's schema that was broken, as Hurl's asserts.

use regex::Regex;
use restest_openapi::Api;
use restest_report::Problem;
use restest_schema::{Additional, Bound, JsonType, SchemaId, Schemas, Shape};
use serde_json::Value;

use super::syntax::{json_query, quoted, selector, selectors};
use crate::words;

const TYPE_PREDICATES: [(JsonType, &str); 6] = [
    (JsonType::Boolean, "isBoolean"),
    (JsonType::Integer, "isInteger"),
    (JsonType::Number, "isFloat"),
    (JsonType::String, "isString"),
    (JsonType::Array, "isList"),
    (JsonType::Object, "isObject"),
];

/// Most say what the value must not be, so that they also hold where it is absent, as from an empty list.
pub(super) fn asserts(
    api: &Api,
    problem: &Problem,
    pointer: &str,
    keyword: &str,
    property: Option<&str>,
) -> Option<Vec<String>> {
    let response =
        api.operation_named(&problem.operation)?.response_for(problem.interaction.unpack().outcome.status?)?;
    let shapes = shapes_at(&api.schemas, response.contents.iter().filter_map(|content| content.schema), pointer);
    let reply: Option<Value> = serde_json::from_str(words::reply_text(&problem.interaction.unpack())).ok();
    let found = reply.as_ref().and_then(|reply| reply.pointer(pointer));
    let here = format!("${}", selectors(pointer));
    let lines: Vec<_> = match keyword {
        "required" => vec![is_present(pointer, property?)],
        "additionalProperties" => {
            let is_undeclared = |name: &&String| shapes.iter().all(|shape| !shape.properties.contains_key(*name));
            let names = found?.as_object()?.keys().filter(is_undeclared);
            names.map(|name| format!("{} not exists", json_query(&format!("{here}{}", selector(name))))).collect()
        }
        _ => predicates(keyword, &shapes, found)?.iter().map(|it| format!("{} {it}", json_query(&here))).collect(),
    };
    (!lines.is_empty()).then_some(lines)
}

fn predicates(keyword: &str, shapes: &[&Shape], found: Option<&Value>) -> Option<Vec<String>> {
    let beyond = |bound: fn(&Shape) -> Option<&Bound>, side: &str| {
        let Bound { limit, exclusive } = shapes.iter().find_map(|shape| bound(shape))?;
        Some(format!("not {side}{} {limit}", if *exclusive { "=" } else { "" }))
    };
    let length = |limit: fn(&Shape) -> Option<u64>| shapes.iter().find_map(|shape| limit(shape));
    let matches = |pattern: &str| Regex::new(pattern).ok().map(|_| format!("matches {}", quoted(pattern)));
    let predicate = match keyword {
        "type" => return Some(other_types(shapes)),
        "writeOnly" => "not exists".to_owned(),
        "enum" | "const" => format!("not == {}", literal(found?)?),
        "minimum" | "exclusiveMinimum" => beyond(|shape| shape.minimum.as_ref(), "<")?,
        "maximum" | "exclusiveMaximum" => beyond(|shape| shape.maximum.as_ref(), ">")?,
        "minLength" => {
            format!("not {}", matches(&format!("(?s)^.{{0,{}}}$", length(|it| it.min_length)?.checked_sub(1)?))?)
        }
        "maxLength" => format!("not {}", matches(&format!("(?s)^.{{{}}}.", length(|it| it.max_length)?))?),
        "minItems" => format!("count >= {}", length(|shape| shape.min_items)?),
        "maxItems" => format!("count <= {}", length(|shape| shape.max_items)?),
        "pattern" => matches(shapes.iter().find_map(|shape| shape.patterns.first())?)?,
        "format" => match shapes.iter().find_map(|shape| shape.format.as_deref())? {
            "date-time" => "isIsoDate".to_owned(),
            "ipv4" => "isIpv4".to_owned(),
            "ipv6" => "isIpv6".to_owned(),
            _ => return None,
        },
        _ => return None,
    };
    Some(vec![predicate])
}

fn other_types(shapes: &[&Shape]) -> Vec<String> {
    let declared: Vec<_> = shapes.iter().flat_map(|shape| shape.types.iter().copied()).collect();
    let is_allowed =
        |kind| declared.contains(&kind) || (kind == JsonType::Integer && declared.contains(&JsonType::Number));
    let others = TYPE_PREDICATES.iter().filter(|(kind, _)| !declared.is_empty() && !is_allowed(*kind));
    let null = (!declared.is_empty() && shapes.iter().all(|shape| !shape.nullable)).then_some("== null");
    others.map(|(_, predicate)| *predicate).chain(null).map(|predicate| format!("not {predicate}")).collect()
}

fn literal(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(quoted(text)),
        Value::Array(_) | Value::Object(_) => None,
        scalar => Some(scalar.to_string()),
    }
}

/// In a list: no item has the object and lacks the property.
fn is_present(object: &str, property: &str) -> String {
    let keys: Vec<_> = object.split('/').collect();
    match keys.iter().rposition(|key| key.parse::<usize>().is_ok()) {
        Some(index) => {
            let (list, within) = (selectors(&keys[..index].join("/")), selectors(&keys[index..].join("/")));
            let filter = format!("${list}[?@{within} && !@{within}{}]", selector(property));
            format!("{} not exists", json_query(&filter))
        }
        None => format!("{} exists", json_query(&format!("${}{}", selectors(object), selector(property)))),
    }
}

/// The shapes, alternatives included, that the value at `pointer` may have.
fn shapes_at<'a>(schemas: &'a Schemas, roots: impl Iterator<Item = SchemaId>, pointer: &str) -> Vec<&'a Shape> {
    let with_alternatives = |mut ids: Vec<SchemaId>| -> Vec<&Shape> {
        ids.extend(ids.clone().into_iter().flat_map(|id| &schemas.shape(id).alternatives).map(|it| it.schema));
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| schemas.shape(id)).collect()
    };
    pointer.split('/').skip(1).fold(with_alternatives(roots.collect()), |shapes, key| {
        let key = key.replace("~1", "/").replace("~0", "~");
        let below = |shape: &Shape| {
            let other = if let Additional::Allowed(schema) = shape.additional { Some(schema) } else { None };
            shape.properties.get(&key).copied().or(shape.items).or(other)
        };
        with_alternatives(shapes.into_iter().filter_map(below).collect())
    })
}
