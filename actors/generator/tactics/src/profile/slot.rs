//! What has been learned about one input.

use restest_case::lies_within;
use restest_memory::{Complaint, Hint, LinkSetId, Tally, Token};
use restest_openapi::{Location, Operation};
use restest_resources::{Name, Resources, Word, is_on, words_of};
use restest_schema::{Additional, JsonType, SchemaId, Shape};
use restest_values::Slot;

use super::choice::Arm;
use super::meaning::{label_of, level_of};

const MOST_HINTS: usize = 12;
/// Levels of [`SlotProfile::demand`]: a refusal called the slot missing, or only named it while it was absent.
pub(crate) const DEMANDED: f32 = 2.0;
pub(crate) const MENTIONED: f32 = 0.6;

#[derive(Debug)]
pub(crate) struct SlotProfile {
    pub location: Location,
    pub path: String,
    pub name: Name,
    /// A name that says what it stands for, which is mostly its own, and that name taken apart.
    pub label: String,
    pub meaning: Name,
    pub words: Vec<Word>,
    pub depth: usize,
    /// 1 for a field of the operation's own thing, in whatever list or envelope that is sent.
    pub level: usize,
    pub token: Option<Token>,
    /// An idempotency key or a nonce.
    pub is_single_use: bool,
    pub takes_a_field_name: bool,
    /// It is a whole parameter, and an object or a list.
    pub is_structured: bool,
    /// Looked up on first use, for one schema.
    pub links: Option<(SchemaId, Option<LinkSetId>)>,
    /// How strongly refusals have asked for it since it was last seen to be dispensable.
    pub demand: f32,
    /// A refusal said that its value exists already.
    pub must_be_fresh: bool,
    /// A refusal said that its value names nothing.
    pub must_exist: bool,
    pub hints: Vec<Hint>,
    /// It is an object whose keys the document leaves open.
    pub is_free_form: bool,
    takes_any_key: bool,
    /// The keys that refusals asked of it, and that the document does not declare.
    pub asked_keys: Vec<String>,
    arms: Vec<(Arm, Tally)>,
}

impl SlotProfile {
    pub fn new(resources: &Resources, operation: &Operation, location: Location, slot: &Slot<'_>) -> Self {
        let label = label_of(resources, operation, location, slot).unwrap_or_else(|| slot.name.to_owned());
        let words = words_of(slot.name);
        let is_single_use = location != Location::Path && restest_resources::is_single_use(slot.name);
        let has_parts = matches!(slot.shape.likely_type(), Some(JsonType::Object | JsonType::Array));
        Self {
            location,
            path: slot.path.to_owned(),
            meaning: Name::of(&label),
            label,
            name: Name::of(slot.name),
            words: words.iter().map(|word| Word::of(word)).collect(),
            depth: slot.depth,
            level: level_of(&resources.facts(operation.id).nouns, slot),
            token: Token::of(location, slot.name),
            is_single_use,
            takes_a_field_name: location != Location::Body
                && (is_on("field", &words.concat())
                    || words.iter().rfind(|it| *it != "name").is_some_and(|it| is_on("field", it))),
            is_structured: has_parts && slot.depth == 0 && location != Location::Body,
            links: None,
            demand: 0.0,
            must_be_fresh: is_single_use,
            must_exist: false,
            hints: Vec::new(),
            is_free_form: is_free_form(slot.shape),
            takes_any_key: takes_any_key(slot.shape),
            asked_keys: slot.description.filter(|_| is_free_form(slot.shape)).map(required_keys_in).unwrap_or_default(),
            arms: Vec::new(),
        }
    }

    pub fn tally(&self, arm: Arm) -> Tally {
        self.arms.iter().find(|(known, _)| *known == arm).map_or_else(Tally::default, |(_, tally)| *tally)
    }

    pub fn tally_mut(&mut self, arm: Arm) -> &mut Tally {
        let index = self.arms.iter().position(|(known, _)| *known == arm).unwrap_or_else(|| {
            self.arms.push((arm, Tally::default()));
            self.arms.len() - 1
        });
        &mut self.arms[index].1
    }

    /// Returns whether the hint is new.
    pub fn take_hint(&mut self, hint: &Hint) -> bool {
        let both_ends = self.hints.iter().rev().find_map(|known| match (known, hint) {
            (Hint::Between(least, most), Hint::Between(new_least, new_most)) => {
                Some(Hint::Between(new_least.or(*least), new_most.or(*most)))
            }
            _ => None,
        });
        let hint = both_ends.unwrap_or_else(|| hint.clone());
        let is_new = self.hints.len() < MOST_HINTS && !self.hints.contains(&hint);
        self.hints.extend(is_new.then_some(hint));
        is_new
    }

    /// Takes the key that a complaint about this object asks for. Returns whether it is new.
    pub fn take_key(&mut self, complaint: &Complaint) -> bool {
        let is_a_key = |word: &&str| {
            !word.is_empty() && Name::of(word).whole != self.name.whole && !is_on("complaining", &word.to_lowercase())
        };
        let mut words = complaint.text.rsplit(|letter: char| !(letter.is_alphanumeric() || letter == '_'));
        let key = complaint.field.last().map(String::as_str).filter(is_a_key).or_else(|| words.find(is_a_key));
        // A document may also leave out one of an object's fields, which the complaint then names by its path.
        let is_named_within =
            matches!(&complaint.field[..], [.., holder, _] if Name::of(holder).whole == self.name.whole);
        let has_room =
            (self.is_free_form || (self.takes_any_key && is_named_within)) && self.asked_keys.len() < MOST_HINTS;
        let key = key.filter(|key| has_room && self.asked_keys.iter().all(|known| known != key));
        self.asked_keys.extend(key.map(str::to_owned));
        key.is_some()
    }

    /// `If-None-Match` or `If-Modified-Since`, which the latest version does not meet.
    pub fn is_a_negative_condition(&self) -> bool {
        matches!(self.token, Some(Token::Version(_)))
            && ["none", "modified"].iter().any(|it| self.words.contains(&Word::of(it)))
    }

    /// Whether `other` is this slot, or lies inside it.
    pub fn holds(&self, other: &Self) -> bool {
        self.location == other.location && lies_within(&other.path, &self.path)
    }
}

fn is_free_form(shape: &Shape) -> bool {
    takes_any_key(shape) && shape.properties.is_empty()
}

fn takes_any_key(shape: &Shape) -> bool {
    shape.likely_type() == Some(JsonType::Object) && shape.additional != Additional::Forbidden
}

/// The quoted words of a description that speaks of required keys.
fn required_keys_in(description: &str) -> Vec<String> {
    let quoted =
        description.split(['"', '`']).skip(1).step_by(2).filter(|_| description.to_lowercase().contains("required"));
    let is_a_key =
        |word: &&str| !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    quoted.filter(is_a_key).take(MOST_HINTS / 2).map(str::to_owned).collect()
}
