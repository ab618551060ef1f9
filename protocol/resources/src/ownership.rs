//! Which things the run made. A thing counts only on evidence, as a creation may answer with one that was there.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use lru::LruCache;
use restest_case::{CaseId, Interaction, Reply, TestCase, Text};
use restest_openapi::{Location, OperationId};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::census::{Census, Serial};
use crate::content::{id_in_address, spelling, unwrapped};
use crate::effect::Effect;
use crate::facts::{Facts, ResourceId, Role};
use crate::model::Resources;
use crate::words::{Class, Name, Noun, Word};

/// Past this many, the run forgets that its oldest things are its own, and so leaves them alone.
const MOST_NAMES: usize = 32_768;
/// What was there before the run shows in an operation's first replies.
const REPLIES_SEARCHED: u8 = 8;
const MOST_OWN_NAMES: usize = 64;
const MOST_SEEN: usize = 65_536;
/// An invented number from here on is no existing thing's id.
pub const UNUSED_NUMBERS_START: i64 = 1_000_000_000;

/// What an answer says of the thing that its request may have made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Creation {
    New,
    /// It may be new, or one that was there.
    Unsure,
    None,
}

/// One way to name a thing, in eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key(u64);

#[derive(Hash)]
enum Naming<'a> {
    /// In a path, after these values.
    At(ResourceId, &'a [Text], &'a str),
    /// In a field such as `petId`.
    As(Word, &'a str),
    /// By a name that the run invented, which no other thing of any resource has.
    Anywhere(&'a str),
    By(CaseId),
}

impl Key {
    fn of(named: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        named.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// A thing as it is entered among the run's own.
#[derive(Clone)]
struct Entry {
    by: OperationId,
    parent: Option<Serial>,
    is_a_thing: bool,
    keys: Vec<Key>,
}

/// What an operation's answers have shown about whether it ever returns a thing that was there.
#[derive(Clone, Default)]
struct Habit {
    replies_searched: u8,
    /// The latest requests that it accepted, and the things that it answered with.
    latest: Vec<(Key, Key)>,
    /// The same request gave two things, or was refused the second time.
    always_creates: bool,
    has_repeated_a_thing: bool,
    /// The first thing that it may have made. It counts once a later one is believed on no better evidence.
    unsure: Option<Entry>,
}

pub struct Ownership {
    resources: Arc<Resources>,
    names: LruCache<Key, Serial>,
    census: Census,
    own_identity: Vec<Text>,
    /// The identifiers that reads showed, and when the first such read ended.
    seen: FxHashMap<Key, Duration>,
    habits: Vec<Habit>,
}

impl Ownership {
    pub fn new<'a>(resources: Arc<Resources>, logins: impl Iterator<Item = &'a str>) -> Self {
        let habits = vec![Habit::default(); resources.operation_count()];
        Self {
            resources,
            names: LruCache::unbounded(),
            census: Census::default(),
            own_identity: logins.map(Text::from).collect(),
            seen: FxHashMap::default(),
            habits,
        }
    }

    /// Whether the run made the thing that `value` names in a path, after the values `parents`.
    pub fn owns_at(&self, resource: ResourceId, parents: &[Text], value: &str) -> bool {
        self.serial_at(resource, parents, value).is_some()
    }

    /// Whether the run made the thing that `value` names in a field about `noun`.
    pub fn owns_as(&self, noun: Option<Noun>, value: &str) -> bool {
        let namings = noun.map(|noun| Naming::As(noun.whole, value)).into_iter().chain([Naming::Anywhere(value)]);
        namings.map(Key::of).any(|key| self.names.contains(&key))
    }

    /// Whether a read showed a thing of `noun` with this identifier.
    pub fn has_seen(&self, noun: Noun, value: &str) -> bool {
        self.seen.contains_key(&Key::of(Naming::As(noun.whole, value)))
    }

    /// Whether the case's path leads to or through a thing that the run made.
    pub fn is_inside(&self, case: &TestCase) -> bool {
        self.innermost(case).is_some()
    }

    /// Whether the request is known to have made a new thing.
    pub fn has_made(&self, creation: &TestCase) -> bool {
        self.names.contains(&Key::of(Naming::By(creation.id)))
    }

    pub fn observe(&mut self, exchange: &Interaction) -> Creation {
        let resources = Arc::clone(&self.resources);
        let facts = resources.facts(exchange.case.operation);
        match facts.effect {
            Effect::Reads if exchange.succeeded() => self.note_seen(exchange, facts),
            _ if facts.role == Role::Delete && exchange.succeeded() => self.note_deletion(&exchange.case, facts),
            _ if matches!(facts.role, Role::Create | Role::Upsert) => return self.note_creation(exchange, facts),
            _ => {}
        }
        Creation::None
    }

    /// How many things that each operation made are still there, as far as the run knows.
    pub fn left_behind(&self) -> Vec<(OperationId, u64)> {
        self.census.counts()
    }

    /// Whether the value names the user that the run is signed in as.
    pub fn is_own_identity(&self, value: &str) -> bool {
        self.own_identity.iter().any(|own| own == value)
    }

    fn serial_at(&self, resource: ResourceId, parents: &[Text], value: &str) -> Option<Serial> {
        let namings = [Naming::At(resource, parents, value), Naming::Anywhere(value)];
        namings.into_iter().find_map(|naming| self.names.peek(&Key::of(naming)).copied())
    }

    /// The last thing in the case's path that the run made, and the position of its variable.
    fn innermost(&self, case: &TestCase) -> Option<(Serial, usize)> {
        let facts = self.resources.facts(case.operation);
        let path = facts.path_of(case);
        let mut variables = facts.variables.iter().zip(&path).enumerate().rev();
        variables.find_map(|(at, ((_, resource), value))| Some((self.serial_at(*resource, &path[..at], value)?, at)))
    }

    fn note_seen(&mut self, read: &Interaction, facts: &Facts) {
        let searched = &mut self.habits[read.case.operation.index()].replies_searched;
        let Some(noun) = facts.nouns.first().filter(|_| *searched < REPLIES_SEARCHED) else { return };
        *searched += 1;
        // Below a thing of the run's own, the same small ids may be in use again.
        let json = read.reply().filter(|_| !self.is_inside(&read.case)).and_then(Reply::json_in_passing);
        let content = json.as_deref().map(|json| unwrapped(json).0);
        for thing in content.into_iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice)) {
            for (_, value) in identifiers_of(thing, facts) {
                if facts.is_about_self && self.own_identity.len() < MOST_OWN_NAMES {
                    self.own_identity.push(value.clone());
                }
                if self.seen.len() < MOST_SEEN && !self.owns_as(Some(*noun), &value) {
                    self.seen.entry(Key::of(Naming::As(noun.whole, &value))).or_insert(read.ended());
                }
            }
        }
    }

    fn note_deletion(&mut self, case: &TestCase, facts: &Facts) {
        let innermost = self.innermost(case);
        if facts.own.is_some() {
            let is_a_relation = facts.own.is_some_and(|resource| self.resources.get(resource).is_relation);
            let target = innermost.filter(|(_, at)| at + 1 == facts.variables.len() && !is_a_relation);
            target.into_iter().for_each(|(serial, _)| self.census.remove(serial));
        } else if let Some(resource) = facts.collection.filter(|_| case.parameters.len() == facts.variables.len()) {
            let (parent, makers) = (innermost.map(|(serial, _)| serial), &self.resources.get(resource).makers);
            self.census.remove_all(makers, parent);
        }
    }

    fn note_creation(&mut self, exchange: &Interaction, facts: &Facts) -> Creation {
        let case = &*exchange.case;
        let request = Key::of((&exchange.request.url, &exchange.request.body));
        let Some(reply) = exchange.reply().filter(|_| exchange.succeeded()) else {
            let habit = &mut self.habits[case.operation.index()];
            habit.always_creates |= exchange.status() == Some(409) && habit.latest.iter().any(|it| it.0 == request);
            return Creation::None;
        };
        let thing = reply.json().map_or(&Value::Null, |json| unwrapped(json).0);
        let names = names_of(exchange, thing, facts);
        let invented = invented_in(case, facts);
        let creation = if facts.role == Role::Upsert {
            let is_unused = |name: &Text| invented.contains(name) && !self.owns_as(None, name);
            if facts.path_of(case).last().is_some_and(is_unused) { Creation::New } else { Creation::None }
        } else {
            self.weigh(exchange, request, thing, &names, &invented)
        };
        match creation {
            Creation::New => self.record(self.entry(exchange, &names, &invented)),
            Creation::Unsure
                if self.habits[case.operation.index()].latest.len() == 1 && self.is_new_here(exchange, &names) =>
            {
                self.habits[case.operation.index()].unsure = Some(self.entry(exchange, &names, &invented));
            }
            _ => {}
        }
        creation
    }

    fn weigh(
        &mut self,
        exchange: &Interaction,
        request: Key,
        thing: &Value,
        names: &[(Name, Text)],
        invented: &[Text],
    ) -> Creation {
        let case = &*exchange.case;
        let facts = self.resources.facts(case.operation);
        let (id, is_new_here) = (id_among(names), self.is_new_here(exchange, names));
        let shown =
            exchange.reply().map(|reply| String::from_utf8_lossy(&reply.body).to_lowercase()).unwrap_or_default();
        if invented.iter().any(|name| shown.contains(&*name.to_lowercase())) {
            return if is_new_here { Creation::New } else { Creation::Unsure };
        }
        let shows_another = |place: &restest_case::Place| {
            let key = place.pointer.rsplit('/').next().unwrap_or_default();
            Name::of(key).class == Class::Name && thing.get(key).is_some_and(Value::is_string)
        };
        if thing.is_array() || (!invented.is_empty() && case.fresh.iter().any(shows_another)) {
            return Creation::None;
        }
        let habit = &mut self.habits[case.operation.index()];
        if let Some(answer) = id.map(|id| Key::of((facts.path_of(case), id))) {
            let is_repeated = habit.latest.iter().any(|(_, earlier)| *earlier == answer);
            habit.always_creates |= !is_repeated && habit.latest.iter().any(|(earlier, _)| *earlier == request);
            habit.has_repeated_a_thing |= is_repeated;
            habit.latest.truncate(15);
            habit.latest.insert(0, (request, answer));
        }
        let says_so = matches!(exchange.status(), Some(201 | 202));
        let has_varied = id.is_none() || habit.latest.len() > 1;
        let is_believed = (says_so && !invented.is_empty())
            || habit.always_creates
            || (has_varied && !habit.has_repeated_a_thing && (says_so || !invented.is_empty()));
        let (always_creates, has_repeated) = (habit.always_creates, habit.has_repeated_a_thing);
        if let Some(first) = habit.unsure.take_if(|_| is_believed && !has_repeated) {
            self.record(first);
        }
        match (is_believed && is_new_here, is_new_here || always_creates) {
            (true, _) => Creation::New,
            (false, true) => Creation::Unsure,
            (false, false) => Creation::None,
        }
    }

    /// Whether no read had shown the thing before it was made.
    fn is_new_here(&self, creation: &Interaction, names: &[(Name, Text)]) -> bool {
        let is_seen = |(noun, id): (&Noun, &Text)| {
            self.seen.get(&Key::of(Naming::As(noun.whole, id))).is_some_and(|seen| *seen <= creation.sent)
        };
        let noun = self.resources.facts(creation.case.operation).nouns.first();
        self.is_inside(&creation.case) || !noun.zip(id_among(names)).is_some_and(is_seen)
    }

    fn entry(&self, exchange: &Interaction, names: &[(Name, Text)], invented: &[Text]) -> Entry {
        let case = &*exchange.case;
        let (facts, resource) = (self.resources.facts(case.operation), self.resources.made_by(case.operation));
        let (path, parent) = (facts.path_of(case), self.innermost(case).map(|(serial, _)| serial));
        let is_invented =
            |value: &Text| invented.iter().any(|name| value.to_lowercase().contains(&*name.to_lowercase()));
        let own_words = invented.iter().chain(names.iter().map(|(_, value)| value).filter(|value| is_invented(value)));
        let mut keys: Vec<_> =
            own_words.filter(|it| it.parse::<i64>().is_err()).map(|it| Key::of(Naming::Anywhere(it))).collect();
        for (id, alias) in self.resources.addresses_of(case.operation) {
            let parents = &path[..self.resources.depth(id).min(path.len())];
            let fitting = fitting(alias.variable, names);
            // Below the run's own thing, a wrong guess at the field that names a child meets only its siblings.
            let is_inside = parent.is_some() && !parents.is_empty();
            let values =
                names.iter().filter(|(name, value)| is_inside || is_opaque(name, value)).map(|(_, value)| value);
            keys.extend(values.chain(fitting).map(|value| Key::of(Naming::At(id, parents, value))));
        }
        if let Some(noun) = facts.nouns.first() {
            let values = fitting(Name::of("id"), names).into_iter().chain(fitting(Name::of("name"), names));
            let opaque = names.iter().filter(|(name, value)| is_opaque(name, value)).map(|(_, value)| value);
            keys.extend(values.chain(opaque).map(|value| Key::of(Naming::As(noun.whole, value))));
        }
        keys.push(Key::of(Naming::By(case.id)));
        Entry { by: case.operation, parent, is_a_thing: resource.is_some() || exchange.status() == Some(201), keys }
    }

    fn record(&mut self, Entry { by, parent, is_a_thing, keys }: Entry) {
        let serial = self.census.add(by, parent, is_a_thing);
        for key in keys {
            self.names.put(key, serial);
        }
        while self.names.len() > MOST_NAMES {
            self.names.pop_lru();
        }
    }
}

/// Whether a value that was drawn at random is long enough to name no existing thing.
pub fn is_unguessable(value: &Value) -> bool {
    let is_long = |text: &str| text.split(|it: char| !it.is_ascii_alphanumeric()).any(|run| run.len() >= 8);
    let number = value.as_i64().or_else(|| value.as_str()?.parse().ok());
    number.map_or_else(|| value.as_str().is_some_and(is_long), |number| number >= UNUSED_NUMBERS_START)
}

/// The unguessable values that were invented for this request. An upsert's own name is among them.
fn invented_in(case: &TestCase, facts: &Facts) -> Vec<Text> {
    let places = case.fresh.iter().filter(|place| place.location != Location::Header || facts.own.is_some());
    places.filter_map(|place| case.value_at(place)).filter(|value| is_unguessable(value)).filter_map(spelling).collect()
}

/// The fields of `thing` that identify it, and not one that it refers to.
fn identifiers_of(thing: &Value, facts: &Facts) -> Vec<(Name, Text)> {
    let Some(fields) = thing.as_object() else { return Vec::from_iter(spelling(thing).map(|it| (Name::of("id"), it))) };
    let is_its_own = |name: &Name| name.identifies() && name.noun.is_none_or(|noun| facts.nouns.first() == Some(&noun));
    let named = fields.iter().filter_map(|(key, value)| Some((Name::of(key), spelling(value)?)));
    let mut names: Vec<_> = named.filter(|(name, _)| is_its_own(name)).collect();
    let in_an_address = fields.iter().find_map(|(key, value)| id_in_address(key, value, facts.nouns.first()));
    if let Some(id) =
        in_an_address.filter(|_| names.iter().all(|(name, it)| name.class != Class::Id || it.contains('/')))
    {
        names.insert(0, (Name::of("id"), id.into()));
    }
    names
}

/// The identifiers of what `creation` made: from its path or its `Location`, its reply, and failing that its request.
fn names_of(creation: &Interaction, thing: &Value, facts: &Facts) -> Vec<(Name, Text)> {
    let mut names = identifiers_of(thing, facts);
    let location = creation.reply().filter(|reply| reply.status != 202).and_then(Reply::location_segment);
    names.extend(location.map(|segment| (Name::of("id"), segment.into())));
    let own_variable = facts.variables.last().filter(|_| facts.own.is_some()).map(|(name, _)| Name::of(name));
    names.splice(..0, own_variable.zip(facts.path_of(&creation.case).pop()));
    let sent = creation.case.body.iter().flat_map(|body| identifiers_of(unwrapped(&body.value).0, facts));
    // An id that the request chose and the reply does not repeat may have been ignored.
    let unrepeated: Vec<_> = sent
        .filter(|(sent, _)| sent.class == Class::Name && names.iter().all(|(name, _)| name.head != sent.head))
        .collect();
    names.extend(unrepeated);
    names
}

fn id_among(names: &[(Name, Text)]) -> Option<&Text> {
    names.iter().find(|(name, _)| name.class == Class::Id).or(names.first()).map(|(_, id)| id)
}

/// The one identifier that a variable or a field of this name takes.
fn fitting(wanted: Name, names: &[(Name, Text)]) -> Option<&Text> {
    let find = |fits: &dyn Fn(&Name) -> bool| names.iter().find(|(name, _)| fits(name)).map(|(_, value)| value);
    let is_lone = |class| {
        names
            .iter()
            .filter(|(name, _)| name.class == class)
            .all(|(_, it)| Some(it) == find(&|name| name.class == class))
    };
    let usual = if wanted.class == Class::Name { Class::Name } else { Class::Id };
    find(&|name| name.head == wanted.head)
        .or_else(|| find(&|name| name.class == usual).filter(|_| is_lone(usual)))
        .or_else(|| find(&|name| name.head == Word::of("name")).filter(|_| find(&|name| name.class == usual).is_none()))
}

/// An id that is no counter, so that it cannot be another thing's by chance.
pub fn is_opaque(name: &Name, value: &str) -> bool {
    name.class == Class::Id && value.len() >= 8 && value.parse::<i64>().is_err()
}
