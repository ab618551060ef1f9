//! A session whose cases also go to a second server.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use restest_case::{HttpRequest, Interaction, TestCase};
use restest_run::Run;

use super::{NotSent, Session};

/// An exchange that has not begun.
pub type Sending<'a> = BoxFuture<'a, Result<Interaction, NotSent>>;

/// The old side of a comparison. It has a session, and keys, of its own.
pub trait Mirror: Send + Sync {
    /// Sends `case` there while `new` goes on, and gives the new side's exchange with its twin.
    fn beside<'a>(&'a self, run: &'a Run, case: Arc<TestCase>, new: Sending<'a>) -> Sending<'a>;
}

impl Session {
    pub fn mirror_to(&mut self, mirror: Box<dyn Mirror>) {
        self.mirror = Some(mirror);
    }

    /// The request is closed if `cancelled` ends first.
    pub(crate) async fn exchange(
        &self,
        run: &Run,
        case: Arc<TestCase>,
        request: HttpRequest,
        cancelled: impl Future<Output = ()> + Send,
    ) -> Result<Interaction, NotSent> {
        match &self.mirror {
            None => self.exchange_here(run, case, request, cancelled).await,
            Some(mirror) => {
                mirror.beside(run, Arc::clone(&case), Box::pin(self.exchange_here(run, case, request, cancelled))).await
            }
        }
    }
}
