//! One try at showing a problem again.

use std::collections::VecDeque;
use std::sync::Arc;

use restest_messages::{CaseId, Interaction, Pcg, Purpose, Run, TestCase};
use restest_values::Resending;

const MOST_PREREQUISITES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// With new values where they must be unique.
    Renewed,
    /// After making anew the things that it needs.
    Rebuilt,
    /// As it was: the problem may lie in a name that is taken.
    Unchanged,
}

impl Way {
    pub fn all_for(run: &Run, case: &TestCase) -> Vec<Self> {
        let rebuilt = Self::can_rebuild(run, case).then_some(Self::Rebuilt);
        [Self::Renewed].into_iter().chain(rebuilt).chain([Self::Unchanged]).collect()
    }

    /// A step of a sequence needs its thing as the sequence left it.
    pub fn can_rebuild(run: &Run, case: &TestCase) -> bool {
        case.step.is_none() && (1..=MOST_PREREQUISITES).contains(&groundwork(run, case).len())
    }
}

/// The creations among its prerequisites. A read that rests on reads alone gets those, to find a thing that is still
/// there; a write must not be aimed at whatever they show now.
fn groundwork(run: &Run, case: &TestCase) -> Vec<Arc<TestCase>> {
    let method = |case: &TestCase| &run.api.operation(case.operation).method;
    let mut earlier = case.prerequisites();
    if !method(case).is_safe() || earlier.iter().any(|earlier| !method(earlier).is_safe()) {
        earlier.retain(|earlier| matches!(method(earlier).as_str(), "POST" | "PUT"));
    }
    earlier
}

pub(super) struct Attempt {
    /// The problem's own request is last.
    waiting: VecDeque<TestCase>,
    /// The id under which the request that is out was first sent.
    out: CaseId,
    resending: Option<Resending>,
}

impl Attempt {
    pub fn new(run: &Run, case: TestCase, purpose: Purpose, way: Way) -> Self {
        let earlier = if way == Way::Rebuilt { groundwork(run, &case) } else { Vec::new() };
        let earlier = earlier.iter().map(|earlier| earlier.again(Purpose::Prerequisite));
        // A step stays one, so that the report lists the requests before it.
        let waiting = earlier.chain([TestCase { purpose, ..case }]).collect();
        Self { waiting, out: CaseId::default(), resending: (way != Way::Unchanged).then(Resending::default) }
    }

    pub fn next(&mut self, run: &Run, rng: &mut Pcg) -> Option<TestCase> {
        let mut case = self.waiting.pop_front()?;
        self.out = case.id;
        if let Some(resending) = &mut self.resending {
            resending.update(run, &mut case, rng);
        }
        Some(case)
    }

    /// Takes note of the answer. True if it is that to the problem's own request.
    pub fn ends_with(&mut self, exchange: &Arc<Interaction>) -> bool {
        if let Some(resending) = &mut self.resending {
            resending.note(self.out, Arc::clone(exchange));
        }
        self.waiting.is_empty()
    }
}
