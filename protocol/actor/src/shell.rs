//! The ractor shell that every actor shares: it hands over messages, and survives a panic in any one of them.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use ractor::{ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};
use restest_run::ToolFailures;

use crate::mailbox::{Envelope, Mailbox};

pub trait Actor: Send + 'static {
    type Message: Send + 'static;

    /// Names it in a tool failure, such as `judge`.
    const NAME: &'static str;

    fn handle(&mut self, message: Self::Message) -> impl Future<Output = ()> + Send;

    /// Finishes what it holds. It gets no message afterwards.
    fn drain(&mut self) -> impl Future<Output = ()> + Send;
}

/// A spawned actor.
pub struct Running {
    pub(crate) name: &'static str,
    pub(crate) cell: ActorCell,
    pub(crate) drain: Box<dyn Fn() + Send + Sync>,
}

impl Running {
    /// Makes it a child of `parent`, which it then does not outlive.
    pub fn link_to<M: Send + 'static>(&self, parent: &Mailbox<M>) {
        if let Some(parent) = parent.actor() {
            self.cell.link(parent.get_cell());
        }
    }

    /// Lets it finish what it holds, and waits for that.
    pub async fn finish(self) {
        (self.drain)();
        self.ended().await;
    }

    /// Ends it in the middle of whatever it does.
    pub fn kill(&self) {
        self.cell.kill();
    }

    pub async fn ended(&self) {
        let _ = self.cell.wait(None).await;
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the {actor} could not be started: {cause}")]
pub struct SpawnError {
    pub(crate) actor: &'static str,
    pub(crate) cause: ractor::SpawnErr,
}

/// Starts `actor` behind `mailbox`. Messages sent there earlier are not kept.
pub async fn spawn<A: Actor>(
    actor: A,
    mailbox: &Mailbox<A::Message>,
    failures: &ToolFailures,
) -> Result<Running, SpawnError> {
    let shell = Shell { failures: failures.clone(), actor: PhantomData };
    let spawned = ractor::Actor::spawn(None, shell, actor).await;
    let (address, _) = spawned.map_err(|cause| SpawnError { actor: A::NAME, cause })?;
    let (cell, mailbox) = (address.get_cell(), mailbox.clone());
    mailbox.open(address);
    Ok(Running { name: A::NAME, cell, drain: Box::new(move || mailbox.drain()) })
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
                self.guard(handling, "lost a message").await;
            }
            Envelope::Drain => {
                let draining = async {
                    tracing::debug!("the {} drains", A::NAME);
                    actor.drain().await;
                };
                self.guard(draining, "could not finish").await;
                myself.stop(None);
            }
        }
        Ok(())
    }

    /// By default an actor would stop when a child of its own does.
    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Self::Msg>,
        _: SupervisionEvent,
        _: &mut A,
    ) -> Result<(), ActorProcessingErr> {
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
