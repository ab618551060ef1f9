//! Wakes an actor with a message of its own. Times are since the run's start.

use std::sync::Arc;
use std::time::Duration;

use restest_run::{Phase, Run};
use tokio::task::JoinHandle;
use tokio::time::timeout_at;

use crate::mailbox::Mailbox;

/// It rings early when the run stops, and never after it is dropped.
pub struct Alarm<M> {
    run: Arc<Run>,
    mailbox: Mailbox<M>,
    message: fn() -> M,
    set: Option<(Duration, JoinHandle<()>)>,
}

impl<M: Send + 'static> Alarm<M> {
    pub fn new(run: &Arc<Run>, mailbox: &Mailbox<M>, message: fn() -> M) -> Self {
        Self { run: Arc::clone(run), mailbox: mailbox.clone(), message, set: None }
    }

    /// An alarm that rings sooner is left as it is, so that most calls touch no timer.
    pub fn ring_by(&mut self, moment: Duration, now: Duration) {
        if self.set.as_ref().is_some_and(|(rings, _)| now < *rings && *rings <= moment) {
            return;
        }
        let (run, mailbox, message) = (Arc::clone(&self.run), self.mailbox.clone(), self.message);
        let task = tokio::spawn(async move {
            let _ = timeout_at(run.started + moment, run.phase.reached(Phase::Draining)).await;
            mailbox.post(message());
        });
        if let Some((_, earlier)) = self.set.replace((moment, task)) {
            earlier.abort();
        }
    }
}

impl<M> Drop for Alarm<M> {
    fn drop(&mut self) {
        if let Some((_, task)) = &self.set {
            task.abort();
        }
    }
}
