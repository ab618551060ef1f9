//! The right to send one request. It travels round the ring and always comes home.

use restest_actor::Mailbox;

use crate::{Outcome, ToScheduler};

/// Dropped without [`Credit::hand_back`], as in a panic, it comes home as [`Outcome::Lost`].
pub struct Credit {
    turn: u64,
    home: Option<Mailbox<ToScheduler>>,
}

impl Credit {
    pub fn new(turn: u64, home: Mailbox<ToScheduler>) -> Self {
        Self { turn, home: Some(home) }
    }

    /// A credit that no scheduler waits for, for wirings that have none.
    pub fn unwatched(turn: u64) -> Self {
        Self { turn, home: None }
    }

    pub fn hand_back(mut self, outcome: Outcome) {
        self.come_home(outcome);
    }

    fn come_home(&mut self, outcome: Outcome) {
        if let Some(home) = self.home.take() {
            home.post(ToScheduler::Outcome { turn: self.turn, outcome });
        }
    }
}

impl Drop for Credit {
    fn drop(&mut self) {
        self.come_home(Outcome::Lost);
    }
}
