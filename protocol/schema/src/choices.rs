//! The branches of a schema: which are settled, which are open, and the tags that name them.

use serde_json::Value;

use crate::node::{Choice, Discriminator};
use crate::store::{Parts, Store};
use crate::{Alternative, SchemaId, Shape};

/// Each combination of choices becomes a shape of its own. Past both of these, the validator alone sees to the rest.
const MOST_CHOICES: usize = 4;
const MOST_COMBINATIONS: usize = 512;

/// Everything that applies to one value, and the choices that are still to be made.
#[derive(Default)]
pub(crate) struct Settled<'s> {
    pub parts: Parts,
    pub open: Vec<&'s Choice>,
    /// A choice offers null as a branch of its own.
    pub offers_null: bool,
    /// A choice has no branch for null.
    pub refuses_null: bool,
    /// How many branches each choice that is already made has.
    made: Vec<usize>,
}

impl Settled<'_> {
    pub fn has_too_many_choices(&self) -> bool {
        let combinations = self.made.iter().fold(1usize, |product, branches| product.saturating_mul(*branches));
        !self.open.is_empty() && self.made.len() >= MOST_CHOICES && combinations >= MOST_COMBINATIONS
    }
}

/// Gathers the parts of `id`. A choice with one branch beside null is no choice: that branch is taken in.
pub(crate) fn settle(store: &Store, id: SchemaId) -> Settled<'_> {
    let mut settled = Settled { parts: store.parts_of(id), ..Settled::default() };
    let mut next = 0;
    while let Some(part) = settled.parts.get_index(next).copied() {
        next += 1;
        for choice in &store.node(part).choices {
            if choice.branches.iter().any(|branch| settled.parts.contains(branch)) {
                settled.made.push(choice.branches.len());
                continue;
            }
            let others: Vec<SchemaId> = other_than_null(store, choice).collect();
            let offers_null = others.len() < choice.branches.len();
            settled.offers_null |= offers_null;
            match others[..] {
                [] => store.gather(choice.branches[0], &mut settled.parts),
                [only] => store.gather(only, &mut settled.parts),
                _ => {
                    settled.refuses_null |= !offers_null;
                    settled.open.push(choice);
                }
            }
        }
    }
    settled
}

/// The ways to go on from `id`: the branches of its first open choice, else the schemas that extend it.
pub(crate) fn alternatives(store: &Store, id: SchemaId, settled: &Settled<'_>) -> Vec<Alternative> {
    let branches: Vec<SchemaId> = match settled.open.first() {
        Some(choice) => other_than_null(store, choice).collect(),
        None => discriminators(store, &settled.parts)
            .find(|(_, discriminator)| discriminator.mapping.iter().all(|(_, id)| !settled.parts.contains(id)))
            .map(|(_, discriminator)| discriminator.mapping.iter().map(|(_, id)| *id).collect())
            .unwrap_or_default(),
    };
    let alternative = |branch| {
        let schema = store.joined(&[branch, id]);
        Alternative { schema, tag: tags(store, &store.parts_of(schema)).into_iter().next() }
    };
    branches.into_iter().map(alternative).collect()
}

/// Each discriminator property among `parts` whose value they decide, with that value.
pub(crate) fn tags(store: &Store, parts: &Parts) -> Vec<(String, Value)> {
    let tag = |(owner, discriminator): (SchemaId, &Discriminator)| {
        let name = tag_name(store, parts, owner, discriminator)?;
        let value = tag_value(store, parts, &discriminator.property, name)?;
        Some((discriminator.property.clone(), value))
    };
    discriminators(store, parts).filter_map(tag).collect()
}

fn other_than_null(store: &Store, choice: &Choice) -> impl Iterator<Item = SchemaId> {
    choice.branches.iter().copied().filter(|branch| !store.node(*branch).is_only_null())
}

fn discriminators<'s>(store: &'s Store, parts: &Parts) -> impl Iterator<Item = (SchemaId, &'s Discriminator)> {
    parts.iter().filter_map(|part| Some((*part, store.node(*part).discriminator.as_ref()?)))
}

/// The tag of the most specific part that the discriminator knows.
fn tag_name<'s>(store: &'s Store, parts: &Parts, owner: SchemaId, discriminator: &'s Discriminator) -> Option<&'s str> {
    let is_branch = |part| store.node(owner).choices.iter().any(|choice| choice.branches.contains(part));
    parts.iter().find_map(|part| match discriminator.mapping.iter().find(|(_, mapped)| mapped == part) {
        Some((tag, _)) => Some(tag.as_str()),
        None => store.node(*part).own.name.as_deref().filter(|_| is_branch(part)),
    })
}

/// The value that stands for `name` among those that the property may have.
fn tag_value(store: &Store, parts: &Parts, property: &str, name: &str) -> Option<Value> {
    let schemas = parts.iter().filter_map(|part| store.node(*part).own.properties.get(property));
    let demands: Vec<&Shape> = schemas.flat_map(|id| store.parts_of(*id)).map(|id| &store.node(id).own).collect();
    let Some(listed) = demands.iter().filter_map(|own| own.enumeration.as_ref()).min_by_key(|listed| listed.len())
    else {
        let fits = |value: &Value| {
            demands.iter().all(|own| own.types.is_empty() || own.types.iter().any(|kind| kind.admits(value)))
        };
        return [Value::from(name)].into_iter().chain(serde_json::from_str(name)).find(fits);
    };
    let letters = |text: &str| text.replace(|character: char| !character.is_alphanumeric(), "").to_lowercase();
    let spelt = |value: &Value| letters(&value.to_string());
    let exact = listed.iter().find(|value| *value == name);
    let similar =
        || listed.iter().filter(|value| letters(name).contains(&spelt(value))).max_by_key(|value| spelt(value).len());
    exact.or_else(similar).or(listed.first()).cloned()
}
