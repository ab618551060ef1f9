//! One operation's requests on the wire, and how long they usually take.

use std::collections::VecDeque;
use std::time::Duration;

use super::limit::Baseline;

const SOONEST_OVERDUE: Duration = Duration::from_millis(20);
const SOONEST_STALL: Duration = Duration::from_millis(200);
/// While nothing at all is answered, the API or this machine may only be pausing.
const SOONEST_STALL_IN_SILENCE: Duration = Duration::from_secs(1);
/// An operation that usually takes longer than this, and far longer than the API's median, is a long poll.
const LONG_POLL: Duration = Duration::from_secs(1);

pub(super) struct InFlight {
    pub number: u64,
    pub started: Duration,
    pub stalled: bool,
}

pub(super) struct Load<R> {
    /// Oldest first.
    pub in_flight: VecDeque<InFlight>,
    /// Requests that wait for one of those in flight to end.
    pub held: Vec<R>,
    pub baselines: [Baseline; 5],
    /// `None` until it has answered.
    usual: Option<Duration>,
    /// It has left a stalled request unanswered.
    pub hangs: bool,
    /// It led a convoy, and counts as stalled until then.
    pub barred_until: Option<Duration>,
}

impl<R> Default for Load<R> {
    fn default() -> Self {
        Self {
            in_flight: VecDeque::new(),
            held: Vec::new(),
            baselines: Default::default(),
            usual: None,
            hangs: false,
            barred_until: None,
        }
    }
}

impl<R> Load<R> {
    pub fn note_answer(&mut self, elapsed: Duration) {
        self.usual = Some(self.usual.map_or(elapsed, |usual| (usual * 7 + elapsed) / 8));
    }

    pub fn is_stalled(&self) -> bool {
        self.barred_until.is_some() || self.in_flight.front().is_some_and(|sent| sent.stalled)
    }

    pub fn stalls(&self) -> usize {
        self.in_flight.iter().filter(|sent| sent.stalled).count().max(usize::from(self.barred_until.is_some()))
    }

    /// Whether so many of its requests may be hanging that another would put the others' room at risk.
    pub fn is_doubtful(&self, now: Duration, median: Duration, most: usize) -> bool {
        let few = (most / 16).max(1);
        let Some(usual) = self.usual(median) else { return self.in_flight.len() >= few };
        let tolerated = if self.hangs { few } else { (most / 4).max(1) };
        let overdue = (usual * 4).max(SOONEST_OVERDUE);
        self.in_flight.get(tolerated - 1).is_some_and(|sent| now.saturating_sub(sent.started) > overdue)
    }

    /// Marks the requests that are far past their time, and counts the new ones.
    pub fn mark_stalled(&mut self, now: Duration, median: Duration, last_answered: u64) -> usize {
        let far_past = self.usual(median).unwrap_or(median) * 8;
        let mut marked = 0;
        for sent in self.in_flight.iter_mut().filter(|sent| !sent.stalled) {
            let soonest = if sent.number < last_answered { SOONEST_STALL } else { SOONEST_STALL_IN_SILENCE };
            sent.stalled = now.saturating_sub(sent.started) > far_past.max(soonest);
            marked += usize::from(sent.stalled);
        }
        marked
    }

    /// A long poll has no time that it may usually hold a place for.
    fn usual(&self, median: Duration) -> Option<Duration> {
        self.usual.filter(|usual| *usual < LONG_POLL.max(median * 200))
    }
}
