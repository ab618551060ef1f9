//! The problems seen so far, and their ids.

use restest_case::Purpose;
use restest_checks::Proof;
use restest_messages::{FaultKind, ProblemId, Sighting, Standing};
use restest_openapi::OperationId;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_FOR_ONE_OPERATION_AND_KIND: u32 = 24;
const MOST_IN_TOTAL: usize = 20_000;

/// Faults past a cap share this signature, so that they are still counted.
pub(crate) const OVERFLOW_SIGNATURE: &str = "further faults of this kind";

#[derive(Debug, Default)]
pub(crate) struct Problems {
    /// A problem that is only suspected has a count of zero.
    reported: FxHashMap<ProblemId, u64>,
    distinct: FxHashMap<(OperationId, u16), u32>,
    families: FxHashSet<ProblemId>,
}

impl Problems {
    pub fn times_reported(&self, problem: ProblemId) -> u64 {
        self.reported.get(&problem).copied().unwrap_or(0)
    }

    pub fn has_the_family(&self, family: ProblemId) -> bool {
        self.families.contains(&family)
    }

    pub fn has_room_for(&self, problem: ProblemId, operation: OperationId, kind: &FaultKind) -> bool {
        self.reported.contains_key(&problem)
            || (self.reported.len() < MOST_IN_TOTAL
                && self
                    .distinct
                    .get(&(operation, kind.code))
                    .is_none_or(|count| *count < MOST_FOR_ONE_OPERATION_AND_KIND))
    }

    /// What one more sighting, by a request sent for `purpose`, would make of `problem`.
    pub fn standing(&self, problem: ProblemId, proof: Proof, purpose: Purpose) -> Standing {
        match (self.reported.get(&problem), proof, purpose) {
            (Some(1..), _, _) => Standing::Known,
            (_, Proof::OneSighting, _) | (Some(0), _, Purpose::Confirm) | (Some(0), Proof::Repeat, Purpose::Shrink) => {
                Standing::New
            }
            _ => Standing::Suspected,
        }
    }

    pub fn record(&mut self, sighting: &Sighting, operation: OperationId) {
        let Sighting { problem, family, kind, standing, .. } = *sighting;
        let count = self.reported.entry(problem).or_insert_with(|| {
            *self.distinct.entry((operation, kind.code)).or_default() += 1;
            self.families.insert(family);
            0
        });
        *count += u64::from(standing != Standing::Suspected);
    }
}
