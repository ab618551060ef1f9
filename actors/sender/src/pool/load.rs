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

/// An operation earns one more place on the wire by a success, or by this many other answers.
const TRUST_OF_A_SUCCESS: usize = 8;

pub(super) struct InFlight {
    pub number: u64,
    pub started: Duration,
    pub stalled: bool,
    /// No other request moved from its start until it stalled.
    pub is_alone: bool,
    pub was_sent_to_be_alone: bool,
}

pub(super) struct Load<R> {
    pub is_a_write: bool,
    /// Oldest first.
    pub in_flight: VecDeque<InFlight>,
    /// Requests that wait for one of those in flight to end.
    pub held: Vec<R>,
    pub baselines: [Baseline; 5],
    /// `None` until it has answered.
    usual: Option<Duration>,
    /// It has left a stalled request unanswered.
    pub hangs: bool,
    /// One of them had company, so that it may have been innocent.
    pub hung_in_company: bool,
    /// Earned by its answers since it last hung.
    trust: usize,
    has_worked: bool,
    /// It led a convoy, and counts as stalled until then.
    pub barred_until: Option<Duration>,
}

impl<R> Load<R> {
    pub fn new(is_a_write: bool) -> Self {
        Self {
            is_a_write,
            hung_in_company: false,
            trust: 0,
            has_worked: false,
            in_flight: VecDeque::new(),
            held: Vec::new(),
            baselines: Default::default(),
            usual: None,
            hangs: false,
            barred_until: None,
        }
    }

    pub fn note_hang(&mut self, sent: &InFlight) {
        (self.hangs, self.trust) = (true, 0);
        self.hung_in_company |= !sent.is_alone;
    }

    pub fn note_answer(&mut self, elapsed: Duration, is_a_success: bool) {
        self.has_worked |= is_a_success;
        self.trust = self.trust.saturating_add(if is_a_success { TRUST_OF_A_SUCCESS } else { 1 });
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
        if self.in_flight.len() >= if self.hangs { 1 } else { few } + self.trust / TRUST_OF_A_SUCCESS {
            return true;
        }
        let tolerated = if self.hangs || !self.has_worked { few } else { (most / 8).max(1) };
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

    /// The stalled requests that may be waiting for one another, as no request after them has been answered.
    pub fn stuck(&self, last_answered: u64) -> usize {
        self.in_flight.iter().filter(|sent| sent.stalled && sent.number > last_answered && !self.hangs).count()
    }

    /// A long poll has no time that it may usually hold a place for.
    fn usual(&self, median: Duration) -> Option<Duration> {
        self.usual.filter(|usual| *usual < LONG_POLL.max(median * 200))
    }
}
