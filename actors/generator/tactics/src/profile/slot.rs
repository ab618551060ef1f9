//! What has been learned about one input.

use restest_case::lies_within;
use restest_memory::{Complaint, Hint, LinkSetId, Tally};
use restest_openapi::Location;
use restest_resources::{Name, Word, is_on, words_of};
use restest_schema::{Additional, JsonType, SchemaId, Shape};
use restest_values::Slot;

const MOST_HINTS: usize = 12;
/// Levels of [`SlotProfile::demand`]: a refusal called the slot missing, or only named it while it was absent.
pub(crate) const DEMANDED: f32 = 2.0;
pub(crate) const MENTIONED: f32 = 0.6;

/// One way to fill a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arm {
    Absent,
    Present,
    /// A member of its enumeration, or one of false and true.
    Listed(usize),
    Example,
    Default,
    Dictionary,
    Observed,
    /// The value that the path has for the same thing.
    AsInThePath,
    Random,
    /// Of the kind that its name or description implies.
    Implied,
    /// What a refusal asked for.
    Hinted(usize),
    Alternative(usize),
    Length(usize),
}

impl Arm {
    pub fn invents(self) -> bool {
        matches!(self, Self::Random | Self::Implied | Self::Hinted(_))
    }

    pub fn gives_a_value(self) -> bool {
        !matches!(self, Self::Absent | Self::Present | Self::Alternative(_) | Self::Length(_))
    }
}

#[derive(Debug)]
pub(crate) struct SlotProfile {
    pub location: Location,
    pub path: String,
    pub label: String,
    pub name: Name,
    pub words: Vec<Word>,
    pub depth: usize,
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
    /// The keys that refusals asked of such an object.
    pub asked_keys: Vec<String>,
    arms: Vec<(Arm, Tally)>,
}

impl SlotProfile {
    pub fn new(location: Location, slot: &Slot<'_>) -> Self {
        Self {
            location,
            path: slot.path.to_owned(),
            label: slot.name.to_owned(),
            name: Name::of(slot.name),
            words: words_of(slot.name).iter().map(|word| Word::of(word)).collect(),
            depth: slot.depth,
            links: None,
            demand: 0.0,
            must_be_fresh: false,
            must_exist: false,
            hints: Vec::new(),
            is_free_form: is_free_form(slot.shape),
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
        let key = key.filter(|key| {
            self.is_free_form && self.asked_keys.len() < MOST_HINTS && self.asked_keys.iter().all(|known| known != key)
        });
        self.asked_keys.extend(key.map(str::to_owned));
        key.is_some()
    }

    /// Whether `other` is this slot, or lies inside it.
    pub fn holds(&self, other: &Self) -> bool {
        self.location == other.location && lies_within(&other.path, &self.path)
    }
}

pub(crate) fn is_free_form(shape: &Shape) -> bool {
    shape.likely_type() == Some(JsonType::Object)
        && shape.properties.is_empty()
        && shape.additional != Additional::Forbidden
}

/// The quoted words of a description that speaks of required keys.
fn required_keys_in(description: &str) -> Vec<String> {
    let quoted =
        description.split(['"', '`']).skip(1).step_by(2).filter(|_| description.to_lowercase().contains("required"));
    let is_a_key =
        |word: &&str| !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    quoted.filter(is_a_key).take(MOST_HINTS / 2).map(str::to_owned).collect()
}
