//! How many requests to keep on the wire: as many as the API takes without slowing down.

use std::time::Duration;

/// A smaller difference from the baseline is noise.
const NOTICEABLE: Duration = Duration::from_millis(5);
const SHORTEST_ROUND: usize = 8;
const BUSY_ROUNDS_BELIEVED: u8 = 4;
/// A baseline that no reply confirms grows by its own size in about this time, as an API's data grows.
const AGEING: Duration = Duration::from_secs(30);

/// After a cut for errors the limit stays down this long, and twice as long each time that growing brings them back.
const FIRST_HOLD: Duration = Duration::from_millis(125);
const LONGEST_HOLD_FOR_ERRORS: Duration = Duration::from_secs(30);
/// After a jam it stays down for longer than the jam cost, and this many times longer after each further one.
const HOLD_AFTER_ANOTHER_JAM: u32 = 4;
const LONGEST_HOLD: Duration = Duration::from_secs(3600);

/// The best recent time of one operation's replies of one status class.
#[derive(Clone, Copy, Default)]
pub(super) struct Baseline {
    /// Seconds, smoothed so that one lucky reply does not set the standard.
    recent: f64,
    best: f64,
    updated: Option<Duration>,
}

impl Baseline {
    pub fn is_known(&self) -> bool {
        self.updated.is_some()
    }

    /// How many times slower than the best this reply was; `None` for the first.
    pub fn compare(&mut self, elapsed: Duration, now: Duration, unloaded: bool) -> Option<f64> {
        let seconds = elapsed.as_secs_f64();
        let Some(updated) = self.updated.replace(now) else {
            (self.recent, self.best) = (seconds, seconds);
            return None;
        };
        self.recent += (seconds - self.recent) / 8.0;
        let aged = self.best * (1.0 + now.saturating_sub(updated).div_duration_f64(AGEING));
        // With the least load that we may put on it, the API is as quick as it gets.
        self.best = if unloaded { self.recent } else { aged.min(self.recent) };
        Some(if seconds - self.best < NOTICEABLE.as_secs_f64() { 1.0 } else { seconds / self.best })
    }
}

pub(super) struct Limit {
    current: usize,
    least: usize,
    most: usize,
    slowdown_factor: f64,
    has_slowed: bool,
    /// Rounds in a row with errors at the least limit, which show that concurrency is not their cause.
    busy_when_unloaded: u8,
    /// Requests that started before the last cut say nothing about its effect.
    cut_at: Duration,
    /// It does not grow before this.
    held_until: Duration,
    /// The last hold after errors, and after a jam.
    hold: Duration,
    hold_after_a_jam: Duration,
    collapsed_at: Option<Duration>,
    has_grown: bool,
    round: Round,
}

#[derive(Default)]
struct Round {
    replies: usize,
    slow: usize,
    busy: usize,
    limit_was_reached: bool,
}

impl Limit {
    pub fn new(least: usize, initial: usize, most: usize, slowdown_factor: f64) -> Self {
        let round = Round::default();
        Self {
            current: initial,
            least,
            most,
            slowdown_factor,
            has_slowed: false,
            busy_when_unloaded: 0,
            cut_at: Duration::ZERO,
            held_until: Duration::ZERO,
            hold: FIRST_HOLD,
            hold_after_a_jam: Duration::ZERO,
            collapsed_at: None,
            has_grown: true,
            round,
        }
    }

    pub fn get(&self) -> usize {
        self.current
    }

    pub fn is_at_its_least(&self) -> bool {
        self.current == self.least
    }

    /// It has been cut for errors more than once, and has grown again.
    pub fn is_on_probation(&self) -> bool {
        self.hold > FIRST_HOLD * 2 && !self.is_at_its_least()
    }

    pub fn least(&self) -> usize {
        self.least
    }

    /// A request that left at `started` has waited for others. The limit falls to its least, for at least `hold`.
    pub fn collapse(&mut self, started: Duration, hold: Duration, now: Duration) {
        let is_another_jam = self.collapsed_at.is_none_or(|collapsed| started >= collapsed);
        let earlier =
            if is_another_jam { self.hold_after_a_jam * HOLD_AFTER_ANOTHER_JAM } else { self.hold_after_a_jam };
        let is_forgotten = now > self.held_until + earlier * HOLD_AFTER_ANOTHER_JAM;
        self.hold_after_a_jam = if is_forgotten { hold } else { hold.max(earlier).min(LONGEST_HOLD) };
        (self.current, self.cut_at, self.collapsed_at) = (self.least, now, Some(now));
        (self.held_until, self.round) = (now + self.hold_after_a_jam, Round::default());
        tracing::debug!(hold = ?self.hold_after_a_jam, "requests waited for one another, so the limit falls to its least");
    }

    pub fn has_collapsed(&self, now: Duration) -> bool {
        self.collapsed_at.is_some_and(|collapsed| now < collapsed + self.hold_after_a_jam)
    }

    pub fn note_in_use(&mut self, requests: usize) {
        self.round.limit_was_reached |= requests >= self.current;
    }

    /// A server error from an operation that has answered otherwise: some databases refuse a second writer at once.
    pub fn note_busy(&mut self, started: Duration) {
        self.round.busy += usize::from(started >= self.cut_at && self.busy_when_unloaded < BUSY_ROUNDS_BELIEVED);
    }

    pub fn note_reply(&mut self, slowdown: f64, started: Duration, now: Duration) {
        if started < self.cut_at {
            return;
        }
        self.round.replies += 1;
        self.round.slow += usize::from(slowdown > self.slowdown_factor);
        if self.round.replies >= self.current.max(SHORTEST_ROUND) {
            self.decide(now);
        }
    }

    fn decide(&mut self, now: Duration) {
        let round = std::mem::take(&mut self.round);
        let median_is_slow = round.slow * 2 > round.replies;
        let is_busy = round.busy * 6 > round.replies;
        if self.is_at_its_least() && self.busy_when_unloaded < BUSY_ROUNDS_BELIEVED {
            self.busy_when_unloaded = if is_busy { self.busy_when_unloaded + 1 } else { 0 };
        }
        let before = self.current;
        if is_busy && !self.has_collapsed(now) {
            if std::mem::take(&mut self.has_grown) {
                self.hold = LONGEST_HOLD_FOR_ERRORS.min(self.hold * 2);
            }
            self.held_until = if self.busy_when_unloaded < BUSY_ROUNDS_BELIEVED { now + self.hold } else { now };
        }
        if median_is_slow || is_busy {
            (self.has_slowed, self.cut_at) = (true, now);
            self.current = (self.current * 3 / 4).max(self.least);
        } else if round.limit_was_reached && now >= self.held_until {
            self.has_grown = true;
            self.current = if self.has_slowed { self.current + 1 } else { self.current * 2 }.min(self.most);
        }
        if self.current != before {
            let Round { replies, slow, busy, .. } = round;
            tracing::debug!(replies, slow, busy, "the concurrency limit goes from {before} to {}", self.current);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit after 2,000 quick replies, of which every third is a 503 while `is_busy` at that limit.
    fn settled(is_busy: fn(usize) -> bool) -> usize {
        let mut limit = Limit::new(1, 16, 16, 2.0);
        for number in 0..2000 {
            let now = Duration::from_millis(number);
            limit.note_in_use(limit.get());
            if number % 3 == 0 && is_busy(limit.get()) {
                limit.note_busy(now);
            }
            limit.note_reply(1.0, now, now);
        }
        limit.get()
    }

    #[test]
    fn the_limit_falls_for_503s_only_if_that_helps() {
        assert!(settled(|limit| limit > 4) <= 5);
        assert_eq!(settled(|_| true), 16);
    }
}
