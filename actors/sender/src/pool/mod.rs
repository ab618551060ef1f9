//! The sender actor. Its mailbox feeds one task, which drives every request on the wire.

mod convoy;
mod dispatch;
mod driver;
mod limit;
mod load;
mod rate;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use restest_actor::{Actor, Mailbox, Running, SpawnError, spawn};
use restest_messages::{Exchange, Request, ToGenerator, ToReporter, ToScheduler};
use restest_run::Run;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::task::coop::unconstrained;

use self::driver::{Driver, Neighbours};
pub(crate) use self::rate::Rate;
use crate::Session;

pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<Request>,
    judge: Mailbox<Exchange>,
    generator: Mailbox<ToGenerator>,
    scheduler: Mailbox<ToScheduler>,
    reporter: Mailbox<ToReporter>,
    session: Session,
) -> Result<Running, SpawnError> {
    // The credits bound what it holds.
    let (requests, inbox) = mpsc::unbounded_channel();
    let neighbours = Neighbours { judge: judge.clone(), generator, scheduler, reporter };
    let driven = Arc::clone(&run);
    // Requests that leave together wake the server once, so it does not give way between them. The credits bound
    // that work too.
    let driver =
        tokio::spawn(unconstrained(async move { Driver::new(&driven, &session, neighbours).drive(inbox).await }));
    spawn(Sender { run: Arc::clone(&run), requests: Some(requests), driver, judge }, own, &run.failures).await
}

struct Sender {
    run: Arc<Run>,
    requests: Option<mpsc::UnboundedSender<Request>>,
    driver: JoinHandle<()>,
    judge: Mailbox<Exchange>,
}

impl Actor for Sender {
    type Message = Request;

    const NAME: &'static str = "sender";

    async fn handle(&mut self, request: Request) {
        if self.requests.as_ref().is_none_or(|requests| requests.send(request).is_err()) {
            self.run.failures.record("the sender lost a message", "its pool had ended");
        }
    }

    async fn drain(&mut self) {
        self.requests = None;
        if let Err(error) = (&mut self.driver).await {
            self.run.failures.record("the sender could not finish", error.to_string());
        }
        self.judge.drain();
    }
}
