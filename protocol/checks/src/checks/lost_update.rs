//! Patches of different fields at the same moment undid each other.

use std::sync::Arc;

use http::Method;
use restest_case::{Interaction, Place, Purpose};
use restest_openapi::OperationId;
use restest_resources::Name;

use crate::fields::{Field, Form};
use crate::prelude::*;
use crate::readings::{is_like, quoted, shown};
use crate::requests::is_plain_data;

static KIND: FaultKind = FaultKind {
    check: "lostUpdate",
    code: 937,
    id: "RESTEST_LOST_UPDATE",
    descriptive_name: "Simultaneous Updates Of Different Fields Undo Each Other",
    test_case_label: "lostUpdate",
    title: "Simultaneous updates lose one",
    harm: Harm::WrongData,
    advice: "Write only the fields that were sent, or lock the row between reading and writing it.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "keepsAllPatches", scripts, verdict);

const AT_ONCE: usize = 3;
const FIELDS_TRIED: usize = 6;
const TRIES: usize = 8;

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, create) = (relatives.run, relatives.first);
    let script = |(patch, read)| {
        let mut fields = Field::in_body(run, patch);
        fields.retain(|it| is_plain_data(run, patch, it) && !it.is_within_a_list() && !it.is_a_list);
        // A text is the least likely to depend on another field, and a name may be the thing's address.
        fields.sort_by_key(|it| (Name::of(&it.name).identifies(), it.form != Form::Text));
        fields.truncate(FIELDS_TRIED);
        (fields.len() > 1)
            .then(|| Script::with(fields, move |it, fields| steps(it, [create, patch, read], fields)).thorough(patch))
    };
    relatives.writes_with_reads(&[Method::PATCH]).into_iter().filter_map(script).collect()
}

/// The control is the same patches one after the other.
async fn steps(mut sequence: Sequence, [create, patch, read]: [OperationId; 3], fields: Vec<Field>) -> Option<()> {
    let mut story = vec![sequence.create_plainly(create).await?];
    let creation = Arc::clone(&story[0]);
    let mut before = sequence.read_back(read, &creation).await?;
    let patch_of = |sequence: &Sequence, field: &Field, read: &Interaction| {
        let value = sequence.value_unlike(field, &[shown(read, &field.place.pointer)])?;
        // Without `If-Match`, which would have all but one of them refused.
        let mut case = sequence.least(patch, &creation)?;
        sequence.set(&mut case, field, value).map(|()| case)
    };
    let mut kept = Vec::new();
    for field in &fields {
        let Some(case) = patch_of(&sequence, field, &before).filter(|_| kept.len() < AT_ONCE) else { continue };
        let Some(written) = sequence.send(step(case, "patch one field")).await.filter(|it| it.is_done()) else {
            continue;
        };
        before = sequence.send(again(&before, "read it").needed()).await.filter(|it| it.succeeded())?;
        if holds(&written, &field.place, &before) == Some(true) {
            kept.push(field);
            story.push(written);
        }
    }
    let places: Vec<_> = kept.iter().map(|field| &field.place).collect();
    story.push(Arc::clone(&before));
    for _ in 0..if kept.len() > 1 { TRIES } else { 0 } {
        sequence.retell(&story.iter().collect::<Vec<_>>());
        let patches = kept
            .iter()
            .map(|field| Some(step(patch_of(&sequence, field, &before)?, "patch one field at the same moment")));
        let patches = patches.collect::<Option<_>>()?;
        sequence.send_together(patches).await?;
        sequence.send(again(&before, "read it again").patient().about(&places)).await?;
    }
    Some(())
}

fn holds(patch: &Interaction, place: &Place, read: &Interaction) -> Option<bool> {
    Some(is_like(patch.case.value_at(place)?, shown(read, &place.pointer).unwrap_or_default()))
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let (places, after) = (subject.about::<Vec<Place>>()?, subject.interaction);
    let (controls, [before, racers @ ..]) = subject.earlier().get(1..)?.split_at_checked(places.len())? else {
        return None;
    };
    let names_only =
        |patch: &Interaction, own| places.iter().all(|it| patch.case.value_at(it).is_some() == (it == own));
    let is_sound = places.iter().zip(controls).zip(racers).all(|((place, control), racer)| {
        holds(control, place, before) == Some(true)
            && names_only(control, place)
            && names_only(racer, place)
            && holds(racer, place, before) == Some(false)
    });
    let accepted: Vec<_> = places.into_iter().zip(racers).filter(|(_, racer)| racer.is_done()).collect();
    let (kept, lost): (Vec<_>, Vec<_>) =
        accepted.into_iter().partition(|(place, racer)| holds(racer, place, after) == Some(true));
    if !is_sound || !after.succeeded() || kept.is_empty() || kept.len() + lost.len() < 2 {
        return None;
    }
    // In a script's later tries, the value that comes back is an earlier try's. Each confirmation has only one.
    let is_undone = |(place, _): &(Place, _)| {
        after.case.purpose == Purpose::Explore || shown(after, &place.pointer) == shown(before, &place.pointer)
    };
    let Some((place, racer)) = lost.into_iter().find(is_undone) else { return Some(Verdict::Passed) };
    let patcher = subject.name_of(racer);
    Fault::error(&KIND, format!("undone by a simultaneous {patcher}"), move || {
        let [sent, now] =
            [racer.case.value_at(&place), shown(after, &place.pointer)].map(|it| quoted(it.unwrap_or_default()));
        let summary = format!(
            "{patcher}: sent {}: {sent} while another field was patched, it {}, read back {now}",
            place.dotted(),
            racer.in_words()
        );
        WriteUp::new(summary).with_steps(after)
    })
    .into()
}
