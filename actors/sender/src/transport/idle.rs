//! The connections that are open and wait for their next request.

use std::time::Duration;

use reqwest::Client;
use restest_case::Ending;
use tokio::time::Instant;

use super::reuse::Reuse;

/// Servers close idle connections after as little as two seconds, and a request may cross with that.
const LONGEST_IDLE: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct IdleConnections {
    /// The most recently used is last.
    idle: Vec<Idle>,
    reuse: Reuse,
}

struct Idle {
    client: Client,
    since: Instant,
    last_status: u16,
}

impl IdleConnections {
    /// A connection, and the status of its last reply.
    pub fn take(&mut self, now: Instant) -> Option<(Client, u16)> {
        let stale = self.idle.partition_point(|idle| now.saturating_duration_since(idle.since) > LONGEST_IDLE);
        self.idle.drain(..stale);
        self.idle.pop().map(|idle| (idle.client, idle.last_status))
    }

    /// `client` is None if its connection cannot carry another request.
    pub fn give_back(&mut self, client: Option<Client>, status_before: Option<u16>, ending: &Ending) {
        let status = if let Ending::Answered(reply) = ending { Some(reply.status) } else { None };
        // Its old connection had been closed in time, if it failed to make a new one.
        self.reuse.note(status_before.filter(|_| !ending.never_connected()), status.is_none());
        if let Some((client, last_status)) = client.zip(status).filter(|(_, status)| self.reuse.keeps_after(*status)) {
            self.idle.push(Idle { client, since: Instant::now(), last_status });
        }
    }
}
