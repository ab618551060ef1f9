//! A write was accepted, and a read does not show it.

use std::sync::Arc;

use http::Method;
use restest_case::{Interaction, Place, TestCase};
use restest_openapi::OperationId;
use restest_resources::{is_on, reply_schema, spelling};
use restest_run::Run;
use serde_json::Value;

use crate::fields::{Field, Form, json_content};
use crate::prelude::*;
use crate::readings::{is_blank, is_like, located, quoted, shown, without_its_envelope};
use crate::requests::is_plain_data;
use crate::things::{moves_alone, path_of};

static KIND: FaultKind = FaultKind {
    check: "writeNotKept",
    code: 926,
    id: "RESTEST_WRITE_NOT_KEPT",
    descriptive_name: "An Accepted Write Does Not Read Back",
    test_case_label: "writeNotKept",
    title: "A write is not kept",
    harm: Harm::WrongData,
    advice: "Store the value or refuse the request. Test whether a field is present, not whether it is true.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "keepsTheWrite", scripts, verdict);

const FIELDS_IN_A_SCRIPT: usize = 8;
/// Longer than the usual columns.
const LONG_TEXT: u64 = 1500;
const SHORTEST_CUT: usize = 8;

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, create, mut scripts) = (relatives.run, relatives.first, Vec::new());
    let fields_of = |write| Field::in_body(run, write).into_iter().filter(move |it| is_plain_data(run, write, it));
    if let Some(read) = relatives.read() {
        let fields: Vec<_> =
            fields_of(create).filter(|it| is_declared(run, read, &it.place.pointer) != Some(false)).collect();
        let script =
            |some: &[Field]| Script::with(some.to_vec(), move |it, some| of_a_creation(it, create, read, some));
        scripts.extend(fields.chunks(FIELDS_IN_A_SCRIPT).map(|some| script(some).thorough(create)));
    }
    for (write, read) in relatives.writes_with_reads(&[Method::PUT, Method::PATCH]) {
        let fields: Vec<_> = fields_of(write).filter(|it| !it.is_within_a_list()).collect();
        let script =
            |some: &[Field]| Script::with(some.to_vec(), move |it, some| of_an_update(it, [create, write, read], some));
        scripts.extend(fields.chunks(FIELDS_IN_A_SCRIPT).map(|some| script(some).thorough(write)));
    }
    scripts
}

/// Creates with all the fields at once, and with each alone where that is refused or seems to lose one.
async fn of_a_creation(
    mut sequence: Sequence,
    create: OperationId,
    read: OperationId,
    fields: Vec<Field>,
) -> Option<()> {
    let model = sequence.create_plainly(create).await?;
    let choices: [fn(&Sequence, &Field) -> Option<Value>; 3] = [
        |sequence, field| sequence.value_unlike(field, &[]),
        |sequence, field| blank_of(&sequence.run, field).filter(|blank| *blank != ""),
        long_text,
    ];
    for choose in choices {
        let is_free = |field: &&Field| {
            field.form != Form::Text || !model.case.derivations.iter().any(|it| it.place == field.place)
        };
        let fields: Vec<_> = fields.iter().filter(is_free).filter(|it| choose(&sequence, it).is_some()).collect();
        let mut batches = vec![fields];
        while let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) {
            let mut case = sequence.driver.renewed(&model.case);
            for field in &batch {
                choose(&sequence, field).and_then(|value| sequence.set(&mut case, field, value));
            }
            sequence.retell(&[]);
            let mut suspects = batch.clone();
            if let Some(creation) = sequence.send(step(case, "create it")).await.filter(|it| it.is_done()) {
                let after = sequence.read_back(read, &creation).await?;
                // A get-or-create has given the first thing again, and written nothing.
                let facts = sequence.run.resources.facts(read);
                if sequence.least(read, &model).is_some_and(|it| facts.path_of(&it) == facts.path_of(&after.case)) {
                    return Some(());
                }
                suspects.retain(|it| is_lost(&sequence.run, it, slice::from_ref(&creation), &after));
                if let ([field], 1) = (&suspects[..], batch.len()) {
                    sequence.retell(&[&creation]);
                    sequence.send(again(&after, "read it").patient().about(&field.place.pointer)).await;
                }
            }
            batches.extend(suspects.into_iter().filter(|_| batch.len() > 1).map(|field| vec![field]));
        }
    }
    Some(())
}

/// Writes each field alone: first a plain value, which shows that it can be written, and then the others over that.
async fn of_an_update(
    mut sequence: Sequence,
    [create, write, read]: [OperationId; 3],
    fields: Vec<Field>,
) -> Option<()> {
    let creation = create_with(&mut sequence, create, &fields).await?;
    let mut before = sequence.read_back(read, &creation).await?;
    for field in &fields {
        let (pointer, mut control) = (field.place.pointer.as_str(), Vec::new());
        if shown(&before, pointer).and_then(spelling).is_some_and(|it| names_the_thing(&before.case, &it, field)) {
            continue;
        }
        let first = sequence.value_unlike(field, &[Some(shown(&before, pointer).unwrap_or(&Value::Null))]);
        let opposite = first.as_ref().and_then(Value::as_bool).map(|it| Value::from(!it));
        let null = field.is_nullable.then(|| [sequence.value_unlike(field, &[]), Some(Value::Null)]);
        let values = [first, long_text(&sequence, field), opposite.or_else(|| blank_of(&sequence.run, field))];
        for value in values.into_iter().chain(null.into_iter().flatten()).flatten() {
            if is_like(&value, shown(&before, pointer).unwrap_or(&Value::Null)) {
                continue;
            }
            let case = sequence.update(write, [&creation, &before], field, value)?;
            let Some(written) = sequence.send(step(case, "write one field").needed()).await.filter(|it| it.is_done())
            else {
                continue;
            };
            let after = sequence.send(again(&before, "read it").needed()).await.filter(|it| it.succeeded())?;
            let story = [&[Arc::clone(&creation)][..], &control, &[before, written]].concat();
            let is_lost = is_lost(&sequence.run, field, &story, &after);
            before = after;
            if is_lost {
                sequence.retell(&story.iter().collect::<Vec<_>>());
                sequence.send(again(&before, "read it again").patient().about(pointer)).await;
                if control.is_empty() {
                    break;
                }
            } else {
                control = story[story.len() - 2..].to_vec();
            }
        }
    }
    Some(())
}

/// A thing that has a value in each of `fields`, if its creation takes them. A flag starts as false, so that `true` is
/// the control for `false`.
async fn create_with(sequence: &mut Sequence, create: OperationId, fields: &[Field]) -> Option<Arc<Interaction>> {
    let model = sequence.create_plainly(create).await?;
    let (mut case, mut is_changed) = (sequence.driver.renewed(&model.case), false);
    let is_wanted =
        |own: &&Field| fields.iter().any(|it| it.place == own.place) && model.case.value_at(&own.place).is_none();
    for own in Field::in_body(&sequence.run, create).iter().filter(is_wanted).filter(|it| !it.is_read_only) {
        let value = if own.form == Form::Flag { Some(false.into()) } else { sequence.value_unlike(own, &[]) };
        is_changed |= value.and_then(|value| sequence.set(&mut case, own, value)).is_some();
    }
    if !is_changed {
        return Some(model);
    }
    sequence.retell(&[]);
    Some(sequence.send(step(case, "create it")).await.filter(|it| it.is_done()).unwrap_or(model))
}

fn names_the_thing(read: &TestCase, value: &str, field: &Field) -> bool {
    let mut path = read.parameters.iter().filter_map(|it| spelling(&it.value));
    field.form == Form::Text && path.any(|part| part.eq_ignore_ascii_case(value))
}

fn blank_of(run: &Run, field: &Field) -> Option<Value> {
    let blanks = [Value::from(false), 0.into(), "".into()].into_iter().filter(|_| !field.is_a_list);
    blanks.into_iter().find(|blank| field.takes(run, blank) && (field.form == Form::Text) == blank.is_string())
}

fn long_text(sequence: &Sequence, field: &Field) -> Option<Value> {
    let length = field.shape(&sequence.run).max_length.unwrap_or(LONG_TEXT).min(LONG_TEXT) as usize;
    let word = sequence.value_unlike(field, &[]).filter(|_| field.form == Form::Text && !field.is_a_list)?;
    let word = word.as_str().filter(|it| it.len() * 2 <= length && it.bytes().all(|byte| byte.is_ascii_lowercase()))?;
    // Every other round has letters of two bytes, for limits that count those.
    let filler = if sequence.round.is_multiple_of(2) { "-lorem" } else { "-lorém" };
    let text: String = word.chars().chain(filler.chars().cycle()).take(length - 1).chain(['z']).collect();
    Some(text.into()).filter(|text| field.takes(&sequence.run, text))
}

fn is_lost(run: &Run, field: &Field, story: &[Arc<Interaction>], after: &Interaction) -> bool {
    matches!(judge(run, field, story, after), Some(Verdict::Fault(_)))
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let (pointer, write) = (subject.about::<String>()?, subject.earlier().last()?);
    let fields = Field::in_body(subject.run, write.case.operation);
    judge(subject.run, fields.iter().find(|it| it.place.pointer == pointer)?, subject.earlier(), subject.interaction)
}

/// The story is a creation, and for an update a read and the write, after a read and a write that are its control.
fn judge<'a>(
    run: &'a Run,
    field: &Field,
    story: &'a [Arc<Interaction>],
    after: &'a Interaction,
) -> Option<Verdict<'a>> {
    let (pointer, write) = (field.place.pointer.as_str(), story.last().filter(|it| it.is_done())?);
    let sent = write.case.value_at(&field.place)?;
    let is_declared = is_declared(run, after.case.operation, pointer) == Some(true);
    let seen = |read: &'a Interaction| {
        read.json().filter(|_| read.succeeded()).map(|_| shown(read, pointer).unwrap_or(&Value::Null))
    };
    let (now, mut old) = (seen(after)?, None);
    if let [.., before, _] = story {
        old = Some(seen(before).filter(|_| path_of(before) == path_of(after))?);
    }
    let is_kept_elsewhere =
        field.is_within_a_list() && sent.is_string() && after.json().is_some_and(|it| is_like(sent, it));
    if is_like(sent, now) || is_kept_elsewhere {
        return Some(Verdict::Passed);
    }
    let wrote_the_old = |it: &Interaction| {
        it.case.value_at(&field.place).zip(old).is_some_and(|(one, old)| !is_blank(old) && is_like(one, old))
    };
    let has_a_control = matches!(story, [_, first, control, _, _] if control.is_done()
        && control.case.value_at(&field.place).zip(old).is_some_and(|(one, old)| is_like(one, old))
        && seen(first) != old);
    let is_echoed = shown(write, pointer) == Some(sent);
    let is_ignored = match old {
        Some(old) => now == old || is_blank(now),
        None => is_blank(now) || is_blank(sent) || matches!(field.form, Form::Flag | Form::Choice),
    };
    let is_absent = shown(after, pointer).is_none();
    let (how, is_proven) = match (sent, now) {
        _ if is_masked(now) || now.is_object() || (is_absent && !is_declared && !has_a_control) => return None,
        (Value::String(sent), Value::String(now)) if is_the_start(now, sent) => ("is cut short by".to_owned(), true),
        _ if !is_ignored => return None,
        // An API may well fill in a default for nothing, or take it to mean "as it is".
        (Value::Null | Value::String(_), _) if is_blank(sent) => {
            has_a_control.then(|| (format!("= {sent} is not kept by"), is_echoed))?
        }
        _ if is_blank(sent) && (has_a_control || is_echoed || old.is_none()) => {
            (format!("= {sent} is not kept by"), has_a_control || is_echoed)
        }
        _ if has_a_control || is_echoed => {
            ("is not kept by".to_owned(), has_a_control || !(is_absent || moves_alone(&field.name)))
        }
        _ if old.is_none() && moves_alone(&field.name) => return None,
        _ if mixes_the_servers_fields(run, write.case.operation, after.case.operation) && !wrote_the_old(&story[0]) => {
            return None;
        }
        _ if is_blank(sent) => (format!("= {sent} is not kept by"), false),
        _ => ("is not kept by".to_owned(), false),
    };
    let (place, writer) = (field.place.dotted(), &run.api.operation(write.case.operation).name);
    let (status, pointer) =
        (write.status()?, located(after, pointer).map_or_else(|| pointer.to_owned(), |it| it.0.into()));
    let (general, reader) = (field.general_name(), &run.api.operation(after.case.operation).name);
    Fault::error(&KIND, format!("{general} {how} {writer}"), move || {
        let cause = match is_proven {
            true => format!("As {reader} shows it, {general} {}", how.trim_end_matches(" by")),
            false => format!("{writer} accepts values that it does not keep"),
        };
        let read = if is_absent { "nothing".to_owned() } else { quoted(now) };
        let fixed = match is_blank(sent) && !is_absent {
            true => Assertion::ValueOtherThan { pointer, value: now.clone() },
            false => Assertion::Value { pointer, value: sent.clone() },
        };
        WriteUp::new(format!("{writer}: sent {place}: {}, got {status}, read back {read}", quoted(sent)))
            .with(is_echoed.then(|| "The reply to the write showed the new value.".to_owned()))
            .with(has_a_control.then(|| "The write before it, of another value, was kept.".to_owned()))
            .with_steps(after)
            .caused_by(cause)
            .fixed_when([fixed])
    })
    .an_error_if(is_proven)
    .into()
}

fn is_the_start(shown: &str, sent: &str) -> bool {
    let start = shown.trim_end_matches(['.', '…', '\u{fffd}', '?']).to_lowercase();
    start.len() >= SHORTEST_CUT && sent.len() > start.len() && sent.starts_with(&start)
}

fn is_masked(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default().to_lowercase();
    ["**", "••", "xxxx", "redacted", "hidden", "masked", "filtered"].iter().any(|mask| text.contains(mask))
}

/// Whether the read's schema has the field, and not as one that is only written. None if it names no properties.
fn is_declared(run: &Run, read: OperationId, pointer: &str) -> Option<bool> {
    let schema = reply_schema(run.api.operation(read))?;
    let fields = Field::in_schema(run, schema);
    let is_it = |it: &Field| {
        let spellings = [Some(it.place.pointer.as_str()), without_its_envelope(&it.place.pointer)];
        spellings.contains(&Some(pointer))
            || without_its_envelope(pointer).is_some_and(|it| spellings.contains(&Some(it)))
    };
    let is_named = |it: &Field| {
        let holder = it.holders.last().map_or(schema, |(_, holder)| *holder);
        run.api.schemas.shape(holder).properties.contains_key(it.name.as_str())
    };
    match fields.iter().find(|it| is_it(it)) {
        Some(field) => is_named(field).then_some(true),
        None => fields.iter().any(|it| is_named(it) && !is_on("envelope", &it.name)).then_some(false),
    }
}

/// Whether the write takes the schema of the reply with nothing marked read-only, so that any field may be the server's.
fn mixes_the_servers_fields(run: &Run, write: OperationId, read: OperationId) -> bool {
    let fields = Field::in_body(run, write);
    let has_an_id = fields.iter().any(|it| it.place == Place::in_body("/id"));
    let is_shared = json_content(run, write).and_then(|it| it.schema) == reply_schema(run.api.operation(read));
    (is_shared || has_an_id) && !fields.iter().any(|it| it.is_read_only)
}
