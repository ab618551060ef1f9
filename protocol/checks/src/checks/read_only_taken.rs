//! A client set a field that is the server's.

use std::sync::Arc;

use http::Method;
use restest_case::Place;
use restest_openapi::OperationId;
use restest_resources::{Name, reply_schema};
use restest_run::Run;
use serde_json::Value;

use crate::fields::{Field, Form, json_content};
use crate::prelude::*;
use crate::readings::{is_blank, is_like, located, quoted, shown};
use crate::things::moves_alone;

static KIND: FaultKind = FaultKind {
    check: "readOnlyTaken",
    code: 303,
    id: "SECURITY_MASS_ASSIGNMENT",
    descriptive_name: "Mass Assignment",
    test_case_label: "vulnerableToMassAssignment",
    title: "A read-only field is taken",
    harm: Harm::WrongData,
    advice: "Copy only the fields that a client may set, and ignore or refuse the others.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "readOnlyIgnored", scripts, verdict);

const FIELDS_IN_A_SCRIPT: usize = 8;
/// No counter gets this far by itself in a few steps.
const SMALLEST_LEAP: f64 = 20.0;

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, create, Some(read)) = (relatives.run, relatives.first, relatives.read()) else { return Vec::new() };
    let updates = relatives.own(&[Method::PUT, Method::PATCH]).into_iter().filter(|it| *it != create);
    let scripts_of = |write| {
        let script =
            |some: &[Field]| Script::with(some.to_vec(), move |it, some| steps(it, [create, write, read], some));
        read_only_fields(run, write, read)
            .chunks(FIELDS_IN_A_SCRIPT)
            .map(|some| script(some).thorough(write))
            .collect::<Vec<_>>()
    };
    [create].into_iter().chain(updates).filter(|it| json_content(run, *it).is_some()).flat_map(scripts_of).collect()
}

/// Those that the write's schema marks, and those that only the read's has. A thing's own id may be the client's choice.
fn read_only_fields(run: &Run, write: OperationId, read: OperationId) -> Vec<Field> {
    let mut fields = Field::in_body(run, write);
    let mut of_the_reply = reply_schema(run.api.operation(read)).map_or_else(Vec::new, |it| Field::in_schema(run, it));
    of_the_reply.retain(|it| it.holders.is_empty() && fields.iter().all(|own| own.place != it.place));
    fields.append(&mut of_the_reply);
    fields.retain(|it| it.is_read_only && !it.is_within_a_list() && !Name::of(&it.name).is_bare());
    fields
}

/// The same write without the field is the control.
async fn steps(mut sequence: Sequence, [create, write, read]: [OperationId; 3], fields: Vec<Field>) -> Option<()> {
    let mut story = vec![sequence.create_plainly(create).await?];
    let creation = Arc::clone(&story[0]);
    if write != create {
        let control = step(sequence.least(write, &creation)?, "write it");
        story.extend(sequence.send(control).await.filter(|it| it.is_done()));
    }
    let before = sequence.read_back(read, &creation).await?;
    let before = sequence.send(again(&before, "read it").patient().needed()).await?;
    for field in &fields {
        let old = shown(&before, &field.place.pointer);
        let is_new = |value: &Value| !is_like(value, old.unwrap_or(&Value::Null));
        let mut values = sequence.values_for(field);
        values.sort_by_key(|value| !is_a_leap(value, old.unwrap_or(&Value::Null), field.form));
        let Some(value) = values.into_iter().find(is_new) else { continue };
        let mut case =
            if write == create { sequence.driver.renewed(&creation.case) } else { sequence.least(write, &creation)? };
        sequence.set(&mut case, field, value)?;
        let Some(written) = sequence.send(step(case, "send a read-only field")).await.filter(|it| it.is_done()) else {
            continue;
        };
        let after = sequence.least(read, if write == create { &written } else { &creation })?;
        sequence.retell(&story.iter().chain([&before, &written]).collect::<Vec<_>>());
        sequence.send(step(after, "read what it wrote").patient().about(&field.place.pointer)).await?;
    }
    Some(())
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([.., before, write], after) = (subject.earlier(), subject.interaction) else { return None };
    let pointer = subject.about::<String>()?;
    let field = read_only_fields(subject.run, write.case.operation, after.case.operation);
    let field = field.into_iter().find(|it| it.place == Place::in_body(&pointer))?;
    let (sent, old) = (write.case.value_at(&field.place)?, shown(before, &pointer).unwrap_or(&Value::Null));
    if !before.succeeded() || !after.succeeded() || is_like(sent, old) {
        return None;
    }
    let is_taken =
        |(_, now): &(_, &Value)| write.succeeded() && is_like(sent, now) && !(is_blank(now) && is_blank(old));
    let Some((pointer, now)) = located(after, &pointer).filter(is_taken) else { return Some(Verdict::Passed) };
    let (place, writer) = (field.place.dotted(), subject.name_of(write));
    // A state or a small counter may have got there by itself.
    let may_be_chance = moves_alone(&field.name) && !is_a_leap(sent, old, field.form);
    Fault::error(&KIND, format!("{place} is taken by {writer}"), move || {
        let summary = format!(
            "{writer}: sent the read-only {place}: {}, and read it back in place of {}",
            quoted(sent),
            quoted(old)
        );
        WriteUp::new(summary)
            .with_steps(after)
            .fixed_when([Assertion::ValueOtherThan { pointer: pointer.into(), value: now.clone() }])
    })
    .an_error_if(!may_be_chance)
    .into()
}

fn is_a_leap(sent: &Value, old: &Value, form: Form) -> bool {
    match form {
        Form::Number => (sent.as_f64().unwrap_or(0.0) - old.as_f64().unwrap_or(0.0)).abs() > SMALLEST_LEAP,
        Form::Day | Form::Text => true,
        Form::Flag | Form::Choice => false,
    }
}
