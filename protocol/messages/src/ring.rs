//! The messages that carry a credit round the ring: scheduler, generator, sender, judge, generator, scheduler.

use std::sync::Arc;
use std::time::Duration;

use restest_case::{CaseId, HttpRequest, Interaction, TestCase};
use restest_openapi::{OperationId, OperationSet};

use crate::{Credit, Judged, Note, Sighting};

pub enum ToScheduler {
    /// Look at the clock and the phase. The first one starts the run.
    Wake,
    Outcome {
        turn: u64,
        outcome: Outcome,
    },
    /// From the sender, when its limit or its stalled operations change.
    Pace(Pace),
}

pub enum ToGenerator {
    Turn(Turn, Credit),
    Lesson(Lesson, Credit),
    /// From the sender: the request never left, so there is no exchange.
    NotSent(Arc<TestCase>, Credit),
    /// From the scheduler: the credit of this turn was dropped, so no lesson will come of it.
    Lost(CaseId),
    /// Turns that are still waiting for an answer go back.
    Wake,
    /// From the scheduler: these were open when the API went away, and are not to be sent again.
    Avoid(Vec<Arc<TestCase>>),
}

#[allow(clippy::large_enum_variant, reason = "the credits bound how many wait, and half of them are the large one")]
pub enum ToSender {
    Request(Request),
    /// From one of its workers, which is free again. Without an exchange, the request never left or was lost.
    Finished {
        worker: usize,
        exchange: Option<Arc<Interaction>>,
    },
    /// Look at the clock.
    Wake,
}

pub struct Request {
    pub case: Arc<TestCase>,
    /// Without keys.
    pub http: HttpRequest,
    pub company: Company,
    pub credit: Credit,
}

/// Which other requests may be on the wire beside a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Company {
    #[default]
    Any,
    /// None: it waits for the others to end, and they wait for it. Nobody waits for a request that has stalled.
    Alone,
    /// It leaves at the same moment as the rest of its group, which come on the next turns. Only
    /// `engine.maxConcurrency`, the rate limit and a member that is late part them.
    Together { group: CaseId, size: usize },
}

/// To the judge.
pub struct Exchange {
    pub interaction: Arc<Interaction>,
    pub credit: Credit,
}

#[allow(clippy::large_enum_variant, reason = "few of these wait at once, and the large one is rare")]
pub enum ToReporter {
    Judged(Arc<Judged>),
    Note(Note),
    /// Time to refresh the live view, and perhaps to save a checkpoint.
    Tick,
}

#[derive(Clone, Debug)]
pub struct Turn {
    /// Counted from 1.
    pub number: u64,
    /// The generator may spend the turn on another operation that a job needs.
    pub operation: OperationId,
    pub kind: TurnKind,
    /// Time since the run's start.
    pub now: Duration,
    /// Operations that rest or are stalled: nothing is sent to them on this turn.
    pub barred: Arc<OperationSet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnKind {
    /// One best guess at this operation, or at the creation that it is known to wait for.
    OpeningLap,
    Ordinary,
    /// Repeat a read that succeeded, to see whether the API is there.
    Probe,
    /// Delete something that the run created. Declined when nothing is left.
    CleanUp,
}

#[derive(Debug)]
pub struct Lesson {
    pub interaction: Arc<Interaction>,
    pub sightings: Vec<Sighting>,
}

/// What became of a turn.
#[derive(Debug)]
pub enum Outcome {
    Exchanged {
        interaction: Arc<Interaction>,
        /// The operation gave a kind of answer that it had not given before.
        novel: bool,
    },
    /// Nothing was sent: no request could be built or carried, or the run was stopping.
    Declined,
    /// The operation has had its `mostRequests`, and needs no more turns.
    Exhausted(OperationId),
    /// The credit was dropped: in a panic, or with a request that was given up.
    Lost,
}

#[derive(Clone, Debug, Default)]
pub struct Pace {
    /// The requests that the sender now has room for, stalled ones aside.
    pub limit: usize,
    /// One entry for each request that is far past its operation's usual time.
    pub stalled: Vec<OperationId>,
    /// Several have stalled, and nothing sent since has been answered. Writes wait until a read is.
    pub is_silent: bool,
}
