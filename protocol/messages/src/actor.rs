//! The ractor shell that every actor shares: it hands over messages, and survives a panic in any one of them.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use ractor::{ActorProcessingErr, ActorRef};
use tokio::task::JoinHandle;

use crate::mailbox::Envelope;
use crate::{Mailbox, ToolFailures};

pub trait Actor: Send + 'static {
    type Message: Send + 'static;

    /// Names it in a tool failure, such as `judge`.
    const NAME: &'static str;

    fn handle(&mut self, message: Self::Message) -> impl Future<Output = ()> + Send;

    /// Finishes what it holds and drains its successors. It gets no message afterwards.
    fn drain(&mut self) -> impl Future<Output = ()> + Send;
}

/// A spawned actor.
pub struct Running {
    task: JoinHandle<()>,
}

impl Running {
    /// Waits for the actor's end. Whoever waits then drains its successors, in case it could not.
    pub async fn ended(self) {
        let _ = self.task.await;
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the {actor} could not be started: {cause}")]
pub struct SpawnError {
    actor: &'static str,
    cause: String,
}

/// Starts `actor` behind `mailbox`. Messages sent there earlier are not kept.
pub async fn spawn<A: Actor>(
    actor: A,
    mailbox: &Mailbox<A::Message>,
    failures: &ToolFailures,
) -> Result<Running, SpawnError> {
    let shell = Shell { failures: failures.clone(), actor: PhantomData };
    let (address, task) = ractor::Actor::spawn(None, shell, actor)
        .await
        .map_err(|error| SpawnError { actor: A::NAME, cause: error.to_string() })?;
    mailbox.attach(address);
    Ok(Running { task })
}

/// The text that a panic carried.
pub fn panic_text(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("a panic without a message").to_owned()
}

struct Shell<A> {
    failures: ToolFailures,
    actor: PhantomData<fn() -> A>,
}

impl<A: Actor> ractor::Actor for Shell<A> {
    type Msg = Envelope<A::Message>;
    type State = A;
    type Arguments = A;

    async fn pre_start(&self, _: ActorRef<Self::Msg>, actor: A) -> Result<A, ActorProcessingErr> {
        Ok(actor)
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        actor: &mut A,
    ) -> Result<(), ActorProcessingErr> {
        match envelope {
            Envelope::Message(message, _place) => {
                let handling = async {
                    tracing::trace!("the {} takes a message", A::NAME);
                    actor.handle(message).await;
                };
                if let Err(panic) = AssertUnwindSafe(handling).catch_unwind().await {
                    self.failures.record(&format!("the {} lost a message", A::NAME), panic_text(&*panic));
                }
            }
            Envelope::Drain => {
                let draining = async {
                    tracing::debug!("the {} drains", A::NAME);
                    actor.drain().await;
                };
                if let Err(panic) = AssertUnwindSafe(draining).catch_unwind().await {
                    self.failures.record(&format!("the {} could not finish", A::NAME), panic_text(&*panic));
                }
                myself.stop(None);
            }
        }
        Ok(())
    }
}
