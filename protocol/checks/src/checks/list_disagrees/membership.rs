//! A new thing is listed, and a deleted one is not.

use restest_case::Interaction;
use restest_openapi::OperationId;
use restest_resources::unwrapped;
use serde_json::Value;

use super::survey::widest;
use super::totals::Counted;
use super::{Claim, Rule, Story};
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::{is_the_thing, mark_shown, marks};
use crate::things::is_marked_deleted;

/// The first thing is the control for the second, which is made in the same way.
pub(super) async fn steps(
    mut sequence: Sequence,
    [create, list]: [OperationId; 2],
    [read, update, delete]: [Option<OperationId>; 3],
) -> Option<()> {
    let about = |rule| Claim { rule, varied: None };
    let first = sequence.create_plainly(create).await?;
    let planned = step(widest(&sequence, list, Some(&first))?, "list them").holding_the_list().needed().patient();
    let before = sequence.send(planned).await.filter(|it| Listing::of(it).is_some())?;
    let second =
        sequence.send(step(sequence.driver.renewed(&first.case), "create another")).await.filter(|it| it.is_done())?;
    let listed = sequence
        .send(again(&before, "list them again").holding_the_list().needed().patient().about(about(Rule::Listed)))
        .await?;
    if let Some(update) = update.filter(|_| Listing::of(&listed).is_some_and(|it| item_of(&it, &second).is_none()))
        && let Some(case) = sequence.least(update, &second)
    {
        sequence.retell(&[&before, &second, &listed]);
        if sequence.send(step(case, "update it")).await.is_some_and(|it| it.is_done()) {
            sequence
                .send_until(again(&listed, "list them again").patient().about(about(Rule::ListedLate)), |_| false)
                .await;
        }
    }
    let is_listed = Listing::of(&listed).is_some_and(|list| item_of(&list, &second).is_some());
    let Some(delete) = delete.filter(|_| is_listed) else { return Some(()) };
    let Some(deletion) =
        sequence.send(step(sequence.least(delete, &second)?, "delete it")).await.filter(|it| it.is_done())
    else {
        return Some(());
    };
    let mut story = vec![&before, &second, &listed, &deletion];
    let gone = match read.and_then(|read| sequence.least(read, &second)) {
        Some(case) => sequence.send(step(case, "read it").needed()).await,
        None => None,
    };
    story.extend(&gone);
    for rule in [Rule::Unlisted, Rule::Total(Counted::AfterADeletion)] {
        if rule_applies(&rule, &listed) {
            sequence.retell(&story);
            sequence.send(again(&listed, "list them again").patient().about(about(rule))).await;
        }
    }
    Some(())
}

fn rule_applies(rule: &Rule, list: &Interaction) -> bool {
    !matches!(rule, Rule::Total(_)) || Listing::of(list).is_some_and(|it| it.total().is_some())
}

fn item_of<'a>(list: &Listing<'a>, creation: &Interaction) -> Option<&'a Value> {
    list.items.iter().find(|item| is_the_thing(item, creation) == Some(true))
}

pub(super) fn judge_the_new(story: Story<'_>) -> Option<Verdict<'_>> {
    let ([first, _, second], list) = (story.earlier, Listing::of(story.last)?) else { return None };
    if item_of(&list, second).is_some() {
        return Some(Verdict::Passed);
    }
    let (length, total) = (list.items.len() as u64, list.total().filter(|it| it.is_of_all_pages).map(|it| it.count));
    let is_whole =
        !list.has_more() && (total == Some(length) || (list.is_short() && total.is_none_or(|it| it <= length + 1)));
    let has_a_control = item_of(&list, first).is_some();
    let is_its_own_list =
        story.run.api.operation(second.case.operation).path == story.run.api.operation(story.last.case.operation).path;
    let is_alike = |item: &Value| is_the_thing(item, second) == Some(false) && is_in_the_same_state(item, second);
    if !second.is_done() || !is_whole || !(has_a_control || (is_its_own_list && list.items.iter().any(is_alike))) {
        return None;
    }
    let maker = &story.run.api.operation(second.case.operation).name;
    let summary = format!("{maker} {}, and the new thing is not among the {length} that are listed", second.in_words());
    let fixed = marks(second).next().map(|text| Assertion::BodyWith { text: text.into() });
    story.fault(930, has_a_control, format!("leaves out what {maker} made"), summary, fixed)
}

/// The control is the list after an update, which shows that the thing belongs there and that the page has room for it.
pub(super) fn judge_the_late(story: Story<'_>) -> Option<Verdict<'_>> {
    let [_, creation, before, update] = story.earlier else { return None };
    let (before, after) = (Listing::of(before)?, Listing::of(story.last)?);
    if item_of(&before, creation).is_some() {
        return Some(Verdict::Passed);
    }
    // On a full page, the update may have moved it there in the order.
    let item = item_of(&after, creation).filter(|it| is_in_the_same_state(it, creation) && update.is_done())?;
    let has_grown = after.items.len() > before.items.len();
    let maker = &story.run.api.operation(creation.case.operation).name;
    let summary = format!("{maker} {}, and the new thing was not listed until it was updated", creation.in_words());
    (has_grown || after.items.first() == Some(item)).then_some(())?;
    story.fault(930, has_grown, format!("leaves out what {maker} made"), summary, None)
}

/// Whether no flag or state of the new thing could be why it is hidden.
fn is_in_the_same_state(item: &Value, creation: &Interaction) -> bool {
    let made = creation.json().and_then(|it| unwrapped(it).0.as_object()).into_iter().flatten();
    let mut states = made.filter(|(key, value)| {
        value.is_boolean() || crate::fields::has_a_word(key, &["status", "state", "visibility", "type", "kind"])
    });
    states.all(|(key, value)| item.get(key) == Some(value))
}

pub(super) fn judge_the_deleted(story: Story<'_>) -> Option<Verdict<'_>> {
    let [_, creation, before, deletion, read @ ..] = story.earlier else { return None };
    let old = item_of(&Listing::of(before)?, creation).filter(|_| deletion.is_done())?;
    let Some(item) = item_of(&Listing::of(story.last)?, creation) else { return Some(Verdict::Passed) };
    // A thing that can still be read is another check's.
    if item != old || is_marked_deleted(item, 2) || !read.iter().all(|it| it.is_missing()) {
        return None;
    }
    let deleter = &story.run.api.operation(deletion.case.operation).name;
    let summary = format!("{deleter} {}, and the thing is still listed, unchanged", deletion.in_words());
    let fixed = mark_shown(creation, story.last).map(|text| Assertion::BodyWithout { text: text.into() });
    story.fault(930, !read.is_empty(), format!("shows what {deleter} deleted"), summary, fixed)
}
