//! The things that replies and accepted requests showed, in pools by where they were seen.

use std::collections::VecDeque;
use std::sync::Arc;

use restest_case::{Provenance, Spot, TestCase, Text, pointer_to};
use restest_openapi::OperationId;
use restest_resources::{Name, Noun, Resource, ResourceId, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::address::{Address, Fingerprints, Known};
use crate::compact::Compact;

/// The label of a thing's whole object, and that of the last segment of its address.
pub(crate) const WHOLE: &str = "(the whole object)";
pub(crate) const FROM_LOCATION: &str = "(Location) id";

/// Keys told apart in one pool; a map with keys of its own making has no end of them.
const MOST_KEYS_IN_A_POOL: usize = 256;
const MOST_NESTED_POOLS: usize = 512;
/// The first things of a pool stay while they live, so that what was built on them stays in reach.
const KEEPERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldId(u32);

impl FieldId {
    pub(crate) fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// What sort of value a field holds, or an input takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Text,
    Number,
    Object,
    Any,
}

impl Sort {
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::Text,
            Value::Number(_) => Self::Number,
            Value::Object(_) => Self::Object,
            _ => Self::Any,
        }
    }
}

/// The half of an exchange that showed a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Request,
    Reply,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub pool: PoolId,
    pub label: String,
    pub name: Name,
    pub sort: Sort,
    /// Only requests have shown it, so that the API may never have looked at it.
    pub is_only_sent: bool,
}

/// Where one of a thing's values stood.
#[derive(Debug)]
pub(crate) enum Seen {
    /// In the object itself, under its field's label. Most are, and few are ever asked for their spot.
    AsAMember,
    At(Box<Spot>),
}

impl From<Spot> for Seen {
    fn from(spot: Spot) -> Self {
        Self::At(Box::new(spot))
    }
}

/// One object, as it was seen once.
#[derive(Debug)]
pub struct Thing {
    pub(crate) pool: PoolId,
    pub(crate) case: Arc<TestCase>,
    /// Where the request that showed it went.
    pub(crate) scope: Address,
    /// Of the object in the reply.
    pub(crate) pointer: Text,
    pub(crate) values: Box<[(FieldId, Compact, Seen)]>,
    /// A bit for each of its fields, so that a search passes most other things without reading them.
    pub(crate) field_bits: u64,
    /// Its own identifiers, each with its noun.
    pub(crate) prints: Fingerprints,
    /// Those of its scope: it is gone with any of them.
    pub(crate) lifelines: Fingerprints,
    pub(crate) is_made: bool,
}

impl Thing {
    /// The path values of the request that showed it.
    pub fn scope(&self) -> &[(ResourceId, Known)] {
        &self.scope
    }

    pub fn shown_by(&self) -> &Arc<TestCase> {
        &self.case
    }

    pub(crate) fn may_have(&self, field: FieldId) -> bool {
        self.field_bits & field.bit() != 0
    }

    pub(crate) fn get(&self, field: FieldId) -> Option<(Value, &Seen)> {
        self.values.iter().find(|(id, ..)| *id == field).map(|(_, value, seen)| (value.to_value(), seen))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pool {
    /// None for objects that were nested in others.
    pub operation: Option<OperationId>,
    pub nouns: Vec<Noun>,
    pub things: VecDeque<Arc<Thing>>,
    pub replies_seen: u64,
    fields: FxHashMap<(Word, Sort), Option<FieldId>>,
}

#[derive(Debug)]
pub(crate) struct Catalogue {
    /// The first are the operations' own, in their order.
    pools: Vec<Pool>,
    nested: FxHashMap<Word, PoolId>,
    /// In the order in which they were first seen.
    fields: Vec<Field>,
    /// The last words of the names that requests ask for.
    pub wanted: FxHashSet<Word>,
    /// For each name that is kept, when it was last seen.
    names: FxHashMap<Word, u64>,
    clock: u64,

    most_names: usize,
    most_things: usize,
}

impl Catalogue {
    pub fn new(own_nouns: impl Iterator<Item = Vec<Noun>>, most_names: usize, most_things: usize) -> Self {
        let pool = |(index, nouns)| Pool { operation: Some(OperationId(index)), nouns, ..Pool::default() };
        Self {
            pools: (0..).zip(own_nouns).map(pool).collect(),
            nested: FxHashMap::default(),
            fields: Vec::new(),
            wanted: FxHashSet::default(),
            names: FxHashMap::default(),
            clock: 0,

            most_names,
            most_things,
        }
    }

    pub fn own_pool(operation: OperationId) -> PoolId {
        PoolId(operation.index())
    }

    /// The pool of the objects that stand under `key` in any reply.
    pub fn nested_pool(&mut self, key: &str) -> Option<PoolId> {
        let word = Word::of(key);
        if !self.nested.contains_key(&word) && self.nested.len() < MOST_NESTED_POOLS {
            self.pools.push(Pool { nouns: Name::of(key).noun.into_iter().collect(), ..Pool::default() });
            self.nested.insert(word, PoolId(self.pools.len() - 1));
        }
        self.nested.get(&word).copied()
    }

    pub fn pool(&self, id: PoolId) -> &Pool {
        &self.pools[id.0]
    }

    pub fn pool_mut(&mut self, id: PoolId) -> &mut Pool {
        &mut self.pools[id.0]
    }

    pub fn field(&self, id: FieldId) -> &Field {
        &self.fields[id.0 as usize]
    }

    /// The fields that were first seen after `count` others.
    pub fn fields_after(&self, count: usize) -> impl Iterator<Item = FieldId> + use<> {
        (count as u32..self.fields.len() as u32).map(FieldId)
    }

    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    /// The field for `label` in a pool, if some request may ask for it.
    pub fn admit(&mut self, pool: PoolId, label: &str, sort: Sort, side: Side) -> Option<FieldId> {
        let key = (Word::of(label), sort);
        let known = &self.pools[pool.0].fields;
        let field = match known.get(&key) {
            Some(field) => *field,
            None if known.len() >= MOST_KEYS_IN_A_POOL => None,
            None => {
                let name = Name::of(label);
                let is_wanted = name.identifies() || sort == Sort::Object || self.wanted.contains(&name.head);
                let field = is_wanted.then_some(FieldId(self.fields.len() as u32));
                self.fields.extend(is_wanted.then(|| Field {
                    pool,
                    label: label.to_owned(),
                    name,
                    sort,
                    is_only_sent: side == Side::Request,
                }));
                self.pools[pool.0].fields.insert(key, field);
                field
            }
        }?;
        self.touch(self.field(field).name.whole);
        Some(field)
    }

    /// Whether the field identifies its own thing, and not one that the thing refers to.
    pub fn is_own_identifier(&self, id: FieldId) -> bool {
        let field = self.field(id);
        let is_own_noun = |noun: Noun| self.pool(field.pool).nouns.iter().any(|own| own.whole == noun.whole);
        field.name.identifies() && (field.label == FROM_LOCATION || field.name.noun.is_none_or(is_own_noun))
    }

    /// Whether the field is called as the resource's path variable is, and says of what: `pet_id` for `{petId}`.
    pub fn names_a_thing_of(&self, id: FieldId, resource: &Resource) -> bool {
        let name = self.field(id).name;
        let is_its_id =
            resource.variable.is_bare() && name.head == resource.variable.head && name.noun == resource.noun;
        name.identifies() && name.noun.is_some() && (name.whole == resource.variable.whole || is_its_id)
    }

    pub fn provenance(&self, thing: &Thing, field: FieldId, seen: &Seen) -> Provenance {
        let spot = match seen {
            Seen::AsAMember => Spot::ReplyBody(pointer_to(&thing.pointer, &self.field(field).label)),
            Seen::At(spot) => Spot::clone(spot),
        };
        Provenance { case: Arc::clone(&thing.case), spot }
    }

    /// False once its name has made room for others.
    pub fn is_kept(&self, field: FieldId) -> bool {
        self.names.contains_key(&self.field(field).name.whole)
    }

    pub fn add(&mut self, thing: Arc<Thing>, is_alive: impl Fn(&Thing) -> bool) {
        let things = &mut self.pools[thing.pool.0].things;
        let is_same = |old: &Arc<Thing>| !thing.prints.is_empty() && old.prints == thing.prints;
        if let Some(old) = things.iter_mut().find(|old| is_same(old) && old.lifelines == thing.lifelines) {
            if !old.is_made {
                *old = thing;
            }
            return;
        }
        if self.most_things == 0 {
            return;
        }
        if things.len() >= self.most_things {
            let keepers = KEEPERS.min(self.most_things / 2);
            things.remove(things.iter().take(keepers).position(|old| !is_alive(old)).unwrap_or(keepers));
        }
        things.push_back(thing);
    }

    fn touch(&mut self, name: Word) {
        self.clock += 1;
        if self.names.insert(name, self.clock).is_none() && self.names.len() > self.most_names {
            // A tenth goes at once, so that a full table is not searched for every new name.
            let mut times: Vec<u64> = self.names.values().copied().collect();
            let (_, newest_to_go, _) = times.select_nth_unstable(self.most_names / 10);
            self.names.retain(|_, seen| seen > newest_to_go);
        }
    }
}
