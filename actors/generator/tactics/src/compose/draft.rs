//! What composing gives: a request, the choices that made it, and where each value came from.

use restest_case::{Derivation, Origin, Place, Provenance, TestCase, Text};
use restest_memory::{DeclaredLinkId, Known, LinkUse};
use restest_openapi::Location;
use serde_json::Value;

use crate::gate::Refusal;
use crate::profile::Choice;

/// Why no request could be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unbuildable {
    #[error(transparent)]
    Value(#[from] restest_values::Unbuildable),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the thing that {0} stands for is not known")]
    NoSuchThing(String),
}

impl Unbuildable {
    pub(crate) fn protects_data(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.protects_data())
    }
}

/// A request, and the choices that made it.
pub(crate) struct Draft {
    pub case: TestCase,
    /// None once it is no longer as it was composed.
    pub choices: Option<Choices>,
}

impl From<TestCase> for Draft {
    fn from(case: TestCase) -> Self {
        Self { case, choices: None }
    }
}

/// What an answer's credit or blame is shared among.
#[derive(Default)]
pub(crate) struct Choices {
    pub choices: Vec<Choice>,
    pub media_type: Option<usize>,
    pub link: Option<DeclaredLinkId>,
}

/// Where a supplied value came from.
pub(super) struct Mark {
    pub origin: Origin,
    pub from: Option<Provenance>,
    pub is_fresh: bool,
    /// The key of a fresh value in an object that was taken whole.
    pub fresh_field: Option<Text>,
}

impl Mark {
    pub fn of(origin: Origin) -> Self {
        Self { origin, from: None, is_fresh: false, fresh_field: None }
    }
}

pub(super) struct Supplied {
    pub value: Value,
    pub mark: Mark,
    pub link: Option<LinkUse>,
}

impl Supplied {
    pub fn plain(value: Value, origin: Origin) -> Self {
        Self { value, mark: Mark::of(origin), link: None }
    }

    pub fn remembered(known: Known, link: Option<LinkUse>) -> Self {
        let origin = known.from.as_ref().map_or(Origin::RANDOM, |from| Origin::Derived(from.case.id));
        Self { value: known.value, mark: Mark { from: known.from, ..Mark::of(origin) }, link }
    }
}

/// Notes in `case` where the values of one parameter or body came from. Returns the origin of the whole.
pub(super) fn record_marks(case: &mut TestCase, location: Location, name: &str, marks: Vec<(Text, Mark)>) -> Origin {
    let mut origin = Origin::RANDOM;
    // Thousands of cases are remembered, so their lists get no spare room.
    case.derivations.reserve_exact(marks.iter().filter(|(_, mark)| mark.from.is_some()).count());
    case.fresh.reserve_exact(marks.iter().filter(|(_, mark)| mark.is_fresh).count());
    for (pointer, mark) in marks {
        if pointer.is_empty() {
            origin = mark.origin;
        }
        let place = || Place { location, name: name.into(), pointer: pointer.clone() };
        case.fresh.extend(mark.fresh_field.map(|key| place().child(&key)));
        match mark.from {
            Some(from) => case.derivations.push(Derivation { place: place(), from }),
            None => case.fresh.extend(mark.is_fresh.then(place)),
        }
    }
    origin
}
