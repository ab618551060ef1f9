//! For a comparison, which sees a change only in what it reads: each list with things in it, and under each parameter.

use std::sync::Arc;

use restest_case::{Interaction, TestCase};
use restest_openapi::OperationId;
use restest_resources::Effect;
use restest_run::Run;
use serde_json::Value;

use crate::fields::{Field, Form};
use crate::listing::Listing;
use crate::relatives::Relatives;
use crate::requests::{put_beside, stripped};
use crate::sequence::{Script, Sequence, step};

const MOST_PARAMETERS: usize = 24;

pub(crate) fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, first) = (relatives.run, relatives.first);
    let script = |maker, read| Script::new(move |sequence| sweep(sequence, maker, read)).thorough(read);
    let facts = run.resources.facts(first);
    if facts.effect != Effect::Reads {
        relatives.lists().into_iter().map(|list| script(Some(first), list)).collect()
    } else if relatives.is_a_list_with_no_maker() {
        vec![script(maker_elsewhere(run, first), first)]
    } else {
        let has_options = facts.own.is_some() && !Field::of_a_read(run, first).is_empty();
        Vec::from_iter(has_options.then(|| script(None, first)))
    }
}

/// As `POST /teams` is for `GET /me/teams`.
fn maker_elsewhere(run: &Run, list: OperationId) -> Option<OperationId> {
    let has_no_parent = |operation: &OperationId| run.resources.facts(*operation).variables.is_empty();
    let noun = run.resources.facts(list).nouns.first().filter(|_| has_no_parent(&list))?;
    run.resources.makers_of_noun(*noun, list, &run.allowed).into_iter().map(|(maker, _)| maker).find(has_no_parent)
}

async fn make_two(sequence: &mut Sequence, maker: Option<OperationId>) -> Option<Vec<Arc<Interaction>>> {
    let one = sequence.create_plainly(maker?).await?;
    let other = sequence.send(step(sequence.driver.renewed(&one.case), "create another")).await;
    Some([one].into_iter().chain(other.filter(|it| it.succeeded())).collect())
}

fn has_items(exchange: &Interaction) -> bool {
    Listing::of(exchange).is_some_and(|it| !it.items.is_empty())
}

async fn sweep(mut sequence: Sequence, maker: Option<OperationId>, read: OperationId) -> Option<()> {
    let things = make_two(&mut sequence, maker).await.unwrap_or_default();
    let (run, story) = (Arc::clone(&sequence.run), Vec::from_iter(&things));
    let mut bare = stripped(&run, sequence.driver.best_guess(read)?);
    if let Some(thing) = things.first() {
        put_beside(&run, &mut bare, &thing.case);
    }
    sequence.retell(&story);
    let is_settled: fn(&Interaction) -> bool = if things.is_empty() { |_| true } else { has_items };
    let all =
        sequence.send_until(step(bare, "read it with no option"), is_settled).await.filter(|it| it.succeeded())?;

    let fields = Field::of_a_read(&run, read);
    let with = |values: &[(&Field, Value)]| {
        let mut case = TestCase::clone(&all.case);
        values.iter().try_for_each(|(field, value)| sequence.set(&mut case, field, value.clone())).map(|()| case)
    };
    let mut values = Vec::new();
    for field in fields.iter().take(MOST_PARAMETERS) {
        values.extend(telling_values(&sequence, field).into_iter().map(|value| (field, value)));
    }
    // All at once show a crash soonest. Only among items can one of them hide what another does.
    let alone = values.chunks(1).filter(|_| values.len() > 1 && has_items(&all));
    let groups = [&values[..]].into_iter().chain(alone).filter(|group| !group.is_empty());
    for case in groups.filter_map(with).collect::<Vec<_>>() {
        sequence.retell(&story);
        sequence.send(step(case, "read it with options")).await?;
    }
    Some(())
}

/// One of them is likely to leave out a plain thing.
fn telling_values(sequence: &Sequence, field: &Field) -> Vec<Value> {
    let (mut values, one) = (sequence.values_for(field), Value::from(1));
    values.retain(|value| field.shape(&sequence.run).default.as_ref() != Some(value));
    match field.form {
        Form::Number if field.takes(&sequence.run, &one) => vec![one],
        Form::Number | Form::Text => values.into_iter().take(1).collect(),
        Form::Flag | Form::Choice | Form::Day => values.into_iter().take(2).collect(),
    }
}
