//! Which operation gets the next ordinary turn.

use rand::seq::IndexedRandom;
use restest_messages::{Outcome, Pcg, Run};
use restest_openapi::{OperationId, OperationSet};

/// Draws before the unbarred operations are listed, which takes time in proportion to their number.
const QUICK_DRAWS: usize = 8;

pub(crate) struct Shares {
    operations: Vec<OperationId>,
}

impl Shares {
    pub(crate) fn new(run: &Run) -> Self {
        Self { operations: run.share.iter().collect() }
    }

    /// None only when every operation is barred. With steering off it depends on its arguments alone.
    pub(crate) fn pick(&mut self, rng: &mut Pcg, barred: &OperationSet) -> Option<OperationId> {
        let mut draws = (0..QUICK_DRAWS).filter_map(|_| self.operations.choose(rng).copied());
        draws.find(|operation| !barred.contains(*operation)).or_else(|| {
            let open: Vec<_> = self.operations.iter().copied().filter(|id| !barred.contains(*id)).collect();
            open.choose(rng).copied()
        })
    }

    /// `operation` is the one that the turn was given for; an exchange names the one that was sent.
    pub(crate) fn observe(&mut self, _operation: OperationId, _outcome: &Outcome) {}
}
