//! Sending the same PUT again changed the thing again.

use restest_case::Expectation;
use restest_messages::FaultKind;
use serde_json::Value;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};
use crate::things::{Change, changes, is_done};

static KIND: FaultKind = FaultKind {
    check: "putNotIdempotent",
    code: 118,
    id: "HTTP_NON_IDEMPOTENT_PUT",
    descriptive_name: "HTTP Violation: PUT Implementation Must be Idempotent",
    test_case_label: "nonIdempotentPut",
    title: "PUT is not idempotent",
    advice: "Let PUT replace the state, and use POST or PATCH to add to it.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let [.., first_put, before, second_put] = evidence.steps_before(Expectation::SameAfterSecondPut)? else {
        return None;
    };
    let after = evidence.interaction;
    if !is_done(first_put) || !is_done(second_put) || first_put.request.body != second_put.request.body {
        return None;
    }
    let changed: Vec<_> = changes(second_put, before, after).into_iter().filter(has_accumulated).collect();
    let put = &evidence.run.api.operation(second_put.case.operation).name;
    (!changed.is_empty() && !evidence.writes.touched(after, after)).then(|| {
        Fault::warning(&KIND, format!("changed by a second {put}"), move || {
            WriteUp::new(format!("Sending the same {put} again changed the thing again"))
                .with(changed.iter().map(Change::describe))
                .with_steps(after)
        })
    })
}

/// Text that is merely different may be salted or generated, and a replaced child may get a new id.
fn has_accumulated(change: &Change) -> bool {
    match (change.before, change.after) {
        (Value::String(before), Value::String(after)) => !before.is_empty() && after.contains(before.as_str()),
        (Value::Array(before), Value::Array(after)) => before.len() != after.len(),
        (Value::Number(_), Value::Number(_)) => !change.pointer.to_ascii_lowercase().ends_with("id"),
        (Value::Bool(_), Value::Bool(_)) => true,
        _ => false,
    }
}
