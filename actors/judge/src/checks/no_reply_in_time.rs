//! The API took the request and did not answer.

use restest_case::{Ending, FailureKind};
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};

static KIND: FaultKind = FaultKind {
    check: "noReplyInTime",
    code: 312,
    id: "SECURITY_CALL_TIMEOUT",
    descriptive_name: "Call Timeout",
    test_case_label: "callTimeout",
    title: "No reply in time",
    advice: "Bound the work that one request can cause. If the operation is slow by design, raise engine.readTimeout.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::OneSighting, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let interaction = evidence.interaction;
    let Ending::Failed(failure) = &interaction.ending else { return None };
    (failure.kind == FailureKind::ReplyTimedOut).then(|| {
        Fault::error(&KIND, "no reply", move || {
            WriteUp::new(format!("No reply came in {:.1} s", interaction.elapsed.as_secs_f64()))
        })
    })
}
