//! A write was refused, and changed the thing anyway.

use restest_case::Expectation;
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::{Change, alike, changes};

static KIND: FaultKind = FaultKind {
    check: "refusedWriteApplied",
    code: 114,
    id: "HTTP_SIDE_EFFECTS_FAILED_MODIFICATION",
    descriptive_name: "HTTP Violation: A Failed PUT or PATCH Must Not Change The Resource",
    test_case_label: "sideEffectsFailedModification",
    title: "Refused write was applied",
    advice: "Validate the whole request before changing anything, or roll back.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let [.., before, write] = evidence.steps_before(Expectation::SameAfterRefusal)? else { return None };
    let (after, status) = (evidence.interaction, write.status().filter(|status| (400..500).contains(status))?);
    let mut changed = changes(write, before, after);
    changed.retain(|change| alike(change.written, change.after) && !change.after.is_null());
    let writer = &evidence.run.api.operation(write.case.operation).name;
    (!changed.is_empty() && !evidence.writes.touched(after, after)).then(|| {
        Fault::warning(&KIND, format!("changed by a refused {writer}"), move || {
            WriteUp::new(format!("{writer} answered {status}, and the thing holds what it sent"))
                .with(changed.iter().map(Change::describe))
                .with_steps(after)
        })
    })
}
