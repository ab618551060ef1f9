//! Which connections are worth keeping. After some replies, some servers close one or stop reading from it, unannounced.

use std::collections::BTreeMap;

/// After these the request is usually left unread, and its rest would be taken for the next one.
const LEFT_UNREAD: [u16; 6] = [408, 411, 413, 414, 415, 431];
/// A connection that is not kept counts as this much of a good one, so that a verdict is tested again in time.
const FORGIVENESS: f64 = 0.05;

/// How requests fared, by the status that their connection carried before them.
#[derive(Default)]
pub(super) struct Reuse {
    on_new_connections: Record,
    after: BTreeMap<u16, Record>,
}

#[derive(Default)]
struct Record {
    requests: f64,
    unanswered: f64,
}

impl Record {
    fn death_rate(&self) -> f64 {
        self.unanswered / self.requests.max(1.0)
    }
}

impl Reuse {
    pub fn note(&mut self, status_before: Option<u16>, unanswered: bool) {
        let record = status_before.map_or(&mut self.on_new_connections, |status| self.after.entry(status).or_default());
        record.requests += 1.0;
        record.unanswered += f64::from(unanswered);
    }

    pub fn keeps_after(&mut self, status: u16) -> bool {
        // An operation that drops its connection does so on a new one too, so only a difference counts.
        let tolerated = 0.01 + 4.0 * self.on_new_connections.death_rate();
        if let Some(record) = self.after.get_mut(&status).filter(|record| record.death_rate() > tolerated) {
            record.requests += FORGIVENESS;
            return false;
        }
        status >= 200 && !LEFT_UNREAD.contains(&status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_after_which_connections_die_is_learned_and_later_forgiven() {
        let mut reuse = Reuse::default();
        assert!(reuse.keeps_after(500) && !reuse.keeps_after(413));
        reuse.note(None, false);
        reuse.note(Some(404), false);
        reuse.note(Some(500), true);
        assert!(reuse.keeps_after(404));
        let closed = (0..10_000).take_while(|_| !reuse.keeps_after(500)).count();
        assert!((1000..3000).contains(&closed), "{closed}");
    }

    #[test]
    fn deaths_on_new_connections_too_blame_no_status() {
        let mut reuse = Reuse::default();
        for turn in 0..100 {
            reuse.note(None, turn % 10 == 0);
            reuse.note(Some(200), turn % 10 == 0);
        }
        assert!(reuse.keeps_after(200));
    }
}
