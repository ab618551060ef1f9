//! The address of a ractor actor. ractor's mailboxes are unbounded, so each message carries a permit for its place.

use std::sync::{Arc, OnceLock};

use ractor::ActorRef;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A message takes one more place for each of these that it holds, which bounds a mailbox in bytes too.
const BYTES_PER_PLACE: usize = 16 * 1024;

/// An actor's ractor message. The place is free again once it has been handled or dropped.
pub(crate) enum Envelope<M> {
    Message(M, Option<OwnedSemaphorePermit>),
    Drain,
}

/// It exists before the actor does, so that a ring can be wired.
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
    pub fn send(&self, message: M) -> impl Future<Output = ()> {
        self.send_holding(message, 0)
    }

    /// Waits for room for a message that keeps `bytes` of memory alive.
    pub async fn send_holding(&self, message: M, bytes: usize) {
        let places = u32::try_from(1 + bytes / BYTES_PER_PLACE).unwrap_or(u32::MAX).min(self.0.capacity);
        let permit = Arc::clone(&self.0.places).acquire_many_owned(places).await.ok();
        self.deliver(Envelope::Message(message, permit));
    }

    /// Never waits. Only for rare notes, and for messages that carry or answer a credit, which is then their permit.
    pub fn post(&self, message: M) {
        self.deliver(Envelope::Message(message, None));
    }

    /// Follows the last message: the actor finishes what it holds, and ends.
    pub fn drain(&self) {
        self.deliver(Envelope::Drain);
    }

    pub(crate) fn open(&self, actor: ActorRef<Envelope<M>>) {
        self.0.actor.get_or_init(|| actor);
    }

    pub(crate) fn actor(&self) -> Option<&ActorRef<Envelope<M>>> {
        self.0.actor.get()
    }

    /// An actor that has ended needs no more messages; one that died is noticed by its supervisor.
    fn deliver(&self, envelope: Envelope<M>) {
        if let Some(actor) = self.actor() {
            let _ = actor.send_message(envelope);
        }
    }
}
