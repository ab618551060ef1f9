//! Awkward values: ones that get past validation and surprise the code behind it. None is meant to do harm: no
//! payload runs, climbs out of a directory, expands, or names a machine outside the reserved ranges.

mod bodies;
mod collections;
mod numbers;
mod tables;
mod texts;

use restest_messages::Pcg;
use restest_openapi::Location;
use restest_schema::JsonType;
use serde_json::{Value, json};

use super::edit::Edit;
use super::raw;
use super::survey::{Scene, Site};
use crate::draw::{chance, one_of, pick, weighted};

/// Tries at a value that the schema allows, before one that it may not is sent.
const FITTING_ATTEMPTS: usize = 4;

struct Push {
    weight: usize,
    /// The types that it is for; all, if empty.
    types: &'static [JsonType],
    /// It pays no heed to the declared type, so `mutation.violations` turns it off.
    ill_typed: bool,
    edit: Maker,
}

type Maker = fn(&Site<'_>, &Scene<'_>, &mut Pcg) -> Option<Edit>;

const fn typed(weight: usize, types: &'static [JsonType], edit: Maker) -> Push {
    Push { weight, types, ill_typed: false, edit }
}

const fn ill_typed(weight: usize, types: &'static [JsonType], edit: Maker) -> Push {
    Push { weight, types, ill_typed: true, edit }
}

const ANY: &[JsonType] = &[];
const TEXT: &[JsonType] = &[JsonType::String];
const NUMBER: &[JsonType] = &[JsonType::Integer, JsonType::Number];
const LIST: &[JsonType] = &[JsonType::Array];
const OBJECT: &[JsonType] = &[JsonType::Object];

static PUSHES: &[Push] = &[
    typed(24, TEXT, texts::for_its_kind),
    typed(10, TEXT, texts::classic),
    typed(14, TEXT, texts::strange),
    typed(8, TEXT, texts::spoiled),
    typed(3, TEXT, texts::long),
    typed(30, NUMBER, numbers::extreme),
    typed(4, NUMBER, numbers::neighbour),
    typed(30, &[JsonType::Boolean], |site, _, _| Some(Edit::Put((site.value != Some(&Value::Bool(true))).into()))),
    typed(24, LIST, collections::odd_length),
    typed(12, OBJECT, collections::hollow),
    typed(14, OBJECT, collections::odd_entry),
    typed(7, ANY, ordinary),
    typed(5, ANY, borrowed),
    typed(12, ANY, untyped),
    ill_typed(14, LIST, collections::odd_item),
    ill_typed(4, OBJECT, collections::nulled),
    ill_typed(12, ANY, bodies::malformed),
    ill_typed(4, ANY, |site, scene, _| scene.is_in_json(site).then_some(Edit::Put(Value::Null))),
    ill_typed(4, ANY, |site, _, _| (site.place.location != Location::Path).then_some(Edit::Remove)),
    ill_typed(4, ANY, any_json),
    ill_typed(4, ANY, unreadable_token),
];

/// How much a site is worth pushing.
pub(super) fn promise(site: &Site<'_>) -> usize {
    let is_closed = site.shape.enumeration.is_some() || site.json_type() == Some(JsonType::Boolean);
    match (is_closed, site.place.location) {
        (true, _) => 2,
        (false, Location::Header | Location::Cookie) => 3,
        (false, _) if site.is_whole_body() => 8,
        (false, _) => 6,
    }
}

pub(super) fn edit(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let json_type = site.json_type().unwrap_or(JsonType::String);
    let is_listed = site.shape.enumeration.is_some();
    let weight = |push: &Push| {
        let is_for_it = push.types.is_empty() || (push.types.contains(&json_type) && !is_listed);
        if is_for_it && (!push.ill_typed || scene.run.settings.mutation.violations) { push.weight } else { 0 }
    };
    let push = &PUSHES[weighted(PUSHES.iter().map(weight), rng)?];
    // Many servers check less than their document says, so what it forbids is still worth a try now and then.
    let must_fit = !push.ill_typed && (!scene.run.settings.mutation.violations || chance(0.75, rng));
    (0..FITTING_ATTEMPTS).find_map(|_| match (push.edit)(site, scene, rng)? {
        Edit::Put(value) if site.value == Some(&value) || (must_fit && !fits(site, scene, &value)) => None,
        edit => Some(edit),
    })
}

/// A number past 64 bits is held as its digits.
fn fits(site: &Site<'_>, scene: &Scene<'_>, value: &Value) -> bool {
    let is_number = NUMBER.iter().any(|number| site.json_type() == Some(*number));
    let digits = value.as_str().filter(|_| is_number).map(|text| text.trim_start_matches(raw::MARK));
    match digits.and_then(|digits| digits.parse::<f64>().ok()) {
        Some(number) => scene.accepts(site, &number.into()),
        None => scene.accepts(site, value),
    }
}

/// A plain new value: for an identifier, that of a thing that does not exist.
fn ordinary(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let could_be_anyones = site.place.location == Location::Path && site.json_type() == Some(JsonType::Integer);
    let is_risky = could_be_anyones && !scene.operation.method.is_safe();
    if is_risky { Some(Edit::Put(987_654_321.into())) } else { scene.invent(&site.slot(), rng).map(Edit::Put) }
}

/// Another of the request's own values: a thing that is its own parent, a new name that is the old one.
fn borrowed(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let lends =
        |other: &&Site<'_>| other.value.is_some() && !other.is_composite() && other.json_type() == site.json_type();
    let lenders: Vec<_> = scene.sites.iter().filter(lends).map(|other| &other.place).collect();
    let lender =
        pick(&lenders, rng).filter(|_| site.place.location != Location::Path || scene.operation.method.is_safe())?;
    Some(Edit::CopyFrom((*lender).clone()))
}

fn untyped(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    any_json(site, scene, rng).filter(|_| site.shape.likely_type().is_none())
}

fn any_json(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let value = if scene.is_in_json(site) {
        collections::any_value(rng)
    } else {
        json!(one_of(&["", "x", "null", "-x", "1.5", "[]", "{}", "NaN", "true", "\0", "1,2", " "], rng))
    };
    Some(Edit::Put(value))
}

/// What lenient JSON readers take, and writers and databases then refuse.
fn unreadable_token(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let tokens = if site.json_type() == Some(JsonType::String) { tables::TEXT_TOKENS } else { tables::NUMBER_TOKENS };
    scene.is_in_json(site).then(|| Edit::Put(raw::token(one_of(tokens, rng))))
}
