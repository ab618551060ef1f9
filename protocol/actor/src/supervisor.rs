//! Sees a chain of actors to its end: each is drained once all before it have ended.

use std::collections::VecDeque;

use ractor::{ActorProcessingErr, ActorRef, ActorStatus, SupervisionEvent};
use restest_run::ToolFailures;

use crate::shell::{Running, SpawnError};

/// Links `chain` to a supervisor, and waits until all of it has ended.
///
/// The first actor ends when it is done. One that dies is a tool failure, and the others are then drained in their order.
pub async fn supervise(chain: impl IntoIterator<Item = Running>, failures: &ToolFailures) -> Result<(), SpawnError> {
    let spawned = ractor::Actor::spawn(None, Supervisor(failures.clone()), chain.into_iter().collect()).await;
    let (_, task) = spawned.map_err(|cause| SpawnError { actor: "supervisor", cause })?;
    let _ = task.await;
    Ok(())
}

struct Supervisor(ToolFailures);

type Chain = VecDeque<Running>;

impl ractor::Actor for Supervisor {
    type Msg = ();
    type State = Chain;
    type Arguments = Chain;

    async fn pre_start(&self, myself: ActorRef<()>, mut chain: Chain) -> Result<Chain, ActorProcessingErr> {
        chain.iter().for_each(|child| child.cell.link(myself.get_cell()));
        // No event comes from a child that ended before it was linked.
        let length = chain.len();
        chain.retain(|child| child.cell.get_status() < ActorStatus::Stopping);
        if chain.len() < length {
            drain_next(&myself, &chain);
        }
        Ok(chain)
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<()>,
        event: SupervisionEvent,
        chain: &mut Chain,
    ) -> Result<(), ActorProcessingErr> {
        let (cell, cause) = match event {
            SupervisionEvent::ActorTerminated(cell, _, reason) => (cell, reason),
            SupervisionEvent::ActorFailed(cell, error) => (cell, Some(error.to_string())),
            _ => return Ok(()),
        };
        // An actor that has drained gives no reason.
        if let Some((child, cause)) = chain.iter().find(|child| child.cell == cell).zip(cause) {
            self.0.record(&format!("the {} died", child.name), cause);
        }
        chain.retain(|child| child.cell != cell);
        drain_next(&myself, chain);
        Ok(())
    }
}

fn drain_next(myself: &ActorRef<()>, chain: &Chain) {
    match chain.front() {
        Some(next) => (next.drain)(),
        None => myself.stop(None),
    }
}
