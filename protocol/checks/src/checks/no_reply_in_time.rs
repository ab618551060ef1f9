//! The API took the request and did not answer.

use restest_case::{Ending, FailureKind};

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "noReplyInTime",
    code: 312,
    id: "SECURITY_CALL_TIMEOUT",
    descriptive_name: "Call Timeout",
    test_case_label: "callTimeout",
    title: "No reply in time",
    harm: Harm::Crash,
    advice: "Bound the work that one request can cause. If the operation is slow by design, raise engine.readTimeout.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::AnyAnswer, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let interaction = subject.interaction;
    let Ending::Failed(failure) = &interaction.ending else { return None };
    Verdict::passed_unless(failure.kind == FailureKind::ReplyTimedOut, || {
        Fault::error(&KIND, "no reply", move || {
            WriteUp::new(format!("No reply came in {:.1} s", interaction.elapsed.as_secs_f64()))
                .fixed_when([Assertion::NO_SERVER_ERROR])
        })
    })
}
