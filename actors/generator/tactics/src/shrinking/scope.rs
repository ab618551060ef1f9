//! Edits of an episode that keep its repeats equal, its labels true and its steps needed.

use std::sync::Arc;

use restest_case::{CaseId, Intent, Place, TestCase};
use restest_run::Run;
use restest_values::{Part, parts_of, remove};
use serde_json::Value;

use super::episode::Episode;
use super::plain;

/// A place in one of the episode's requests.
pub(super) type Site = (CaseId, Place);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut {
    Step(CaseId),
    Part(Site),
}

/// An episode, and those of its requests that may be changed.
pub(super) struct Scope<'a> {
    pub run: &'a Arc<Run>,
    pub episode: &'a Episode,
    pub reaches_back: bool,
}

impl<'a> Scope<'a> {
    /// The last request's come first. Of steps that repeat one another, the last stands for all.
    pub fn parts(&self) -> impl Iterator<Item = (&'a TestCase, Part)> {
        let (run, episode) = (self.run, self.episode);
        let requests = episode.requests().take(if self.reaches_back { usize::MAX } else { 1 });
        let distinct = requests.filter(move |case| episode.twins(case).next().is_some_and(|twin| twin.id == case.id));
        distinct.flat_map(move |case| {
            let is_free = move |part: &Part| !case.value_at(&part.place).is_some_and(|it| episode.is_tied_by(case, it));
            parts_of(run, case).into_iter().filter(is_free).map(move |part| (case, part))
        })
    }

    /// The requests that a change to one of them goes to.
    fn twins(&self, id: CaseId) -> Vec<CaseId> {
        let case = self.episode.requests().find(|case| self.reaches_back && case.id == id);
        case.map_or_else(|| vec![id], |case| self.episode.twins(case).map(|twin| twin.id).collect())
    }

    pub fn without(&self, cuts: &[Cut]) -> Episode {
        let mut candidate = self.episode.clone();
        // Later items go first, so that the places of earlier ones hold.
        for cut in cuts.iter().rev() {
            match cut {
                Cut::Step(id) => candidate.earlier.retain(|case| case.id != *id),
                Cut::Part((id, place)) => candidate.edit(&self.twins(*id), |case| {
                    let holds_the_mutation = case.mutation.as_ref().is_some_and(|it| place.holds(&it.place));
                    remove(case, place);
                    relabel(self.run, case, |_| holds_the_mutation);
                }),
            }
        }
        candidate.prune();
        candidate
    }

    pub fn with(&self, site: &Site, value: &Value) -> Episode {
        let mut candidate = self.episode.clone();
        self.put(&mut candidate, site, value);
        candidate
    }

    pub fn put(&self, candidate: &mut Episode, (id, place): &Site, value: &Value) {
        candidate.edit(&self.twins(*id), |case| {
            plain::put(self.run, case, place, value);
            relabel(self.run, case, |_| false);
        });
        candidate.prune();
    }
}

/// A request expects a refusal only while its one invalid part is what it was; any other is no longer known to be
/// acceptable.
pub(super) fn relabel(run: &Run, case: &mut TestCase, was_changed: impl Fn(&Place) -> bool) {
    let mutated = case.mutation.as_ref().map(|mutation| &mutation.place);
    if !mutated.is_some_and(|place| !was_changed(place) && restest_wire::breaks_the_document(&run.api, case, place)) {
        case.mutation = None;
        if case.intent != Intent::Pushing {
            case.intent = Intent::Unknown;
        }
    }
}
