//! Schemas that wrap others, and declare a type that those rule out.

use crate::node::Node;
use crate::{JsonType, SchemaId};

/// How far wrappers within wrappers are looked through.
const DEEPEST: usize = 4;

/// Whether the node's `type` leaves no value for what it wraps, as when a generator writes `type: object`
/// around a reference to a list of words.
pub(super) fn type_contradicts_content(nodes: &[Node], id: SchemaId) -> bool {
    let node = &nodes[id.index()];
    let is_ruled_out = |part: &SchemaId| {
        let wrapped = declared_types(nodes, *part);
        let overlap = |own: &JsonType| wrapped.iter().any(|other| family(*own) == family(*other));
        !wrapped.is_empty() && !node.own.types.iter().any(overlap)
    };
    !node.own.types.is_empty()
        && (node.all_of.iter().any(is_ruled_out)
            || node.choices.iter().any(|choice| choice.branches.iter().all(is_ruled_out)))
}

fn declared_types(nodes: &[Node], id: SchemaId) -> &[JsonType] {
    let node = |id: SchemaId| &nodes[id.index()];
    let inwards = std::iter::successors(Some(node(id)), |outer| outer.all_of.first().copied().map(node));
    inwards.take(DEEPEST).map(|node| node.own.types.as_slice()).find(|types| !types.is_empty()).unwrap_or_default()
}

fn family(kind: JsonType) -> JsonType {
    if kind == JsonType::Integer { JsonType::Number } else { kind }
}
