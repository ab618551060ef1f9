//! The API closed the connection without a reply.

use restest_case::{Ending, FailureKind};
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp, shortened};

static KIND: FaultKind = FaultKind {
    check: "connectionDropped",
    code: 923,
    id: "RESTEST_CONNECTION_DROPPED",
    descriptive_name: "Connection Closed Without A Reply",
    test_case_label: "connectionDropped",
    title: "Connection dropped",
    advice: "Look for a crash of the request's handler in the server's log.",
};

pub(super) static CHECK: Check = Check {
    kinds: std::slice::from_ref(&KIND),
    proof: Proof::RepeatOnNewConnection,
    run: |evidence| fault(evidence).into(),
};

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let Ending::Failed(failure) = &evidence.interaction.ending else { return None };
    (failure.kind == FailureKind::Dropped && !may_have_outrun_a_refusal(evidence)).then(|| {
        Fault::warning(&KIND, "dropped", move || {
            WriteUp::new("The connection was closed without a reply, twice").with([shortened(&failure.reason)])
        })
    })
}

/// A server may refuse a large request unread and hang up, and the reset then overtakes its 413 or 431.
fn may_have_outrun_a_refusal(evidence: &Evidence) -> bool {
    const LARGE_HEAD: usize = 4096;
    const LARGE_BODY: usize = 64 * 1024;
    let request = &evidence.interaction.request;
    let head = request.url.len() + request.headers.values().map(|value| value.len()).sum::<usize>();
    head > LARGE_HEAD || request.body.as_ref().is_some_and(|body| body.len() > LARGE_BODY)
}
