//! A user changed or deleted another's thing that they may not even read.

use http::Method;
use restest_case::Identity;

use crate::prelude::*;
use crate::things::{alike, changes, write_up};

static KIND: FaultKind = FaultKind {
    check: "otherUsersThing",
    code: 306,
    id: "SECURITY_INCONSISTENT_WRITE_AUTHORIZATION",
    descriptive_name: "Allowed To Modify Resource That Likely Should Had Been Protected",
    test_case_label: "missedAuthorizationCheck",
    title: "Another user's thing changed",
    harm: Harm::OtherUsersData,
    advice: "Check who owns the thing on writes, as is done on reads.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "safeFromOtherUser", scripts, verdict);

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(read)) = (relatives.first, relatives.read()) else { return Vec::new() };
    let script = |write| {
        Script::new(move |mut sequence| async move {
            sequence.create(create).await?;
            let write = sequence.aim(write)?;
            let write = if write.body.is_some() { sequence.bodies().changed(write)? } else { write };
            let before = sequence.call(read, "read it").await.filter(|it| it.succeeded())?;
            sequence
                .send(again(&before, "read it as another user").by(Identity::SECOND_USER))
                .await
                .filter(|it| it.is_refused())?;
            sequence
                .send(step(write, "change it as that user").by(Identity::SECOND_USER))
                .await
                .filter(|it| it.succeeded())?;
            sequence.send(again(&before, "read it again as its owner").judged()).await.map(drop)
        })
    };
    let writes = relatives.updates().into_iter().chain(relatives.delete());
    writes.filter(|_| relatives.run.roster.users.len() > 1).map(script).collect()
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([creation, .., before, refused_read, write], after) = (subject.earlier(), subject.interaction) else {
        return None;
    };
    let by_another = write.case.identity != creation.case.identity && write.case.identity == refused_read.case.identity;
    if !by_another || !before.succeeded() || !matches!(refused_read.status(), Some(401 | 403 | 404)) {
        return None;
    }
    // Where each user has things of their own under the same names, the write succeeds and the owner sees nothing.
    let mut changed = changes(write, before, after).filter(|_| write.succeeded()).unwrap_or_default();
    changed.retain(|change| alike(change.written, change.after));
    let is_deleted = write.request.method == Method::DELETE && write.succeeded() && after.is_missing();
    if changed.is_empty() && !is_deleted {
        return after.succeeded().then_some(Verdict::Passed);
    }
    let (writer, verb) = (subject.name_of(write), if is_deleted { "deleted" } else { "changed" });
    Fault::error(&KIND, format!("{verb} by another user's {writer}"), move || {
        write_up(format!("A user who may not read another's thing {verb} it with {writer}"), &changed, after)
            .fixed_when([Assertion::ACCEPTED])
    })
    .of_access(subject.run)
    .into()
}
