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
    litter: u64,
    began: Option<Duration>,
    out: usize,
    /// A turn was declined: nothing is left, or what is left waits for deletions that are out.
    dry: bool,
    /// Something was sent since the last dry spell.
    progressed: bool,
}

impl CleanUp {
    /// When to begin, at the pace of the run so far. At least half the budget is left for testing.
    pub(crate) fn due(&self, budget: Duration, now: Duration) -> Duration {
        let needed = now.mul_f64(SAFETY_FACTOR * self.litter as f64 / self.exchanges.max(1) as f64);
        budget - (needed + LONGEST_MARGIN.min(budget / 10)).min(budget / 2)
    }

    pub(crate) fn begin(&mut self, now: Duration) {
        self.began.get_or_insert(now);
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
        let ready = settled && !self.dry;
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
                Method::DELETE => self.litter = self.litter.saturating_sub(1),
                Method::POST | Method::PUT => self.litter += 1,
                _ => {}
            }
        } else {
            self.dry |= kind == TurnKind::CleanUp;
        }
        if self.dry && self.out == 0 && self.progressed {
            (self.dry, self.progressed) = (false, false);
        }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.dry && self.out == 0
    }
}
