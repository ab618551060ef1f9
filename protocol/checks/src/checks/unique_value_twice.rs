//! Two creations at the same moment both took a value that the API keeps unique.

use std::collections::HashSet;

use http::Method;
use restest_case::Interaction;
use restest_resources::{Class, Name, unwrapped};

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "uniqueValueTwice",
    code: 936,
    id: "RESTEST_UNIQUE_VALUE_TWICE",
    descriptive_name: "Simultaneous Creations Of A Unique Value Both Succeed",
    test_case_label: "uniqueValueTwice",
    title: "A unique value is created twice",
    harm: Harm::WrongData,
    advice: "Let the store enforce uniqueness: a look before the insert leaves a gap that another request can use.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "createdOnlyOnce", scripts, verdict);

const AT_ONCE: usize = 3;
const TRIES: usize = 2;

/// The last step is the control: one after the other, the same request is refused.
fn scripts(relatives: &Relatives) -> Vec<Script> {
    let create = relatives.first;
    let script = Script::new(move |mut sequence| async move {
        let model = sequence.create_plainly(create).await?;
        sequence.send(again(&model, "create it again")).await.filter(|it| is_a_conflict(it))?;
        for _ in 0..TRIES {
            sequence.retell(&[]);
            let case = sequence.driver.renewed(&model.case);
            let steps = (0..AT_ONCE).map(|_| step(case.clone(), "create it at the same moment"));
            sequence.send_together(steps.collect()).await?;
            sequence.send(step(case, "create it once more").judged()).await?;
        }
        Some(())
    });
    let creates = relatives.resource.is_some() && relatives.run.api.operation(create).method == Method::POST;
    creates.then(|| script.thorough(create)).into_iter().collect()
}

fn is_a_conflict(exchange: &Interaction) -> bool {
    matches!(exchange.status(), Some(400 | 409 | 422))
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let (rivals, last) = (subject.earlier(), subject.interaction);
    let is_the_same = |it: &Interaction| it.request.url == last.request.url && it.request.body == last.request.body;
    let winners: Vec<_> = rivals.iter().filter(|it| it.is_done() && is_the_same(it)).collect();
    if winners.is_empty() || rivals.len() < 2 || !is_a_conflict(last) {
        return None;
    }
    let id_of = |creation: &'a Interaction| {
        let mut fields = unwrapped(creation.json()?).0.as_object()?.iter();
        fields.find(|(key, _)| Name::of(key).is_bare() && Name::of(key).class == Class::Id).map(|(_, id)| id)
    };
    let (count, things) = (winners.len(), winners.iter().map(|it| id_of(it)).collect::<HashSet<_>>().len());
    Verdict::passed_unless(count > 1, || {
        Fault::error(&KIND, "created twice at the same moment", move || {
            let summary =
                format!("{count} equal creations at the same moment succeeded, and a later one {}", last.in_words());
            WriteUp::new(summary).with_steps(last)
        })
        // They may all have been told of one thing.
        .an_error_if(things > 1)
    })
}
