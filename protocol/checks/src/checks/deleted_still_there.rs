//! A thing can still be read after its deletion succeeded.

use heck::ToSnakeCase;
use restest_case::Interaction;
use serde_json::Value;

use crate::prelude::*;
use crate::things::{alike, envelope_of, is_moment, path_of, steady_fields};

static KIND: FaultKind = FaultKind {
    check: "deletedStillThere",
    code: 113,
    id: "HTTP_NONWORKING_DELETE",
    descriptive_name: "HTTP Violation: Resource Still Accessible After Successful DELETE",
    test_case_label: "deleteDoesNotWork",
    title: "Deleted thing still there",
    harm: Harm::WrongData,
    advice: "Answer 404 or 410 for what has been deleted, or refuse the deletion.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "gone", scripts, verdict);

/// Stems that mark a thing as deleted, in the name of a field that is set or in a field's value.
const DELETION_STEMS: [&str; 10] =
    ["delet", "remov", "archiv", "trash", "cancel", "terminat", "destroy", "disabled", "inactive", "revok"];

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(delete), Some(read)) = (relatives.first, relatives.delete(), relatives.read()) else {
        return Vec::new();
    };
    let script = Script::new(move |mut sequence| async move {
        sequence.create(create).await?;
        sequence.call(delete, "delete it").await.filter(|it| it.is_done())?;
        sequence.send(step(sequence.aim(read)?, "read it").patient().judged()).await.map(drop)
    });
    vec![script.shaped("readAfterDelete")]
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([creation, deletion, ..], read) = (subject.earlier(), subject.interaction) else { return None };
    if !deletion.is_done() || path_of(read) != path_of(deletion) || !(read.succeeded() || read.is_missing()) {
        return None;
    }
    let is_as_it_was = |thing: &Value| shows_unchanged(creation, thing) && !is_marked_deleted(thing, 2);
    Verdict::passed_unless(read.status() == Some(200) && read.json().is_some_and(is_as_it_was), || {
        Fault::warning(&KIND, "200 after its deletion", move || {
            WriteUp::new("A thing could still be read, unchanged, after its deletion succeeded")
                .with_steps(read)
                .fixed_when([Assertion::ChangedByTheDeletion])
        })
    })
}

/// Whether `read` is the thing as it was made. Anything else is a soft delete, a default, or another thing with its id.
fn shows_unchanged(creation: &Interaction, read: &Value) -> bool {
    let answered = creation.json().filter(|json| json.is_object());
    let Some(made) = answered.or(creation.case.body.as_ref().map(|body| &*body.value)) else { return false };
    let fields = steady_fields(made);
    let Some(read) = read.pointer(&envelope_of(read, &fields)) else { return false };
    let pairs = fields.iter().filter_map(|(pointer, made)| Some((*made, read.pointer(pointer)?)));
    let shared: Vec<_> = pairs.filter(|(made, _)| !is_moment(made)).collect();
    let same_state =
        ["status", "state"].iter().all(|name| made.get(name).is_none_or(|state| read.get(name) == Some(state)));
    same_state
        && shared.iter().any(|(made, _)| made.is_number() || made.as_str().is_some_and(|text| !text.is_empty()))
        && shared.iter().all(|(made, read)| alike(made, read))
}

fn is_marked_deleted(thing: &Value, depth: usize) -> bool {
    let has_stem = |text: &str| {
        let words = text.to_snake_case();
        DELETION_STEMS.iter().any(|stem| words.contains(stem))
    };
    thing.as_object().into_iter().flatten().any(|(name, value)| match value {
        Value::Null | Value::Array(_) => false,
        Value::Bool(false) => matches!(name.to_snake_case().trim_start_matches("is_"), "active" | "enabled" | "exists"),
        Value::Object(_) => has_stem(name) || (depth > 0 && is_marked_deleted(value, depth - 1)),
        Value::String(text) => (has_stem(name) && !text.is_empty()) || (text.len() < 32 && has_stem(text)),
        Value::Bool(true) | Value::Number(_) => has_stem(name) && value != 0,
    })
}
