//! Merging everything that applies to one value into one shape.

use std::cmp::Ordering;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Number, Value};

use crate::choices::{self, Settled};
use crate::node::Node;
use crate::store::Store;
use crate::{Additional, Bound, JsonType, SchemaId, Shape};

pub(crate) fn shape_of(store: &Store, id: SchemaId) -> Shape {
    let settled = choices::settle(store, id);
    let nodes: Vec<&Node> = settled.parts.iter().map(|part| store.node(*part)).collect();
    let mut shape = Shape::default();
    for node in &nodes {
        add_annotations(&mut shape, &node.own);
        add_types(&mut shape, node);
        add_limits(&mut shape, &node.own);
        shape.needs_validator |= needs_validator(node);
        shape.ruled_out.extend(node.not);
    }
    shape.nullable = admits_null(store, id, &settled);
    narrow_enumeration(&mut shape);
    add_items(store, &mut shape, &nodes);
    add_properties(store, &mut shape, &nodes);
    for (property, tag) in choices::tags(store, &settled.parts) {
        let pinned = store.constant(&tag);
        let slot = shape.properties.entry(property.clone()).or_insert(pinned);
        *slot = store.joined(&[pinned, *slot]);
        shape.required.extend((!shape.required.contains(&property)).then_some(property));
    }
    if settled.has_too_many_choices() {
        shape.needs_validator = true;
    } else {
        shape.alternatives = choices::alternatives(store, id, &settled);
    }
    shape
}

fn needs_validator(node: &Node) -> bool {
    let branches = node.choices.iter().any(|choice| choice.exactly_one && choice.branches.len() > 1);
    let counts_contained = node.min_contains.is_some() || node.max_contains.is_some();
    let judges_the_rest = node.unevaluated_properties.is_some() || node.unevaluated_items.is_some();
    branches || counts_contained || judges_the_rest || node.not.is_some()
}

fn add_annotations(shape: &mut Shape, own: &Shape) {
    keep_first(&mut shape.name, &own.name);
    keep_first(&mut shape.description, &own.description);
    keep_first(&mut shape.default, &own.default);
    keep_first(&mut shape.format, &own.format);
    keep_first(&mut shape.content_media_type, &own.content_media_type);
    keep_first(&mut shape.content_schema, &own.content_schema);
    keep_first(&mut shape.xml, &own.xml);
    shape.examples.extend(own.examples.iter().cloned());
    shape.read_only |= own.read_only;
    shape.write_only |= own.write_only;
}

fn keep_first<T: Clone>(kept: &mut Option<T>, next: &Option<T>) {
    if kept.is_none() {
        kept.clone_from(next);
    }
}

fn add_types(shape: &mut Shape, node: &Node) {
    let own = &node.own;
    shape.impossible |= own.impossible;
    if !own.types.is_empty() {
        let common = |kind: &JsonType| match kind {
            _ if shape.types.is_empty() || shape.types.contains(kind) => Some(*kind),
            JsonType::Integer if shape.types.contains(&JsonType::Number) => Some(JsonType::Integer),
            JsonType::Number if shape.types.contains(&JsonType::Integer) => Some(JsonType::Integer),
            _ => None,
        };
        let shared: Vec<JsonType> = own.types.iter().filter_map(common).collect();
        shape.impossible |= shared.is_empty();
        shape.types = if shared.is_empty() { own.types.clone() } else { shared };
    }
    let listed = if node.is_only_null() { Some(&[Value::Null][..]) } else { own.enumeration.as_deref() };
    match (&mut shape.enumeration, listed) {
        (Some(kept), Some(listed)) => {
            let listed: HashSet<&Value> = listed.iter().collect();
            kept.retain(|value| listed.contains(value));
        }
        (kept @ None, listed) => *kept = listed.map(<[Value]>::to_vec),
        (Some(_), None) => {}
    }
}

fn narrow_enumeration(shape: &mut Shape) {
    let Some(listed) = &mut shape.enumeration else { return };
    listed.retain(|value| match value {
        Value::Null => shape.nullable,
        _ => shape.types.is_empty() || shape.types.iter().any(|kind| kind.admits(value)),
    });
    shape.impossible |= listed.is_empty() && !shape.nullable;
}

/// Whether null is declared somewhere and refused nowhere. A branch that was taken in beside a null one has no say.
fn admits_null(store: &Store, id: SchemaId, settled: &Settled<'_>) -> bool {
    let deciding = if settled.offers_null { &store.parts_of(id) } else { &settled.parts };
    let mut declared = settled.offers_null;
    for node in deciding.iter().map(|part| store.node(*part)) {
        let lists_null = node.own.enumeration.as_ref().map(|listed| listed.contains(&Value::Null));
        let typed_null = node.own.nullable || node.marked_nullable;
        if lists_null == Some(false) || node.own.impossible || (node.is_typed() && !typed_null) {
            return false;
        }
        declared |= typed_null || lists_null == Some(true);
    }
    declared && !settled.refuses_null
}

fn add_limits(shape: &mut Shape, own: &Shape) {
    let least = |kept: Option<u64>, next: Option<u64>| kept.into_iter().chain(next).min();
    shape.min_length = shape.min_length.max(own.min_length);
    shape.min_items = shape.min_items.max(own.min_items);
    shape.min_properties = shape.min_properties.max(own.min_properties);
    shape.max_length = least(shape.max_length, own.max_length);
    shape.max_items = least(shape.max_items, own.max_items);
    shape.max_properties = least(shape.max_properties, own.max_properties);
    shape.minimum = shape.minimum.take().into_iter().chain(own.minimum.clone()).reduce(Bound::higher);
    shape.maximum = shape.maximum.take().into_iter().chain(own.maximum.clone()).reduce(Bound::lower);
    shape.multiple_of = shape.multiple_of.take().into_iter().chain(own.multiple_of.clone()).reduce(common_multiple);
    shape.unique_items |= own.unique_items;
    for pattern in &own.patterns {
        shape.patterns.extend((!shape.patterns.contains(pattern)).then(|| pattern.clone()));
    }
}

fn common_multiple(first: Number, second: Number) -> Number {
    let (Some(one), Some(other)) = (first.as_f64(), second.as_f64()) else { return first };
    let is_whole = |ratio: f64| (ratio - ratio.round()).abs() < 1e-9;
    match (1..=1000u32).map(|times| one * f64::from(times)).find(|multiple| is_whole(multiple / other)) {
        Some(multiple) if multiple.fract() == 0.0 && multiple < 9e15 => Number::from(multiple as u64),
        Some(multiple) => Number::from_f64(multiple).unwrap_or(first),
        None => first,
    }
}

fn join(store: &Store, ids: impl Iterator<Item = SchemaId>) -> Option<SchemaId> {
    let ids: Vec<SchemaId> = ids.collect();
    (!ids.is_empty()).then(|| store.joined(&ids))
}

fn add_items(store: &Store, shape: &mut Shape, nodes: &[&Node]) {
    let owns = || nodes.iter().map(|node| &node.own);
    let prefix = owns().map(|own| own.prefix_items.len()).max().unwrap_or(0);
    let at = |index: usize| join(store, owns().filter_map(|own| own.prefix_items.get(index).copied().or(own.items)));
    shape.prefix_items = (0..prefix).filter_map(at).collect();
    shape.contains = join(store, owns().filter_map(|own| own.contains));
    shape.max_contains = nodes.iter().filter_map(|node| node.max_contains).min();
    let unevaluated = || join(store, nodes.iter().filter_map(|node| node.unevaluated_items));
    let contained_or_unevaluated = || unevaluated().map(|rest| shape.contains.unwrap_or(rest));
    shape.items = join(store, owns().filter_map(|own| own.items)).or_else(contained_or_unevaluated);
    if shape.items == Some(SchemaId::NOTHING) {
        shape.max_items = Some(shape.max_items.map_or(prefix as u64, |most| most.min(prefix as u64)));
    }
}

fn add_properties(store: &Store, shape: &mut Shape, nodes: &[&Node]) {
    let owns = || nodes.iter().map(|node| &node.own);
    let required: IndexSet<&String> =
        nodes.iter().flat_map(|node| node.own.required.iter().chain(&node.wanted)).collect();
    let mut declared: IndexMap<&String, Vec<SchemaId>> = IndexMap::new();
    for (name, id) in owns().flat_map(|own| &own.properties) {
        declared.entry(name).or_default().push(*id);
    }
    // A part that closes the object also shuts out the properties that only other parts declare.
    for closed in owns().filter(|own| own.additional == Additional::Forbidden && own.pattern_properties.is_empty()) {
        declared.retain(|name, _| closed.properties.contains_key(*name) || required.contains(name));
    }
    shape.properties = declared.into_iter().map(|(name, ids)| (name.clone(), store.joined(&ids))).collect();
    shape.required = required.into_iter().cloned().collect();
    shape.pattern_properties = owns().flat_map(|own| own.pattern_properties.iter().cloned()).collect();
    shape.dependent_required = owns().flat_map(|own| own.dependent_required.iter().cloned()).collect();
    shape.property_names = join(store, owns().filter_map(|own| own.property_names));
    shape.additional = additional(store, nodes);
}

fn additional(store: &Store, nodes: &[&Node]) -> Additional {
    let stated = |node: &&Node| match node.own.additional {
        Additional::Unstated => node.unevaluated_properties,
        Additional::Forbidden => Some(SchemaId::NOTHING),
        Additional::Allowed(id) => Some(id),
    };
    if nodes.iter().filter_map(stated).any(|id| id == SchemaId::NOTHING) {
        return Additional::Forbidden;
    }
    join(store, nodes.iter().filter_map(stated)).map_or(Additional::Unstated, Additional::Allowed)
}

impl Bound {
    /// The tighter of two minimums.
    pub(crate) fn higher(self, other: Self) -> Self {
        self.tighter(other, Ordering::Greater)
    }

    /// The tighter of two maximums.
    pub(crate) fn lower(self, other: Self) -> Self {
        self.tighter(other, Ordering::Less)
    }

    fn tighter(self, other: Self, wanted: Ordering) -> Self {
        let order = match (self.limit.as_i128(), other.limit.as_i128()) {
            (Some(own), Some(others)) => Some(own.cmp(&others)),
            _ => self.limit.as_f64().partial_cmp(&other.limit.as_f64()),
        };
        if order == Some(wanted) || (order == Some(Ordering::Equal) && self.exclusive) { self } else { other }
    }
}
