//! A thing can still be read after its deletion succeeded.

use restest_case::Interaction;
use serde_json::Value;

use crate::prelude::*;
use crate::things::{alike, envelope_of, is_marked_deleted, is_moment, path_of, steady_fields};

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
