//! What actors tell the reporter beside exchanges. Each posts its last note as it drains.
//! Times are since the run's start.

use std::sync::Arc;
use std::time::Duration;

use restest_case::{Allowance, Interaction, Place, TestCase, Trigger};
use restest_openapi::{Location, OperationId};

use crate::{Finding, ProblemId};

#[derive(Debug)]
pub enum Note {
    /// A sentence for the person who watches.
    Remark(String),
    /// From the scheduler: about once a second, and at its end. It replaces the one before.
    Schedule(ScheduleFigures),
    /// From the sender, likewise.
    Engine(EngineFigures),
    /// From the generator, likewise.
    Generation(GenerationFigures),
    Reproduction(Reproduction),
    Grade(ProblemId, crate::Grade),
    Comparing(Comparing),
    /// From the generator, at its end.
    Learned(Box<restest_learned::Learned>),
}

/// What the inquiries of a comparison have decided.
#[derive(Debug)]
pub enum Comparing {
    /// Fresh things have confirmed it. It comes again with each smaller exchange that shows it.
    Difference(Box<Finding>, Arc<Interaction>),
    /// Only the new side fails this check of the operation.
    OnlyNew {
        operation: OperationId,
        check: &'static str,
    },
    Allowed {
        operation: OperationId,
        why: Allowance,
        what: String,
    },
}

/// Why the scheduler stopped giving turns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StopReason {
    Deadline,
    /// `schedule.stopAfterRequests`, or every operation has had its `mostRequests`.
    RequestCount,
    Signal,
    /// The run is a stored one that never came to its end, or its hooks failed.
    Unfinished,
    NothingAnswered,
    Unauthorized {
        at: Duration,
        lap_requests: u64,
    },
    StoppedAnswering,
    LockedOut,
}

#[derive(Clone, Debug, Default)]
pub struct ScheduleFigures {
    pub stopped: Option<StopReason>,
    pub lap: Option<LapFigures>,
    pub waits: Waits,
    pub outages: Vec<Outage>,
}

#[derive(Clone, Debug, Default)]
pub struct LapFigures {
    pub started: Duration,
    pub finished: Duration,
    pub cut_short: bool,
    /// The lap's requests are those whose ids are at most this.
    pub last_turn: u64,
    pub operations: u64,
    pub operations_answering_2xx: u64,
    /// Requests by the first digit of their status, with those that got no reply at 0.
    pub replies: [u64; 6],
}

/// Rests that the API asked for.
#[derive(Clone, Debug, Default)]
pub struct Waits {
    /// Time in which nothing was sent because of a rest.
    pub idle: Duration,
    pub whole_api_times: u64,
    pub whole_api_waited: Duration,
    pub operations: Vec<OperationWait>,
}

#[derive(Clone, Debug, Default)]
pub struct OperationWait {
    pub operation: OperationId,
    pub times: u64,
    /// How many of those times the API said how long.
    pub stated: u64,
    pub waited: Duration,
    pub turns_skipped: u64,
}

/// A time in which an API that had worked was away, or refused every key.
#[derive(Clone, Debug)]
pub struct Outage {
    pub locked_out: bool,
    pub began: Duration,
    pub ended: Option<Duration>,
    /// The requests that were in flight when it began, or came just before.
    pub suspects: Vec<Arc<Interaction>>,
}

#[derive(Clone, Debug, Default)]
pub struct EngineFigures {
    /// Those that were given up included.
    pub requests_sent: u64,
    pub given_up: u64,
    /// Time with no request on the wire.
    pub idle: Duration,
    pub idle_keeping_to_the_rate: Duration,
    pub peak_concurrency: usize,
    pub concurrency_limit: usize,
    pub replies_echoing_a_key: u64,
    /// The places of the keys that the run holds.
    pub keys_held: Vec<(Location, String)>,
    /// The security schemes that a key was given for.
    pub schemes_given: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct GenerationFigures {
    /// Steps of the boundary walk: those taken, and all there are.
    pub walked: u64,
    pub walk_length: u64,
    /// Things that the run created and has not deleted, by the operation that created them.
    pub left_behind: Vec<(OperationId, u64)>,
    /// Operations for which no request could be built, and why.
    pub unbuildable: Vec<(OperationId, String)>,
    /// Operations that were never sent, as they could change what the run did not make, and why.
    pub held_back: Vec<(OperationId, String)>,
}

/// What confirming and shrinking made of a problem.
#[derive(Debug)]
pub struct Reproduction {
    pub problem: ProblemId,
    pub reproduced: bool,
    /// It came back on the things that it was found on, and not on things that its steps made anew.
    pub needs_other_state: bool,
    /// The exchange that is to stand for it from now on, if there is a new one.
    pub smallest: Option<Arc<Interaction>>,
    /// The value without which it goes away.
    pub trigger: Option<Place>,
    /// For a crash, what it is about that value or about the steps.
    pub set_off_by: Option<Trigger>,
    /// Set once the steps have shown it on things of their own: how often a replay must miss it to call it fixed.
    pub tries: Option<u32>,
}

/// The requests that lead to `interaction` on a fresh server, in order, and itself last.
pub fn steps_to(interaction: &Interaction) -> Vec<Arc<TestCase>> {
    let earlier = interaction.case.step.iter().flat_map(|step| &step.earlier).map(|earlier| &earlier.case);
    let mut steps: Vec<_> = earlier
        .chain([&interaction.case])
        .flat_map(|case| case.prerequisites().into_iter().chain([Arc::clone(case)]))
        .collect();
    steps.sort_by_key(|case| case.id);
    steps.dedup_by_key(|case| case.id);
    steps
}
