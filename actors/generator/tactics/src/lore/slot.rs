//! What has been learned about one input.

use restest_memory::{Hint, LinkSetId, Name, Tally, Word, words_of};
use restest_openapi::Location;
use restest_schema::SchemaId;
use restest_values::Slot;

const MOST_HINTS: usize = 12;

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
    /// What a refusal asked for.
    Hinted(usize),
    Alternative(usize),
    Length(usize),
}

impl Arm {
    pub fn gives_a_value(self) -> bool {
        !matches!(self, Self::Absent | Self::Present | Self::Alternative(_) | Self::Length(_))
    }
}

#[derive(Debug)]
pub(crate) struct SlotLore {
    pub location: Location,
    pub path: String,
    pub label: String,
    pub name: Name,
    pub words: Vec<Word>,
    /// The schema that last gave it a value, where it has alternatives.
    pub schema: SchemaId,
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
    arms: Vec<(Arm, Tally)>,
}

impl SlotLore {
    pub fn new(location: Location, slot: &Slot<'_>) -> Self {
        Self {
            location,
            path: slot.path.to_owned(),
            label: slot.name.to_owned(),
            name: Name::of(slot.name),
            words: words_of(slot.name).iter().map(|word| Word::of(word)).collect(),
            schema: slot.schema,
            depth: slot.depth,
            links: None,
            demand: 0.0,
            must_be_fresh: false,
            must_exist: false,
            hints: Vec::new(),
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

    /// Whether `other` is this slot, or lies inside it.
    pub fn holds(&self, other: &Self) -> bool {
        let rest = other.path.strip_prefix(&self.path).filter(|_| self.location == other.location);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}
