//! A user changed or deleted another's thing that they may not even read.

use http::Method;
use restest_case::Expectation;
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::{Change, alike, changes};

static KIND: FaultKind = FaultKind {
    check: "otherUsersThing",
    code: 306,
    id: "SECURITY_INCONSISTENT_WRITE_AUTHORIZATION",
    descriptive_name: "Allowed To Modify Resource That Likely Should Had Been Protected",
    test_case_label: "missedAuthorizationCheck",
    title: "Another user's thing changed",
    advice: "Check who owns the thing on writes, as is done on reads.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let [creation, .., before, refused_read, write] = evidence.steps_before(Expectation::SafeFromOtherUser)? else {
        return None;
    };
    let after = evidence.interaction;
    let by_another = write.case.identity != creation.case.identity && write.case.identity == refused_read.case.identity;
    if !by_another
        || !before.succeeded()
        || !matches!(refused_read.status(), Some(401 | 403 | 404))
        || !write.succeeded()
    {
        return None;
    }
    // Where each user has things of their own under the same names, the write succeeds and the owner sees nothing.
    let mut changed = changes(write, before, after);
    changed.retain(|change| alike(change.written, change.after));
    let is_deleted = write.request.method == Method::DELETE
        && matches!(after.status(), Some(404 | 410))
        && !evidence.writes.swept_away(after, creation);
    if (changed.is_empty() && !is_deleted) || evidence.writes.touched(after, after) {
        return None;
    }
    let writer = &evidence.run.api.operation(write.case.operation).name;
    let verb = if is_deleted { "deleted" } else { "changed" };
    Some(Fault::of_access(evidence.run, &KIND, format!("{verb} by another user's {writer}"), move || {
        WriteUp::new(format!("A user who may not read another's thing {verb} it with {writer}"))
            .with(changed.iter().map(Change::describe))
            .with_steps(after)
    }))
}
