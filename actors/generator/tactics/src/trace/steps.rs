//! The requests that show a problem, as a list that can be edited and sent again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use restest_case::{CaseId, Derivation, Identity, Place, Purpose, Step, TestCase};
use restest_openapi::Location;
use restest_resources::Effect;
use restest_run::Run;
use restest_values::{is_the_target, only_found};
use serde_json::Value;

use super::ancestry;

const SEND_TWICE: &str = "sendTwice";
const SEND_AT_ONCE: &str = "sendAtOnce";
const AFTER_WRITES: &str = "afterEarlierWrites";

/// Each request keeps the id that it was first sent under, by which the derivations of later ones name it.
#[derive(Clone)]
pub struct Trace {
    /// Oldest first. Those that have a `step` belong to the sequence of `last`; the others supply values.
    pub earlier: Vec<TestCase>,
    pub last: TestCase,
}

impl Trace {
    /// The requests that led to `case`, in which `check` found the problem.
    pub fn of(run: &Run, case: &TestCase, check: &str) -> Self {
        let mut last = ancestry::shortened(run, case);
        if let Some(step) = &mut last.step {
            let own = restest_checks::check_named(check).and_then(|check| check.expectation);
            step.expectation.take_if(|expectation| Some(expectation.name.as_str()) != own);
        }
        let sequence = case.step.iter().flat_map(|step| &step.earlier);
        Self::of_a_sequence(run, sequence.map(|earlier| ancestry::shortened(run, &earlier.case)).collect(), last)
    }

    /// The steps of a report, in their order.
    pub fn of_steps(mut steps: Vec<TestCase>) -> Option<Self> {
        Some(Self { last: steps.pop()?, earlier: steps })
    }

    fn of_a_sequence(run: &Run, sequence: Vec<TestCase>, last: TestCase) -> Self {
        let suppliers = sequence.iter().chain([&last]).flat_map(TestCase::prerequisites);
        let mut earlier: BTreeMap<_, _> = suppliers.map(|case| (case.id, case.again(Purpose::Prerequisite))).collect();
        earlier.extend(sequence.into_iter().map(|case| (case.id, TestCase { purpose: Purpose::Prerequisite, ..case })));
        let mut trace = Self { earlier: earlier.into_values().collect(), last };
        trace.leave_out_found_targets(run);
        trace.prune();
        trace
    }

    /// A write must not be aimed at whatever a list shows now, so such a list is not read again.
    fn leave_out_found_targets(&mut self, run: &Run) {
        let is_a_write = |case: &&TestCase| !run.api.operation(case.operation).method.is_safe();
        let targets = self.requests().filter(is_a_write).filter_map(|write| {
            write.derivations.iter().find(|derivation| is_the_target(run, write, &derivation.place))
        });
        let sources = targets.map(|target| &target.from.case);
        let lists: BTreeSet<_> = sources.filter(|it| only_found(run, it)).map(|it| it.id).collect();
        self.earlier.retain(|case| !lists.contains(&case.id));
    }

    /// The last first.
    pub fn requests(&self) -> impl Iterator<Item = &TestCase> + Clone {
        [&self.last].into_iter().chain(self.earlier.iter().rev())
    }

    /// Whether the last answer is judged against the earlier ones.
    pub fn is_judged_as_a_whole(&self) -> bool {
        self.last.step.as_ref().is_some_and(|step| step.expectation.is_some())
    }

    /// In order, with those that leave at the same moment together.
    pub fn groups(&self) -> Vec<Vec<&TestCase>> {
        let steps: Vec<_> = self.earlier.iter().chain([&self.last]).collect();
        steps.chunk_by(|_, next| is_with_the_last(next)).map(<[_]>::to_vec).collect()
    }

    pub fn is_a_race(&self) -> bool {
        self.requests().any(is_with_the_last)
    }

    pub fn is_patient(&self) -> bool {
        self.requests().any(|case| case.step.as_ref().is_some_and(|step| step.is_patient))
    }

    pub fn makes_something(&self, run: &Run) -> bool {
        self.earlier.iter().any(|case| !run.api.operation(case.operation).method.is_safe())
    }

    /// Whether it uses a thing that none of its steps makes, and that an empty server may lack.
    pub fn borrows(&self, run: &Run) -> bool {
        self.requests().any(|case| ancestry::borrowed_places(run, case).next().is_some())
    }

    pub fn has_the_path_of(&self, other: &Self) -> bool {
        let mut variables = self.last.parameters.iter().filter(|it| it.location == Location::Path);
        variables.all(|it| other.last.parameter(it.location, &it.name).is_some_and(|other| other.value == it.value))
    }

    /// With a new value in that place of the last request, each time that it is sent.
    pub fn renewing(&self, place: &Place) -> Self {
        let mut trace = self.clone();
        trace.last.fresh.push(place.clone());
        trace
    }

    /// Adds the requests that the last one takes values from, where they are missing.
    pub fn add_suppliers(&mut self) {
        let suppliers = self.last.prerequisites().into_iter().map(|case| case.again(Purpose::Prerequisite));
        self.put_first(suppliers.filter(|new| self.earlier.iter().all(|old| old.id != new.id)).collect());
        self.prune();
    }

    /// With the values, outside paths, that lists gave in the run. None if there are none.
    pub fn with_the_listed_values_kept(&self, run: &Run) -> Option<Self> {
        let is_listed = |it: &Derivation| it.place.location != Location::Path && only_found(run, &it.from.case);
        let mut trace = self.requests().any(|case| case.derivations.iter().any(is_listed)).then(|| self.clone())?;
        trace.earlier.iter_mut().chain([&mut trace.last]).for_each(|case| case.derivations.retain(|it| !is_listed(it)));
        trace.prune();
        Some(trace)
    }

    /// A sequence of reads alone, on the things that it first met. None if it writes, or has met no made thing.
    pub fn on_the_same_things(&self, run: &Run) -> Option<Self> {
        let mut trace = self.makes_something(run).then(|| self.clone())?;
        trace.earlier.retain(|case| case.step.is_some());
        let reads = |case: &TestCase| run.resources.facts(case.operation).effect == Effect::Reads;
        let only_reads = trace.requests().all(reads);
        only_reads.then_some(trace)
    }

    /// With its last request sent twice at the same moment.
    pub fn together(&self) -> Option<Self> {
        let first = (!self.is_a_race()).then(|| as_a_step(self.last.clone(), SEND_AT_ONCE, "send it"))?;
        let mut last = TestCase {
            id: CaseId(first.id.0 + 1),
            ..as_a_step(self.last.clone(), SEND_AT_ONCE, "send it at the same moment")
        };
        last.step.iter_mut().for_each(|step| step.is_with_the_last = true);
        Some(Self { earlier: self.earlier.iter().cloned().chain([first]).collect(), last })
    }

    pub fn takes_values_from(&self, id: CaseId) -> bool {
        self.requests().flat_map(|case| &case.derivations).any(|derivation| derivation.from.case.id == id)
    }

    /// The steps of the sequence that supply no value. A check reads a sequence's writes by their positions, so
    /// without one of them it would object to a sound API too.
    pub fn spare_steps(&self, run: &Run) -> Vec<CaseId> {
        let may_go = |case: &&TestCase| {
            let is_needed = case.step.as_ref().is_some_and(|step| step.is_needed);
            !is_needed && (!self.is_judged_as_a_whole() || run.api.operation(case.operation).method.is_safe())
        };
        let spare = self.earlier.iter().filter(|case| !self.takes_values_from(case.id));
        spare.filter(may_go).map(|case| case.id).collect()
    }

    /// `case` and the steps of its sequence that repeat it, the last first. They must stay equal.
    pub fn twins<'a>(&'a self, case: &'a TestCase) -> impl Iterator<Item = &'a TestCase> {
        let are_in_the_sequence = |other: &TestCase| case.step.is_some() && other.step.is_some();
        self.requests().filter(move |other| other.id == case.id || (are_in_the_sequence(other) && repeats(case, other)))
    }

    /// Whether another step of a judged sequence names the thing by `value`. Without it that step would miss the
    /// thing, which can look just like the problem.
    pub fn is_tied_by(&self, case: &TestCase, value: &Value) -> bool {
        let others = self.requests().filter(|other| other.step.is_some() && !repeats(case, other));
        self.is_judged_as_a_whole()
            && value.is_string()
            && others.flat_map(|other| &other.parameters).any(|parameter| parameter.value == *value)
    }

    pub fn edit(&mut self, ids: &[CaseId], change: impl FnMut(&mut TestCase)) {
        self.earlier.iter_mut().chain([&mut self.last]).filter(|case| ids.contains(&case.id)).for_each(change);
    }

    /// Puts `suppliers` before all other requests, save for those that are steps of the sequence already.
    pub fn put_first(&mut self, mut suppliers: Vec<TestCase>) {
        suppliers.retain(|new| !self.requests().any(|old| old.id == new.id && old.step.is_some()));
        self.earlier.retain(|old| suppliers.iter().all(|new| new.id != old.id));
        self.earlier.splice(..0, suppliers);
    }

    /// Drops the requests that supply nothing any more.
    pub fn prune(&mut self) {
        let source = |derivation: &Derivation| derivation.from.case.id;
        let mut wanted = BTreeSet::new();
        for case in self.requests() {
            if case.id == self.last.id || case.step.is_some() || wanted.contains(&case.id) {
                wanted.extend(case.derivations.iter().map(source).chain([case.id]));
            }
        }
        self.earlier.retain(|case| wanted.contains(&case.id));
        let is_alone = self.earlier.iter().all(|case| case.step.is_none());
        if is_alone && !self.is_judged_as_a_whole() && self.last.identity == Identity::default() {
            self.last.step = None;
        }
    }

    /// With its write sent twice: in the run, another request may have taken its name or deleted its thing.
    pub fn twice(&self, run: &Run) -> Option<Self> {
        if self.last.step.is_some() || run.api.operation(self.last.operation).method.is_safe() {
            return None;
        }
        let first = TestCase { purpose: Purpose::Prerequisite, ..as_a_step(self.last.clone(), SEND_TWICE, "send it") };
        let last = TestCase { id: CaseId(first.id.0 + 1), ..as_a_step(self.last.clone(), SEND_TWICE, "send it again") };
        Some(Self { earlier: self.earlier.iter().cloned().chain([first]).collect(), last })
    }

    /// With `others` among its steps, in the order of the run. None if that adds nothing.
    pub fn among(&self, others: impl Iterator<Item = Arc<TestCase>>) -> Option<Self> {
        // A check of several requests would blame its own for what another does between them.
        let first_judged = self.earlier.iter().find(|case| case.step.is_some() && self.is_judged_as_a_whole());
        let (end, mut trace) = (first_judged.unwrap_or(&self.last).id, self.clone());
        let others = others.filter(|other| other.id < end && self.requests().all(|case| case.id != other.id));
        trace.earlier.extend(others.map(|case| case.again(Purpose::Prerequisite)));
        trace.earlier.sort_by_key(|case| case.id);
        (trace.earlier.len() > self.earlier.len()).then_some(trace)
    }

    /// With those of `writes` that went to things which its steps make.
    pub fn after(&self, run: &Run, writes: &[Arc<TestCase>]) -> Option<Self> {
        let makes =
            |source: &TestCase| self.earlier.iter().any(|case| case.id == source.id) && !only_found(run, source);
        let is_to_its_thing = |write: &TestCase| {
            write.derivations.iter().any(|thing| makes(&thing.from.case))
                && self.requests().all(|case| case.id != write.id)
        };
        let writes = writes.iter().map(|write| ancestry::shortened(run, write)).filter(is_to_its_thing);
        let sequence: Vec<_> = writes.map(|write| as_a_step(write, AFTER_WRITES, "change it as the run did")).collect();
        (self.last.step.is_none() && !sequence.is_empty())
            .then(|| Self::of_a_sequence(run, sequence, as_a_step(self.last.clone(), AFTER_WRITES, "use it")))
    }
}

/// An attempt fills in the step's number, and the exchanges before it.
fn as_a_step(case: TestCase, shape: &str, description: &str) -> TestCase {
    let step = Step { shape: shape.into(), description: description.into(), ..Step::default() };
    TestCase { step: Some(Box::new(step)), ..case }
}

fn is_with_the_last(case: &TestCase) -> bool {
    case.step.as_ref().is_some_and(|step| step.is_with_the_last)
}

fn repeats(one: &TestCase, other: &TestCase) -> bool {
    (one.operation, &one.parameters, &one.body) == (other.operation, &other.parameters, &other.body)
}
