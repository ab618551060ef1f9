//! What the run has seen of each problem, which decides how much more it spends on it.

use restest_case::{Identity, Interaction, UserCheck};
use restest_messages::{ProblemId, Sighting};
use restest_openapi::{Location, OperationId};
use restest_run::Run;
use rustc_hash::FxHashMap;

use crate::trace::Trace;

/// Suspicions of one problem that are followed up; after that, ever fewer of them are.
const MOST_SUSPICIONS: u32 = 3;
const MOST_PROBLEMS_TRACKED: usize = 10_000;
/// Later sightings of one problem that are looked at for better steps, and how many of them are tried.
const MOST_LOOKS: u16 = 256;
const MOST_FRESH_STARTS: u8 = 4;

#[derive(Default)]
pub(crate) struct Suspicions {
    times: FxHashMap<ProblemId, u32>,
    searches: FxHashMap<ProblemId, Search>,
    /// The families that each operation's first success showed, when the server was at its freshest.
    first_success: FxHashMap<OperationId, Vec<ProblemId>>,
}

/// The search for better steps to a problem whose own would not show it on an empty server.
#[derive(Default)]
struct Search {
    is_open: bool,
    looks: u16,
    starts: u8,
}

impl Suspicions {
    pub fn note(&mut self, exchange: &Interaction, sightings: &[Sighting]) {
        if exchange.succeeded() && exchange.case.identity == Identity::default() {
            let families = || sightings.iter().map(|sighting| sighting.family).collect();
            self.first_success.entry(exchange.case.operation).or_insert_with(families);
        }
    }

    /// Counts one more suspicion of the problem, and says whether to follow it up.
    pub fn is_due(&mut self, problem: ProblemId) -> bool {
        if self.times.len() >= MOST_PROBLEMS_TRACKED {
            return false;
        }
        let times = self.times.entry(problem).or_default();
        *times = times.saturating_add(1);
        *times <= MOST_SUSPICIONS || times.is_power_of_two()
    }

    pub fn seek_better_steps(&mut self, problem: ProblemId) {
        if self.searches.len() < MOST_PROBLEMS_TRACKED {
            self.searches.entry(problem).or_default().is_open = true;
        }
    }

    pub fn takes_other_steps(&mut self, problem: ProblemId, are_whole: impl FnOnce() -> bool) -> bool {
        let is_on =
            |search: &&mut Search| search.is_open && search.looks < MOST_LOOKS && search.starts < MOST_FRESH_STARTS;
        let Some(search) = self.searches.get_mut(&problem).filter(is_on) else { return false };
        search.looks += 1;
        search.is_open = !are_whole();
        search.starts += u8::from(!search.is_open);
        !search.is_open
    }

    /// Whether the problem lies in state that the run left and no step sets up: the operation worked without it at
    /// first, nothing in the request explains it, and its steps make nothing. Once the run has spoiled the server, even
    /// a bare request on a new thing can end in an unexplained crash.
    pub fn began_later(
        &self,
        run: &Run,
        sighting: &Sighting,
        trace: &Trace,
        has_a_cause: bool,
        is_unexplained: bool,
    ) -> bool {
        let first_success = self.first_success.get(&trace.last.operation);
        let was_absent = first_success.is_some_and(|families| !families.contains(&sighting.family));
        let is_bare = trace.last.body.is_none() && trace.last.parameters.iter().all(|it| it.location == Location::Path);
        let is_of_a_status = matches!(sighting.kind.code, 920..=922 | 101..=111) && trace.last.body.is_some();
        // A business rule tends to break on certain values, which need not look odd.
        let is_of_values = sighting.kind.check == UserCheck::SWITCH && !is_bare;
        let is_explained = has_a_cause || is_of_a_status || is_of_values || trace.makes_something(run);
        was_absent && (!is_explained || (is_unexplained && is_bare))
    }
}
