//! Walks two replies side by side.

use std::mem::discriminant;
use std::sync::Arc;

use restest_case::{Allowance, Change, Difference, Extent, Footing, Interaction, Reply, TestCase, Text, pointer_to};
use restest_resources::{Class, Name, Noun, is_on, words_of};
use serde_json::{Map, Value};

use crate::comparer::Comparer;
use crate::footing;
use crate::things::{By, fingerprint, identity};

const MOST_OF_A_REPLY: usize = 48;
const MOST_ALIKE: usize = 4;
const MOST_REMEMBERED: usize = 200_000;
const LONGEST_TEXT_COMPARED: usize = 16 * 1024;
/// The fields of an error that programs read. The others are its wording.
const ERROR_CODES: [&str; 3] = ["code", "errno", "type"];
const PAGE_SIZES: [&str; 3] = ["limit", "perpage", "pagesize"];

#[derive(Default)]
pub(crate) struct Found {
    pub differences: Vec<Difference>,
    pub allowed: Vec<(Allowance, Text)>,
    pub agreed_items: Vec<u64>,
    pub has_other_items: bool,
}

/// A place in both replies.
#[derive(Clone, Default)]
pub(crate) struct At {
    /// With `*` for each index.
    pub pointer: Text,
    pub key: Text,
    /// From the nearest thing on: `book.cover.width`.
    pub subject: Text,
    /// What an object here would be.
    pub nouns: Arc<[Noun]>,
    pub sort: Text,
    pub made_by: Option<Arc<TestCase>>,
    /// The other fields of its object read the same, so the two sides show the same data.
    pub is_alike: bool,
    /// It lies in one entry of a map, whose like may well have other fields.
    pub is_in_a_map: bool,
}

pub(crate) struct Walk<'a> {
    pub with: &'a mut Comparer,
    pub new: &'a Interaction,
    pub found: Found,
    /// Of a pair of refusals.
    refusal: Option<Footing>,
}

impl At {
    fn field(&self, key: &str, value: &Value, is_in_a_thing: bool) -> Self {
        let words = if value.is_object() || value.is_array() { words_of(key) } else { Vec::new() };
        let is_an_envelope = !is_in_a_thing && matches!(&words[..], [word] if is_on("envelope", word));
        let (mut nouns, mut sort) = (Arc::clone(&self.nouns), self.sort.clone());
        if !is_an_envelope && !words.is_empty() {
            nouns = Noun::of(&words).into_iter().chain(nouns.iter().copied().filter(|_| !is_in_a_thing)).collect();
            sort = words.join("_").into();
        }
        let (pointer, subject) = (pointer_to(&self.pointer, key), Text::from_iter([&self.subject, ".", key]));
        Self { pointer, key: key.into(), subject, nouns, sort, ..self.clone() }
    }

    /// Whether a difference here needs no fresh thing as its proof. One that the run made may have had other writes.
    fn needs_no_proof(&self) -> bool {
        self.is_alike && self.made_by.is_none() && !self.is_in_a_map
    }

    pub fn item(&self) -> Self {
        Self { pointer: self.pointer.clone() + "/*", ..self.clone() }
    }

    pub fn dotted(&self) -> Text {
        Text::from("body") + &self.pointer.replace("/*", "[]").replace('/', ".")
    }
}

impl<'a> Walk<'a> {
    pub fn new(with: &'a mut Comparer, new: &'a Interaction) -> Self {
        Self { with, new, found: Found::default(), refusal: None }
    }

    pub fn replies(mut self, old: &Interaction, is_a_creation: bool) -> Found {
        let (run, case) = (Arc::clone(&self.with.run), &self.new.case);
        let is_telling = |reply: &&Reply| reply.extent == Extent::Whole && reply.status < 500;
        let Some((old_reply, new_reply)) = old.reply().filter(is_telling).zip(self.new.reply().filter(is_telling))
        else {
            self.with.note_one_sided(self.new);
            return self.found;
        };
        let [old_body, new_body] = [old_reply, new_reply].map(content_of);
        let nouns: Arc<[Noun]> = run.resources.facts(case.operation).nouns.as_slice().into();
        let mut sort = sort_of(&run.api.operation(case.operation).path, &nouns);
        let mut made_by = match footing::innermost(&run, &self.with.things, case) {
            _ if is_a_creation || footing::is_computed(&run, case, &old_body) => Some(Arc::clone(case)),
            Some((creation, true)) => Some(creation),
            _ => None,
        };
        if !old.succeeded() {
            let footing = footing::of_the_status(&run, &self.with.things, old, self.new);
            (sort, made_by, self.refusal) = ("error".into(), footing.made_by.clone(), Some(footing));
        }
        let at = At { subject: sort.clone(), sort, nouns, made_by, is_alike: true, ..At::default() };
        let media_types = [old_reply, new_reply].map(media_type_of);
        if media_types[0] == media_types[1] || old_reply.body.is_empty() || new_reply.body.is_empty() {
            self.values(&at, &old_body, &new_body);
        } else {
            self.with.note_one_sided(self.new);
            let at = At { subject: at.subject.clone() + " (media type)", ..at };
            self.differ(Change::Type, &at, [&media_types[0], &media_types[1]], true);
        }
        self.found
    }

    pub fn values(&mut self, at: &At, old: &Value, new: &Value) {
        let operation = self.new.case.operation;
        if self.with.shapes.len() < MOST_REMEMBERED {
            let shapes = [self.shape(&at.pointer, None), self.shape(&at.pointer, Some(new))];
            self.with.shapes.extend(shapes);
        }
        match (old, new) {
            (Value::Object(_), Value::Object(_)) => return self.objects(at, old, new),
            (Value::Array(_), Value::Array(_)) if self.refusal.is_some() => return,
            (Value::Array(old), Value::Array(new)) => return self.lists(at, old, new),
            (_, Value::Object(_) | Value::Array(_)) | (Value::Null | Value::Object(_) | Value::Array(_), _) => {
                self.with.counterparts.note_one_sided(operation, &at.pointer, new, false);
            }
            _ => self.with.counterparts.note(operation, &at.pointer, old, new),
        }
        if old == new || (old.is_number() && old.as_f64() == new.as_f64()) {
            return;
        }
        if at.pointer.is_empty() && old.is_null() {
            self.allow(Allowance::AddedField, at);
        } else if at.pointer.is_empty() && new.is_null() {
            self.differ(Change::Gone, at, [old, new], !self.has_shown(at, Some(old)));
        } else if discriminant(old) != discriminant(new) && !old.is_null() && !new.is_null() {
            self.differ(Change::Type, at, [old, new], at.needs_no_proof() && !self.has_shown(at, Some(old)));
        } else {
            self.scalars(at, old, new);
        }
    }

    fn scalars(&mut self, at: &At, old: &Value, new: &Value) {
        let synonym = fingerprint((old, new));
        let is_a_code = || {
            words_of(&at.key).last().is_some_and(|word| ERROR_CODES.contains(&word.as_str()))
                && !old.as_str().is_some_and(|text| text.contains(' '))
        };
        if let Some(noise) = self.with.steady.excuse(&at.key, old, new) {
            self.allow(noise, at);
        } else if self.refusal.is_some() && !is_a_code() {
            self.allow(Allowance::Reworded, at);
        } else if self.with.synonyms.contains(&synonym) {
            self.allow(Allowance::ExistingData, at);
        } else {
            let is_a_name = at.made_by.is_none() && old.is_string() && Name::of(&at.key).class == Class::Name;
            if is_a_name && self.refusal.is_none() && self.with.synonyms.len() < MOST_REMEMBERED {
                self.with.synonyms.insert(synonym);
            }
            self.differ(Change::Value, at, [old, new], self.refusal.is_some());
        }
    }

    fn objects(&mut self, at: &At, old: &Value, new: &Value) {
        let (Some(old_fields), Some(new_fields)) = (old.as_object(), new.as_object()) else { return };
        let id = identity(new, &at.nouns).or_else(|| identity(old, &at.nouns)).filter(|_| self.refusal.is_none());
        // A part of two things that are unlike may well have other fields.
        let may_be_alike = at.is_alike || id.is_some() || at.pointer.ends_with("/*");
        let is_alike = self.refusal.is_some() || (may_be_alike && self.are_alike(old_fields, new_fields));
        let mut at = At { is_alike, ..at.clone() };
        if let Some(id) = &id {
            at.made_by = self.with.things.find(By::NewId, &at.nouns, id).map(|thing| Arc::clone(&thing.creation));
            at.subject = at.sort.clone();
        }
        let is_a_table = id.is_none() && self.refusal.is_none() && is_a_table(old_fields);
        let is_a_map = is_a_table && has_like_rows(old_fields);
        for (key, old) in old_fields {
            let mut field = at.field(key, old, id.is_some());
            field.is_in_a_map |= is_a_map || (is_a_table && self.is_data(key));
            if at.pointer.is_empty() && id.is_none() && is_a_page_size(key, [old_fields, new_fields]) {
                field.made_by = Some(Arc::clone(&self.new.case));
            }
            match new_fields.get(key) {
                Some(new) => self.values(&field, old, new),
                None if self.is_data(key) => {}
                None => {
                    let is_firm = at.needs_no_proof() && !is_a_table && !self.has_shown(&field, None);
                    self.differ(Change::Gone, &field, [old, &Value::Null], is_firm);
                }
            }
        }
        for (key, new) in new_fields.iter().filter(|(key, _)| !old_fields.contains_key(*key)) {
            let field = at.field(key, new, id.is_some());
            self.with.counterparts.note_one_sided(self.new.case.operation, &field.pointer, new, true);
            if !self.is_data(key) && !is_a_table {
                self.allow(Allowance::AddedField, &field);
            }
        }
    }

    /// Whether the texts and truth values that both have agree. Counts and durations may still differ.
    pub fn are_alike(&self, old: &Map<String, Value>, new: &Map<String, Value>) -> bool {
        let letters = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
        old.iter().all(|(key, old)| match (old, new.get(key)) {
            (Value::Bool(old), Some(Value::Bool(new))) => old == new,
            (Value::String(one), Some(new @ Value::String(other))) => {
                one == other || letters(one) == letters(other) || self.with.steady.excuse(key, old, new).is_some()
            }
            _ => true,
        })
    }

    /// Whether a key is an id or a thing's name, and no field's.
    fn is_data(&self, key: &str) -> bool {
        key.parse::<i64>().is_ok()
            || self.with.steady.form("", &key.into()) != key
            || self.with.things.find(By::NewId, &[], key).is_some()
    }

    fn shape(&self, pointer: &str, typed_as: Option<&Value>) -> u64 {
        let status = self.refusal.as_ref().and(self.new.status());
        fingerprint((self.new.case.operation, status, pointer, typed_as.map(discriminant)))
    }

    fn has_shown(&self, at: &At, typed_as: Option<&Value>) -> bool {
        self.with.shapes.contains(&self.shape(&at.pointer, typed_as))
    }

    pub fn allow(&mut self, why: Allowance, at: &At) {
        let (allowed, entry) = (&mut self.found.allowed, (why, at.subject.clone()));
        if allowed.len() < MOST_OF_A_REPLY && !allowed.contains(&entry) {
            allowed.push(entry);
        }
    }

    pub fn differ(&mut self, change: Change, at: &At, values: [&Value; 2], is_firm: bool) {
        let is_firm = is_firm && self.refusal.as_ref().is_none_or(|footing| footing.is_firm);
        self.add(Difference {
            change,
            subject: at.subject.clone(),
            place: at.dotted(),
            steady: values
                .map(|it| if change == Change::Value { self.with.steady.form(&at.key, it) } else { "".into() }),
            values: values.map(Value::clone),
            footing: Footing { is_firm, made_by: at.made_by.clone(), ..Footing::default() },
            extra_items: Vec::new(),
            is_cut_short: false,
        });
    }

    /// Of the items of a list that differ in one way, it keeps those that are easiest to prove, the best first.
    pub fn add(&mut self, difference: Difference) {
        let worth = |it: &Difference| (it.footing.is_firm, it.footing.made_by.as_ref().map(|case| case.id));
        let differences = &mut self.found.differences;
        let (change, subject) = (difference.change, difference.subject.clone());
        let is_alike = |it: &Difference| it.change == change && it.subject == subject;
        if !differences.iter().any(|it| is_alike(it) && worth(it) == worth(&difference)) {
            let lesser = differences.iter().position(|it| is_alike(it) && worth(it) < worth(&difference));
            differences.insert(lesser.unwrap_or(differences.len()), difference);
        }
        let mut alike = 0..MOST_ALIKE;
        differences.retain(|it| !is_alike(it) || alike.next().is_some());
        differences.truncate(MOST_OF_A_REPLY);
    }
}

/// Its keys are data: it holds one object, or one count, for each.
fn is_a_table(fields: &Map<String, Value>) -> bool {
    let is_a_row = |(key, value): (&String, &Value)| {
        (value.is_object() || value.is_array()) && !words_of(key).iter().any(|word| is_on("envelope", word))
    };
    fields.iter().all(is_a_row) || (fields.values().all(Value::is_number) && !fields.keys().any(|key| is_lower(key)))
}

/// A size that the page does not fill is no count of its items, so it follows from the request alone.
fn is_a_page_size(key: &str, envelopes: [&Map<String, Value>; 2]) -> bool {
    let has_room = |fields: &Map<String, Value>| {
        let longest = fields.values().filter_map(Value::as_array).map(|items| items.len() as u64).max();
        longest.is_some_and(|longest| fields.get(key).and_then(Value::as_u64) > Some(longest))
    };
    PAGE_SIZES.contains(&words_of(key).concat().as_str()) && envelopes.into_iter().any(has_room)
}

fn has_like_rows(fields: &Map<String, Value>) -> bool {
    let rows: Vec<_> = fields.values().filter_map(Value::as_object).take(2).collect();
    matches!(rows[..], [one, other] if one.keys().eq(other.keys()))
}

fn is_lower(key: &str) -> bool {
    key.starts_with(|first: char| first.is_ascii_lowercase())
}

/// JSON as it is, a text as a string, and nothing as null. Other bytes all count as the same.
fn content_of(reply: &Reply) -> Value {
    let text = || str::from_utf8(&reply.body).ok().filter(|text| text.len() <= LONGEST_TEXT_COMPARED);
    match reply.json() {
        Some(json) => json.clone(),
        None if reply.body.is_empty() => Value::Null,
        None => text().unwrap_or("bytes").into(),
    }
}

fn media_type_of(reply: &Reply) -> Value {
    reply.media_type().and_then(|it| it.split(';').next()).unwrap_or_default().trim().to_ascii_lowercase().into()
}

/// What the operation's replies are about, as its path says it: `book`.
fn sort_of(path: &str, nouns: &[Noun]) -> Text {
    let mut segments: Vec<_> = path.split('/').filter(|it| !it.contains('{')).map(words_of).collect();
    segments.retain(|words| !words.is_empty());
    let named = segments.iter().rfind(|words| Noun::of(words).as_ref() == nouns.first());
    named.or(segments.last()).map_or_else(|| "body".into(), |words| words.join("_").into())
}
