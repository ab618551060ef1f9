//! The ractor shell that every actor shares: it hands over messages, and survives a panic in any one of them.

use std::any::Any;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use ractor::{ActorProcessingErr, ActorRef};
use restest_run::ToolFailures;
use tokio::task::JoinHandle;

use crate::Mailbox;
use crate::mailbox::{Bell, Envelope, Inbox};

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
    let shell = Shell { mailbox: mailbox.clone(), failures: failures.clone() };
    let (_, task) = ractor::Actor::spawn(None, shell, actor)
        .await
        .map_err(|error| SpawnError { actor: A::NAME, cause: error.to_string() })?;

    Ok(Running { task })
}

/// The text that a panic carried.
pub fn panic_text(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("a panic without a message").to_owned()
}

struct Shell<A: Actor> {
    mailbox: Mailbox<A::Message>,
    failures: ToolFailures,
}

impl<A: Actor> ractor::Actor for Shell<A> {
    type Msg = Bell;
    type State = (A, Inbox<A::Message>);
    type Arguments = A;

    async fn pre_start(&self, myself: ActorRef<Bell>, actor: A) -> Result<Self::State, ActorProcessingErr> {
        Ok((actor, self.mailbox.open(myself)))
    }

    async fn handle(
        &self,
        myself: ActorRef<Bell>,
        _: Bell,
        (actor, inbox): &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        for envelope in inbox.take() {
            let Envelope::Message(message, _place) = envelope else {
                let draining = async {
                    tracing::debug!("the {} drains", A::NAME);
                    actor.drain().await;
                };
                self.guard(draining, "could not finish").await;
                myself.stop(None);
                break;
            };
            let handling = async {
                tracing::trace!("the {} takes a message", A::NAME);
                actor.handle(message).await;
            };
            self.guard(handling, "lost a message").await;
        }
        Ok(())
    }
}

impl<A: Actor> Shell<A> {
    fn guard(&self, work: impl Future<Output = ()>, failure: &'static str) -> impl Future<Output = ()> {
        AssertUnwindSafe(work).catch_unwind().map(move |outcome| {
            if let Err(panic) = outcome {
                self.failures.record(&format!("the {} {failure}", A::NAME), panic_text(&*panic));
            }
        })
    }
}
