//! What one user is refused in one place, it gets in another: below the thing, in a list or in a count.

use std::sync::Arc;

use http::Method;
use restest_case::{Identity, Interaction, Place, TestCase};
use restest_openapi::{Location, OperationId};
use restest_resources::{Effect, unwrapped};
use restest_run::Run;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::{Field, Form, has_a_word};
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::{is_blank, is_the_thing, mark_shown};
use crate::requests::{put_beside, stripped};

static KIND: FaultKind = FaultKind {
    check: "shownToOtherUser",
    code: 928,
    id: "RESTEST_SHOWN_TO_OTHER_USER",
    descriptive_name: "What A User Is Refused In One Place Is Shown In Another",
    test_case_label: "shownToOtherUser",
    title: "A refused thing is shown elsewhere",
    harm: Harm::OtherUsersData,
    advice: "Apply the thing's own rule of access to all that is below it, and to every list and count that can hold it.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "hiddenEverywhere", scripts, verdict);

const READS_IN_A_SCRIPT: usize = 12;
const PRIVATE: [&str; 6] = ["private", "hidden", "secret", "draft", "confidential", "restricted"];
const PUBLIC: [&str; 4] = ["public", "published", "shared", "visible"];
const CONTENT_SHOWN: &str = "shows its content to a user who is refused the thing";
const UNUSED_NUMBER: i64 = 1_999_999_999;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Where {
    Below,
    List,
    Count,
}

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, create, Some(read)) = (relatives.run, relatives.first, relatives.read()) else { return Vec::new() };
    if run.roster.users.len() < 2 {
        return Vec::new();
    }
    let depth = |it: &OperationId| run.resources.facts(*it).variables.len();
    let below: Vec<_> = relatives.below(&[Method::GET]).into_iter().filter(|it| depth(it) == depth(&read)).collect();
    let script = |some: &[OperationId]| {
        Script::with(some.to_vec(), move |it, some| of_what_is_below(it, [create, read], some)).thorough(some[0])
    };
    let lists = Some(relatives.lists()).filter(|lists| !lists.is_empty());
    let lists =
        lists.map(|lists| Script::with(lists, move |it, lists| of_lists(it, [create, read], lists)).thorough(create));
    below.chunks(READS_IN_A_SCRIPT).map(script).chain(lists).collect()
}

/// Makes a thing as private as its fields allow. Gives the creation, the owner's read and the other user's refusal.
async fn hide(sequence: &mut Sequence, create: OperationId, read: OperationId) -> Option<Vec<Arc<Interaction>>> {
    let mut case = sequence.marked(sequence.driver.best_guess(create)?);
    let mut is_changed = false;
    for field in Field::in_body(&sequence.run, create).iter().filter(|it| !it.is_read_only && !it.is_within_a_list()) {
        let is_private = |member: &Value| member.as_str().is_some_and(|it| has_a_word(it, &PRIVATE));
        let value = match field.form {
            Form::Flag if field.is_called(&PRIVATE) || field.is_called(&PUBLIC) => {
                Some(field.is_called(&PRIVATE).into())
            }
            Form::Choice => sequence.values_for(field).into_iter().find(is_private),
            _ => None,
        };
        is_changed |= value.and_then(|value| sequence.set(&mut case, field, value)).is_some();
    }
    let creation = match is_changed {
        true => sequence.send(step(case, "create it, as private")).await.filter(|it| it.is_done())?,
        false => sequence.create(create).await?,
    };
    let own = sequence.read_back(read, &creation).await?;
    let refusal = sequence.send(again(&own, "read it as another user").by(Identity::SECOND_USER).needed()).await?;
    is_kept_out(&refusal).then(|| vec![creation, own, refusal])
}

async fn of_what_is_below(
    mut sequence: Sequence,
    [create, read]: [OperationId; 2],
    reads: Vec<OperationId>,
) -> Option<()> {
    let start = hide(&mut sequence, create, read).await?;
    for below in reads {
        let Some(case) = sequence.least(below, &start[0]) else { continue };
        let (mut story, mut cases) = (start.clone(), vec![case.clone()]);
        if let Some((child, read)) = add_a_child(&mut sequence, &case).await {
            cases.extend(read);
            story.push(child);
        }
        for case in cases {
            let planned = step(case, "read below it as that user").by(Identity::SECOND_USER);
            let Some(seen) = sequence.send(planned).await.filter(|it| it.succeeded()) else { continue };
            let nowhere = at_no_thing(&sequence, &seen.case, read)?;
            let control = step(nowhere, "read the same below no thing").by(Identity::SECOND_USER).needed();
            let control = sequence.send(control).await?;
            sequence.retell(&story.iter().chain([&control]).collect::<Vec<_>>());
            sequence
                .send(
                    again(&seen, "read below it as that user").by(Identity::SECOND_USER).patient().about(Where::Below),
                )
                .await;
        }
    }
    Some(())
}

/// Gives the creation of a thing in the collection that `list` reads, and the read of that thing.
async fn add_a_child(sequence: &mut Sequence, list: &TestCase) -> Option<(Arc<Interaction>, Option<TestCase>)> {
    let run = Arc::clone(&sequence.run);
    let adds_to_it = |it: &OperationId| {
        run.resources.facts(*it).effect == Effect::Adds
            && run.api.operation(*it).path == run.api.operation(list.operation).path
    };
    let create = run.allowed.iter().find(adds_to_it)?;
    let mut case = sequence.marked(sequence.driver.best_guess(create)?);
    put_beside(&run, &mut case, list);
    let child = sequence.send(step(case, "create something below it")).await.filter(|it| it.is_done())?;
    let read = Relatives::of(&run, create).read().and_then(|read| sequence.least(read, &child));
    Some((child, read))
}

/// `case` with the variable of the thing that `read` reads naming none.
fn at_no_thing(sequence: &Sequence, case: &TestCase, read: OperationId) -> Option<TestCase> {
    let variables = |operation| &sequence.run.resources.facts(operation).variables;
    let (name, _) =
        variables(case.operation).get(variables(read).len().checked_sub(1)?).or(variables(case.operation).last())?;
    let (place, mut case) = (Place::parameter(Location::Path, name), case.clone());
    let schema = sequence.run.api.operation(case.operation).parameter(Location::Path, name)?.schema;
    let value = match case.value_at(&place)? {
        Value::Number(_) => UNUSED_NUMBER.into(),
        _ if sequence.run.api.schemas.shape(schema).format.is_some() => sequence.driver.invent(name, schema)?,
        _ => sequence.driver.word(12).into(),
    };
    case.replace(&place, value).then_some(case)
}

/// A second private thing is made while the other user's lists and counts are watched.
async fn of_lists(mut sequence: Sequence, [create, read]: [OperationId; 2], lists: Vec<OperationId>) -> Option<()> {
    let model = Arc::clone(hide(&mut sequence, create, read).await?.first()?);
    let mut earlier = Vec::new();
    for list in lists {
        let mut case = stripped(&sequence.run, sequence.driver.best_guess(list)?);
        put_beside(&sequence.run, &mut case, &model.case);
        let planned = step(case, "list them as another user").by(Identity::SECOND_USER).needed().holding_the_list();
        earlier.extend(sequence.send(planned).await.filter(|it| it.succeeded()));
    }
    let creation = sequence
        .send(step(sequence.driver.renewed(&model.case), "create it, as private"))
        .await
        .filter(|it| it.is_done())?;
    let own = sequence.read_back(read, &creation).await?;
    let refusal = sequence.send(again(&own, "read it as another user").by(Identity::SECOND_USER).needed()).await?;
    for before in &earlier {
        for place in [Where::List, Where::Count] {
            sequence.retell(&[before, &creation, &own, &refusal]);
            sequence
                .send(again(before, "list them as that user").by(Identity::SECOND_USER).patient().about(place))
                .await;
        }
    }
    Some(())
}

fn is_kept_out(read: &Interaction) -> bool {
    matches!(read.status(), Some(403 | 404))
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let (place, last) = (subject.about::<Where>()?, subject.interaction);
    let (before, story) = subject.earlier().split_at_checked(usize::from(place != Where::Below))?;
    let [creation, own, refusal, rest @ ..] = story else { return None };
    if !own.succeeded() || !is_kept_out(refusal) || last.case.identity != refusal.case.identity {
        return None;
    }
    if !last.succeeded() {
        return is_kept_out(last).then_some(Verdict::Passed);
    }
    let is_hidden = refusal.is_missing();
    let mark =
        [creation].into_iter().chain(rest.first().filter(|_| rest.len() > 1)).find_map(|it| mark_shown(it, last));
    let leak = match place {
        Where::Below if mark.is_some() => Some(("its content", !subject.operation.waives_security)),
        // Even an empty answer tells that the thing exists.
        Where::Below => (rest.last()?.is_missing() && (is_hidden || !is_empty(last))).then_some(("an answer", false)),
        Where::List => {
            let item = Listing::of(last)?.items.iter().find(|item| is_the_thing(item, creation) == Some(true));
            // A directory may name what only its members can open.
            let is_whole = |item: &&Value| own.json().is_some_and(|it| unwrapped(it).0 == *item);
            item.filter(|item| is_hidden || is_whole(item)).map(|_| ("it in a list", mark.is_some()))
        }
        Where::Count => has_counted_it(subject.run, before.first()?, last)?.then_some(("it in a count", false)),
    };
    let Some((what, is_proven)) = leak else { return Some(Verdict::Passed) };
    let reader = subject.name_of(refusal);
    let signature =
        if is_proven { CONTENT_SHOWN.to_owned() } else { format!("gives {what} to a user who is refused the thing") };
    if !is_proven && (subject.is_known)(&KIND, CONTENT_SHOWN) {
        return None;
    }
    let fault = Fault::error(&KIND, signature, move || {
        let fixed = mark.map(|text| Assertion::BodyWithout { text: text.into() });
        WriteUp::new(format!("{reader} {} to another user, who then got {what} here", refusal.in_words()))
            .with_steps(last)
            .fixed_when(fixed.or((place == Where::Below).then_some(Assertion::REFUSED)))
    });
    if is_proven { fault.of_access(subject.run) } else { fault.an_error_if(false) }.into()
}

fn is_empty(read: &Interaction) -> bool {
    read.reply().is_none_or(|it| it.body.is_empty()) || read.json().is_some_and(|it| is_blank(unwrapped(it).0))
}

/// Whether the count rose by one although nothing more is listed.
fn has_counted_it(run: &Run, before: &Interaction, after: &Interaction) -> Option<bool> {
    let count = |read: &Interaction| match Listing::of(read) {
        Some(list) => Some((list.total()?.count, Some(list.items.len()).filter(|_| list.is_short())?)),
        None => {
            let reply = read.json().filter(|_| has_a_word(&run.api.operation(read.case.operation).path, &["count"]))?;
            Some((reply.as_u64().or_else(|| reply.as_object()?.values().find_map(Value::as_u64))?, 0))
        }
    };
    let ((old, listed), now) = (count(before)?, count(after)?);
    Some(now == (old.checked_add(1)?, listed))
}
