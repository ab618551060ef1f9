//! Puts the values of one of the document's `links` into a composed request.

use rand::RngExt;
use rand::seq::IteratorRandom;
use restest_case::{BodyValue, Derivation, Origin, ParameterValue, Place, TestCase, key_in_pointer, lies_within};
use restest_config::Source;
use restest_memory::{Fingerprint, Handed, Handover, Memory};
use restest_openapi::Location;
use restest_run::Pcg;
use restest_schema::{Direction, SchemaId, Schemas};
use serde_json::Value;

use super::approach::Style;
use super::brief::Brief;
use super::draft::Choices;
use crate::profile::Profile;

/// A link that keeps being refused is still tried now and then, and one that works leaves room for other values.
const LEAST_CHANCE: f32 = 0.05;
const MOST_CHANCE_IN_A_GUESS: f32 = 0.95;
const MOST_CHANCE: f32 = 0.6;

/// The request stays as it is unless the result fits the document and passes the gate.
pub(super) fn follow_a_link(
    brief: &Brief<'_>,
    memory: &Memory,
    profile: &Profile,
    (composed, made): (&mut TestCase, &mut Choices),
    rng: &mut Pcg,
) {
    let Some(handover) = draw_a_handover(brief, memory, composed, rng) else { return };
    let mut case = composed.clone();
    let handed: Vec<_> = handover.values.iter().filter(|it| !is_the_users(brief, &it.place)).collect();
    let is_placed = handed.iter().all(|handed| place(brief, handed, &mut case).is_some());
    let has_a_body = handed.iter().any(|it| it.place.location == Location::Body);
    if !is_placed || (has_a_body && !body_fits(brief, &case)) || brief.gate.trim(&mut case).is_err() {
        return;
    }
    // What was replaced earns neither credit nor blame.
    let replaced = handed.iter().filter(|it| !is_an_opening(&it.value));
    let (replaced, link): (Vec<_>, _) = (replaced.map(|it| it.place.dotted()).collect(), handover.link);
    made.choices.retain(|it| !replaced.iter().any(|place| lies_within(&profile.slot(it.slot).path, place)));
    (*composed, made.link) = (case, Some(link));
}

fn draw_a_handover<'a>(brief: &Brief<'_>, memory: &'a Memory, case: &TestCase, rng: &mut Pcg) -> Option<&'a Handover> {
    let mut handovers = memory.declared.handovers_to(brief.operation.id).peekable();
    handovers.peek()?;
    brief.recipe.sources.iter().flat_map(Source::members).find(|source| **source == Source::Observed)?;
    let keeps_the_path = |handover: &Handover| {
        let mut in_the_path = handover.values.iter().filter(|it| it.place.location == Location::Path);
        in_the_path.all(|it| case.value_at(&it.place).map(Fingerprint::of) == Some(Fingerprint::of(&it.value)))
    };
    let usable =
        |it: &&Handover| memory.path_is_alive(&it.source) && (brief.recipe.anchors.is_empty() || keeps_the_path(it));
    let handover = handovers.filter(usable).choose(rng)?;
    let most = if brief.recipe.style == Style::Usual { MOST_CHANCE } else { MOST_CHANCE_IN_A_GUESS };
    let chance = (2.0 * memory.declared.tally(handover.link).odds()).powi(2).clamp(LEAST_CHANCE, most);
    rng.random_bool(chance.into()).then_some(handover)
}

/// The plan's `fixed` values and the dictionaries outrank the document.
fn is_the_users(brief: &Brief<'_>, place: &Place) -> bool {
    let path = place.dotted();
    let fixed = brief.run.plan.fixed.keys().map(String::as_str);
    let mut given = fixed.chain(brief.entries.iter().map(|(_, place, _)| *place));
    given.any(|given| lies_within(given, &path) || lies_within(&path, given))
}

fn place(brief: &Brief<'_>, Handed { place, value, from }: &Handed, case: &mut TestCase) -> Option<()> {
    let origin = from.as_ref().map_or(Origin::Generated("link".into()), |from| Origin::Derived(from.case.id));
    let (operation, schemas) = (brief.operation, &brief.run.api.schemas);
    if place.location == Location::Body {
        if case.body.is_none() {
            let media_type = &operation.body.as_ref()?.contents.first()?.media_type;
            case.body = Some(BodyValue::new(media_type, Value::Null, Origin::RANDOM));
        }
        // A link may give only some of an object's fields.
        if is_an_opening(value) && case.value_at(place).is_some_and(Value::is_object) {
            return Some(());
        }
        let value = in_its_type(schemas, schema_in_the_body(brief, case, &place.pointer), value);
        let body = case.body.as_mut()?;
        insert(body.value_mut(), &place.pointer, value)?;
        if place.pointer.is_empty() {
            body.origin = origin;
        }
    } else {
        let schema = operation.parameter(place.location, &place.name)?.schema;
        let value =
            Some(in_its_type(schemas, schema, value)).filter(|it| is_valid(schemas, schema, it) && !it.is_null())?;
        let given = ParameterValue { name: place.name.clone(), location: place.location, value, origin };
        match case.parameters.iter_mut().find(|it| (it.location, &it.name) == (place.location, &place.name)) {
            Some(present) => *present = given,
            None => case.parameters.push(given),
        }
    }
    case.forget_within(place);
    case.derivations.extend(from.clone().map(|from| Derivation { place: place.clone(), from }));
    Some(())
}

/// A header or a template gives a text where a number may be declared, and an identifier may be either.
fn in_its_type(schemas: &Schemas, schema: SchemaId, value: &Value) -> Value {
    let other = match value {
        _ if is_valid(schemas, schema, value) => None,
        Value::String(text) => serde_json::from_str(text).ok(),
        other => Some(other.to_string().into()),
    };
    other.filter(|other| is_valid(schemas, schema, other)).unwrap_or_else(|| value.clone())
}

fn schema_in_the_body(brief: &Brief<'_>, case: &TestCase, pointer: &str) -> SchemaId {
    let contents = brief.operation.body.iter().flat_map(|body| &body.contents);
    let mut sent = contents.filter(|it| case.body.as_ref().is_some_and(|body| body.media_type == it.media_type));
    let inner = |schema, key| {
        let shape = brief.run.api.schemas.shape(schema);
        shape.properties.get(&*key_in_pointer(key)).copied().or(shape.items)
    };
    let whole = sent.next().and_then(|content| content.schema);
    whole.and_then(|whole| pointer.split('/').skip(1).try_fold(whole, inner)).unwrap_or(SchemaId::ANY)
}

fn body_fits(brief: &Brief<'_>, case: &TestCase) -> bool {
    let schemas = &brief.run.api.schemas;
    case.body.as_ref().is_some_and(|body| is_valid(schemas, schema_in_the_body(brief, case, ""), &body.value))
}

fn is_valid(schemas: &Schemas, schema: SchemaId, value: &Value) -> bool {
    schemas.is_valid(schema, value, Direction::Request).unwrap_or(true)
}

/// An empty object, whose fields the link may go on to give.
fn is_an_opening(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| fields.is_empty())
}

fn insert(whole: &mut Value, pointer: &str, value: Value) -> Option<()> {
    let Some((parent, key)) = pointer.rsplit_once('/') else {
        *whole = value;
        return Some(());
    };
    match whole.pointer_mut(parent)? {
        Value::Object(fields) => drop(fields.insert(key_in_pointer(key).into_owned(), value)),
        Value::Array(items) if key.parse() == Ok(items.len()) => items.push(value),
        _ => return None,
    }
    Some(())
}
