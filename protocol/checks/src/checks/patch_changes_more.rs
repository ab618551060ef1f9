//! A merge patch changed what it did not mention.

use http::Method;

use crate::prelude::*;
use crate::readings::is_blank;
use crate::things::{alike, changes, write_up};

static KIND: FaultKind = FaultKind {
    check: "patchChangesMore",
    code: 119,
    id: "HTTP_INVALID_MERGE_PATCH",
    descriptive_name: "HTTP Violation: Invalid JSON Merge Patch",
    test_case_label: "invalidMergePatch",
    title: "Patch changes more than it names",
    harm: Harm::WrongData,
    advice: "Leave alone the fields that a patch does not mention.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "restKeptByPatch", scripts, verdict);

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(read)) = (relatives.first, relatives.read()) else { return Vec::new() };
    let script = |patch| {
        Script::new(move |mut sequence| async move {
            sequence.create(create).await?;
            let patch = sequence.bodies().least_patch(sequence.aim(patch)?)?;
            let before = sequence.call(read, "read it").await.filter(|it| it.succeeded())?;
            sequence.send(step(patch, "patch one field")).await.filter(|it| it.is_done())?;
            sequence.send(again(&before, "read it again").judged()).await.map(drop)
        })
    };
    relatives.own(&[Method::PATCH]).into_iter().map(script).collect()
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([creation, .., before, patch], after) = (subject.earlier(), subject.interaction) else { return None };
    let (patched, patcher) = (patch.case.body.as_ref()?.value.as_object()?, subject.name_of(patch));
    let mut changed = changes(creation, before, after).filter(|_| patch.is_done())?;
    // A field that takes another value may be worked out from the patched one, as a slug is from a title.
    changed.retain(|change| {
        let mentioned = change.pointer.split('/').nth(1).is_some_and(|name| patched.contains_key(name));
        !mentioned && alike(change.written, change.before) && !is_blank(change.before) && is_blank(change.after)
    });
    Verdict::passed_unless(!changed.is_empty(), || {
        Fault::warning(&KIND, format!("changed by {patcher} unasked"), move || {
            write_up(format!("{patcher} cleared what it did not mention"), &changed, after)
        })
    })
}
