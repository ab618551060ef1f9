//! A child can be read, changed or deleted through a parent that is not its own.

use std::sync::Arc;

use http::Method;
use restest_case::{Interaction, Place, TestCase};
use restest_openapi::{Location, OperationId};
use restest_resources::{Name, spelling, unwrapped};
use restest_run::Run;
use serde_json::Value;

use crate::fields::Field;
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::{is_like, is_the_thing, mark_shown, shown};
use crate::requests::{copy, is_plain_data, put_beside};
use crate::things::path_of;

static KIND: FaultKind = FaultKind {
    check: "otherParentsChild",
    code: 927,
    id: "RESTEST_OTHER_PARENTS_CHILD",
    descriptive_name: "A Child Is Reached Through Another Parent",
    test_case_label: "otherParentsChild",
    title: "A child is reached through another parent",
    harm: Harm::OtherUsersData,
    advice: "Look the child up by its parent's id as well as its own. Access is usually checked on the parent alone.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "staysWithItsParent", scripts, verdict);

#[derive(Clone)]
struct Family {
    create: OperationId,
    read: OperationId,
    list: Option<OperationId>,
    /// The deletion comes last.
    writes: Vec<OperationId>,
    parent_makers: Vec<OperationId>,
}

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, create) = (relatives.run, relatives.first);
    let family = || {
        let parent = relatives.resource?.parent?;
        let mut parent_makers = run.resources.get(parent).makers.clone();
        parent_makers.retain(|it| run.allowed.contains(*it));
        parent_makers.sort_by_key(|it| run.api.operation(*it).path.len());
        let is_below_it = run.resources.facts(create).variables.iter().any(|(_, it)| *it == parent);
        let list =
            relatives.lists().into_iter().find(|it| run.api.operation(*it).path == run.api.operation(create).path);
        let writes = relatives.updates().into_iter().chain(relatives.delete()).filter(|it| *it != create).collect();
        (is_below_it && !parent_makers.is_empty()).then_some(Family {
            create,
            read: relatives.read()?,
            list,
            writes,
            parent_makers,
        })
    };
    family().map(|family| Script::with(family, steps).thorough(create)).into_iter().collect()
}

async fn steps(mut sequence: Sequence, family: Family) -> Option<()> {
    let child = sequence.create_plainly(family.create).await?;
    let own = sequence.read_back(family.read, &child).await?;
    let stranger = another_parent(&mut sequence, &family.parent_makers, &child).await?;
    let elsewhere = |sequence: &Sequence, case| moved(sequence, case, &stranger);
    let mut story = vec![Arc::clone(&child), Arc::clone(&own), Arc::clone(&stranger)];
    if let Some(list) = family.list {
        sequence.retell(&story.iter().collect::<Vec<_>>());
        let case = sequence.least(list, &stranger)?;
        story.extend(sequence.send(step(case, "list the other parent's").needed().judged()).await);
    }
    let story: Vec<_> = story.iter().collect();
    sequence.retell(&story);
    sequence
        .send(step(elsewhere(&sequence, TestCase::clone(&own.case))?, "read it through the other parent").judged())
        .await;
    for write in family.writes {
        let mut case = sequence.least(write, &child)?;
        let is_free = |it: &Field| is_plain_data(&sequence.run, write, it) && !it.is_within_a_list();
        let mut fields: Vec<_> = Field::in_body(&sequence.run, write).into_iter().filter(is_free).collect();
        fields.sort_by_key(|it| Name::of(&it.name).identifies());
        let change =
            |it: &Field| Some((it.clone(), sequence.value_unlike(it, &[Some(shown(&own, &it.place.pointer)?)])?));
        if let Some((field, value)) = fields.iter().find_map(change) {
            sequence.set(&mut case, &field, value)?;
        }
        sequence.retell(&story);
        let planned = step(elsewhere(&sequence, case)?, "write to it through the other parent");
        if sequence.send(planned).await.is_some_and(|it| it.succeeded()) {
            sequence.send(again(&own, "read it through its own parent").judged()).await;
        }
    }
    Some(())
}

async fn another_parent(
    sequence: &mut Sequence,
    makers: &[OperationId],
    child: &Interaction,
) -> Option<Arc<Interaction>> {
    for maker in makers.iter().cycle().skip(sequence.round * 3).take(3) {
        let Some(mut case) = sequence.driver.best_guess(*maker) else { continue };
        if sequence.run.resources.facts(*maker).own.is_none() {
            put_beside(&sequence.run, &mut case, &child.case);
        }
        if let Some(parent) = sequence.send(step(case, "create another parent")).await.filter(|it| it.is_done()) {
            return Some(parent);
        }
    }
    None
}

/// `case` with the parents in its path replaced by what `parent` made.
fn moved(sequence: &Sequence, mut case: TestCase, parent: &Interaction) -> Option<TestCase> {
    let there = sequence.driver.aimed_at(case.operation, parent)?;
    for (name, _) in sequence.run.resources.facts(case.operation).variables.split_last()?.1 {
        let place = Place::parameter(Location::Path, name);
        copy(&there, &place, &mut case, &place);
    }
    Some(case)
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let ([child, own, _, rest @ ..], last) = (subject.earlier(), subject.interaction) else { return None };
    let write = rest.last().filter(|it| !it.request.method.is_safe());
    let (act, list) = (write.map_or(last, Arc::as_ref), rest.first().filter(|it| it.request.method.is_safe()));
    let thing = unwrapped(own.json().filter(|_| own.succeeded())?).0;
    let parents = |it: &Interaction| subject.run.resources.facts(it.case.operation).path_of(&it.case);
    let (own_parents, other_parents) = (parents(own), parents(act));
    let differs_at = own_parents.split_last()?.1.iter().zip(&other_parents).rposition(|(own, other)| own != other)?;
    let names_its_parent = names_its_parent(subject.run, own, thing, differs_at);
    let lists_it = |list: &Interaction| {
        Some(
            Listing::of(list)?
                .items
                .iter()
                .any(|item| is_the_thing(item, child) == Some(true) && is_a_copy(item, thing, child, list)),
        )
    };
    let verb = match write {
        None if last.case.operation != own.case.operation => {
            if lists_it(last)? {
                "listed"
            } else {
                ""
            }
        }
        None if last.succeeded() => {
            if is_a_copy(unwrapped(last.json()?).0, thing, child, last) {
                "read"
            } else {
                ""
            }
        }
        None => last.is_refused().then_some("")?,
        Some(_) if path_of(last) != path_of(own) => return None,
        Some(write) if write.request.method == Method::DELETE && write.succeeded() && last.is_missing() => "deleted",
        Some(write) => {
            if shows_the_change(subject.run, write, own, last)? {
                "changed"
            } else {
                ""
            }
        }
    };
    // Things that parents share, such as tags, are listed under each and name none.
    let is_proven = names_its_parent || list.is_some_and(|it| lists_it(it) == Some(false));
    let is_shared = !is_proven && (verb == "listed" || list.is_some_and(|it| lists_it(it) == Some(true)));
    if verb.is_empty() || is_shared || says_it_ignores_the_parent(subject.run, act, differs_at) {
        return Some(Verdict::Passed);
    }
    let actor = subject.name_of(act);
    Fault::error(&KIND, format!("{verb} through another parent by {actor}"), move || {
        let [own_parent, other] = [&own_parents, &other_parents].map(|path| &path[differs_at]);
        let fixed = match verb {
            "read" => Some(Assertion::REFUSED),
            "deleted" => Some(Assertion::ACCEPTED),
            _ => mark_shown(write.unwrap_or(child), last).map(|text| Assertion::BodyWithout { text: text.into() }),
        };
        WriteUp::new(format!("{actor}: a child of {own_parent} was {verb} through {other}"))
            .with_steps(last)
            .fixed_when(fixed)
    })
    .an_error_if(is_proven)
    .into()
}

/// Each parent may number its children from 1, and may come with some.
fn is_a_copy(seen: &Value, thing: &Value, child: &Interaction, exchange: &Interaction) -> bool {
    is_the_thing(seen, child) != Some(false)
        && (mark_shown(child, exchange).is_some() || (seen == thing && is_the_thing(seen, child).is_some()))
}

fn shows_the_change(run: &Run, write: &Interaction, before: &Interaction, after: &Interaction) -> Option<bool> {
    let is_changed = |Field { place, .. }: &Field| {
        let [old, now] = [before, after].map(|read| shown(read, &place.pointer).unwrap_or_default());
        write.case.value_at(place).is_some_and(|sent| is_like(sent, now) && !is_like(sent, old))
    };
    after.succeeded().then(|| write.succeeded() && Field::in_body(run, write.case.operation).iter().any(is_changed))
}

fn names_its_parent(run: &Run, own: &Interaction, thing: &Value, position: usize) -> bool {
    let facts = run.resources.facts(own.case.operation);
    let (noun, value) = (run.resources.get(facts.variables[position].1).noun, &facts.path_of(&own.case)[position]);
    let mut fields = thing.as_object().into_iter().flatten();
    noun.is_some()
        && fields
            .any(|(key, it)| Name::of(key).noun == noun && spelling(it.get("id").unwrap_or(it)).as_ref() == Some(value))
}

fn says_it_ignores_the_parent(run: &Run, act: &Interaction, position: usize) -> bool {
    let name = run.resources.facts(act.case.operation).variables.get(position).map_or("", |(name, _)| name);
    let parameter = run.api.operation(act.case.operation).parameter(Location::Path, name);
    parameter.and_then(|it| it.description.as_deref()).is_some_and(|it| it.contains("ignored"))
}
