//! Sending the same PUT again changed the thing again.

use http::Method;
use serde_json::Value;

use crate::prelude::*;
use crate::things::{Change, changes, write_up};

static KIND: FaultKind = FaultKind {
    check: "putNotIdempotent",
    code: 118,
    id: "HTTP_NON_IDEMPOTENT_PUT",
    descriptive_name: "HTTP Violation: PUT Implementation Must be Idempotent",
    test_case_label: "nonIdempotentPut",
    title: "PUT is not idempotent",
    harm: Harm::WrongData,
    advice: "Let PUT replace the state, and use POST or PATCH to add to it.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "sameAfterSecondPut", scripts, verdict);

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, read) = (relatives.first, relatives.read());
    let script = |put| {
        Script::new(move |mut sequence| async move {
            sequence.create(create).await?;
            let put = step(sequence.bodies().filled(sequence.aim(put)?), "put it");
            let put = sequence.send(put).await.filter(|it| it.is_done())?;
            let Some(read) = read else { return sequence.send(again(&put, "put the same again")).await.map(drop) };
            let before =
                sequence.send(step(sequence.aim(read)?, "read it").patient()).await.filter(|it| it.succeeded())?;
            sequence.send(again(&put, "put the same again")).await.filter(|it| it.is_done())?;
            sequence.send(again(&before, "read it again").judged()).await.map(drop)
        })
    };
    relatives.own(&[Method::PUT]).into_iter().map(|put| script(put).shaped("putTwice")).collect()
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([.., first_put, before, second_put], after) = (subject.earlier(), subject.interaction) else { return None };
    if !first_put.is_done() || !second_put.is_done() || first_put.request.body != second_put.request.body {
        return None;
    }
    let changed: Vec<_> = changes(second_put, before, after)?.into_iter().filter(has_accumulated).collect();
    let put = subject.name_of(second_put);
    Verdict::passed_unless(!changed.is_empty(), || {
        Fault::warning(&KIND, format!("changed by a second {put}"), move || {
            write_up(format!("Sending the same {put} again changed the thing again"), &changed, after)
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
