//! Edits of a trace that keep its repeats equal, its labels true and its steps needed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use restest_case::{CaseId, Intent, Place, TestCase};
use restest_run::Run;
use restest_values::{Part, parts_of, remove};
use serde_json::Value;

use super::plain;
use crate::trace::Trace;

/// A place in one of the trace's requests.
pub(super) type Site = (CaseId, Place);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut {
    Step(CaseId),
    Part(Site),
}

/// A trace, and those of its requests that may be changed.
pub(super) struct Scope<'a> {
    pub run: &'a Arc<Run>,
    pub trace: &'a Trace,
    pub reaches_back: bool,
}

impl<'a> Scope<'a> {
    /// The last request's come first. Of steps that repeat one another, the last stands for all.
    pub fn parts(&self) -> impl Iterator<Item = (&'a TestCase, Part)> {
        let (run, trace) = (self.run, self.trace);
        let requests = trace.requests().take(if self.reaches_back { usize::MAX } else { 1 });
        let distinct = requests.filter(move |case| trace.twins(case).next().is_some_and(|twin| twin.id == case.id));
        distinct.flat_map(move |case| {
            let is_free = move |part: &Part| !case.value_at(&part.place).is_some_and(|it| trace.is_tied_by(case, it));
            parts_of(run, case).into_iter().filter(is_free).map(move |part| (case, part))
        })
    }

    /// The requests that a change to one of them goes to.
    fn twins(&self, id: CaseId) -> Vec<CaseId> {
        let case = self.trace.requests().find(|case| self.reaches_back && case.id == id);
        case.map_or_else(|| vec![id], |case| self.trace.twins(case).map(|twin| twin.id).collect())
    }

    /// The spare steps and the outermost optional parts, but for those that must be `kept`.
    pub fn spare(&self, kept: &BTreeSet<Cut>) -> Vec<Cut> {
        let steps = if self.reaches_back { self.trace.spare_steps(self.run) } else { Vec::new() };
        let mut outer: Vec<Site> = Vec::new();
        for (case, Part { place, required, .. }) in self.parts() {
            // Outer parts come first, and a long list has hundreds of items beside one another.
            let depth = |place: &Place| place.pointer.matches('/').count();
            let mut above = outer.iter().take_while(|(id, other)| *id != case.id || depth(other) < depth(&place));
            if !required
                && !above.any(|(id, other)| *id == case.id && other.holds(&place))
                && !kept.contains(&Cut::Part((case.id, place.clone())))
            {
                outer.push((case.id, place));
            }
        }
        steps
            .into_iter()
            .map(Cut::Step)
            .filter(|cut| !kept.contains(cut))
            .chain(outer.into_iter().map(Cut::Part))
            .collect()
    }

    /// The spare parts that several steps of one operation have, each with its cuts.
    pub fn columns(&self, kept: &BTreeSet<Cut>) -> Vec<Vec<Cut>> {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for cut in self.spare(kept) {
            if let Cut::Part((id, place)) = &cut
                && let Some(case) = self.trace.requests().find(|case| case.id == *id)
            {
                columns.entry((case.operation, place.clone())).or_default().push(cut);
            }
        }
        columns.into_values().filter(|cuts| cuts.len() > 1).collect()
    }

    pub fn without(&self, cuts: &[Cut]) -> Trace {
        let mut candidate = self.trace.clone();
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

    pub fn with(&self, site: &Site, value: &Value) -> Trace {
        let mut candidate = self.trace.clone();
        self.put(&mut candidate, site, value);
        candidate
    }

    /// For a value that mends what was invalid there, or is invalid in another way.
    pub fn with_valid(&self, site: &Site, value: &Value) -> Trace {
        let mut candidate = self.with(site, value);
        candidate.edit(&[site.0], |case| relabel(self.run, case, |mutated| *mutated == site.1));
        candidate
    }

    pub fn put(&self, candidate: &mut Trace, (id, place): &Site, value: &Value) {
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
