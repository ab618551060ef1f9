//! What the document says about the parts of a value.

use restest_case::ParameterValue;
use restest_openapi::{Api, Location, Operation, Serialization};
use restest_schema::{Additional, SchemaId, Schemas, Shape};

/// How a parameter is written; one that a mutation moved goes in the usual style of its new place.
/// None if it is left out: an optional parameter has no other way to be null.
pub(crate) fn serialization_of<'a>(
    api: &Api,
    operation: &'a Operation,
    sent: &ParameterValue,
) -> Option<&'a Serialization> {
    static SIMPLE: Serialization = Serialization::usual(Location::Header);
    static FORM: Serialization = Serialization::usual(Location::Query);
    let Some(declared) = operation.parameter(sent.location, &sent.name) else {
        return Some(if matches!(sent.location, Location::Header | Location::Path) { &SIMPLE } else { &FORM });
    };
    let is_left_out = sent.value.is_null() && !declared.required && api.schemas.shape(declared.schema).nullable;
    (!is_left_out).then_some(&declared.serialization)
}

/// The schema of the property `name`, in the shape or in the first of its alternatives that declares it.
pub(crate) fn declared_property(schemas: &Schemas, shape: &Shape, name: &str) -> Option<SchemaId> {
    let alternatives = shape.alternatives.iter().map(|alternative| schemas.shape(alternative.schema));
    [shape].into_iter().chain(alternatives).find_map(|shape| shape.properties.get(name).copied())
}

pub(crate) fn property_schema(schemas: &Schemas, shape: &Shape, name: &str) -> SchemaId {
    match (declared_property(schemas, shape, name), shape.additional) {
        (Some(schema), _) | (None, Additional::Allowed(schema)) => schema,
        (None, _) => SchemaId::ANY,
    }
}

pub(crate) fn item_schema(shape: &Shape, index: usize) -> SchemaId {
    shape.prefix_items.get(index).copied().or(shape.items).unwrap_or(SchemaId::ANY)
}

/// Whether the shape, or one of its alternatives, stands for a file's bytes.
pub(crate) fn is_binary(schemas: &Schemas, shape: &Shape) -> bool {
    let alternatives = shape.alternatives.iter().map(|alternative| schemas.shape(alternative.schema));
    [shape].into_iter().chain(alternatives).any(|shape| shape.format.as_deref() == Some("binary"))
}
