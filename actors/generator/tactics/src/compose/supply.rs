//! The value that one arm gives for a site.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use restest_case::{Origin, Stated, Text};
use restest_memory::Compact;
use restest_openapi::Location;
use restest_resources::{Class, Name, Role};
use restest_run::Pcg;
use restest_schema::{Direction, JsonType, Schemas, Shape};
use restest_values::Slot;
use serde_json::Value;

use super::draft::Supplied;
use super::recall::Recall;
use super::site::Site;
use super::{field_names, invented};
use crate::profile::{Arm, Choice};

/// `dictionary` holds [`Arm::Dictionary`] to the one of that name.
pub(super) fn value_by(
    site: &Site<'_>,
    recall: &mut Recall<'_>,
    (arm, dictionary): (Arm, Option<&str>),
    rng: &mut Pcg,
) -> Option<Supplied> {
    let shape = site.slot.shape;
    let declared = |value: &Value, stated| Supplied::plain(value.clone(), Origin::Declared(stated));
    let may_point_anywhere =
        site.brief.is_guarded() && (site.location == Location::Path || site.learned.meaning.class == Class::Id);
    match arm {
        Arm::Listed(index) => match &shape.enumeration {
            Some(members) => {
                members.get(index).filter(|one| site.fits(one)).map(|one| declared(one, Stated::Enumeration))
            }
            None => Some(Supplied::plain(Value::Bool(index == 1), Origin::RANDOM)).filter(|one| site.fits(&one.value)),
        },
        Arm::Example | Arm::Default if may_point_anywhere => None,
        Arm::Example => {
            let examples: Vec<&Value> =
                site.examples.iter().chain(&shape.examples).filter(|one| site.fits(one)).collect();
            examples.choose(rng).map(|example| declared(example, Stated::Example))
        }
        Arm::Default => shape.default.as_ref().filter(|one| site.fits(one)).map(|one| declared(one, Stated::Default)),
        Arm::Dictionary => from_a_dictionary(site, dictionary, rng),
        Arm::Observed if shape.likely_type() == Some(JsonType::Object) => echoed(site, recall, rng),
        Arm::Observed => recall.observed(site, rng),
        Arm::AsInThePath => recall.as_in_the_path(site),
        Arm::Carried => recall.carried(site),
        Arm::Alike => invented::alike(site, |rng| recall.sample(site, rng), rng),
        Arm::FieldName => field_names::one_of_them(site, rng),
        Arm::Random => invented::at_random(site, rng),
        Arm::Implied => invented::implied(site, rng),
        Arm::Hinted(index) => invented::hinted(site, site.learned.hints.get(index)?, rng),
        Arm::Absent | Arm::Present | Arm::Alternative(_) | Arm::Length(_) => None,
    }
}

/// The same value as an earlier choice had, if it may be sent again; else another by the same arm.
pub(super) fn repeat(
    site: &Site<'_>,
    recall: &mut Recall<'_>,
    choice: &Choice,
    dictionary: Option<&str>,
    rng: &mut Pcg,
) -> Option<(Arm, Supplied)> {
    let supplied = match choice.value.as_deref().map(Compact::to_value) {
        Some(value) if site.fits(&value) => Supplied::plain(value, Origin::RANDOM),
        _ => value_by(site, recall, (choice.arm, dictionary), rng)?,
    };
    Some((choice.arm, supplied))
}

fn from_a_dictionary(site: &Site<'_>, name: Option<&str>, rng: &mut Pcg) -> Option<Supplied> {
    let mut entries = site.brief.entries.iter().filter(|(from, ..)| name.is_none_or(|name| name == *from));
    let (from, _, values) = entries.find(|(_, place, _)| *place == site.slot.path)?;
    let (before, after) = values.split_at(rng.random_range(0..values.len().max(1)));
    let value = after.iter().chain(before).find(|one| !leaves_an_enumeration(site, one))?;
    Some(Supplied::plain(value.clone(), Origin::Generated(format!("dictionary:{from}").into())))
}

/// The user's word outranks every other rule of the document.
fn leaves_an_enumeration(site: &Site<'_>, value: &Value) -> bool {
    let schemas = &site.brief.run.api.schemas;
    let broken = || schemas.violations(site.slot.schema, value, Direction::Request, usize::MAX).unwrap_or_default();
    (value.is_array() || value.is_object()) && broken().iter().any(|one| matches!(&*one.keyword, "enum" | "const"))
}

/// An object that the API returned, without what a request may not hold, and with one value changed.
fn echoed(site: &Site<'_>, recall: &mut Recall<'_>, rng: &mut Pcg) -> Option<Supplied> {
    let Site { brief, slot, .. } = *site;
    let (schemas, generation) = (&brief.run.api.schemas, &brief.run.settings.generation);
    let recalled = recall.any(site, rng)?;
    let mut echo = Supplied::remembered(recalled.known, recalled.link);
    // It is no longer what that reply held, so sending it again does not start from there.
    let from = echo.mark.from.take();
    let renamed = (brief.facts.role == Role::Create).then(|| rename(site, &mut echo.value, rng)).flatten();
    drop_fields(&mut echo.value, &|key, value| {
        let is_the_new_name = renamed.as_ref().is_some_and(|(_, name)| name == value);
        !is_the_new_name && !brief.gate.may_refer(brief.operation.id, key, value, from.as_ref().map(|it| &*it.case))
    });
    echo.mark.fresh_field = renamed.map(|(key, _)| key).filter(|key| slot.shape.properties.contains_key(key.as_str()));
    prune(&mut echo.value, slot.shape, schemas, generation.omit_hal_properties);
    let object = echo.value.as_object_mut().filter(|object| !object.is_empty())?;
    let is_changeable = |key: &str, value: &Value| {
        let is_new_name = brief.facts.role == Role::Create && Name::of(key).is_bare();
        !(value.is_object() || value.is_array()) && (is_new_name || !Name::of(key).identifies())
    };
    let changed = object.iter_mut().filter(|(key, value)| is_changeable(key, value)).choose(rng);
    if let Some((key, old)) = changed.filter(|_| echo.mark.fresh_field.is_none()) {
        let schema = *slot.shape.properties.get(key)?;
        let shape = schemas.shape(schema);
        let inner = Slot { name: key, schema, shape, description: shape.description.as_deref(), ..*slot };
        let mut attempts = (0..generation.changed_value_attempts).filter_map(|_| brief.values.invent(&inner, rng).ok());
        *old = attempts.find(|new| new != old)?;
    }
    site.fits(&echo.value).then_some(echo)
}

/// Makes a thing that exists into one that does not. Gives the key and the value of its new name.
fn rename(site: &Site<'_>, thing: &mut Value, rng: &mut Pcg) -> Option<(Text, Value)> {
    let is_its_own = |key: &str, class| {
        let name = Name::of(key);
        name.class == class && name.noun.is_none_or(|noun| site.brief.facts.nouns.contains(&noun))
    };
    let fields = thing.as_object_mut()?;
    fields.retain(|key, _| !is_its_own(key, Class::Id) || site.slot.shape.required.contains(key));
    let mut names = fields.iter_mut().filter(|(key, _)| is_its_own(key, Class::Name));
    names.find_map(|(key, old)| {
        *old = site.brief.values.like(old.as_str()?, rng)?;
        Some((key.into(), old.clone()))
    })
}

fn prune(value: &mut Value, shape: &Shape, schemas: &Schemas, omit_hal: bool) {
    match value {
        Value::Object(object) if !shape.properties.is_empty() => object.retain(|key, inner| {
            let is_hal = omit_hal && ["_links", "_embedded"].contains(&key.as_str());
            let property =
                shape.properties.get(key).map(|id| schemas.shape(*id)).filter(|one| !one.read_only && !is_hal);
            property.inspect(|property| prune(inner, property, schemas, omit_hal)).is_some() && !inner.is_null()
        }),
        Value::Array(items) => {
            for (item, id) in items.iter_mut().zip(shape.items.into_iter().cycle()) {
                prune(item, schemas.shape(id), schemas, omit_hal);
            }
        }
        _ => {}
    }
}

fn drop_fields(value: &mut Value, is_barred: &impl Fn(&str, &Value) -> bool) {
    match value {
        Value::Object(fields) => fields.retain(|key, field| {
            drop_fields(field, is_barred);
            !field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice).iter().any(|it| is_barred(key, it))
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| drop_fields(item, is_barred)),
        _ => {}
    }
}
