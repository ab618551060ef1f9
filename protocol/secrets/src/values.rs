//! A set of byte strings to search for. An API may hand out a new one in every reply, so adding one must be cheap.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::Range;

use rustc_hash::FxHashSet;

pub(crate) const SHORTEST: usize = 6;
pub(crate) const LONGEST: usize = 16 * 1024;
/// The start of a value counts from this length on, where the text was cut short.
const SHORTEST_START: usize = 10;
const MOST_BYTES_IN_A_GENERATION: usize = 4 << 20;
const BYTES_BESIDE_A_VALUE: usize = 48;

/// In two generations: when the newer is full, the older is dropped.
#[derive(Default)]
pub(crate) struct Values([Generation; 2]);

#[derive(Default)]
struct Generation {
    starts: FxHashSet<[u8; SHORTEST]>,
    values: BTreeSet<Box<[u8]>>,
    bytes: usize,
}

impl Values {
    pub fn is_empty(&self) -> bool {
        self.0[0].values.is_empty()
    }

    /// Whether it is new.
    pub fn insert(&mut self, value: &[u8]) -> bool {
        let Some(start) = value.first_chunk().filter(|_| !self.0[0].values.contains(value)) else { return false };
        if self.0[0].bytes > MOST_BYTES_IN_A_GENERATION {
            self.0[1] = std::mem::take(&mut self.0[0]);
        }
        let newer = &mut self.0[0];
        newer.bytes += value.len() + BYTES_BESIDE_A_VALUE;
        newer.starts.insert(*start);
        newer.values.insert(value.into())
    }

    pub fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for generation in self.0.iter().filter(|generation| !generation.values.is_empty()) {
            let mut at = 0;
            while let Some(start) = text[at..].first_chunk() {
                let length = generation.starts.contains(start).then(|| generation.length_at(&text[at..])).flatten();
                found.extend(length.map(|length| at..at + length));
                at += length.unwrap_or(1);
            }
        }
        found
    }
}

impl Generation {
    /// The length of the longest value that `text` starts with.
    fn length_at(&self, text: &[u8]) -> Option<usize> {
        let shared = |value: &[u8]| value.iter().zip(text).take_while(|(one, other)| one == other).count();
        let before = |length| self.values.range::<[u8], _>((Unbounded, Included(&text[..length]))).next_back();
        let after = self.values.range::<[u8], _>((Excluded(text), Unbounded)).next();
        let begun = before(text.len()).into_iter().chain(after).map(|value| shared(value)).max()?;
        let rest = &text[begun..];
        if begun >= SHORTEST_START && (rest.is_empty() || rest.starts_with("…".as_bytes()) || rest.starts_with(b"..."))
        {
            return Some(begun);
        }
        let mut length = begun;
        while length >= SHORTEST {
            let value = before(length)?;
            length = shared(value);
            if length == value.len() {
                return Some(length);
            }
        }
        None
    }
}
