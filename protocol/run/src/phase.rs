//! The phase of a run. It is a watched value, so that a stop never queues behind work.

use std::sync::Arc;

use tokio::sync::watch;

/// Phases only ever advance, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Running,
    /// No new request starts; those on the wire get their time.
    Draining,
    /// A signal came: those on the wire get `schedule.interruptGrace`.
    Interrupted,
    /// A second signal came: nothing is waited for.
    Abandoned,
}

#[derive(Clone, Debug)]
pub struct PhaseCell(Arc<watch::Sender<Phase>>);

impl Default for PhaseCell {
    fn default() -> Self {
        Self(Arc::new(watch::Sender::new(Phase::Running)))
    }
}

impl PhaseCell {
    pub fn get(&self) -> Phase {
        *self.0.borrow()
    }

    pub fn advance(&self, to: Phase) {
        self.0.send_if_modified(|phase| {
            let later = to > *phase;
            *phase = to.max(*phase);
            later
        });
    }

    /// Waits until the run is in `phase` or a later one.
    pub async fn reached(&self, phase: Phase) {
        let _ = self.0.subscribe().wait_for(|now| *now >= phase).await;
    }
}
