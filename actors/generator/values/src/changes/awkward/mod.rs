//! Awkward values: ones that get past validation and surprise the code behind it. None is meant to do harm: no
//! payload runs, climbs out of a directory, expands, or names a machine outside the reserved ranges.

mod bodies;
mod collections;
mod numbers;
mod sweep;
mod tables;
mod texts;

use restest_openapi::Location;
use restest_run::Pcg;
use restest_schema::JsonType;
use serde_json::{Value, json};

use super::edit::Edit;
use super::raw;
use super::survey::{Scene, Site};
use crate::draw::{chance, one_of, pick, weighted};

pub(super) use self::sweep::Sweep;

/// Tries at a value that the schema allows, before one that it may not is sent.
const FITTING_ATTEMPTS: usize = 4;

struct Push {
    /// The types that it is for; all, if empty.
    types: &'static [JsonType],
    /// It pays no heed to the declared type, so `mutation.violations` turns it off.
    ill_typed: bool,
    edit: Maker,
}

impl Push {
    fn is_for(&self, site: &Site<'_>, scene: &Scene<'_>) -> bool {
        let json_type = site.json_type().unwrap_or(JsonType::String);
        let has_its_type =
            self.types.is_empty() || (self.types.contains(&json_type) && site.shape.enumeration.is_none());
        has_its_type && (!self.ill_typed || scene.run.settings.mutation.violations)
    }
}

type Maker = fn(&Site<'_>, &Scene<'_>, &mut Pcg) -> Option<Edit>;

const fn typed(types: &'static [JsonType], edit: Maker) -> Push {
    Push { types, ill_typed: false, edit }
}

const fn ill_typed(types: &'static [JsonType], edit: Maker) -> Push {
    Push { types, ill_typed: true, edit }
}

const ANY: &[JsonType] = &[];
const TEXT: &[JsonType] = &[JsonType::String];
const NUMBER: &[JsonType] = &[JsonType::Integer, JsonType::Number];
const LIST: &[JsonType] = &[JsonType::Array];
const OBJECT: &[JsonType] = &[JsonType::Object];

/// Each with its weight.
static PUSHES: &[(usize, Push)] = &[
    (24, typed(TEXT, texts::for_its_kind)),
    (4, typed(TEXT, |site, scene, rng| texts::around_a_match("", one_of(tables::FLAWS, rng), site, scene, rng))),
    (10, typed(TEXT, texts::classic)),
    (14, typed(TEXT, texts::strange)),
    (8, typed(TEXT, texts::spoiled)),
    (3, typed(TEXT, texts::long)),
    (30, typed(NUMBER, numbers::extreme)),
    (4, typed(NUMBER, numbers::neighbour)),
    (30, typed(&[JsonType::Boolean], |site, _, _| Some(Edit::Put((site.value != Some(&Value::Bool(true))).into())))),
    (24, typed(LIST, collections::odd_length)),
    (12, typed(OBJECT, collections::hollow)),
    (14, typed(OBJECT, collections::odd_entry)),
    (7, typed(ANY, ordinary)),
    (5, typed(ANY, borrowed)),
    (12, typed(ANY, untyped)),
    (14, ill_typed(LIST, collections::odd_item)),
    (4, ill_typed(OBJECT, collections::nulled)),
    (12, ill_typed(ANY, bodies::malformed)),
    (4, ill_typed(ANY, |site, scene, _| scene.is_in_json(site).then_some(Edit::Put(Value::Null)))),
    (4, ill_typed(ANY, |site, _, _| (site.place.location != Location::Path).then_some(Edit::Remove))),
    (4, ill_typed(ANY, any_json)),
    (4, ill_typed(ANY, unreadable_token)),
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
    let weights = PUSHES.iter().map(|(weight, push)| if push.is_for(site, scene) { *weight } else { 0 });
    let (_, push) = &PUSHES[weighted(weights, rng)?];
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
    site.shape.likely_type().is_none().then(|| any_json(site, scene, rng))?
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
