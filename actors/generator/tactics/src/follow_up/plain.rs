//! Which values are odd, and what can stand in their place.

use std::sync::Arc;

use restest_case::{Place, TestCase};
use restest_openapi::Location;
use restest_run::{Pcg, Run};
use restest_schema::{Direction, JsonType};
use restest_values::{Part, Slot, Values, parts_of, rewrite};
use serde_json::Value;

const UNKNOWN_ID: u32 = 987_654_321;
const LONGEST_PLAIN_TEXT: usize = 12;
/// A text that is longer, and cannot be replaced, is halved.
const LONGEST_READABLE_TEXT: usize = 64;

/// A derived value costs a step on every replay, and a small number in a path names another thing on another server.
pub(super) fn is_odd(case: &TestCase, place: &Place) -> bool {
    let is_derived = is_derived(case, place);
    match case.value_at(place) {
        Some(Value::String(text)) => is_derived || !(is_plain(text) || case.fresh.contains(place)),
        Some(Value::Number(number)) => {
            is_derived || place.location == Location::Path || !number.as_u64().is_some_and(|it| (1..100).contains(&it))
        }
        _ => false,
    }
}

/// The same where a try costs every step: a path stays, and so does a text that reads well.
pub(super) fn is_unreadable(case: &TestCase, place: &Place) -> bool {
    let reads_well =
        |text: &str| text.len() <= LONGEST_READABLE_TEXT && text.bytes().all(|it| matches!(it, b' '..=b'~'));
    place.location != Location::Path && case.value_at(place).and_then(Value::as_str).is_some_and(|it| !reads_well(it))
}

pub(super) fn is_detachable(case: &TestCase, place: &Place) -> bool {
    place.location != Location::Path && is_derived(case, place)
}

/// What stands for a derived value. One that has to come from a short list or a narrow range names no thing, and stays.
pub(super) fn detached_value(run: &Arc<Run>, case: &TestCase, part: &Part, rng: &mut Pcg) -> Option<Value> {
    let may_stay = |value: &&Value| value.is_number() || run.api.schemas.shape(part.schema).enumeration.is_some();
    value_for(run, case, part, rng).or_else(|| case.value_at(&part.place).filter(may_stay).cloned())
}

/// A plain value for the part. For an identifier it names nothing: a small number would be somebody's thing.
pub(super) fn value_for(run: &Arc<Run>, case: &TestCase, part: &Part, rng: &mut Pcg) -> Option<Value> {
    let is_an_id = part.place.location == Location::Path || is_derived(case, &part.place);
    let schemas = &run.api.schemas;
    let shape = Some(schemas.shape(part.schema)).filter(|shape| shape.enumeration.is_none())?;
    let (name, description) = (&part.name, shape.description.as_deref());
    let slot = Slot { path: name, name, schema: part.schema, shape, description, required: true, depth: 0 };
    match Values::new(Arc::clone(run)).invent(&slot, rng).ok()? {
        Value::Number(_) if is_an_id => {
            Some(UNKNOWN_ID.into()).filter(|id| schemas.is_valid(part.schema, id, Direction::Request) == Ok(true))
        }
        value => Some(value).filter(|value| value.is_string() || value.is_number()),
    }
}

/// Any value that the part's schema takes, other than zero, nothing, or the one that it has.
pub(super) fn ordinary(run: &Arc<Run>, case: &TestCase, part: &Part, rng: &mut Pcg) -> Option<Value> {
    let (values, shape) = (Values::new(Arc::clone(run)), run.api.schemas.shape(part.schema));
    let slot = Slot {
        path: &part.name,
        name: &part.name,
        schema: part.schema,
        shape,
        description: shape.description.as_deref(),
        required: true,
        depth: 0,
    };
    let small = (2..4).map(Value::from).filter(|it| {
        matches!(shape.likely_type(), Some(JsonType::Integer | JsonType::Number))
            && run.api.schemas.is_valid(part.schema, it, Direction::Request) == Ok(true)
    });
    let is_nothing =
        |value: &Value| value.is_null() || *value == 0 || *value == "" || value.as_array().is_some_and(Vec::is_empty);
    let mut candidates = small.chain((0..8).filter_map(|_| values.invent(&slot, rng).ok()));
    candidates.find(|value| !is_nothing(value) && case.value_at(&part.place) != Some(value))
}

/// Where only a few values are allowed, another of them.
pub(super) fn other_choice(run: &Run, case: &TestCase, part: &Part) -> Option<Value> {
    let value = case.value_at(&part.place)?;
    let mut members = run.api.schemas.shape(part.schema).enumeration.iter().flatten();
    members.find(|member| *member != value).cloned().or_else(|| Some(Value::Bool(!value.as_bool()?)))
}

/// The first half of a long text.
pub(super) fn half_of(case: &TestCase, place: &Place) -> Option<Value> {
    let text = case.value_at(place)?.as_str().filter(|text| text.len() > LONGEST_READABLE_TEXT)?;
    Some(text[..text.floor_char_boundary(text.len() / 2)].into())
}

/// A word that could be a name is made anew whenever the request is sent.
pub(super) fn put(run: &Run, case: &mut TestCase, place: &Place, value: &Value) {
    rewrite(case, place, value.clone());
    case.forget_within(place);
    let is_listed = |part: &Part| part.place == *place && run.api.schemas.shape(part.schema).enumeration.is_some();
    if value.as_str().is_some_and(|text| text.len() >= 8 && is_plain(text))
        && !parts_of(run, case).iter().any(is_listed)
    {
        case.fresh.push(place.clone());
    }
}

fn is_derived(case: &TestCase, place: &Place) -> bool {
    case.derivations.iter().any(|derivation| derivation.place == *place)
}

pub(super) fn is_plain(text: &str) -> bool {
    (1..=LONGEST_PLAIN_TEXT).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
