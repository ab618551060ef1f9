//! Whether a request that gets no reply is itself the cause, or may be waiting behind another of the run's.

use std::time::Duration;

use restest_run::Run;

use super::lane::Lane;
use super::load::InFlight;

const SOONEST_SLOW: Duration = Duration::from_millis(200);
/// From a timeout until the request has left again, alone.
const TIME_TO_SEND_AGAIN: Duration = Duration::from_secs(2);

pub(super) struct Blame {
    slow: Duration,
    /// A request that starts after this times out too late to be sent again alone.
    too_late: Duration,
    /// The API has been seen to keep requests waiting for one another.
    pub is_contended: bool,
}

impl Blame {
    pub fn new(run: &Run) -> Self {
        let timeout = run.settings.engine.read_timeout;
        let may_end_any_time = run.settings.schedule.stop_after_requests || run.settings.repeats_exactly(&run.plan);
        let budget = if may_end_any_time { Duration::ZERO } else { run.budget };
        let too_late = budget.saturating_sub(timeout.saturating_add(TIME_TO_SEND_AGAIN));
        Self { slow: SOONEST_SLOW.min(timeout / 4), too_late, is_contended: false }
    }

    /// Whether `sent` would be judged by its timeout at all.
    pub fn may_fall_on(&self, sent: &InFlight, now: Duration) -> bool {
        sent.is_alone || (sent.started >= self.too_late && !self.is_contended && self.is_slow(sent, now))
    }

    /// Whether `sent` waits for none of the lane's `open` requests: the lane moves on, or none of them is slow.
    pub fn is_clear<'a>(
        &self,
        sent: &InFlight,
        lane: &Lane,
        mut open: impl Iterator<Item = &'a InFlight>,
        now: Duration,
    ) -> bool {
        // What leaves after a request that went alone cannot have caused its stall.
        let could_block =
            |other: &InFlight| other.number < sent.number || (other.number > sent.number && !sent.is_alone);
        lane.last_answered.1 >= sent.started + self.slow || !open.any(|it| could_block(it) && self.is_slow(it, now))
    }

    fn is_slow(&self, sent: &InFlight, now: Duration) -> bool {
        now >= sent.started + self.slow
    }
}
