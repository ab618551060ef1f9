//! The things that both sides made, each under its own identifier.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use restest_case::{Interaction, Reply, TestCase, Text};
use restest_resources::{Class, Facts, Name, Noun, is_unguessable, spelling, unwrapped};
use rustc_hash::FxBuildHasher;
use serde_json::Value;

const MOST_NAMES: NonZeroUsize = NonZeroUsize::new(65_536).unwrap();
/// No counter gets this long, and no two sorts of thing share such a name by chance.
const DISTINCTIVE_LENGTH: usize = 8;

pub(crate) struct Thing {
    pub old_id: Text,
    pub creation: Arc<TestCase>,
}

/// What a thing is looked up by.
#[derive(Clone, Copy, Hash)]
pub(crate) enum By {
    NewId,
    OldId,
    /// Any other field that a path may name it by.
    Alias,
}

pub(crate) struct Things(LruCache<u64, Arc<Thing>, FxBuildHasher>);

impl Default for Things {
    fn default() -> Self {
        Self(LruCache::with_hasher(MOST_NAMES, FxBuildHasher))
    }
}

impl Things {
    pub fn find(&self, by: By, nouns: &[Noun], id: &str) -> Option<&Arc<Thing>> {
        keys(by, nouns, id).find_map(|key| self.0.peek(&key))
    }

    /// Notes what a creation made on the two sides. False if one of them only showed a thing that it had made before,
    /// as a get-or-create does.
    pub fn add(&mut self, facts: &Facts, old: &Interaction, new: &Interaction) -> bool {
        let nouns = &facts.nouns;
        let id_in = |exchange: &Interaction| {
            let shown = exchange.json().and_then(|json| identity(unwrapped(json).0, nouns));
            shown.or_else(|| exchange.reply().and_then(Reply::location_segment).map(Text::from))
        };
        let is_known = |(by, id): (By, Option<Text>)| {
            let Some(id) = id else { return false };
            // Each parent may count its children from one.
            let is_it = |thing: &Arc<Thing>| {
                id.len() >= DISTINCTIVE_LENGTH
                    || (thing.creation.operation == new.case.operation
                        && facts.path_of(&thing.creation) == facts.path_of(&new.case))
            };
            self.find(by, nouns, &id).is_some_and(is_it)
        };
        let is_a_repeat = [(By::OldId, id_in(old)), (By::NewId, id_in(new))].into_iter().any(is_known);
        if is_a_repeat && invented_in(&new.case).all(|name| !shows(new, &name)) {
            return false;
        }
        let invented = invented_in(&new.case).map(|name| (name.clone(), name));
        for (old_id, new_id) in invented.chain(id_in(old).zip(id_in(new))).collect::<Vec<_>>() {
            let thing = Arc::new(Thing { old_id, creation: Arc::clone(&new.case) });
            let shown = new.json().into_iter().flat_map(|json| identifiers(unwrapped(json).0, nouns));
            let aliases = shown.map(|(_, alias)| (By::Alias, alias));
            for (by, id) in aliases.chain([(By::NewId, new_id), (By::OldId, thing.old_id.clone())]) {
                keys(by, nouns, &id).for_each(|key| drop(self.0.put(key, Arc::clone(&thing))));
            }
        }
        true
    }
}

/// A thing with a name that was made up for this request is new, though its id may be a deleted one's.
fn shows(exchange: &Interaction, name: &str) -> bool {
    exchange.reply().is_some_and(|reply| String::from_utf8_lossy(&reply.body).contains(name))
}

fn keys(by: By, nouns: &[Noun], id: &str) -> impl Iterator<Item = u64> {
    let is_distinctive = id.len() >= DISTINCTIVE_LENGTH;
    let scopes = nouns.iter().filter(move |_| !is_distinctive).map(|noun| Some(noun.whole));
    scopes.chain(is_distinctive.then_some(None)).map(move |scope| fingerprint((by, scope, id)))
}

pub(crate) fn fingerprint(of: impl Hash) -> u64 {
    FxBuildHasher.hash_one(of)
}

/// The names that were made up for this request.
pub(crate) fn invented_in(case: &TestCase) -> impl Iterator<Item = Text> {
    case.fresh.iter().filter_map(|place| case.value_at(place)).filter(|it| is_unguessable(it)).filter_map(spelling)
}

/// The one value that tells an object from its siblings: its id, or failing that its name.
pub(crate) fn identity(value: &Value, nouns: &[Noun]) -> Option<Text> {
    let rank = |(key, _): &(&str, Text)| (!key.eq_ignore_ascii_case("id"), Name::of(key).class != Class::Id);
    identifiers(value, nouns).min_by_key(rank).map(|(_, id)| id)
}

fn identifiers<'a>(value: &'a Value, nouns: &'a [Noun]) -> impl Iterator<Item = (&'a str, Text)> {
    let is_its_own = |key: &str| {
        let name = Name::of(key);
        // A `code` or a `title` may as well be an envelope's.
        let is_bare = name.noun.is_none() && (name.class == Class::Id || restest_resources::names_its_object(key));
        is_bare || (name.identifies() && name.noun.is_some_and(|noun| nouns.contains(&noun)))
    };
    let fields = value.as_object().into_iter().flatten().filter(move |(key, _)| is_its_own(key));
    fields.filter_map(|(key, value)| Some((key.as_str(), spelling(value)?)))
}
