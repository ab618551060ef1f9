//! Whether an API that accepted an invalid value has kept it, or only ignored or mended it.

use restest_case::{Interaction, key_in_pointer};
use restest_openapi::Location;
use restest_resources::{Role, reply_schema};
use restest_run::Run;
use serde_json::Value;

use crate::things::alike;

/// `shown` is `write` itself, or a later read of its thing. None if that reply does not show the field.
pub fn keeps_the_invalid_value(run: &Run, write: &Interaction, shown: &Interaction) -> Option<bool> {
    let (place, role) = (&write.case.mutation.as_ref()?.place, run.resources.facts(write.case.operation).role);
    let is_a_field = place.location == Location::Body && !place.pointer.is_empty();
    let is_its_name = place.location == Location::Path && role == Role::Upsert;
    if matches!(role, Role::Read | Role::Delete) || !(is_a_field || is_its_name) {
        return Some(false);
    }
    let (sent, reply) = (write.case.value_at(place), shown.json().filter(|_| shown.succeeded())?);
    // The thing may be wrapped, as in `data`.
    let mut things = [reply].into_iter().chain(reply.as_object()?.values());
    if is_its_name {
        return Some(things.filter_map(Value::as_object).flat_map(|it| it.values()).any(|it| Some(it) == sent));
    }
    match (sent, things.find_map(|thing| thing.pointer(&place.pointer))) {
        (Some(sent), Some(held)) => Some(if sent.is_object() { sent == held } else { alike(sent, held) }),
        (None, Some(held)) => Some(held.is_null()),
        (Some(_), None) => None,
        (None, None) => is_promised(run, shown, &key_in_pointer(place.pointer.strip_prefix('/')?)).then_some(true),
    }
}

/// Whether the document says that the reply always has this property.
fn is_promised(run: &Run, shown: &Interaction, name: &str) -> bool {
    let schemas = &run.api.schemas;
    reply_schema(run.api.operation(shown.case.operation)).map(|it| schemas.shape(it)).is_some_and(|shape| {
        shape.required.iter().any(|it| it == name)
            && shape.properties.get(name).is_none_or(|it| !schemas.shape(*it).write_only)
    })
}
