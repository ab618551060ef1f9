//! A write was refused, and changed the thing anyway.

use crate::prelude::*;
use crate::things::{alike, changes, write_up};

static KIND: FaultKind = FaultKind {
    check: "refusedWriteApplied",
    code: 114,
    id: "HTTP_SIDE_EFFECTS_FAILED_MODIFICATION",
    descriptive_name: "HTTP Violation: A Failed PUT or PATCH Must Not Change The Resource",
    test_case_label: "sideEffectsFailedModification",
    title: "Refused write was applied",
    harm: Harm::WrongData,
    advice: "Validate the whole request before changing anything, or roll back.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "sameAfterRefusal", scripts, verdict);

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(read)) = (relatives.first, relatives.read()) else { return Vec::new() };
    let script = |update| {
        Script::new(move |mut sequence| async move {
            sequence.create(create).await?;
            let write = sequence.bodies().spoiled(sequence.aim(update)?)?;
            let before = sequence.call(read, "read it").await.filter(|it| it.succeeded())?;
            sequence.send(step(write, "write one new and one forbidden value")).await.filter(|it| it.is_refused())?;
            sequence.send(again(&before, "read it again").judged()).await.map(drop)
        })
    };
    relatives.updates().into_iter().filter(|_| relatives.run.settings.mutation.violations).map(script).collect()
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([.., before, write], after) = (subject.earlier(), subject.interaction) else { return None };
    let (status, writer) = (write.status().filter(|status| (400..500).contains(status))?, subject.name_of(write));
    let mut changed = changes(write, before, after)?;
    changed.retain(|change| alike(change.written, change.after) && !change.after.is_null());
    Verdict::passed_unless(!changed.is_empty(), || {
        Fault::warning(&KIND, format!("changed by a refused {writer}"), move || {
            write_up(format!("{writer} answered {status}, and the thing holds what it sent"), &changed, after)
        })
    })
}
