//! A convoy: one slow request holds a lock in the server, and every later request queues behind it.

use std::time::Duration;

use restest_openapi::OperationId;

use super::load::{InFlight, Load};

const SILENCE: Duration = Duration::from_secs(1);
/// Fewer may each hang for a reason of its own.
const FEWEST_OPERATIONS_STUCK: usize = 2;

#[derive(Default)]
pub(super) struct Convoys {
    /// The last answer, or the last request that was closed.
    last_movement: Duration,
}

impl Convoys {
    pub fn note_answer(&mut self, now: Duration) {
        self.last_movement = now;
    }

    /// The request to close: the oldest of the stalled ones that later requests had overtaken.
    pub fn leader<'a, R>(
        &mut self,
        loads: &'a [Load<R>],
        last_answered: u64,
        now: Duration,
    ) -> Option<(OperationId, &'a InFlight)> {
        if now.saturating_sub(self.last_movement) < SILENCE {
            return None;
        }
        let is_stuck = |load: &&Load<R>| load.in_flight.iter().any(|sent| sent.stalled && sent.number > last_answered);
        if loads.iter().filter(is_stuck).count() < FEWEST_OPERATIONS_STUCK {
            return None;
        }
        let oldest = (0..).map(OperationId).zip(loads).filter_map(|(id, load)| Some((id, load.in_flight.front()?)));
        let overtaken = oldest.filter(|(_, sent)| sent.stalled && sent.number < last_answered);
        overtaken.min_by_key(|(_, sent)| sent.number).inspect(|_| self.last_movement = now)
    }
}
