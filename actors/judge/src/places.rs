//! Names a place in a value by its schema, so that the name is the same for every item and every key.

use restest_case::key_in_pointer;
use restest_schema::{Additional, SchemaId, Schemas, Shape};

/// Deeper places are named by their start, or a recursive schema would have a new place at each depth.
const MOST_KEYS: usize = 6;

/// `pointer` below `root`, as in `body.tags[].label`, with `*` for a key that the schema does not name.
pub(crate) fn general_place(schemas: &Schemas, schema: SchemaId, root: &str, pointer: &str) -> String {
    let mut place = root.to_owned();
    let mut shapes = with_alternatives(schemas, [schema]);
    for key in pointer.split('/').skip(1).take(MOST_KEYS) {
        let key = key_in_pointer(key);
        let mut below: Vec<_> = shapes.iter().filter_map(|shape| shape.properties.get(&*key).copied()).collect();
        if !below.is_empty() || shapes.iter().any(|shape| shape.required.iter().any(|name| *name == key)) {
            place.push('.');
            place.push_str(&key);
        } else if key.parse::<usize>().is_ok() && shapes.iter().all(|shape| value_schema(shape).is_none()) {
            place.push_str("[]");
            below.extend(shapes.iter().filter_map(|shape| shape.items));
        } else {
            place.push_str(".*");
            below.extend(shapes.iter().filter_map(|shape| value_schema(shape)));
        }
        shapes = with_alternatives(schemas, below);
    }
    place
}

fn with_alternatives(schemas: &Schemas, ids: impl IntoIterator<Item = SchemaId>) -> Vec<&Shape> {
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
