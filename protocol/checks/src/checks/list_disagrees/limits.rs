//! A limit limits.

use restest_case::Place;
use serde_json::Value;

use super::survey::{Survey, limit_among};
use super::totals::Counted;
use super::{Rule, Story, pages};
use crate::listing::Listing;
use crate::prelude::*;

/// The controls are the same limit with the first page named, and a limit that is one more.
pub(super) async fn probe(survey: &mut Survey) -> Option<()> {
    let (limit, all) = (limit_among(&survey.parameters)?.clone(), survey.all.clone());
    let size = pages::small_size(survey, &limit)
        .filter(|size| Listing::of(&all).is_some_and(|it| it.items.len() as u64 > *size))?;
    let limited = survey.ask(survey.with(&all, &[(&limit, size.into())])?, "list a few").await?;
    survey.claim(Rule::Total(Counted::Limited), None, &[], &limited).await;
    if Listing::of(&limited)?.items.len() as u64 == size {
        return Some(());
    }
    let rule = Rule::Limit(limit.place.clone());
    let with_a_page =
        pages::first_position(survey).and_then(|(field, first)| survey.with(&limited, &[(&field, first.into())]));
    for control in [with_a_page, survey.with(&all, &[(&limit, (size + 1).into())])].into_iter().flatten() {
        if let Some(control) = survey.ask(control, "list a few in another way").await
            && survey.weigh(&rule, &[&control], &limited) == Some(true)
        {
            return survey.claim(rule, None, &[&control], &limited).await.then_some(());
        }
    }
    survey.claim(rule, None, &[], &limited).await.then_some(())
}

pub(super) fn judge<'a>(story: Story<'a>, limit: &Place) -> Option<Verdict<'a>> {
    let (lists, list) = (story.lists()?, Listing::of(story.last)?);
    let asked = |list: &Listing| list.exchange.case.value_at(limit).and_then(Value::as_i64);
    let excess = |list: &Listing| Some(list.items.len() as i64 - asked(list)?);
    let (available, size, over) = (lists.first()?.items.len() as i64, asked(&list)?, excess(&list)?);
    if available <= size || over == 0 {
        return (available > size).then_some(Verdict::Passed);
    }
    let control = lists.get(1).filter(|it| asked(it).is_some_and(|size| size < available));
    let (how, is_proven) = match control.and_then(excess) {
        Some(0) if over > 0 => ("is obeyed only in some requests", true),
        Some(same) if same == over && control.and_then(asked) != Some(size) => ("is off by a few", true),
        // Fewer may be what the user can see, and more a smallest size of page.
        _ if size + over < available => return None,
        _ => ("has no effect", false),
    };
    let (place, length) = (limit.dotted(), list.items.len());
    let fixed =
        (over > 0).then(|| Assertion::CountAtMost { pointer: list.pointer.to_string(), count: size.unsigned_abs() });
    story.fault(934, is_proven, format!("{place} {how}"), format!("Sent {place}={size}, and got {length} items"), fixed)
}
