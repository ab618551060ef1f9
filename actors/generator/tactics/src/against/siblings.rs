//! A list says nothing firm about things that have a past, so an experiment first adds fresh ones to it.

use restest_case::{CaseId, Purpose, Step, TestCase};
use restest_openapi::Location;
use restest_run::{Pcg, Run};
use restest_values::Resending;

use crate::trace::{Trace, ancestry};

const SHAPE: &str = "againstTheOldSide";

/// `trace` with `count` things like that of `creation`, made just before its last request and under the same parents.
pub(super) fn added_to(run: &Run, trace: &Trace, creation: &TestCase, count: usize, rng: &mut Pcg) -> Trace {
    let step = |is_needed: bool, description: &str| {
        Box::new(Step { shape: SHAPE.into(), is_needed, description: description.into(), ..Step::default() })
    };
    let (mut trace, mut model) = (trace.clone(), ancestry::shortened(run, creation).again(Purpose::Prerequisite));
    for parent in trace.last.derivations.iter().filter(|it| it.place.location == Location::Path) {
        let value = trace.last.value_at(&parent.place);
        let mut own = model.derivations.clone();
        let is_the_parent = |place: &restest_case::Place| {
            model.value_at(place) == value
                && (place.location == Location::Path || ancestry::name_at(place).identifies())
        };
        own.iter_mut().filter(|it| is_the_parent(&it.place)).for_each(|it| it.from = parent.from.clone());
        model.derivations = own;
    }
    let missing = model.prerequisites().into_iter().filter(|new| trace.requests().all(|old| old.id != new.id));
    let missing: Vec<_> = missing.map(|case| case.again(Purpose::Prerequisite)).collect();
    trace.earlier.extend(missing);
    for number in 0..count as u64 {
        let step = Some(step(true, "make a fresh thing"));
        let mut sibling = TestCase { id: CaseId(u64::MAX - number), step, ..model.clone() };
        Resending::default().update(run, &mut sibling, rng);
        trace.earlier.push(sibling);
    }
    trace.last.step.get_or_insert_with(|| step(false, "see how the two sides show it"));
    trace
}

pub(super) fn are_in(trace: &Trace) -> bool {
    trace.earlier.iter().filter_map(|case| case.step.as_ref()).any(|step| step.is_needed && step.shape == SHAPE)
}
