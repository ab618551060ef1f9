//! Whether two lists are in another order by design. Sound servers differ too: they sort by random ids and by clocks,
//! and show sets in any order.

use std::cmp::Ordering;
use std::sync::Arc;

use restest_case::{Allowance, Footing};
use serde_json::Value;

use crate::lists::Item;
use crate::steady::Steady;

/// So many things fall into a given order by chance once in 120 times.
pub const FRESH_ITEMS: usize = 5;
/// Plain values often come from a set, in an order that is fixed for the life of a process.
const FEWEST_REVERSED_VALUES: usize = 7;

/// None if the order is the same. Otherwise what the difference rests on, or why it is none.
pub(crate) fn compare(steady: &Steady, old: &[Item], new: &[Item]) -> Option<Result<Footing, Allowance>> {
    // In the old side's order.
    let pairs: Vec<_> = old.iter().filter_map(|item| Some((item, item.partner?))).collect();
    if pairs.is_sorted_by_key(|(_, position)| *position) {
        return None;
    }
    let mut positions: Vec<_> = pairs.iter().map(|(_, position)| *position).collect();
    let is_reversed = positions.is_sorted_by(|one, next| one > next);
    positions.sort_unstable();
    let (olds, news): (Vec<_>, Vec<_>) =
        pairs.iter().zip(&positions).map(|((item, _), position)| (item.value, new[*position].value)).unzip();
    let is_noisy = |key: &&String| {
        pairs.iter().any(|(item, position)| item.value.get(key.as_str()) != new[*position].value.get(key.as_str()))
    };
    let sorts_both = |key: &&String| {
        let ways = directions(&olds, key).into_iter().zip(directions(&news, key));
        ways.into_iter().any(|(old, new)| old && new)
    };
    let columns = || olds.first().and_then(|item| item.as_object()).into_iter().flat_map(|item| item.keys());
    if let Some(key) = columns().filter(is_noisy).find(sorts_both) {
        return Some(Err(if steady.is_a_clock(&olds[0][key]) { Allowance::Clock } else { Allowance::Id }));
    }
    let mut newest: Vec<_> =
        pairs.iter().filter_map(|(item, at)| Some((item, *at, &item.thing.as_ref()?.creation))).collect();
    let mut ids: Vec<_> = newest.iter().map(|(.., creation)| creation.id).collect();
    ids.sort_unstable();
    let first = ids.iter().rev().take(FRESH_ITEMS).next_back().copied();
    newest.retain(|(.., creation)| Some(creation.id) >= first);
    let made_by = newest.iter().map(|(.., creation)| *creation).min_by_key(|creation| creation.id).map(Arc::clone);
    let fewest = if olds[0].is_object() { FRESH_ITEMS } else { FEWEST_REVERSED_VALUES };
    if is_reversed && pairs.len() >= fewest {
        return Some(Ok(Footing { is_firm: true, made_by, ..Footing::default() }));
    }
    if newest.len() < FRESH_ITEMS {
        // Too few to tell. More of the same can be made.
        return Some(
            made_by
                .map(|it| Footing { is_firm: false, made_by: Some(it), needs_more_things: true })
                .ok_or(Allowance::ExistingData),
        );
    }
    let values: Vec<_> = newest.iter().map(|(item, ..)| item.value).collect();
    let is_designed = newest.is_sorted_by_key(|(.., creation)| creation.id)
        || newest.is_sorted_by_key(|(.., creation)| std::cmp::Reverse(creation.id))
        || columns()
            // Among items that tie in a column, any order keeps to it.
            .filter(|key| !is_noisy(key) && !sorts_both(key))
            .any(|key| matches!(directions(&values, key), [true, false] | [false, true]));
    let has_moved = !newest.is_sorted_by_key(|(_, position, _)| *position);
    Some(if is_designed && has_moved {
        Ok(Footing { is_firm: false, made_by, ..Footing::default() })
    } else {
        Err(Allowance::Varies)
    })
}

/// Whether the items rise by the field, and whether they fall. Servers sort texts with or without their case.
fn directions(items: &[&Value], key: &str) -> [bool; 2] {
    let holds = |wrong, fold: fn(&str) -> String| {
        items.windows(2).all(|pair| compared(&pair[0][key], &pair[1][key], fold).is_some_and(|order| order != wrong))
    };
    [Ordering::Greater, Ordering::Less].map(|wrong| holds(wrong, str::to_lowercase) || holds(wrong, str::to_owned))
}

fn compared(one: &Value, other: &Value, fold: fn(&str) -> String) -> Option<Ordering> {
    match (one, other) {
        (Value::String(one), Value::String(other)) => Some(fold(one).cmp(&fold(other))),
        _ => one.as_f64()?.partial_cmp(&other.as_f64()?),
    }
}
