//! A thing that was just created cannot be read.

use restest_case::Interaction;

use crate::addresses;
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "createdNotFound",
    code: 122,
    id: "HTTP_CREATED_RESOURCE_NOT_FOUND",
    descriptive_name: "HTTP Violation: Resource Not Found Right After Successful Creation",
    test_case_label: "createdResourceNotFound",
    title: "Created thing not found",
    harm: Harm::WrongData,
    advice: "Make the thing readable before answering, or answer 202 while it is still being made.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "exists", scripts, verdict);

const MOST_OTHER_KEYS: usize = 4;

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(read)) = (relatives.first, relatives.read()) else { return Vec::new() };
    vec![Script::new(move |mut sequence| async move {
        let creation = sequence.create(create).await?;
        let case = sequence.aim(read).filter(|case| addresses::is_sure(&sequence.run, case, &creation))?;
        let first = sequence.send(step(case.clone(), "read it")).await.filter(|it| it.is_missing())?;
        // The read may take another of the thing's values than we think.
        for other in addresses::by_other_keys(&sequence.run, &case, &creation).into_iter().take(MOST_OTHER_KEYS) {
            sequence.send(step(other, "read it by another key")).await.filter(|it| it.is_missing())?;
        }
        sequence.send(again(&first, "read it again").patient().judged()).await.map(drop)
    })]
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let read = subject.interaction;
    Verdict::passed_unless(is_missing(subject.earlier().first()?, read)?, || {
        Fault::warning(&KIND, "404 after its creation", move || {
            WriteUp::new("A thing that had just been created was not found")
                .with_steps(read)
                .fixed_when([Assertion::ACCEPTED])
        })
    })
}

/// Whether `read` misses what `creation` finished making. None if it neither finds nor misses it.
pub(super) fn is_missing(creation: &Interaction, read: &Interaction) -> Option<bool> {
    (creation.is_done() && (read.succeeded() || read.status() == Some(404))).then_some(!read.succeeded())
}
