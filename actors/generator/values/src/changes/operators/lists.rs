//! Lists that break a rule about their items together.

use restest_run::Pcg;
use restest_schema::{Direction, SchemaId};
use serde_json::Value;

use super::Form;
use crate::Slot;
use crate::changes::edit::{Change, Edit};
use crate::changes::sized;
use crate::changes::survey::{Scene, Site};
use crate::values::count;

/// Items that are invented in the hope of one that `contains` does not take.
const ATTEMPTS_AT_AN_ITEM: usize = 8;

pub(super) fn repeat_an_item(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let shape = Some(site.shape).filter(|shape| shape.unique_items)?;
    let present = site.value.and_then(Value::as_array).map_or(0, Vec::len);
    let edit = if (1..shape.max_items.map_or(usize::MAX, count)).contains(&present) {
        Edit::RepeatFirstItem
    } else {
        let length = shape.min_items.map_or(2, count).clamp(2, most_items(scene));
        let mut list = sized::list(scene.values, &site.slot(), site.value, length, rng)?;
        *list.get_mut(1)? = list.get(0)?.clone();
        Edit::Put(list)
    };
    Some(Change::new(edit, "has an item twice"))
}

pub(super) fn drop_contained(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let (wanted, items) = (site.shape.contains?, site.shape.items.unwrap_or(SchemaId::ANY));
    let is_another = |item: &Value| scene.run.api.schemas.is_valid(wanted, item, Direction::Request) == Ok(false);
    let invented = (0..ATTEMPTS_AT_AN_ITEM).filter_map(|_| invent_an_item(items, site, scene, rng));
    let present = site.value.and_then(Value::as_array).into_iter().flatten().cloned();
    let length = site.shape.min_items.map_or(1, count).clamp(1, most_items(scene));
    let others: Value = present.chain(invented).filter(is_another).take(length).collect();
    Some(Change::put(others, "lacks the item that it must contain"))
}

pub(super) fn repeat_contained(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let (limited, most) = (site.shape.contains?, count(site.shape.max_contains?));
    let most = Some(most).filter(|most| *most < most_items(scene))?;
    let items: Option<Value> = (0..=most).map(|_| invent_an_item(limited, site, scene, rng)).collect();
    Some(Change::put(items?, "has one item too many of the kind that it counts"))
}

fn most_items(scene: &Scene<'_>) -> usize {
    scene.run.settings.generation.most_items.max(2)
}

fn invent_an_item(schema: SchemaId, list: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Value> {
    let (path, shape) = (format!("{}[]", list.path), scene.run.api.schemas.shape(schema));
    scene.invent(&Slot { path: &path, schema, shape, depth: list.depth + 1, ..list.slot() }, rng)
}
