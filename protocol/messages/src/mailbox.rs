//! A bounded mailbox in front of a ractor actor, whose own is unbounded.

use std::sync::{Arc, OnceLock};

use ractor::ActorRef;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A message takes one more place for each of these that it holds, which bounds a mailbox in bytes too.
const BYTES_PER_PLACE: usize = 16 * 1024;

pub(crate) enum Envelope<M> {
    Message(M, Option<OwnedSemaphorePermit>),
    Drain,
}

/// The address of an actor. It exists before the actor does, so that a ring can be wired.
pub struct Mailbox<M>(Arc<Shared<M>>);

struct Shared<M> {
    actor: OnceLock<ActorRef<Envelope<M>>>,
    places: Arc<Semaphore>,
    capacity: u32,
}

impl<M> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<M: Send + 'static> Mailbox<M> {
    pub fn new(capacity: usize) -> Self {
        let capacity = u32::try_from(capacity).unwrap_or(u32::MAX).clamp(1, 1 << 28);
        Self(Arc::new(Shared { actor: OnceLock::new(), places: Arc::new(Semaphore::new(capacity as usize)), capacity }))
    }

    /// Waits for room. Waiting sends must not form a cycle; a back edge uses [`Self::post`].
    pub async fn send(&self, message: M) {
        self.send_holding(message, 0).await;
    }

    /// Waits for room for a message that keeps `bytes` of memory alive.
    pub async fn send_holding(&self, message: M, bytes: usize) {
        let places = u32::try_from(1 + bytes / BYTES_PER_PLACE).unwrap_or(u32::MAX).min(self.0.capacity);
        let permit = Arc::clone(&self.0.places).acquire_many_owned(places).await.ok();
        self.deliver(Envelope::Message(message, permit));
    }

    /// Never waits. Only for messages whose number the credits bound, and for rare notes.
    pub fn post(&self, message: M) {
        self.deliver(Envelope::Message(message, None));
    }

    /// Follows the last message: the actor finishes what it holds, passes the drain on, and ends.
    pub fn drain(&self) {
        self.deliver(Envelope::Drain);
    }

    pub(crate) fn attach(&self, actor: ActorRef<Envelope<M>>) {
        let _ = self.0.actor.set(actor);
    }

    /// An actor that has ended needs no more messages; one that died is noticed by whoever spawned it.
    fn deliver(&self, envelope: Envelope<M>) {
        if let Some(actor) = self.0.actor.get() {
            let _ = actor.send_message(envelope);
        }
    }
}
