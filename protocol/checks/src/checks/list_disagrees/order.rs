//! A sort sorts.

use std::cmp::Ordering;
use std::sync::Arc;

use jiff::Timestamp;
use restest_case::{Interaction, Place};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::filters::core_words;
use super::survey::Survey;
use super::{Rule, Story};
use crate::fields::{Field, Form, has_a_word, words};
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::quoted;

const UP: [&str; 2] = ["asc", "ascending"];
const DOWN: [&str; 2] = ["desc", "descending"];
const MOST_COLUMNS: usize = 4;
const FEWEST_VALUES: usize = 3;
const MANY_KEYS: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Order {
    /// The parameters that ask for it.
    by: Vec<Place>,
    column: String,
    /// None where no direction was named.
    descends: Option<bool>,
    /// The document offers this value. An API may ignore any other.
    is_offered: bool,
}

type Request = (Order, Vec<(Field, Value)>);

/// Gives a list that is rightly sorted and has no ties, and its column.
pub(super) async fn probe(survey: &mut Survey) -> Option<(Arc<Interaction>, Option<String>)> {
    let (requests, all, mut sorted) = (requests(survey)?, Arc::clone(&survey.all), None);
    let columns: Vec<_> = requests.chunk_by(|one, other| one.0.column == other.0.column).collect();
    let skipped = (survey.sequence.round * MOST_COLUMNS).checked_rem(columns.len())?;
    for ways in columns.iter().cycle().skip(skipped).take(MOST_COLUMNS.min(columns.len())) {
        let mut answers = Vec::new();
        for (order, values) in *ways {
            let values: Vec<_> = values.iter().map(|(field, value)| (field, value.clone())).collect();
            answers.extend(survey.ask(survey.with(&all, &values)?, "sort them").await.map(|it| (order, it)));
        }
        for (order, answer) in &answers {
            let others: Vec<_> = answers.iter().map(|it| &it.1).filter(|it| !Arc::ptr_eq(it, answer)).take(1).collect();
            if survey.claim(Rule::Order((*order).clone()), Some(&order.column), &others, answer).await {
                break;
            }
            let has_no_ties = Listing::of(answer).is_some_and(|list| {
                let keys = keys_of(&list, &order.column);
                keys.len() == list.items.len()
                    && (keys.is_sorted_by(|a, b| a.0 < b.0) || keys.is_sorted_by(|a, b| a.0 > b.0))
            });
            sorted = has_no_ties.then(|| (Arc::clone(answer), Some(order.column.clone()))).or(sorted);
        }
    }
    sorted
}

/// Each way to ask for an order by a column that has a few different values, by column.
fn requests(survey: &Survey) -> Option<Vec<Request>> {
    let (run, all) = (&survey.sequence.run, Listing::of(&survey.all)?);
    let members = |field: &Field| {
        field.shape(run).enumeration.iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect::<Vec<_>>()
    };
    let is_a_direction = |field: &&Field| {
        field.form == Form::Choice && members(field).iter().all(|it| words(it).len() == 1 && direction_of(it).is_some())
    };
    let direction = survey.parameters.iter().find(is_a_direction);
    let is_a_sort = |it: &&Field| {
        it.is_called(&["sort", "order", "ordering", "orderby", "sortby"])
            && matches!(it.form, Form::Choice | Form::Text)
            && !is_a_direction(it)
            && !it.is_called(&["id", "direction", "dir"])
    };
    let sort = survey.parameters.iter().find(is_a_sort)?;
    let mut requests = Vec::new();
    // Newer things may have pushed those that were made to differ off the first page.
    let differs = |it: &String| count_values(&keys_of(&all, it)) >= FEWEST_VALUES || survey.has_varied_numbers_in(it);
    for column in survey.columns().into_iter().filter(differs) {
        let name = column.trim_start_matches('/');
        let is_mentioned = |text: &str| {
            sort.description.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it)).any(|it| it == text)
        };
        let values = match sort.form {
            Form::Choice => {
                members(sort).into_iter().filter(|it| names_the_column(it, &column)).map(|it| (it, true)).collect()
            }
            _ if name.contains('/') => Vec::new(),
            _ => vec![(name.to_owned(), is_mentioned(name)), (format!("-{name}"), is_mentioned(&format!("-{name}")))],
        };
        for (value, is_offered) in values.into_iter().filter(|(value, _)| sort.takes(run, &value.as_str().into())) {
            let order = |by: &[&Field], descends| Order {
                by: by.iter().map(|it| it.place.clone()).collect(),
                column: column.clone(),
                descends,
                is_offered,
            };
            match (direction, direction_of(&value)) {
                (Some(direction), None) => requests.extend(members(direction).into_iter().map(|way| {
                    (
                        order(&[sort, direction], direction_of(&way)),
                        vec![(sort.clone(), value.as_str().into()), (direction.clone(), way.into())],
                    )
                })),
                (Some(_), Some(_)) if !is_offered => {}
                (_, descends) => requests.push((order(&[sort], descends), vec![(sort.clone(), value.into())])),
            }
        }
    }
    Some(requests)
}

fn direction_of(value: &str) -> Option<bool> {
    let descends = value.starts_with('-') || has_a_word(value, &DOWN);
    (descends || value.starts_with('+') || has_a_word(value, &UP)).then_some(descends)
}

fn names_the_column(value: &str, column: &str) -> bool {
    let rest: Vec<_> =
        words(value).into_iter().filter(|it| !UP.contains(&it.as_str()) && !DOWN.contains(&it.as_str())).collect();
    !rest.is_empty() && core_words(&rest.join("_")) == core_words(column)
}

/// A value whose place in an order every collation agrees on.
#[derive(PartialEq, PartialOrd)]
pub(super) enum Key<'a> {
    Number(f64),
    Moment(Timestamp),
    Text(&'a str),
}

impl<'a> Key<'a> {
    pub fn of(value: &'a Value) -> Option<Self> {
        let Some(text) = value.as_str() else { return value.as_f64().map(Self::Number) };
        let day = || format!("{text}T12:00:00Z").parse().or_else(|_| format!("{text}Z").parse());
        let is_a_word = !text.is_empty() && text.bytes().all(|it| it.is_ascii_lowercase());
        text.parse().or_else(|_| day()).ok().map(Self::Moment).or(is_a_word.then_some(Self::Text(text)))
    }
}

/// Words that repeat may be members of an enumeration, which has an order of its own.
fn keys_of<'a>(list: &Listing<'a>, column: &str) -> Vec<(Key<'a>, &'a Value)> {
    let values = list.items.iter().filter_map(|item| item.pointer(column));
    let keys: Vec<_> = values.filter_map(|value| Some((Key::of(value)?, value))).collect();
    let is_a_word = |(key, _): &(Key, _)| matches!(key, Key::Text(text) if text.len() < 10);
    let is_of_one_type =
        keys.windows(2).all(|pair| std::mem::discriminant(&pair[0].0) == std::mem::discriminant(&pair[1].0));
    keys.into_iter().filter(|it| is_of_one_type && !is_a_word(it)).collect()
}

fn count_values(keys: &[(Key, &Value)]) -> usize {
    keys.iter().map(|(_, value)| *value).collect::<std::collections::HashSet<_>>().len()
}

/// The first two neighbours that are the wrong way round.
fn misplaced<'a>(keys: &[(Key, &'a Value)], descends: bool) -> Option<[&'a Value; 2]> {
    let wrong = if descends { Ordering::Less } else { Ordering::Greater };
    keys.windows(2).find(|pair| pair[0].0.partial_cmp(&pair[1].0) == Some(wrong)).map(|pair| [pair[0].1, pair[1].1])
}

impl Order {
    /// Of the items that the unsorted list has and a full, sorted page lacks, the one that ought to come first.
    fn first_left_out<'a>(&self, all: &Listing<'a>, page: &Listing<'a>) -> Option<(Key<'a>, &'a Value)> {
        let (descends, listed) = (self.descends.filter(|_| page.items.len() == all.items.len())?, page.keys());
        let left_out = all.items.iter().zip(all.keys()).filter(|(_, key)| !listed.contains(key));
        let numbers =
            left_out.filter_map(|(item, _)| item.pointer(&self.column)).filter_map(|it| Some((it.as_f64()?, it)));
        let first =
            numbers.min_by(|(one, _), (other, _)| if descends { other.total_cmp(one) } else { one.total_cmp(other) });
        first.map(|(number, value)| (Key::Number(number), value))
    }

    pub fn judge<'a>(&self, story: Story<'a>) -> Option<Verdict<'a>> {
        let (lists, list) = (story.lists()?, Listing::of(story.last)?);
        let mut keys = keys_of(&list, &self.column);
        keys.extend(self.first_left_out(lists.first()?, &list));
        let asked = self.by.iter().map(|it| Some(format!("{}={}", it.dotted(), quoted(story.last.case.value_at(it)?))));
        // Ties may fill a page. Two values are enough where the direction is known, and chance cannot group so many.
        let is_sure = self.is_offered && self.descends.is_some() && keys.len() >= MANY_KEYS;
        let fewest = if is_sure { 2 } else { FEWEST_VALUES };
        let asked = asked.collect::<Option<Vec<_>>>().filter(|_| count_values(&keys) >= fewest)?.join(" and ");
        let ways = self.descends.map_or(vec![false, true], |it| vec![it]);
        let Some([one, other]) = ways.iter().map(|it| misplaced(&keys, *it)).reduce(Option::and).flatten() else {
            return Some(Verdict::Passed);
        };
        let texts: Vec<_> = keys.iter().map(|(_, value)| value.to_string()).collect();
        let is_the_usual_order = lists.first()?.keys() == list.keys();
        let is_sorted_as_text =
            one.is_number() && !is_the_usual_order && (texts.is_sorted() || texts.iter().rev().is_sorted());
        let is_sorted =
            |list: &Listing| [false, true].iter().any(|it| misplaced(&keys_of(list, &self.column), *it).is_none());
        let has_a_control =
            lists.get(1).is_some_and(|it| is_sorted(it) && it.exchange.case.value_at(&self.by[0]).is_some());
        let column = self.column.trim_start_matches('/').replace('/', ".");
        let (signature, is_proven) = match is_sorted_as_text {
            true if keys.len() > FEWEST_VALUES => (format!("{column} is sorted as text"), true),
            _ if !self.is_offered => return None,
            _ if has_a_control => (format!("{column} is sorted in one direction only"), true),
            // Some things may be pinned to the top.
            _ => (format!("{column} is not sorted"), false),
        };
        let summary = format!("Sent {asked}, and {column} {} comes before {}", quoted(one), quoted(other));
        story.fault(932, is_proven, signature, summary, None)
    }
}
