//! A merge patch changed what it did not mention.

use restest_case::Expectation;
use restest_messages::FaultKind;
use serde_json::Value;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::{Change, alike, changes, is_done};

static KIND: FaultKind = FaultKind {
    check: "patchChangesMore",
    code: 119,
    id: "HTTP_INVALID_MERGE_PATCH",
    descriptive_name: "HTTP Violation: Invalid JSON Merge Patch",
    test_case_label: "invalidMergePatch",
    title: "Patch changes more than it names",
    advice: "Leave alone the fields that a patch does not mention.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let [creation, .., before, patch] = evidence.steps_before(Expectation::RestKeptByPatch)? else { return None };
    let (after, patched) = (evidence.interaction, patch.case.body.as_ref()?.value.as_object()?);
    let mut changed = changes(creation, before, after);
    changed.retain(|change| {
        let mentioned = change.pointer.split('/').nth(1).is_some_and(|name| patched.contains_key(name));
        !mentioned && alike(change.written, change.before) && !is_blank(change.before) && is_blank(change.after)
    });
    let patcher = &evidence.run.api.operation(patch.case.operation).name;
    let is_undisturbed = || !evidence.writes.touched(after, after) && !evidence.writes.swept_away(after, creation);
    (is_done(patch) && !changed.is_empty() && is_undisturbed()).then(|| {
        Fault::warning(&KIND, format!("changed by {patcher} unasked"), move || {
            WriteUp::new(format!("{patcher} cleared what it did not mention"))
                .with(changed.iter().map(Change::describe))
                .with_steps(after)
        })
    })
}

/// A field that takes another value may be worked out from the patched one, as a slug is from a title.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(set) => !set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}
