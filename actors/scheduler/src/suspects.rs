//! The requests that may have brought an API down, or cost the run its keys.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_case::Interaction;
use restest_report::{Availability, Trouble};

const MOST_SUSPECTS: usize = 16;
const WRITES_REMEMBERED: usize = 5;
/// A request that broke this long before the first sign may be what brought the API down.
const JUST_BEFORE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Suspects {
    broken: VecDeque<Arc<Interaction>>,
    writes: VecDeque<Arc<Interaction>>,
}

impl Suspects {
    pub(crate) fn observe(&mut self, interaction: &Arc<Interaction>, availability: &Availability) {
        let broke = interaction.looks_away() && !interaction.ending.never_connected();
        if broke && availability.signs(Trouble::Away) < MOST_SUSPECTS / 2 {
            remember(&mut self.broken, interaction, MOST_SUSPECTS);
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
}

fn remember(latest: &mut VecDeque<Arc<Interaction>>, interaction: &Arc<Interaction>, most: usize) {
    if latest.len() == most {
        latest.pop_front();
    }
    latest.push_back(Arc::clone(interaction));
}
