//! A thing that was just created cannot be read.

use restest_case::{Expectation, Interaction};
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::is_done;

static KIND: FaultKind = FaultKind {
    check: "createdNotFound",
    code: 122,
    id: "HTTP_CREATED_RESOURCE_NOT_FOUND",
    descriptive_name: "HTTP Violation: Resource Not Found Right After Successful Creation",
    test_case_label: "createdResourceNotFound",
    title: "Created thing not found",
    advice: "Make the thing readable before answering, or answer 202 while it is still being made.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let (creation, read) = (evidence.steps_before(Expectation::Exists)?.first()?, evidence.interaction);
    is_missing(evidence, creation).then(|| {
        Fault::warning(&KIND, "404 after its creation", move || {
            WriteUp::new("A thing that had just been created was not found").with_steps(read)
        })
    })
}

/// Whether this read misses what `creation` finished making, and nothing else of the run can have removed.
pub(super) fn is_missing(evidence: &Evidence, creation: &Interaction) -> bool {
    let read = evidence.interaction;
    read.status() == Some(404)
        && is_done(creation)
        && !evidence.writes.touched(read, read)
        && !evidence.writes.swept_away(read, creation)
}
