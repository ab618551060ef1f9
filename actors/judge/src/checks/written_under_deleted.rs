//! A write below a deleted thing succeeded.

use http::Method;
use restest_case::{Expectation, Interaction};
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::is_done;

static KIND: FaultKind = FaultKind {
    check: "writtenUnderDeleted",
    code: 924,
    id: "RESTEST_WRITE_UNDER_DELETED",
    descriptive_name: "Write Accepted Below A Deleted Resource",
    test_case_label: "writtenUnderDeleted",
    title: "Write below a deleted thing",
    advice: "Check that the parent exists before writing below it.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let (earlier, write) = (evidence.steps_before(Expectation::RefusedUnderDeleted)?, evidence.interaction);
    let mut since_deletion = earlier.iter().skip_while(|step| step.request.method != Method::DELETE);
    let deletion = since_deletion.next()?;
    // A thing that can still be read was deleted softly or not at all, and writing below it proves nothing more.
    let is_gone = since_deletion.all(|read| matches!(read.status(), Some(404 | 410)));
    (has_stored(write) && is_done(deletion) && is_gone && !evidence.writes.touched(write, deletion)).then(|| {
        Fault::warning(&KIND, "accepted below a deleted thing", move || {
            WriteUp::new("A write below a thing that had been deleted succeeded").with_steps(write)
        })
    })
}

/// A POST may be a query or a dry run, which needs no parent. One that stored something says 201, or gives its id.
fn has_stored(write: &Interaction) -> bool {
    let names_something = || write.json().is_some_and(|reply| reply.get("id").is_some());
    is_done(write) && (write.request.method != Method::POST || write.status() == Some(201) || names_something())
}
