//! Requests that share a limit: all of them, or the writes among them.
//!
//! A lane is jammed while several of its requests have stalled and no later one has been answered. It then sends one at
//! a time. If such a request is answered, the stalled ones hang for reasons of their own. If they are answered
//! first, they had waited for one another, and the limit collapses.

use std::time::Duration;

use super::limit::Limit;

/// One may hang for a reason of its own.
const FEWEST_IN_A_JAM: usize = 2;
/// The requests of a jam that has cleared are answered within this time.
const CLEARING: Duration = Duration::from_millis(250);

pub(super) struct Lane {
    pub limit: Limit,
    /// Its requests on the wire that have not stalled. Each soon ends or stalls, so no wait for them is long.
    pub moving: usize,
    /// The number and the start of the latest request that was answered.
    pub last_answered: (u64, Duration),
    is_jammed: bool,
    cleared: Option<Duration>,
}

impl Lane {
    pub fn new(limit: Limit) -> Self {
        Self { limit, moving: 0, last_answered: (0, Duration::ZERO), is_jammed: false, cleared: None }
    }

    pub fn has_room(&self) -> bool {
        self.moving < if self.is_jammed { self.limit.least() } else { self.limit.get() }
    }

    pub fn admit(&mut self) {
        self.moving += 1;
        self.limit.note_in_use(self.moving);
    }

    /// `stuck` counts the stalled requests that nothing has overtaken.
    pub fn review(&mut self, stuck: usize, now: Duration) {
        let is_jammed = stuck >= FEWEST_IN_A_JAM;
        if std::mem::replace(&mut self.is_jammed, is_jammed) && !is_jammed {
            self.cleared = Some(now);
        }
    }

    pub fn is_jammed(&self) -> bool {
        self.is_jammed
    }

    pub fn was_jammed_since(&self, moment: Duration) -> bool {
        self.is_jammed || self.cleared.is_some_and(|cleared| cleared >= moment)
    }

    /// Whether a stalled request that is answered now came out of a jam.
    pub fn is_clearing(&self, started: Duration, now: Duration) -> bool {
        self.was_jammed_since(started.max(now.saturating_sub(CLEARING)))
    }
}
