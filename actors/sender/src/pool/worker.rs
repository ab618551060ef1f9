//! A worker of the pool: it sends one request at a time, and hands the exchange to the judge.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use futures_util::FutureExt;
use restest_actor::{Actor, Mailbox, panic_text};
use restest_case::{Ending, Failure, FailureKind, Interaction};
use restest_messages::{Exchange, Request, ToGenerator, ToReporter, ToScheduler, ToSender};
use restest_run::Run;
use tokio::sync::oneshot;

use crate::session::Session;

/// Those that the sender sends to.
pub struct Neighbours {
    pub judge: Mailbox<Exchange>,
    pub generator: Mailbox<ToGenerator>,
    pub scheduler: Mailbox<ToScheduler>,
    pub reporter: Mailbox<ToReporter>,
}

/// What the pool and its workers share.
pub(super) struct Shared {
    pub run: Arc<Run>,
    pub session: Session,
    pub pool: Mailbox<ToSender>,
    pub neighbours: Neighbours,
    pub exchanges: AtomicU64,
}

pub(super) struct Task {
    pub request: Request,
    /// The request is closed when the other end is dropped.
    pub cancelled: oneshot::Receiver<()>,
}

pub(super) struct Worker {
    pub index: usize,
    pub shared: Arc<Shared>,
    /// Whether its request is at fault if it times out. The pool keeps this up to date.
    pub is_to_blame: Arc<AtomicBool>,
}

impl Actor for Worker {
    type Message = Task;

    const NAME: &'static str = "sender's worker";

    /// It catches a panic itself: the pool must still hear of the end, and the panic's text may hold a key.
    async fn handle(&mut self, task: Task) {
        let Shared { run, session, pool, .. } = &*self.shared;
        let exchange = AssertUnwindSafe(self.send(task)).catch_unwind().await.unwrap_or_else(|panic| {
            run.failures.record("the sender lost a request", session.mask(&panic_text(&*panic)));
            None
        });
        pool.post(ToSender::Finished { worker: self.index, exchange });
    }

    async fn drain(&mut self) {}
}

impl Worker {
    async fn send(&self, Task { request, cancelled }: Task) -> Option<Arc<Interaction>> {
        let Shared { run, session, neighbours, exchanges, .. } = &*self.shared;
        let Request { case, http, credit, .. } = request;
        match session.exchange(run, Arc::clone(&case), http, cancelled.map(drop)).await {
            Ok(mut interaction) => {
                if let Ending::Failed(Failure { kind: kind @ FailureKind::ReplyTimedOut, reason }) =
                    &mut interaction.ending
                    && !self.is_to_blame.load(Ordering::Relaxed)
                {
                    *kind = FailureKind::TimedOutAmongOthers;
                    reason.push_str(", while other requests of the run were open");
                }
                let interaction = Arc::new(interaction);
                exchanges.fetch_add(1, Ordering::Relaxed);
                neighbours.judge.send(Exchange { interaction: Arc::clone(&interaction), credit }).await;
                Some(interaction)
            }
            Err(reason) => {
                let operation = &run.api.operation(case.operation).name;
                tracing::debug!(turn = case.id.0, ?operation, "not sent: {reason}");
                neighbours.generator.post(ToGenerator::NotSent(case, credit));
                None
            }
        }
    }
}
