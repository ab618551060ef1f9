//! A write below a deleted thing succeeded.

use http::Method;
use restest_case::Interaction;

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "writtenUnderDeleted",
    code: 924,
    id: "RESTEST_WRITE_UNDER_DELETED",
    descriptive_name: "Write Accepted Below A Deleted Resource",
    test_case_label: "writtenUnderDeleted",
    title: "Write below a deleted thing",
    harm: Harm::WrongData,
    advice: "Check that the parent exists before writing below it.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "refusedUnderDeleted", scripts, verdict);

/// A thing such as a repository has hundreds of operations below it.
const MOST_WRITES_BELOW: usize = 12;

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, read, Some(delete)) = (relatives.first, relatives.read(), relatives.delete()) else {
        return Vec::new();
    };
    let script = |write| {
        Script::new(move |mut sequence| async move {
            sequence.create(create).await?;
            sequence.call(delete, "delete it").await.filter(|it| it.is_done())?;
            let write = step(sequence.bodies().filled(sequence.aim(write)?), "write below it");
            let Some(read) = read else { return sequence.send(write).await.map(drop) };
            let gone = sequence.call(read, "see that it is gone").await.filter(|it| it.is_missing())?;
            sequence.send(write.patient().judged()).await.filter(|it| it.is_done())?;
            // A write that brings the thing back is an upsert.
            sequence.send(again(&gone, "see that it is gone")).await.filter(|it| it.is_missing()).map(drop)
        })
    };
    let writes = relatives.below(&[Method::POST, Method::PUT, Method::PATCH]).into_iter().take(MOST_WRITES_BELOW);
    writes.map(|write| script(write).shaped("writeUnderDeleted")).collect()
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let write = subject.interaction;
    let mut since_deletion = subject.earlier().iter().skip_while(|step| step.request.method != Method::DELETE);
    // A thing that can still be read was deleted softly or not at all, and writing below it proves nothing more.
    if !since_deletion.next()?.is_done() || !since_deletion.all(|read| read.is_missing()) {
        return None;
    }
    Verdict::passed_unless(has_stored(write), || {
        Fault::warning(&KIND, "accepted below a deleted thing", move || {
            WriteUp::new("A write below a thing that had been deleted succeeded")
                .with_steps(write)
                .fixed_when([Assertion::REFUSED])
        })
    })
}

/// A POST may be a query or a dry run, which needs no parent. One that stored something says 201, or gives its id.
fn has_stored(write: &Interaction) -> bool {
    let names_something = || write.json().is_some_and(|reply| reply.get("id").is_some());
    write.is_done() && (write.request.method != Method::POST || write.status() == Some(201) || names_something())
}
