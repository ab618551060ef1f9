//! Names a place in a value by its schema, so that the name is the same for every item and every key.

use restest_case::{Place, TestCase, key_in_pointer};
use restest_openapi::{Api, Location};
use restest_schema::{Additional, SchemaId, Schemas, Shape};

/// Deeper places are named by their start, or a recursive schema would have a new place at each depth.
const MOST_KEYS: usize = 6;

/// `pointer` below `root`, as in `body.tags[].label`, with `*` for a key that the schema does not name.
pub(crate) fn general_place(schemas: &Schemas, schema: SchemaId, root: &str, pointer: &str) -> String {
    let (mut place, mut here) = (root.to_owned(), vec![schema]);
    for key in pointer.split('/').skip(1).take(MOST_KEYS) {
        let (step, below) = schemas_below(&with_alternatives(schemas, here), &key_in_pointer(key));
        place.push_str(&step);
        here = below;
    }
    place
}

/// How `key` reads in a general place, and the schemas that its value may have.
pub(crate) fn schemas_below(shapes: &[&Shape], key: &str) -> (String, Vec<SchemaId>) {
    let named: Vec<_> = shapes.iter().filter_map(|shape| shape.properties.get(key).copied()).collect();
    if !named.is_empty() || shapes.iter().any(|shape| shape.required.iter().any(|name| name == key)) {
        (format!(".{key}"), named)
    } else if key.parse::<usize>().is_ok() && shapes.iter().all(|shape| value_schema(shape).is_none()) {
        ("[]".to_owned(), shapes.iter().filter_map(|shape| shape.items).collect())
    } else {
        (".*".to_owned(), shapes.iter().filter_map(|shape| value_schema(shape)).collect())
    }
}

/// The schema of the whole parameter or body that holds `place`.
pub(crate) fn schema_of(api: &Api, case: &TestCase, place: &Place) -> Option<SchemaId> {
    let operation = api.operation(case.operation);
    if place.location != Location::Body {
        return Some(operation.parameter(place.location, &place.name)?.schema);
    }
    let sent = case.body.as_ref().map(|body| body.media_type.as_str());
    let contents = &operation.body.as_ref()?.contents;
    contents.iter().find(|content| Some(content.media_type.as_str()) == sent).or(contents.first())?.schema
}

pub(crate) fn with_alternatives(schemas: &Schemas, ids: impl IntoIterator<Item = SchemaId>) -> Vec<&Shape> {
    let branches = |id| schemas.shape(id).alternatives.iter().map(|alternative| alternative.schema).chain([id]);
    let mut ids: Vec<_> = ids.into_iter().flat_map(branches).collect();
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter().map(|id| schemas.shape(id)).collect()
}

/// The schema of a map's values.
fn value_schema(shape: &Shape) -> Option<SchemaId> {
    match shape.additional {
        Additional::Allowed(schema) => Some(schema),
        Additional::Unstated | Additional::Forbidden => shape.pattern_properties.first().map(|(_, schema)| *schema),
    }
}
