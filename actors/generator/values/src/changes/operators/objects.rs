//! Objects that break a rule about their properties together, and values that `not` rules out.

use restest_run::Pcg;
use restest_schema::{Additional, Direction, SchemaId};
use serde_json::{Map, Value};

use super::Form;
use crate::Slot;
use crate::changes::edit::{Change, Edit};
use crate::changes::survey::{Scene, Site};
use crate::draw::{pick, word, word_of};

/// Past the usual limits on the length of a name.
const LONG_NAME: usize = 300;

/// Elsewhere a property that nobody declared is not read at all.
fn json_object<'a>(site: &Site<'a>, scene: &Scene<'_>) -> Option<&'a Map<String, Value>> {
    site.value?.as_object().filter(|_| scene.is_in_json(site))
}

pub(super) fn add_a_property(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    json_object(site, scene).filter(|_| site.shape.additional == Additional::Forbidden)?;
    let edit = Edit::Members { put: vec![(word(rng), "extra".into())], remove: None };
    // Most decoders skip what they do not know, and some tools close every object that they describe.
    Some(Change::new(edit, "has a property that is not declared").coercible_if(true))
}

pub(super) fn break_a_name(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let names = json_object(site, scene).and(site.shape.property_names)?;
    let is_refused =
        |name: &String| scene.run.api.schemas.is_valid(names, &name.as_str().into(), Direction::Request) == Ok(false);
    let name = [word(rng), "Not a name!".into(), "a".into(), word_of(LONG_NAME, rng)].into_iter().find(is_refused)?;
    let value = invent_a_member(&name, None, site, scene, rng)?;
    Some(Change::new(Edit::Members { put: vec![(name, value)], remove: None }, "has a name that is not allowed"))
}

pub(super) fn break_a_dependency(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let (name, needs) = pick(&site.shape.dependent_required, rng)?;
    let needed = pick(needs, rng)?;
    let wanted = [name].into_iter().chain(needs).filter(|other| *other != needed);
    let edit = Edit::Members { put: absent_members(wanted, None, site, scene, rng)?, remove: Some(needed.clone()) };
    Some(Change::new(edit, format!("has {name} without {needed}")))
}

pub(super) fn send_ruled_out(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let schema = *pick(&site.shape.ruled_out, rng)?;
    let shape = scene.run.api.schemas.shape(schema);
    let edit = if site.value.is_some_and(Value::is_object) {
        // The rest of the object stays, so that nothing else is wrong with it.
        let names = shape.required.iter().chain(shape.properties.keys());
        Edit::Members { put: absent_members(names, Some(schema), site, scene, rng)?, remove: None }
    } else {
        Edit::Put(scene.invent(&Slot { schema, shape, ..site.slot() }, rng).filter(|_| !site.is_whole_body())?)
    };
    Some(Change::new(edit, "is what its schema rules out"))
}

/// Values for those of `names` that the object lacks, or that the schema `like` declares in its own way.
fn absent_members<'n>(
    names: impl Iterator<Item = &'n String>,
    like: Option<SchemaId>,
    object: &Site<'_>,
    scene: &Scene<'_>,
    rng: &mut Pcg,
) -> Option<Vec<(String, Value)>> {
    let present = object.value?.as_object()?;
    let declared = |name: &String| scene.run.api.schemas.shape(like?).properties.get(name).copied();
    let absent = names.filter(|name| !present.contains_key(*name) || declared(name).is_some());
    absent.map(|name| Some((name.clone(), invent_a_member(name, declared(name), object, scene, rng)?))).collect()
}

fn invent_a_member(
    name: &str,
    schema: Option<SchemaId>,
    object: &Site<'_>,
    scene: &Scene<'_>,
    rng: &mut Pcg,
) -> Option<Value> {
    let other = if let Additional::Allowed(schema) = object.shape.additional { schema } else { SchemaId::ANY };
    let schema = schema.or(object.shape.properties.get(name).copied()).unwrap_or(other);
    let (path, shape) = (format!("{}.{name}", object.path), scene.run.api.schemas.shape(schema));
    let description = shape.description.as_deref();
    // At the root, the value is never null.
    scene.invent(&Slot { path: &path, name, schema, shape, description, required: true, depth: 0 }, rng)
}
