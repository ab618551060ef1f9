//! A problem that is being followed up: its best steps so far, and single attempts at it.

use std::sync::Arc;
use std::time::Duration;

use restest_case::{Interaction, Purpose};
use restest_messages::{ProblemId, Sighting};
use restest_resources::Role;
use restest_run::{Pcg, Run};

use crate::jobs::Context;
use crate::trace::{Attempt, Stop, Trace, Unsent, Way};

const MOST_REQUESTS: usize = 300;
const REPEATS_WHEN_HINDERED: usize = 2;
/// Steps are sent again only while there are at most this many before the last.
pub(super) const MOST_EARLIER_STEPS: usize = 32;
/// A slow problem's requests may be on the wire for one part in this many of the budget.
const PARTS_OF_THE_BUDGET: u32 = 4;

/// How an attempt went.
pub(super) enum Outcome {
    Shown(Arc<Interaction>),
    Accepted,
    Refused,
    /// Its last step did not find its thing.
    Lost,
    /// It got past the place of this crash, to one with other words.
    OtherCrash,
    /// An earlier step was refused, or the last got a server error that may be the same.
    Failed,
    /// The API was busy or away, or the attempt could not be sent.
    Unknown,
}

/// The problem has had its share of requests or of time.
pub(super) struct Spent;

pub(super) struct Subject {
    pub context: Context,
    pub run: Arc<Run>,
    pub rng: Pcg,
    pub sighting: Sighting,
    /// While this is set, any unexplained crash of the family counts as the problem.
    pub is_by_family: bool,
    /// Of the answer that showed the problem.
    pub status: Option<u16>,
    /// The smallest so far, how it is sent, and its exchange if that has not been reported.
    pub trace: Trace,
    pub way: Way,
    pub smallest: Option<Arc<Interaction>>,
    /// What its next attempts wait under.
    pub rank: usize,
    /// What the latest attempt's last step showed.
    pub sightings: Vec<Sighting>,
    /// Its earlier steps did not all go well.
    pub has_doubt: bool,
    requests: usize,
    time_left: Duration,
}

/// How strict an attempt is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Care {
    Quick,
    /// On a connection of its own, and with time for a store that lags.
    Thorough,
    /// The same, with no other request on the wire.
    Alone,
}

impl Subject {
    pub fn new(context: Context, sighting: Sighting, status: Option<u16>, trace: Trace) -> Self {
        let (run, rng) = (Arc::clone(&context.run), context.rng());
        Self {
            way: if trace.is_judged_as_a_whole() { Way::Rebuilt } else { Way::Renewed },
            time_left: run.budget / PARTS_OF_THE_BUDGET,
            is_by_family: sighting.is_unexplained,
            smallest: None,
            rank: 0,
            sightings: Vec::new(),
            has_doubt: false,
            requests: 0,
            context,
            run,
            rng,
            sighting,
            status,
            trace,
        }
    }

    pub fn is_a_crash(&self) -> bool {
        self.status.is_none_or(|status| status >= 500) && !self.trace.is_judged_as_a_whole()
    }

    /// Tries `candidate` as the trace is sent now, and takes it if it shows the problem.
    pub async fn try_instead(&mut self, candidate: Trace) -> Result<Outcome, Spent> {
        let mut outcome = self.attempt(&candidate, self.way, Care::Quick).await?;
        // The run's other requests have deleted its thing, so from now on it needs things of its own.
        let has_its_path = candidate.has_the_path_of(&self.trace);
        if matches!(outcome, Outcome::Lost) && self.way == Way::Renewed && has_its_path && !candidate.earlier.is_empty()
        {
            outcome = self.attempt(&candidate, Way::Rebuilt, Care::Quick).await?;
            self.way = if matches!(outcome, Outcome::Lost) { self.way } else { Way::Rebuilt };
        }
        if let Outcome::Shown(exchange) = &outcome {
            (self.trace, self.smallest) = (candidate, Some(Arc::clone(exchange)));
        }
        Ok(outcome)
    }

    /// An attempt that something else got in the way of is made again.
    pub async fn attempt(&mut self, trace: &Trace, way: Way, care: Care) -> Result<Outcome, Spent> {
        for _ in 0..REPEATS_WHEN_HINDERED {
            match self.attempt_once(trace, way, care).await? {
                Outcome::Unknown => {}
                outcome => return Ok(outcome),
            }
        }
        self.attempt_once(trace, way, care).await
    }

    async fn attempt_once(&mut self, trace: &Trace, way: Way, care: Care) -> Result<Outcome, Spent> {
        if self.requests >= MOST_REQUESTS || self.time_left.is_zero() {
            return Err(Spent);
        }
        let steps = if way == Way::Rebuilt { trace.earlier.len() } else { 0 };
        if steps > MOST_EARLIER_STEPS {
            return Ok(Outcome::Failed);
        }
        self.requests += steps + 1;
        self.context.queue(self.rank).await;
        let purpose = if care == Care::Quick { Purpose::Shrink } else { Purpose::Confirm };
        let attempt = Attempt {
            is_by_family: self.is_by_family,
            is_patient: care != Care::Quick,
            is_alone: care == Care::Alone,
            ..Attempt::new(trace, way, purpose, self.problem())
        };
        let played = match attempt.send(&self.run, &self.context, &mut self.rng).await {
            Ok(played) => played,
            Err(Stop::StepFailed(_, exchange)) if exchange.looks_away() || exchange.is_told_to_wait() => {
                return Ok(Outcome::Unknown);
            }
            Err(Stop::StepFailed(..) | Stop::Unsent(_, Unsent::Refused(_))) => return Ok(Outcome::Failed),
            Err(Stop::Unsent(..)) => return Ok(Outcome::Unknown),
        };
        let exchange = played.last.interaction;
        // Its thing is gone now, and a later request would be refused for that alone.
        let deletes = self.run.resources.facts(trace.last.operation).role == Role::Delete;
        if deletes && exchange.succeeded() && self.trace.makes_something(&self.run) {
            self.way = Way::Rebuilt;
        }
        self.time_left = self.time_left.saturating_sub(exchange.elapsed);
        (self.sightings, self.has_doubt) = (played.last.sightings, played.doubt.is_some());
        Ok(match exchange.status() {
            _ if played.is_shown && (!self.has_doubt || care != Care::Quick) => Outcome::Shown(exchange),
            _ if played.is_shown => Outcome::Failed,
            _ if exchange.looks_away() || exchange.is_told_to_wait() => Outcome::Unknown,
            status if exchange.is_missing() && status != self.status => Outcome::Lost,
            Some(200..=299) => Outcome::Accepted,
            Some(..500) => Outcome::Refused,
            Some(500) if !self.sighting.is_vague => Outcome::OtherCrash,
            _ => Outcome::Failed,
        })
    }

    fn problem(&self) -> ProblemId {
        if self.is_by_family { self.sighting.family } else { self.sighting.problem }
    }
}

impl Outcome {
    pub fn is_shown(&self) -> bool {
        matches!(self, Self::Shown(_))
    }

    /// The API answered, and not with a crash.
    pub fn is_normal(&self) -> bool {
        matches!(self, Self::Accepted | Self::Refused | Self::Lost)
    }
}
