//! A bounded mailbox in front of a ractor actor, whose own is unbounded. The actor is rung once for all that waits.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ractor::ActorRef;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A message takes one more place for each of these that it holds, which bounds a mailbox in bytes too.
const BYTES_PER_PLACE: usize = 16 * 1024;

pub(crate) enum Envelope<M> {
    Message(M, Option<OwnedSemaphorePermit>),
    Drain,
}

/// Tells an actor that its mailbox is no longer empty.
pub(crate) struct Bell;

/// The address of an actor. It exists before the actor does, so that a ring can be wired.
pub struct Mailbox<M>(Arc<Shared<M>>);

struct Shared<M> {
    /// None before the actor's start and after its end.
    tray: Mutex<Option<Tray<M>>>,
    places: Arc<Semaphore>,
    capacity: u32,
}

struct Tray<M> {
    actor: ActorRef<Bell>,
    waiting: Vec<Envelope<M>>,
}

impl<M> Shared<M> {
    fn tray(&self) -> MutexGuard<'_, Option<Tray<M>>> {
        self.tray.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<M> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<M: Send + 'static> Mailbox<M> {
    pub fn new(capacity: usize) -> Self {
        let capacity = u32::try_from(capacity).unwrap_or(u32::MAX).clamp(1, 1 << 28);
        Self(Arc::new(Shared { tray: Mutex::new(None), places: Arc::new(Semaphore::new(capacity as usize)), capacity }))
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

    /// Never waits. Only for messages whose number the credits bound, and for rare notes.
    pub fn post(&self, message: M) {
        self.deliver(Envelope::Message(message, None));
    }

    /// Follows the last message: the actor finishes what it holds, passes the drain on, and ends.
    pub fn drain(&self) {
        self.deliver(Envelope::Drain);
    }

    pub(crate) fn open(&self, actor: ActorRef<Bell>) -> Inbox<M> {
        *self.0.tray() = Some(Tray { actor, waiting: Vec::new() });
        Inbox { shared: Arc::clone(&self.0), taken: Vec::new() }
    }

    /// An actor that has ended needs no more messages; one that died is noticed by whoever spawned it.
    fn deliver(&self, envelope: Envelope<M>) {
        if let Some(Tray { actor, waiting }) = &mut *self.0.tray() {
            if waiting.is_empty() {
                let _ = actor.send_message(Bell);
            }
            waiting.push(envelope);
        }
    }
}

/// The actor's side of a mailbox. Dropping it drops what waits, which frees the places and sends the credits home.
pub(crate) struct Inbox<M> {
    shared: Arc<Shared<M>>,
    taken: Vec<Envelope<M>>,
}

impl<M> Inbox<M> {
    /// All that waits, oldest first.
    pub(crate) fn take(&mut self) -> impl Iterator<Item = Envelope<M>> {
        if let Some(tray) = &mut *self.shared.tray() {
            std::mem::swap(&mut tray.waiting, &mut self.taken);
        }
        self.taken.drain(..)
    }
}

impl<M> Drop for Inbox<M> {
    fn drop(&mut self) {
        // A dropped message may post to this very mailbox, so the lock goes first.
        let tray = self.shared.tray().take();
        drop(tray);
    }
}
