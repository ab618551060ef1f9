//! The entry point for building values.

use std::hash::BuildHasher;
use std::sync::Arc;

use restest_run::{Pcg, Run};
use rustc_hash::FxBuildHasher;
use serde_json::Value;

use crate::alike::alike;
use crate::cache::Cache;
use crate::kinds::{self, Hints};
use crate::pattern::Pattern;
use crate::{Guide, Slot};

const PATTERN_ATTEMPTS: usize = 32;

/// Why no value could be built. Each names the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unbuildable {
    #[error("no value fits the schema of {0}")]
    Impossible(String),
    #[error("{0} is required, and lies deeper than generation.hardNestingDepth")]
    TooDeep(String),
    #[error("{0} must be longer than generation.longestString")]
    TooLong(String),
    #[error("{0} must have more items than generation.mostItems")]
    TooManyItems(String),
    #[error("the required parts of {0} are too many")]
    TooLarge(String),
    #[error("no text was found that fits the pattern and the length of {0}")]
    NoMatch(String),
}

/// Builds values that fit the schemas of one run's document.
pub struct Values {
    pub(crate) run: Arc<Run>,
    patterns: Cache<String, Option<Arc<Pattern>>>,
    hints: Cache<u64, Hints>,
    /// The tables of awkward texts that suit a kind and a name.
    pub(crate) awkward_texts: Cache<u64, Arc<[&'static [&'static str]]>>,
}

impl Values {
    pub fn new(run: Arc<Run>) -> Self {
        Self { run, patterns: Cache::default(), hints: Cache::default(), awkward_texts: Cache::default() }
    }

    /// A value of a format, or of a kind that [`Self::implied_kind`] names.
    pub fn of_kind(&self, kind: &str, rng: &mut Pcg) -> Option<Value> {
        kinds::named(kind).map(|kind| kind.make(rng))
    }

    /// The kind of value that the slot's format, name or description points to.
    pub fn implied_kind(&self, slot: &Slot<'_>) -> Option<&'static str> {
        let hints = self.hints(slot);
        hints.declared.or(hints.implied).map(|kind| kind.name)
    }

    /// The values that the slot's description gives.
    pub fn described(&self, slot: &Slot<'_>) -> Arc<[String]> {
        self.hints(slot).choices
    }

    /// Another text of the sample's make. For an address, it is one from the reserved ranges.
    pub fn like(&self, sample: &str, rng: &mut Pcg) -> Option<Value> {
        kinds::kind_of(sample)
            .map(|kind| kind.make(rng))
            .or_else(|| alike(&sample.into(), rng))
            .filter(|new| new != sample)
    }

    /// A text that an ECMAScript pattern accepts, with a length in characters inside the limits.
    pub fn matching(&self, pattern: &str, least: Option<u64>, most: Option<u64>, rng: &mut Pcg) -> Option<String> {
        let longest = self.run.settings.generation.longest_string;
        let least = least.map_or(0, count);
        let most = most.map_or(longest, count).min(longest);
        self.matching_such_that(pattern, least, most, rng, |_| true)
    }

    pub(crate) fn matching_such_that(
        &self,
        source: &str,
        least: usize,
        most: usize,
        rng: &mut Pcg,
        fits: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let pattern = self.patterns.get_or_make(source, || Pattern::parse(source).map(Arc::new))?;
        let repetitions = self.run.settings.generation.usual_repetitions;
        (0..PATTERN_ATTEMPTS)
            .filter_map(|attempt| pattern.propose(least, most, repetitions, attempt, rng))
            .find(|text| self.matches(source, text) && fits(text))
    }

    /// A pattern that the validator cannot decide forbids nothing.
    pub(crate) fn matches(&self, pattern: &str, text: &str) -> bool {
        self.run.api.schemas.matches_pattern(pattern, text).unwrap_or(true)
    }

    pub(crate) fn hints(&self, slot: &Slot<'_>) -> Hints {
        let key = FxBuildHasher.hash_one((slot.schema, slot.name, slot.description));
        self.hints.get_or_make(&key, || Hints::of(slot))
    }
}

/// A schema's limit as a count.
pub(crate) fn count(limit: u64) -> usize {
    usize::try_from(limit).unwrap_or(usize::MAX)
}

pub(crate) struct Unguided;

impl Guide for Unguided {
    type Mark = ();

    fn supply(&mut self, _slot: &Slot<'_>, _rng: &mut Pcg) -> Option<(Value, ())> {
        None
    }
}
