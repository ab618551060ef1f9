//! A write went through although its `If-Match` named an older state.

use http::Method;
use restest_case::{Interaction, Place, Spot};
use restest_openapi::{Location, OperationId, StatusRange};

use crate::fields::{Field, set_parameter};
use crate::prelude::*;
use crate::readings::shown;
use crate::requests::{derive, if_match, is_plain_data};
use crate::things::path_of;

static KIND: FaultKind = FaultKind {
    check: "staleConditionAccepted",
    code: 929,
    id: "RESTEST_STALE_CONDITION_ACCEPTED",
    descriptive_name: "A Write With A Stale If-Match Is Accepted",
    test_case_label: "staleConditionAccepted",
    title: "A stale If-Match is accepted",
    harm: Harm::WrongData,
    advice: "Compare If-Match with the current ETag inside the write's transaction, and answer 412 when they differ.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "refusedWhenStale", scripts, verdict);

const FIELDS_TRIED: usize = 3;

/// Many frameworks send an `ETag` unasked, so only a write that declares the header or its refusal has promised anything.
fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, create, Some(read)) = (relatives.run, relatives.first, relatives.read()) else { return Vec::new() };
    let header_of = |write: OperationId| {
        let declares_412 = run.api.operation(write).responses.iter().any(|it| it.status == StatusRange::Exact(412));
        if_match(run, write).or_else(|| declares_412.then(|| Place::parameter(Location::Header, "If-Match")))
    };
    let script = |write: OperationId| {
        let update = [write]
            .into_iter()
            .chain(relatives.updates())
            .find(|it| run.api.operation(*it).method != Method::DELETE)?;
        Some(
            Script::with(header_of(write)?, move |it, header| steps(it, [create, read, update, write], header))
                .thorough(write),
        )
    };
    relatives.updates().into_iter().chain(relatives.delete()).filter_map(script).collect()
}

async fn steps(mut sequence: Sequence, [create, read, update, write]: [OperationId; 4], header: Place) -> Option<()> {
    let creation = sequence.create_plainly(create).await?;
    let old = sequence.read_back(read, &creation).await?;
    let tag = tag_of(&old)?.to_owned();
    let mut fields = Field::in_body(&sequence.run, update);
    fields.retain(|it| is_plain_data(&sequence.run, update, it) && !restest_resources::Name::of(&it.name).identifies());
    fields.extend(
        Field::in_body(&sequence.run, update).into_iter().filter(|it| is_plain_data(&sequence.run, update, it)),
    );
    for field in fields.iter().take(FIELDS_TRIED) {
        let Some(value) = sequence.value_unlike(field, &[shown(&old, &field.place.pointer)]) else { continue };
        sequence.retell(&[&creation, &old]);
        let change = sequence.update(update, [&creation, &old], field, value.clone())?;
        if !sequence.send(step(change, "change it")).await.is_some_and(|it| it.is_done()) {
            continue;
        }
        sequence
            .send(again(&old, "read it again").needed())
            .await
            .filter(|it| tag_of(it).is_some_and(|it| it != tag))?;
        let mut stale = sequence.least(write, &creation)?;
        if write == update {
            sequence.set(&mut stale, field, sequence.value_unlike(field, &[Some(&value)])?)?;
        }
        set_parameter(&mut stale, &header, tag.into());
        derive(&mut stale, header, &old, Spot::ReplyHeader("etag".into()));
        return sequence.send(step(stale, "write with the old ETag").judged()).await.map(drop);
    }
    None
}

fn tag_of(read: &Interaction) -> Option<&str> {
    read.reply().filter(|_| read.succeeded())?.header("etag")
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([.., old, change, new], write) = (subject.earlier(), subject.interaction) else { return None };
    let (stale, current) = (tag_of(old)?, tag_of(new)?);
    // A repeat of the change that was already made may succeed.
    let is_another_write = write.request.method == Method::DELETE || write.request.body != change.request.body;
    let is_stale = write.request.headers.get("if-match").is_some_and(|sent| sent == stale) && stale != current;
    if !is_stale || !is_another_write || path_of(write) != path_of(new) || !(write.is_done() || write.is_refused()) {
        return None;
    }
    Verdict::passed_unless(write.is_done(), || {
        Fault::error(&KIND, "accepted with an old ETag", move || {
            WriteUp::new(format!(
                "Sent If-Match: {stale} when the ETag was {current}, and the write {}",
                write.in_words()
            ))
            .with_steps(write)
            .fixed_when([Assertion::REFUSED])
        })
    })
}
