//! Operations whose requests keep being held back. On a fast API, composing those would take most of the time.

use std::time::Duration;

use rand::RngExt;
use restest_openapi::OperationId;
use restest_run::Pcg;
use rustc_hash::FxHashMap;

/// After this long an operation is tried in any case, so that it loses no turn on a slow API.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
const MOST_HALVINGS: u32 = 9;

/// For each, how many turns in a row sent nothing, and when the last of them was.
#[derive(Default)]
pub(crate) struct BackOff(FxHashMap<OperationId, (u32, Duration)>);

impl BackOff {
    /// Each wasted turn after the first halves the chance that the next is used.
    pub fn skips(&self, operation: OperationId, now: Duration, rng: &mut Pcg) -> bool {
        self.0.get(&operation).is_some_and(|(wasted, at)| {
            *wasted > 1 && now < *at + LONGEST_PAUSE && !rng.random_ratio(1, 1 << (wasted - 1).min(MOST_HALVINGS))
        })
    }

    pub fn note_wasted(&mut self, operation: OperationId, now: Duration) {
        let (wasted, at) = self.0.entry(operation).or_default();
        (*wasted, *at) = (wasted.saturating_add(1), now);
    }

    pub fn note_used(&mut self, operation: OperationId) {
        self.0.remove(&operation);
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn wasted_turns_are_skipped_until_one_is_used_or_time_has_passed() {
        let (mut back_off, operation, rng) = (BackOff::default(), OperationId(0), &mut Pcg::seed_from_u64(1));
        let mut used = |back_off: &BackOff, now| (0..1000).filter(|_| !back_off.skips(operation, now, rng)).count();
        (0..20).for_each(|_| back_off.note_wasted(operation, Duration::ZERO));
        assert!(used(&back_off, Duration::ZERO) < 10);
        assert_eq!(used(&back_off, LONGEST_PAUSE), 1000);
        back_off.note_used(operation);
        assert_eq!(used(&back_off, Duration::ZERO), 1000);
    }
}
