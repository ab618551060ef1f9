//! The end of the budget, spent on deleting what the run created.

use std::time::Duration;

use http::Method;
use restest_messages::{Outcome, TurnKind};

/// Deletions are often slower than the run's average request, and children hold up their parents.
const SAFETY_FACTOR: f64 = 2.0;
const LONGEST_MARGIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct CleanUp {
    exchanges: u64,
    /// An estimate from outside; only the generator knows what is left.
    undeleted: u64,
    began: Option<Duration>,
    out: usize,
    /// A turn was declined: nothing is left, or what is left waits for deletions that are out.
    declined: bool,
    /// Something was sent since `declined` was last cleared.
    progressed: bool,
}

impl CleanUp {
    /// When to begin, at the pace of the run so far. At least half the budget is left for testing.
    pub(crate) fn due(&self, budget: Duration, now: Duration) -> Duration {
        let needed = now.mul_f64(SAFETY_FACTOR * self.undeleted as f64 / self.exchanges.max(1) as f64);
        budget - (needed + LONGEST_MARGIN.min(budget / 10)).min(budget / 2)
    }

    pub(crate) fn begin(&mut self, now: Duration) {
        if self.began.is_none() {
            tracing::debug!(estimate = self.undeleted, "testing ends, to delete what the run created");
            self.began = Some(now);
        }
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.began.is_some()
    }

    /// Until then the ordinary requests that are out are waited for, since they may create more.
    pub(crate) fn patience_ends(&self, budget: Duration) -> Option<Duration> {
        self.began.map(|began| began + LONGEST_MARGIN.min(budget.saturating_sub(began) / 4))
    }

    /// Whether a turn is to be given, which then counts as out.
    pub(crate) fn take_turn(&mut self, all_out: usize, budget: Duration, now: Duration) -> bool {
        let settled = all_out == self.out || self.patience_ends(budget).is_some_and(|end| now >= end);
        let ready = settled && !self.declined;
        self.out += usize::from(ready);
        ready
    }

    pub(crate) fn observe(&mut self, kind: TurnKind, outcome: &Outcome) {
        self.out -= usize::from(kind == TurnKind::CleanUp);
        if let Outcome::Exchanged { interaction, .. } = outcome {
            self.exchanges += 1;
            self.progressed = true;
            match interaction.request.method {
                _ if !interaction.succeeded() => {}
                Method::DELETE => self.undeleted = self.undeleted.saturating_sub(1),
                Method::POST | Method::PUT => self.undeleted += 1,
                _ => {}
            }
        } else {
            self.declined |= kind == TurnKind::CleanUp;
        }
        if self.declined && self.out == 0 && self.progressed {
            (self.declined, self.progressed) = (false, false);
        }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.declined && self.out == 0
    }
}
