//! The latest requests that wrote, so that a sequence can tell the API's doing from the run's own.

use std::collections::VecDeque;

use restest_case::{CaseId, TestCase};
use restest_memory::{Facts, Print, Role};
use restest_openapi::Location;

const WRITES_KEPT: usize = 1024;
/// A request sent this many turns before another may still arrive after it.
const OVERTAKING: u64 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct JobId(pub u64);

struct Write {
    id: CaseId,
    job: Option<JobId>,
    path: Vec<Print>,
    /// What it does may reach the things below its path.
    reaches_down: bool,
}

#[derive(Default)]
pub(crate) struct Writes {
    latest: VecDeque<Write>,
}

impl Writes {
    pub fn record(&mut self, case: &TestCase, facts: &Facts, job: Option<JobId>) {
        if facts.role == Role::Read {
            return;
        }
        if self.latest.len() >= WRITES_KEPT {
            self.latest.pop_front();
        }
        let is_on_a_collection = facts.collection.is_some() && facts.role != Role::Create;
        let reaches_down =
            is_on_a_collection || (!facts.variables.is_empty() && (facts.own.is_some() || facts.role == Role::Harm));
        self.latest.push_back(Write { id: case.id, job, path: path_of(case), reaches_down });
    }

    /// Whether a write from outside `job` named the thing, or went to a parent or a collection of it.
    pub fn may_have_touched(&self, creation: &TestCase, identifiers: &[Print], job: JobId) -> bool {
        let since = CaseId(creation.id.0.saturating_sub(OVERTAKING));
        if self.latest.len() >= WRITES_KEPT && self.latest.front().is_some_and(|oldest| oldest.id > since) {
            return true;
        }
        let parents = path_of(creation);
        let mut others =
            self.latest.iter().rev().take_while(|write| write.id >= since).filter(|write| write.job != Some(job));
        others.any(|write| {
            write.path.iter().any(|value| identifiers.contains(value))
                || (write.reaches_down && write.path.iter().all(|value| parents.contains(value)))
        })
    }
}

fn path_of(case: &TestCase) -> Vec<Print> {
    case.parameters.iter().filter(|one| one.location == Location::Path).map(|one| Print::of(&one.value)).collect()
}
