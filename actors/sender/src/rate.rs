//! Even spacing of requests.

use std::time::Duration;

use restest_run::Run;

/// Timers fire about this late; making up for no more than that keeps the rate without a burst.
const TIMER_SLACK: Duration = Duration::from_millis(2);

pub(crate) struct Rate {
    interval: Duration,
    next: Duration,
}

impl Rate {
    /// The rate is the whole job's: each shard takes its share, and its own place in the rhythm.
    pub fn of(run: &Run) -> Option<Self> {
        let engine = &run.settings.engine;
        let (index, count) = run.shard.map_or((0, 1), |shard| (shard.index, shard.count));
        let interval = Duration::from_secs(60).div_f64((engine.most_requests_per_minute as f64).max(1.0));
        engine.limit_the_rate.then(|| Self { interval: interval * count, next: interval * index })
    }

    /// The earliest time for the next request.
    pub fn next(&self) -> Duration {
        self.next
    }

    pub fn note_sent(&mut self, now: Duration) {
        self.next = self.next.max(now.saturating_sub(TIMER_SLACK)) + self.interval;
    }
}
