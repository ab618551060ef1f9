//! The writes that things have had since they were made. A problem may need the state that they left.

use std::sync::Arc;

use restest_case::{Derivation, Interaction, Purpose, TestCase};
use restest_memory::Print;
use restest_openapi::Location;
use rustc_hash::FxHashMap;

const MOST_THINGS: usize = 256;
const MOST_WRITES_OF_A_THING: usize = 8;
const LONGEST_BODY_KEPT: usize = 2048;

/// By the value that names the thing, its latest write of each operation, oldest first.
#[derive(Default)]
pub(super) struct History(FxHashMap<Print, Vec<Arc<TestCase>>>);

impl History {
    pub fn note(&mut self, exchange: &Interaction, case: &Arc<TestCase>) {
        let request = &exchange.request;
        let is_ordinary = case.purpose == Purpose::Explore && case.step.is_none();
        let is_small = request.body.as_ref().is_none_or(|body| body.len() <= LONGEST_BODY_KEPT);
        if request.method.is_safe() || !exchange.succeeded() || !is_ordinary || !is_small {
            return;
        }
        let Some((thing, _)) = things_in_the_path(case).next_back() else { return };
        let writes = self.0.entry(thing).or_default();
        writes.retain(|write| write.operation != case.operation);
        writes.extend((writes.len() < MOST_WRITES_OF_A_THING).then(|| Arc::clone(case)));
        if self.0.len() > MOST_THINGS {
            self.forget_the_older_half();
        }
    }

    fn forget_the_older_half(&mut self) {
        let latest = |writes: &Vec<Arc<TestCase>>| writes.last().map(|write| write.id);
        let mut times: Vec<_> = self.0.values().map(latest).collect();
        let (_, middle, _) = times.select_nth_unstable(MOST_THINGS / 2);
        self.0.retain(|_, writes| latest(writes) >= *middle);
    }

    /// The earlier writes to the things in the case's path, and to any others that have the same names.
    pub fn before(&self, case: &TestCase) -> Vec<Arc<TestCase>> {
        let writes = things_in_the_path(case).filter_map(|(thing, _)| self.0.get(&thing)).flatten();
        writes.filter(|write| write.id < case.id).cloned().collect()
    }
}

/// Those that an earlier request showed, the outermost first.
pub(super) fn things_in_the_path(case: &TestCase) -> impl DoubleEndedIterator<Item = (Print, &Derivation)> {
    case.parameters.iter().filter(|parameter| parameter.location == Location::Path).filter_map(|parameter| {
        let is_its = |it: &&Derivation| it.place.location == Location::Path && it.place.name == parameter.name;
        case.derivations.iter().find(is_its).map(|derivation| (Print::of(&parameter.value), derivation))
    })
}
