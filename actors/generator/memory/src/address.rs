//! The path values that lead to one thing, kept together.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use restest_case::{Provenance, Spot, TestCase};
use restest_openapi::Location;
use restest_resources::{Facts, ResourceId};
use rustc_hash::FxHasher;
use serde_json::Value;
use smallvec::SmallVec;

/// A remembered value.
#[derive(Clone, Debug)]
pub struct Known {
    pub value: Value,
    /// None for a value that the document or the user gave.
    pub from: Option<Provenance>,
    /// It identifies a thing that this run created.
    pub is_made: bool,
}

/// One value for each path variable so far, outermost first.
pub type Address = Arc<[(ResourceId, Known)]>;

/// Stands for a value, alone or after others. `7` and `"7"` are the same in a path, so they are here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

/// Searches go through many things, and two prints are read without a jump to another place in memory.
pub(crate) type Fingerprints = SmallVec<[Fingerprint; 2]>;

impl Fingerprint {
    pub fn of(value: &Value) -> Self {
        Self::default().then((), value)
    }

    pub fn then(self, label: impl Hash, value: &Value) -> Self {
        let mut hasher = FxHasher::default();
        (self.0, label).hash(&mut hasher);
        match value.as_i64().or_else(|| value.as_str()?.parse().ok()) {
            Some(number) => number.hash(&mut hasher),
            None => value.hash(&mut hasher),
        }
        Self(hasher.finish())
    }

    pub(crate) fn of_address(address: &[(ResourceId, Known)]) -> Self {
        address.iter().fold(Self::default(), |print, (kind, known)| print.then(kind, &known.value))
    }
}

/// Long enough that two things are unlikely to share it.
pub(crate) fn is_distinctive(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.len() >= 8)
}

/// Such as `*`, `-` or `~`, which many APIs take for "any" in a path.
pub(crate) fn is_a_wildcard(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text == "_all" || !text.contains(char::is_alphanumeric))
}

/// Where `case` went. A fresh value is known from the case itself.
pub(crate) fn address_of(
    case: &Arc<TestCase>,
    facts: &Facts,
    is_made: impl Fn(&Provenance, &Value) -> bool,
) -> Address {
    if facts.variables.is_empty() {
        return Address::default();
    }
    let known = |name: &str| {
        let value = case.parameter(Location::Path, name)?.value.clone();
        let is_here = |place: &restest_case::Place| place.location == Location::Path && place.name == name;
        if let Some(place) = case.fresh.iter().find(|place| is_here(place)) {
            let from = Provenance { case: Arc::clone(case), spot: Spot::Request(place.clone()) };
            return Some(Known { value, from: Some(from), is_made: true });
        }
        let from = case.derivations.iter().find(|one| is_here(&one.place)).map(|one| one.from.clone());
        Some(Known { is_made: from.as_ref().is_some_and(|from| is_made(from, &value)), value, from })
    };
    facts.variables.iter().map_while(|(name, kind)| Some((*kind, known(name)?))).collect()
}
