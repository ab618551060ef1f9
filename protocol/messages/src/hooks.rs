//! What the sender asks the user's hooks. They see requests and replies with their keys.

use restest_actor::Mailbox;
use restest_case::{HttpRequest, Reply, UserCheck};
use restest_openapi::{OperationId, OperationSet};
use tokio::sync::oneshot;

#[derive(Clone)]
pub struct HookAddress {
    pub mailbox: Mailbox<ToHooks>,
    /// The operations that have such a hook. Nothing is asked about the others.
    pub before: OperationSet,
    pub check: OperationSet,
}

/// Where a hook fails, the failure is on the run's record, and `answer` may be dropped.
pub enum ToHooks {
    Before { operation: OperationId, request: HttpRequest, answer: oneshot::Sender<Prepared> },
    Check { operation: OperationId, request: HttpRequest, reply: Box<Reply>, answer: oneshot::Sender<Vec<UserCheck>> },
}

pub enum Prepared {
    /// It still has its method, and its address up to the query.
    Request(HttpRequest),
    Skipped,
}
