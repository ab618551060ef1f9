//! A part that could not be read accepts anything. Under some keywords that would refuse more values, not fewer.

use crate::SchemaId;
use crate::node::Node;

/// Drops each such keyword that reaches one of the schemas `with_gaps`.
pub(super) fn drop_what_they_would_tighten(nodes: &mut [Node], with_gaps: Vec<SchemaId>) {
    if with_gaps.is_empty() {
        return;
    }
    let reaches_a_gap = reaching(nodes, with_gaps);
    for (node, _) in nodes.iter_mut().zip(&reaches_a_gap).filter(|(_, reaches)| **reaches) {
        node.not = node.not.filter(|refused| !reaches_a_gap[refused.index()]);
        (node.unevaluated_properties, node.unevaluated_items, node.max_contains) = (None, None, None);
    }
}

/// For each node, whether it is among `targets` or leads to one.
fn reaching(nodes: &[Node], mut targets: Vec<SchemaId>) -> Vec<bool> {
    let mut users = vec![Vec::new(); nodes.len()];
    for (user, node) in (0..).map(SchemaId).zip(nodes) {
        node.subschemas().for_each(|used| users[used.index()].push(user));
    }
    let mut reaches = vec![false; nodes.len()];
    while let Some(id) = targets.pop() {
        reaches[id.index()] = true;
        targets.append(&mut users[id.index()]);
    }
    reaches
}
