//! The API closed the connection without a reply.

use restest_case::{Ending, FailureKind};

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "connectionDropped",
    code: 923,
    id: "RESTEST_CONNECTION_DROPPED",
    descriptive_name: "Connection Closed Without A Reply",
    test_case_label: "connectionDropped",
    title: "Connection dropped",
    harm: Harm::Crash,
    advice: "Look for a crash of the request's handler in the server's log.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::Confirmation, Retest::AnyAnswer, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let Ending::Failed(failure) = &subject.interaction.ending else { return None };
    Verdict::passed_unless(failure.kind == FailureKind::Dropped && !may_have_outrun_a_refusal(subject), || {
        Fault::error(&KIND, "dropped", move || {
            WriteUp::new("The connection was closed without a reply, twice")
                .with([shortened(&failure.reason)])
                .fixed_when([Assertion::NO_SERVER_ERROR])
        })
    })
}

/// A server may refuse a large request unread and hang up, and the reset then overtakes its 413 or 431.
fn may_have_outrun_a_refusal(subject: &Subject) -> bool {
    const LARGE_HEAD: usize = 4096;
    const LARGE_BODY: usize = 64 * 1024;
    let request = &subject.interaction.request;
    let head = request.url.len() + request.headers.values().map(|value| value.len()).sum::<usize>();
    head > LARGE_HEAD || request.body.as_ref().is_some_and(|body| body.len() > LARGE_BODY)
}
