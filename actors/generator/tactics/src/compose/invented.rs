//! Values that are made up: by the schema, by the input's name, or as a refusal asked.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use restest_case::{Origin, Text};
use restest_memory::Hint;
use restest_resources::{Name, Role, UNUSED_NUMBERS_START};
use restest_run::Pcg;
use restest_schema::{Additional, JsonType, SchemaId};
use restest_values::Slot;
use serde_json::{Value, json};

use super::approach::Style;
use super::draft::{Mark, Supplied};
use super::site::Site;

/// A hinted number or length with only one limit stays this close to it.
const ROOM_BESIDE_A_LIMIT: f64 = 8.0;

pub(super) fn at_random(site: &Site<'_>, rng: &mut Pcg) -> Option<Supplied> {
    let mut invent = || site.brief.values.invent(site.slot, rng).ok();
    let value = invent().filter(|value| !value.is_null() || site.brief.recipe.style == Style::Usual).or_else(invent)?;
    Some(newly_made(site, value, rng))
}

pub(super) fn implied(site: &Site<'_>, rng: &mut Pcg) -> Option<Supplied> {
    let values = site.brief.values;
    let value = values.of_kind(values.implied_kind(site.slot)?, rng)?;
    site.fits(&value).then(|| newly_made(site, value, rng))
}

/// A new name of the make of one that the document gives, or failing that of one that the API has `shown`.
pub(super) fn alike(site: &Site<'_>, shown: impl FnOnce(&mut Pcg) -> Option<Value>, rng: &mut Pcg) -> Option<Supplied> {
    let (values, described) = (site.brief.values, site.brief.values.described(site.slot));
    let examples = site.examples.iter().chain(&site.slot.shape.examples).filter_map(Value::as_str);
    let given = examples.chain(described.iter().map(String::as_str)).choose(rng).map(Value::from);
    let sample = given.or_else(|| (!site.profile.has_worked && site.profile.sent > 0).then(|| shown(rng))?)?;
    let value = values.like(sample.as_str()?, rng)?;
    site.fits(&value).then(|| newly_made(site, value, rng))
}

pub(super) fn hinted(site: &Site<'_>, hint: &Hint, rng: &mut Pcg) -> Option<Supplied> {
    let (values, shape) = (site.brief.values, site.slot.shape);
    let is_text = shape.likely_type().is_none_or(|sort| sort == JsonType::String);
    let value = match hint {
        Hint::OneOf(choices) => choices.choose(rng)?.clone(),
        Hint::Format("integer") => Value::from(rng.random_range(1..=32).to_string()),
        Hint::Format("boolean") => Value::from(rng.random_bool(0.5).to_string()),
        Hint::Format(kind) => values.of_kind(kind, rng)?,
        Hint::Pattern(pattern) => Value::from(values.matching(pattern, shape.min_length, shape.max_length, rng)?),
        Hint::Between(least, most) => {
            let least = least.or(most.map(|most| (most - ROOM_BESIDE_A_LIMIT).max(most.min(1.0))))?.ceil();
            let most = most.unwrap_or(least + ROOM_BESIDE_A_LIMIT).floor().max(least);
            let number = rng.random_range(least as i64..=most as i64);
            let length = u64::try_from(number).ok();
            if is_text {
                Value::from(values.matching("^[a-z][a-z0-9]*$", length, length, rng)?)
            } else {
                Value::from(number)
            }
        }
    };
    let value = match value.as_str().filter(|_| !is_text) {
        Some(text) => serde_json::from_str(text).ok()?,
        None => value,
    };
    let is_fresh = !matches!(hint, Hint::OneOf(_)) && site.brief.facts.role != Role::Read && site.names_something_new();
    let mark = Mark { is_fresh, ..Mark::of(Origin::Generated("refusal".into())) };
    // What the API asks for outranks a format in its document.
    let is_of_the_type = shape.format.is_some() && shape.types.iter().any(|sort| sort.admits(&value));
    (is_of_the_type || site.fits(&value)).then_some(Supplied { value, mark, link: None })
}

/// An object with the keys that refusals asked for, each with a value that suits its name.
pub(super) fn with_asked_keys(site: &Site<'_>, rng: &mut Pcg) -> Option<Supplied> {
    let values = site.brief.values;
    let schema = if let Additional::Allowed(schema) = site.slot.shape.additional { schema } else { SchemaId::ANY };
    let shape = site.brief.run.api.schemas.shape(schema);
    let entry = |key: &String| {
        let inner = Slot { name: key, schema, shape, description: None, required: true, depth: 0, path: key };
        let implied = values.implied_kind(&inner).and_then(|kind| values.of_kind(kind, rng));
        let value = match implied.as_ref().and_then(Value::as_str).and_then(|text| text.strip_prefix("application/")) {
            // A media type is as often asked for by its short name.
            Some(short) if rng.random_bool(0.5) => Value::from(short),
            _ => implied.or_else(|| values.invent(&inner, rng).ok())?,
        };
        Some((key.clone(), value))
    };
    let asked: Vec<_> = site.learned.asked_keys.iter().filter_map(entry).collect();
    let fresh_field = asked.iter().map(|(key, _)| key.into()).find(|key: &Text| Name::of(key).is_bare());
    let mut value = if site.learned.is_free_form { json!({}) } else { values.invent(site.slot, rng).ok()? };
    value.as_object_mut()?.extend(asked);
    let mark = Mark { fresh_field, ..Mark::of(Origin::Generated("refusal".into())) };
    site.fits(&value).then_some(Supplied { value, mark, link: None })
}

/// Whether a reply that repeats this made-up text would show that a creation made something new.
pub(super) fn could_prove_a_creation(site: &Site<'_>, value: &Value) -> bool {
    let is_a_word =
        |text: &str| text.len() >= 8 && text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    site.brief.facts.role == Role::Create
        && site.location == restest_openapi::Location::Body
        && site.learned.level <= 2
        && site.slot.shape.format.is_none()
        && site.slot.shape.enumeration.is_none()
        && value.as_str().is_some_and(is_a_word)
        && site.learned.meaning.noun.is_some_and(|noun| !site.brief.run.resources.has_noun(noun))
}

fn newly_made(site: &Site<'_>, value: Value, rng: &mut Pcg) -> Supplied {
    let is_described = |text: &str| site.brief.values.described(site.slot).iter().any(|it| it == text);
    let is_made_up = site.slot.shape.enumeration.is_none() && !value.is_null();
    let is_fresh = is_made_up && site.names_something_new() && !value.as_str().is_some_and(is_described);
    // A small number could be the id of a thing that is there.
    let unused = (is_fresh && value.is_number() && site.brief.is_guarded())
        .then(|| Value::from(UNUSED_NUMBERS_START + rng.random_range(0..100_000_000)));
    let value = unused.filter(|unused| site.fits(unused)).unwrap_or(value);
    Supplied { value, mark: Mark { is_fresh, ..Mark::of(Origin::RANDOM) }, link: None }
}
