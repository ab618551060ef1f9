//! A fixed set of secrets, compiled for searching.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::bytes::{Regex, RegexBuilder};
use restest_case::MASK;
use restest_secrets::spellings;

use super::spellings::{SHORTEST_SECRET, escaped_pattern};

/// `&#x0002f;` and `\\\\u002f` are about this many times as long as the character that they stand for.
const MOST_GROWTH_BY_ESCAPING: usize = 10;
const MOST_PATTERN_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct Patterns {
    secrets: Vec<String>,
    literal: Option<AhoCorasick>,
    escaped: Option<Regex>,
    /// The secrets could not be compiled, so every text counts as one.
    blind: bool,
}

impl Patterns {
    pub(super) fn of(secrets: impl IntoIterator<Item = String>) -> Self {
        let mut secrets: Vec<String> = secrets.into_iter().collect();
        if secrets.is_empty() {
            return Self::default();
        }
        secrets.sort_by(|one, other| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
        secrets.dedup();
        let mut forms: Vec<_> = secrets.iter().flat_map(|secret| spellings(secret)).collect();
        forms.extend(secrets.iter().map(|secret| secret.clone().into_bytes()));
        forms.sort();
        forms.dedup();
        let literal = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(forms);
        let escapable: Vec<_> = secrets.iter().filter_map(|secret| escaped_pattern(secret)).collect();
        let escaped = (!escapable.is_empty())
            .then(|| RegexBuilder::new(&escapable.join("|")).size_limit(MOST_PATTERN_BYTES).build())
            .transpose();
        Self {
            blind: literal.is_err() || escaped.is_err(),
            literal: literal.ok(),
            escaped: escaped.ok().flatten(),
            secrets,
        }
    }

    /// Quick to make, for secrets that matter in one reply only. It knows them as they are, and with JSON's `\/`.
    pub(crate) fn exactly(secrets: Vec<String>) -> Self {
        let forms = secrets.iter().flat_map(|secret| [secret.clone(), secret.replace('/', "\\/")]);
        let literal = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(forms);
        Self { blind: literal.is_err(), literal: literal.ok(), escaped: None, secrets }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub(crate) fn is_blind(&self) -> bool {
        self.blind
    }

    /// How far past a cut one must read to see the end of a secret that lies across it.
    pub(crate) fn reach(&self) -> usize {
        self.secrets.first().map_or(0, |longest| longest.len() * MOST_GROWTH_BY_ESCAPING)
    }

    /// `text` with its secrets masked, or `None` if it holds none.
    pub(crate) fn hide(&self, text: &[u8]) -> Option<Vec<u8>> {
        replace(text, self.find(text))
    }

    pub(crate) fn hide_text(&self, text: &str) -> Option<String> {
        self.hide(text.as_bytes()).map(|masked| String::from_utf8_lossy(&masked).into_owned())
    }

    /// Like [`Self::hide`] for the first `kept` bytes of an unfinished text: the start of a secret is masked too.
    pub(crate) fn hide_start(&self, text: &[u8], kept: usize) -> Option<Vec<u8>> {
        let mut found = self.find(text);
        found.extend(self.begun_at_the_end(text));
        found.retain(|range| range.start < kept);
        replace(text.get(..kept).unwrap_or(text), found)
    }

    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        if self.blind {
            return std::iter::once(0..text.len()).collect();
        }
        let literal = self.literal.iter().flat_map(|search| search.find_iter(text)).map(|found| found.range());
        let escaped = self.escaped.iter().flat_map(|search| search.find_iter(text)).map(|found| found.range());
        literal.chain(escaped).collect()
    }

    fn begun_at_the_end(&self, text: &[u8]) -> Option<Range<usize>> {
        let begun = |secret: &String| {
            (SHORTEST_SECRET..secret.len()).rev().find(|length| text.ends_with(&secret.as_bytes()[..*length]))
        };
        self.secrets.iter().filter_map(begun).max().map(|length| text.len() - length..text.len())
    }
}

/// Ranges may overlap, and may end past the text.
fn replace(text: &[u8], mut ranges: Vec<Range<usize>>) -> Option<Vec<u8>> {
    if ranges.is_empty() {
        return None;
    }
    ranges.sort_by_key(|range| range.start);
    let mut masked = Vec::with_capacity(text.len());
    let mut done = 0;
    for range in ranges {
        if let Some(between) = text.get(done..range.start) {
            masked.extend_from_slice(between);
            masked.extend_from_slice(MASK.as_bytes());
        }
        done = done.max(range.end);
    }
    masked.extend_from_slice(text.get(done..).unwrap_or_default());
    Some(masked)
}
