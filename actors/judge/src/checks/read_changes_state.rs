//! Reading a thing changed it.

use restest_case::Expectation;
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::{Change, alike, changes, is_done};

static KIND: FaultKind = FaultKind {
    check: "readChangesState",
    code: 925,
    id: "RESTEST_READ_CHANGES_STATE",
    descriptive_name: "Reading A Resource Changes It",
    test_case_label: "readChangesState",
    title: "A read changes state",
    advice: "Make GET safe: caches, crawlers and retries all repeat it.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let [creation, before, ..] = evidence.steps_before(Expectation::SameAfterReads)? else { return None };
    let after = evidence.interaction;
    let mut changed = changes(creation, before, after);
    // Only what the client set counts, and no number: any of them may count reads on purpose.
    changed.retain(|change| alike(change.written, change.before) && !change.before.is_number());
    (is_done(creation)
        && !changed.is_empty()
        && !evidence.writes.touched(after, after)
        && !evidence.writes.swept_away(after, creation))
    .then(|| {
        Fault::warning(&KIND, "changed by reads", move || {
            WriteUp::new("A thing changed although it was only read")
                .with(changed.iter().map(Change::describe))
                .with_steps(after)
        })
    })
}
