//! What a job can do, and how it hands its wishes to the agenda. It needs no runtime: the agenda polls it.

use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use futures_util::future::BoxFuture;
use restest_case::{CaseId, TestCase};
use restest_messages::Lesson;
use restest_run::{Pcg, Run};

use crate::claims::JobId;
use crate::compose::Draft;
use crate::knowledge::Knowledge;
use crate::trace::{Courier, Unsent};

/// Of [`Context::queue`].
pub(crate) const RANKS: usize = 8;

/// A job is dropped where it stands when a request of its own is lost, and at the drain.
pub(crate) trait Job: Send + 'static {
    const CLASS: Class;

    fn run(self, context: Context) -> impl Future<Output = ()> + Send;
}

/// Decides a job's share of the turns, and whether other requests keep away from its things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Prerequisites,
    Sequence,
    /// The repeat of a sequence that is to prove a suspicion. Other jobs make way for it.
    Confirmation,
    FollowUp,
    /// Of a comparison. A gate is short, so it goes before all else.
    Inquiry,
}

/// State that the generator and its jobs use in turn. They run on one task, so nobody ever waits for the lock.
#[derive(Default)]
pub(crate) struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(value)))
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

pub(super) enum Wish {
    /// At the same moment, and with `alone` beside no other request.
    Send {
        drafts: Vec<Draft>,
        alone: bool,
    },
    Wait(Duration),
    Queue(usize),
    Start(Class, Box<dyn FnOnce(Context) -> BoxFuture<'static, ()> + Send>),
}

pub(super) struct Port {
    pub wish: Option<Wish>,
    pub answer: Option<Result<Vec<Lesson>, Unsent>>,
    /// Its requests so far. The memory holds what they made.
    pub cases: Vec<CaseId>,
    pub rng: Pcg,
}

#[derive(Clone)]
pub(crate) struct Context {
    pub run: Arc<Run>,
    pub(super) id: JobId,
    pub(super) knowledge: Shared<Knowledge>,
    pub(super) port: Shared<Port>,
}

impl Context {
    pub fn with<R>(&self, work: impl FnOnce(&mut Knowledge, &mut Pcg) -> R) -> R {
        self.knowledge.with(|knowledge| self.port.with(|port| work(knowledge, &mut port.rng)))
    }

    /// A stream of its own, for work that goes on across requests.
    pub fn rng(&self) -> Pcg {
        self.port.with(|port| rand::SeedableRng::from_rng(&mut port.rng))
    }

    pub async fn send_drafts(&self, drafts: Vec<Draft>, alone: bool) -> Result<Vec<Lesson>, Unsent> {
        self.wish(Wish::Send { drafts, alone }).await
    }

    /// Starts another job beside this one.
    pub async fn start<J: Job>(&self, job: J) {
        let _ = self.wish(Wish::Start(J::CLASS, Box::new(|context| Box::pin(job.run(context))))).await;
    }

    /// Lets go of its things, and waits behind the jobs of lower ranks.
    pub async fn queue(&self, rank: usize) {
        self.release(false);
        let _ = self.wish(Wish::Queue(rank.min(RANKS - 1))).await;
    }

    /// Ends its hold on what it made. With `share`, other requests may use that from now on.
    pub fn release(&self, share: bool) {
        let cases = self.port.with(|port| std::mem::take(&mut port.cases));
        self.knowledge.with(|knowledge| {
            cases.into_iter().for_each(|case| knowledge.memory.release(case, share));
            knowledge.claims.release(self.id);
        });
    }

    async fn wish(&self, wish: Wish) -> Result<Vec<Lesson>, Unsent> {
        self.port.with(|port| (port.wish, port.answer) = (Some(wish), None));
        std::future::poll_fn(|_| self.port.with(|port| port.answer.take()).map_or(Poll::Pending, Poll::Ready)).await
    }
}

impl Courier for Context {
    async fn send(&self, cases: Vec<TestCase>, alone: bool) -> Result<Vec<Lesson>, Unsent> {
        self.send_drafts(cases.into_iter().map(Draft::from).collect(), alone).await
    }

    async fn wait(&self, pause: Duration) {
        let _ = self.wish(Wish::Wait(pause)).await;
    }
}
