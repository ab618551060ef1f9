//! Which connections are worth keeping. Some servers close one, or stop reading from it, after an error, and do not say so.

use std::collections::BTreeMap;

/// After these the request is usually left unread, and its rest would be taken for the next one.
const LEFT_UNREAD: [u16; 6] = [408, 411, 413, 414, 415, 431];

/// How the next request on a connection fared, by the status that the connection carried before it.
#[derive(Default)]
pub(super) struct Reuse {
    after_success: Record,
    after_error: BTreeMap<u16, Record>,
}

#[derive(Default)]
struct Record {
    reused: u64,
    died: u64,
}

impl Record {
    fn death_rate(&self) -> f64 {
        self.died as f64 / self.reused.max(1) as f64
    }
}

impl Reuse {
    pub fn note(&mut self, status_before: u16, died: bool) {
        let record = if status_before < 400 {
            &mut self.after_success
        } else {
            self.after_error.entry(status_before).or_default()
        };
        record.reused += 1;
        record.died += u64::from(died);
    }

    pub fn keeps_after(&self, status: u16) -> bool {
        // An operation that drops every connection does so whatever came before, so only a difference counts.
        let tolerated = 0.01 + 4.0 * self.after_success.death_rate();
        let kills = self.after_error.get(&status).is_some_and(|record| record.death_rate() > tolerated);
        status >= 200 && !LEFT_UNREAD.contains(&status) && !kills
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_after_which_connections_die_is_learned() {
        let mut reuse = Reuse::default();
        assert!(reuse.keeps_after(500) && !reuse.keeps_after(413));
        (0..50).for_each(|_| reuse.note(200, false));
        reuse.note(404, false);
        reuse.note(500, true);
        assert!(!reuse.keeps_after(500));
        assert!(reuse.keeps_after(404) && reuse.keeps_after(200));
    }

    #[test]
    fn deaths_that_follow_every_status_blame_none() {
        let mut reuse = Reuse::default();
        for turn in 0..100 {
            reuse.note(200, turn % 10 == 0);
            reuse.note(404, turn % 10 == 0);
        }
        assert!(reuse.keeps_after(404));
    }
}
