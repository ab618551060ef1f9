//! Reading a thing changed it.

use http::Method;
use restest_openapi::OperationId;

use crate::prelude::*;
use crate::things::{alike, changes, write_up};

static KIND: FaultKind = FaultKind {
    check: "readChangesState",
    code: 925,
    id: "RESTEST_READ_CHANGES_STATE",
    descriptive_name: "Reading A Resource Changes It",
    test_case_label: "readChangesState",
    title: "A read changes state",
    harm: Harm::WrongData,
    advice: "Make GET safe: caches, crawlers and retries all repeat it.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "sameAfterReads", scripts, verdict);

const MOST_READS_BETWEEN: usize = 4;

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(read)) = (relatives.first, relatives.read()) else { return Vec::new() };
    let script = |others: Vec<OperationId>| {
        Script::new(move |mut sequence| {
            let others = others.clone();
            async move {
                sequence.create(create).await?;
                let before = sequence.call(read, "read it").await.filter(|it| it.succeeded())?;
                for other in others {
                    sequence.call(other, "read something of it").await?;
                }
                sequence.send(again(&before, "read it again").judged()).await.map(drop)
            }
        })
    };
    let others = Some(relatives.below(&[Method::GET])).filter(|below| !below.is_empty()).unwrap_or(vec![read]);
    others.chunks(MOST_READS_BETWEEN).map(|some| script(some.to_vec()).shaped("safeGet")).collect()
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([creation, before, between @ ..], after) = (subject.earlier(), subject.interaction) else { return None };
    let mut changed = changes(creation, before, after).filter(|_| creation.is_done())?;
    // Only what the client set counts, and no number: any of them may count reads on purpose.
    changed.retain(|change| alike(change.written, change.before) && !change.before.is_number());
    if changed.is_empty() {
        return between.iter().all(|read| read.succeeded()).then_some(Verdict::Passed);
    }
    Fault::warning(&KIND, "changed by reads", move || {
        write_up("A thing changed although it was only read", &changed, after)
    })
    .into()
}
