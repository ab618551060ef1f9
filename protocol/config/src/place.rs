//! What an operation declares at a dotted place, such as `body.tags[].label`.

use std::collections::HashSet;

use restest_openapi::{Api, Operation};
use restest_schema::{Additional, SchemaId, Shape};

pub(crate) fn exists(api: &Api, operation: &Operation, place: &str) -> bool {
    !schemas_at(api, operation, place).is_empty()
}

/// With those of their alternatives.
pub(crate) fn schemas_at(api: &Api, operation: &Operation, place: &str) -> Vec<SchemaId> {
    let parameters = operation.parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.schema));
    let contents = operation.body.iter().flat_map(|body| &body.contents);
    let roots = parameters.chain(contents.map(|content| ("body", content.schema.unwrap_or(SchemaId::ANY))));
    let mut open: Vec<_> = roots.filter_map(|(name, schema)| Some((schema, after(name, place)?))).collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some((schema, rest)) = open.pop() {
        if seen.insert((schema, rest.len())) {
            let shape = api.schemas.shape(schema);
            let named = steps(shape, rest);
            if rest.is_empty() {
                found.push(schema);
            } else if rest.starts_with('.') && takes_any_name(shape) && named.len() == shape.alternatives.len() {
                found.push(if let Additional::Allowed(any) = shape.additional { any } else { SchemaId::ANY });
            }
            open.extend(named);
        }
    }
    found
}

/// What is left of `place` after the whole step `name`. Names can have dots of their own, so nothing is split.
fn after<'a>(name: &str, place: &'a str) -> Option<&'a str> {
    place.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.') || rest.starts_with("[]"))
}

fn steps<'a>(shape: &Shape, rest: &'a str) -> Vec<(SchemaId, &'a str)> {
    let mut steps: Vec<_> = shape.alternatives.iter().map(|alternative| (alternative.schema, rest)).collect();
    if let Some(rest) = rest.strip_prefix("[]") {
        steps.extend(shape.prefix_items.iter().chain(&shape.items).map(|item| (*item, rest)));
    } else if let Some(rest) = rest.strip_prefix('.') {
        steps.extend(shape.properties.iter().filter_map(|(name, schema)| Some((*schema, after(name, rest)?))));
    }
    steps
}

fn takes_any_name(shape: &Shape) -> bool {
    matches!(shape.additional, Additional::Allowed(_)) || !shape.pattern_properties.is_empty()
}
