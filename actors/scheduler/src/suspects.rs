//! The requests that may have brought an API down, or cost the run its keys.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use restest_case::Interaction;
use restest_openapi::OperationId;
use restest_report::{Availability, Trouble};

const MOST_SUSPECTS: usize = 16;
const WRITES_REMEMBERED: usize = 5;
/// A request that broke this long before the first sign may be what brought the API down.
const JUST_BEFORE: Duration = Duration::from_secs(1);
/// An operation that makes up more of the traffic than one request in this many is often open by chance.
const SELDOM: u64 = 3;
const OUTAGES_OF_A_BUSY_CULPRIT: u32 = 4;

#[derive(Default)]
pub(crate) struct Suspects {
    broken: VecDeque<Arc<Interaction>>,
    writes: VecDeque<Arc<Interaction>>,
    /// The successes of each operation that has had any.
    successes: BTreeMap<OperationId, u64>,
    /// In how many of the latest outages in a row each operation was suspected.
    streaks: BTreeMap<OperationId, u32>,
}

impl Suspects {
    pub(crate) fn observe(&mut self, interaction: &Arc<Interaction>, availability: &Availability) {
        let broke = interaction.looks_away() && !interaction.ending.never_connected();
        if broke && availability.signs(Trouble::Away) < MOST_SUSPECTS / 2 {
            remember(&mut self.broken, interaction, MOST_SUSPECTS);
        }
        if interaction.succeeded() {
            *self.successes.entry(interaction.case.operation).or_default() += 1;
        }
        let wrote = interaction.succeeded() && !interaction.request.method.is_safe();
        if wrote && availability.began(Trouble::LockedOut).is_none() {
            remember(&mut self.writes, interaction, WRITES_REMEMBERED);
        }
    }

    /// The requests that were in flight when the API fell; failing those, the last writes that it accepted.
    pub(crate) fn of(&self, trouble: Trouble, began: Duration) -> Vec<Arc<Interaction>> {
        let in_flight = |broken: &&Arc<Interaction>| broken.sent <= began && broken.ended() + JUST_BEFORE >= began;
        let mut suspects: Vec<_> = self.broken.iter().filter(in_flight).cloned().collect();
        if trouble == Trouble::LockedOut || suspects.is_empty() {
            suspects = self.writes.iter().cloned().collect();
        }
        suspects.sort_by_key(|suspect| suspect.sent);
        suspects
    }

    /// A read without inputs that has worked before is the same request as it was then.
    pub(crate) fn could_harm(&self, suspect: &Interaction) -> bool {
        let is_plain = suspect.request.method.is_safe() && suspect.case.parameters.is_empty();
        !(is_plain && self.successes.contains_key(&suspect.case.operation))
    }

    /// Takes the suspects of an outage that is over. Gives the one operation that has been among them time after time.
    pub(crate) fn culprit(&mut self, suspects: &[Arc<Interaction>]) -> Option<OperationId> {
        let named: BTreeSet<_> = suspects.iter().filter(|it| self.could_harm(it)).map(|it| it.case.operation).collect();
        self.streaks = named.iter().map(|id| (*id, self.streaks.get(id).unwrap_or(&0) + 1)).collect();
        let mut repeated = self.streaks.iter().filter(|(_, streak)| **streak > 1);
        let (operation, streak) = repeated.next().filter(|_| repeated.next().is_none())?;
        let (own, all) = (self.successes.get(operation).copied().unwrap_or(0), self.successes.values().sum::<u64>());
        (own < all && (own * SELDOM < all || *streak >= OUTAGES_OF_A_BUSY_CULPRIT)).then_some(*operation)
    }
}

fn remember(latest: &mut VecDeque<Arc<Interaction>>, interaction: &Arc<Interaction>, most: usize) {
    if latest.len() == most {
        latest.pop_front();
    }
    latest.push_back(Arc::clone(interaction));
}
