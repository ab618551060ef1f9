//! A convoy: one slow request holds a lock in the server, and every later request queues behind it.

use std::time::Duration;

use restest_openapi::OperationId;

use super::load::{InFlight, Load};

const SILENCE: Duration = Duration::from_secs(1);
/// Fewer may each hang for a reason of its own.
const FEWEST_OPERATIONS_STUCK: usize = 2;
const FEWEST_PLACES_TO_SHARE: usize = 8;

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

/// A hanging request to close, when so many hang that the others lack room: an operation's second, or else the latest.
pub(super) fn surplus<R>(
    loads: &[Load<R>],
    (stalled, most): (usize, usize),
    last_answered: u64,
    now: Duration,
) -> Option<(OperationId, &InFlight)> {
    if most < FEWEST_PLACES_TO_SHARE || stalled * 2 <= most {
        return None;
    }
    let hangs = |sent: &InFlight| {
        sent.stalled && !sent.was_sent_to_be_alone && sent.number < last_answered && now >= sent.started + SILENCE
    };
    let latest = (0..).map(OperationId).zip(loads).filter_map(|(id, load)| {
        let position = load.in_flight.iter().rposition(hangs)?;
        (position > 0 || stalled * 4 > most * 3).then(|| (position > 0, id, &load.in_flight[position]))
    });
    latest.max_by_key(|(is_a_second, _, sent)| (*is_a_second, sent.number)).map(|(_, id, sent)| (id, sent))
}
