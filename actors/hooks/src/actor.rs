//! Answers the sender's questions, one at a time. Its drain is the teardown.

use std::sync::Arc;

use restest_actor::{Actor, Running, SpawnError, spawn};
use restest_case::{HttpRequest, Reply, UserCheck};
use restest_messages::{Prepared, ToHooks};
use restest_openapi::OperationId;
use restest_run::{Phase, Run};

use crate::host::Host;
use crate::limits;
use crate::protocol::{Call, Kind, ReplyLine, RequestLine};

pub async fn start(run: Arc<Run>, host: Host) -> Result<Running, SpawnError> {
    let of_kind = |kind| run.api.operations.iter().map(|operation| host.hooks_for(kind, operation, &run)).collect();
    let (before, checks) = (of_kind(Kind::Before), of_kind(Kind::Check));
    let mailbox = host.mailbox.clone();
    spawn(Hooks { run: Arc::clone(&run), host, before, checks }, &mailbox, &run.failures).await
}

struct Hooks {
    run: Arc<Run>,
    host: Host,
    /// Both by operation, in the file's order.
    before: Vec<Vec<usize>>,
    checks: Vec<Vec<usize>>,
}

impl Actor for Hooks {
    type Message = ToHooks;

    const NAME: &'static str = "hooks";

    async fn handle(&mut self, message: ToHooks) {
        match message {
            ToHooks::Before { operation, request, answer } if self.run.phase.get() == Phase::Running => {
                if let Some(prepared) = self.prepare(operation, request).await {
                    let _ = answer.send(prepared);
                }
            }
            ToHooks::Check { operation, request, reply, answer } if !answer.is_closed() => {
                let _ = answer.send(self.check(operation, &request, &reply).await);
            }
            ToHooks::Before { .. } | ToHooks::Check { .. } => {}
        }
    }

    async fn drain(&mut self) {
        self.host.tear_down(&self.run).await;
    }
}

impl Hooks {
    async fn prepare(&mut self, id: OperationId, mut request: HttpRequest) -> Option<Prepared> {
        let (run, operation) = (&*self.run, Some(self.run.api.operation(id).name.as_str()));
        for &hook in &self.before[id.index()] {
            let call = Call { hook, operation, request: Some(&RequestLine::of(&request)), ..Call::default() };
            let answer = self.host.call(&call, run, run.settings.engine.hook_timeout).await?;
            if answer.skip {
                return Some(Prepared::Skipped);
            }
            let Some(line) = answer.request else { continue };
            let changed = line.into_request(&request).and_then(|it| limits::check(&request, &it).map(|()| it));
            request =
                changed.map_err(|why| self.host.fail(run, hook, "gave a request that was not sent", &why)).ok()?;
        }
        Some(Prepared::Request(request))
    }

    /// A check that raised has no result.
    async fn check(&mut self, id: OperationId, request: &HttpRequest, reply: &Reply) -> Vec<UserCheck> {
        let (run, operation) = (&*self.run, Some(self.run.api.operation(id).name.as_str()));
        let (request, reply) = (RequestLine::of(request), ReplyLine::of(reply));
        let mut results = Vec::new();
        for &hook in &self.checks[id.index()] {
            let call = Call { hook, operation, request: Some(&request), reply: Some(&reply), url: None };
            if let Some(answer) = self.host.call(&call, run, run.settings.engine.hook_timeout).await {
                let name = self.host.hooks[hook].name.clone();
                results.push(UserCheck { name, failure: answer.failure, place: answer.place });
            }
        }
        results
    }
}
