//! A filter keeps what matches, and nothing else. A name only suggests what a parameter means: its answers decide.

use std::cmp::Ordering;
use std::sync::Arc;

use restest_case::{Interaction, Place, Spot};
use restest_resources::{Noun, words_of};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::order::Key;
use super::survey::{Survey, limit_among};
use super::totals::Counted;
use super::{Rule, Story, pages};
use crate::fields::{Field, Form};
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::{is_blank, quoted};
use crate::requests::derive;

const MOST_PARAMETERS: usize = 12;
const MOST_VALUES: usize = 3;
const FAR_DAYS: [&str; 2] = ["2037-12-01", "2001-02-03"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Relation {
    Equal,
    AtLeast,
    AtMost,
    /// These two do not say whether the bound itself is kept.
    Above,
    Below,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Filter {
    by: Place,
    column: String,
    relation: Relation,
    /// The parameter's name says so. Otherwise only a value that is rightly filtered can show it.
    is_named: bool,
    /// It takes any text, which it may match loosely.
    is_a_search: bool,
    /// A filter that comes with it.
    beside: Option<Place>,
}

/// Gives a list that is rightly filtered and long enough to have pages, and its column.
pub(super) async fn probe(survey: &mut Survey) -> Option<(Arc<Interaction>, Option<String>)> {
    let has_a_total = Listing::of(&survey.all)?.total().is_some();
    let is_for_paging = |it: &Field| {
        pages::is_a_position(it) || limit_among(&survey.parameters).is_some_and(|limit| limit.place == it.place)
    };
    let candidates = survey.parameters.iter().filter(|it| !is_for_paging(it)).map(|it| (it.clone(), guess(survey, it)));
    let narrows = |it: &Field| {
        it.form == Form::Day || (it.form == Form::Text && it.is_called(&["q", "query", "search", "keyword", "term"]))
    };
    let candidates: Vec<_> =
        candidates.filter(|(it, filter)| filter.is_some() || (has_a_total && narrows(it))).collect();
    let (skipped, mut sound) = ((survey.sequence.round * MOST_PARAMETERS).checked_rem(candidates.len())?, Vec::new());
    let mut is_total_wrong = false;
    for (parameter, filter) in candidates.iter().cycle().skip(skipped).take(MOST_PARAMETERS.min(candidates.len())) {
        let mut answers = Vec::new();
        for (value, source) in values(survey, parameter, filter.as_ref()) {
            let mut case = survey.with(&survey.all, &[(parameter, value)])?;
            if let Some(spot) = source {
                derive(
                    &mut case,
                    if parameter.is_a_list { parameter.place.child("0") } else { parameter.place.clone() },
                    &survey.all,
                    spot,
                );
            }
            answers.extend(survey.ask(case, "filter them").await);
        }
        let column = filter.as_ref().map(|it| it.column.as_str());
        for answer in &answers {
            is_total_wrong = is_total_wrong
                || survey
                    .claim(Rule::Total(Counted::Filtered(parameter.place.clone(), filter.clone())), column, &[], answer)
                    .await;
        }
        if let Some(filter) = filter
            && !accuse(survey, filter, &answers).await
        {
            let exact = answers.into_iter().filter(|it| filter.is_exact_in(&survey.all, it));
            sound.extend(exact.max_by_key(|it| length_of(it)).map(|answer| (parameter, filter, answer)));
        }
    }
    if let [(_, one, first), (parameter, other, second), ..] = &sound[..]
        && let Some(case) = survey.with(first, &[(parameter, parameter.value_in(&second.case)?.clone())])
        && let Some(both) = survey.ask(case, "filter them by two parameters").await
    {
        let together = [
            Filter { beside: Some(one.by.clone()), ..(*other).clone() },
            Filter { beside: Some(other.by.clone()), ..(*one).clone() },
        ];
        for (filter, alone) in together.into_iter().zip([second, first]) {
            if survey.claim(Rule::Filter(filter), None, &[alone], &both).await {
                break;
            }
        }
    }
    let (_, filter, answer) = sound.into_iter().max_by_key(|(.., it)| length_of(it))?;
    Some((answer, Some(filter.column.clone())))
}

fn length_of(answer: &Interaction) -> usize {
    Listing::of(answer).map_or(0, |it| it.items.len())
}

/// Claims the best case that any answer makes, with any other as its control.
async fn accuse(survey: &mut Survey, filter: &Filter, answers: &[Arc<Interaction>]) -> bool {
    let rule = Rule::Filter(filter.clone());
    let pairs = answers.iter().flat_map(|last| {
        let others = answers.iter().filter(move |it| !Arc::ptr_eq(it, last)).map(|it| vec![it]);
        others.chain([Vec::new()]).map(move |control| (control, last))
    });
    let cases = pairs.filter_map(|(control, last)| Some((survey.weigh(&rule, &control, last)?, control, last)));
    let Some((_, control, last)) = cases.min_by_key(|(is_proven, ..)| !is_proven) else { return false };
    survey.claim(rule, Some(&filter.column), &control, last).await
}

/// The words of a name that say what it is, so that `due` is `dueDate` and `done` is `is_done`.
pub(super) fn core_words(name: &str) -> Vec<String> {
    let all = words_of(name);
    let core: Vec<_> =
        all.iter().filter(|it| !["at", "on", "date", "time", "is", "by"].contains(&it.as_str())).cloned().collect();
    if core.is_empty() { all } else { core }
}

fn guess(survey: &Survey, parameter: &Field) -> Option<Filter> {
    let (run, all) = (&survey.sequence.run, Listing::of(&survey.all)?);
    let own = run.resources.facts(survey.all.case.operation).nouns.first().copied();
    let is_a_filler = |key: &str| {
        ["filter", "where", "query", "criteria"].contains(&words_of(key).concat().as_str())
            || (own.is_some() && Noun::of(&words_of(key)) == own)
    };
    let keys = parameter.holders.iter().map(|(key, _)| key.as_str()).chain(parameter.name.split(['[', ']']));
    let said = core_words(&keys.filter(|key| !is_a_filler(key)).collect::<Vec<_>>().join("_"));
    let filter = |column: &String, relation, is_named| Filter {
        by: parameter.place.clone(),
        column: column.clone(),
        relation,
        is_named,
        is_a_search: parameter.form == Form::Text,
        beside: None,
    };
    let columns = survey.columns();
    let named = columns.iter().find_map(|column| {
        let name = core_words(column);
        let start = said.windows(name.len().max(1)).position(|it| it == name)?;
        let relation = match [&said[..start], &said[start + name.len()..]].concat().join(" ").as_str() {
            "" | "eq" | "equal" | "in" | "any" | "exact" => Relation::Equal,
            "min" | "minimum" | "gte" | "ge" => Relation::AtLeast,
            "max" | "maximum" | "lte" | "le" => Relation::AtMost,
            "gt" | "after" | "since" | "from" | "above" => Relation::Above,
            "lt" | "before" | "until" | "to" | "below" => Relation::Below,
            _ => return None,
        };
        Some(filter(column, relation, true))
    });
    // Failing a name, the column that holds the members of the parameter's enumeration.
    let holds_its_members = |column: &&String| {
        let values: Vec<_> = all.items.iter().filter_map(|it| it.pointer(column)).filter(|it| !it.is_null()).collect();
        parameter.form == Form::Choice
            && values.iter().any(|it| *it != values[0])
            && values.iter().all(|it| parameter.takes(run, it))
    };
    named.or_else(|| columns.iter().find(holds_its_members).map(|column| filter(column, Relation::Equal, false)))
}

/// The values to try, each with the spot of the list that it must be taken from.
fn values(survey: &Survey, parameter: &Field, filter: Option<&Filter>) -> Vec<(Value, Option<Spot>)> {
    let run = &survey.sequence.run;
    let Some(all) = Listing::of(&survey.all) else { return Vec::new() };
    let time = if parameter.shape(run).format.as_deref() == Some("date") { "" } else { "T12:00:00Z" };
    let mut found: Vec<(Value, Option<Spot>)> = Vec::new();
    for (index, item) in all.items.iter().enumerate() {
        let Some((filter, value)) = filter.and_then(|it| Some((it, item.pointer(&it.column)?))) else { continue };
        let (value, last) = value.get(0).map_or((value, ""), |first| (first, "/0"));
        let is_plain = value.as_str().is_none_or(|it| {
            (1..=40).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_:".contains(&it))
        });
        let is_of_a_thing = filter.relation == Relation::Equal
            && (parameter.form == Form::Text || restest_resources::Name::of(&parameter.name).identifies());
        if is_plain && parameter.takes(run, value) && !value.is_null() && found.iter().all(|(it, _)| it != value) {
            let spot = is_of_a_thing
                .then(|| Spot::ReplyBody(format!("{}/{index}{}{last}", all.pointer, filter.column).into()));
            found.push((value.clone(), spot));
        }
    }
    // The least, which may be false or 0, the middle one and the greatest.
    found.sort_by(|(one, _), (other, _)| {
        one.as_f64()
            .unwrap_or(0.0)
            .total_cmp(&other.as_f64().unwrap_or(0.0))
            .then_with(|| one.to_string().cmp(&other.to_string()))
    });
    if found.len() > MOST_VALUES {
        found = [0, found.len() / 2, found.len() - 1].map(|index| found[index].clone()).into();
    }
    match parameter.form {
        Form::Day if filter.is_none_or(|it| it.relation != Relation::Equal) => {
            found.extend(FAR_DAYS.map(|day| (format!("{day}{time}").into(), None)))
        }
        Form::Text if filter.is_none() => found.push((survey.sequence.driver.word(10).into(), None)),
        _ => {}
    }
    found
}

/// How one answer stands to the whole list.
struct Tally<'a> {
    value: &'a Value,
    /// The values of the items that it should not have kept, and of those that it should have.
    extra: Vec<&'a Value>,
    missing: Vec<&'a Value>,
    keeps_all: bool,
    /// The list had both sorts of item, and it kept the right ones.
    is_exact: bool,
}

impl Filter {
    /// None where it could go either way.
    fn matches(&self, item: &Value, value: &Value) -> Option<bool> {
        let own = item.pointer(&self.column).filter(|it| !it.is_null())?;
        if self.relation == Relation::Equal {
            let is_equal = |own: &Value| own == value || own.as_f64().is_some_and(|it| Some(it) == value.as_f64());
            let is_loosely_there = || {
                value
                    .as_str()
                    .is_some_and(|it| self.is_a_search && item.to_string().to_lowercase().contains(&it.to_lowercase()))
            };
            let is_equal = own.as_array().map_or_else(|| is_equal(own), |items| items.iter().any(is_equal));
            return (is_equal || !is_loosely_there()).then_some(is_equal);
        }
        let order = match (Key::of(own)?, Key::of(value)?) {
            (Key::Number(own), Key::Number(bound)) => own.partial_cmp(&bound)?,
            // Time zones can move a day.
            (Key::Moment(own), Key::Moment(bound)) if own.duration_since(bound).as_hours().abs() > 24 => {
                own.cmp(&bound)
            }
            _ => return None,
        };
        match (self.relation, order) {
            (Relation::Above | Relation::Below, Ordering::Equal) => None,
            (Relation::AtLeast | Relation::Above, _) => Some(order.is_ge()),
            _ => Some(order.is_le()),
        }
    }

    fn tally<'a>(&self, all: &Listing<'a>, list: &Listing<'a>) -> Option<Tally<'a>> {
        let value = list.exchange.case.value_at(&self.by)?;
        let (value, kept) = (value.get(0).unwrap_or(value), list.keys());
        let column = |item: &'a Value| item.pointer(&self.column);
        let extra: Vec<_> =
            list.items.iter().filter(|it| self.matches(it, value) == Some(false)).filter_map(column).collect();
        let is_whole =
            list.items.len() < all.items.len() && (list.items.len() < 10 || list.is_short()) && !list.has_more();
        let dropped = all
            .items
            .iter()
            .zip(all.keys())
            .filter(|(_, key)| is_whole && self.beside.is_none() && !kept.contains(key));
        let missing: Vec<_> =
            dropped.filter(|(it, _)| self.matches(it, value) == Some(true)).filter_map(|(it, _)| column(it)).collect();
        let has = |list: &Listing, wanted| list.items.iter().any(|it| self.matches(it, value) == Some(wanted));
        let is_exact = extra.is_empty() && missing.is_empty() && has(list, true) && has(all, false);
        Some(Tally { value, extra, missing, keeps_all: kept == all.keys(), is_exact })
    }

    pub fn is_exact_in(&self, all: &Interaction, answer: &Interaction) -> bool {
        Listing::of(all)
            .zip(Listing::of(answer))
            .and_then(|(all, list)| self.tally(&all, &list))
            .is_some_and(|it| it.is_exact)
    }

    pub fn judge<'a>(&self, story: Story<'a>) -> Option<Verdict<'a>> {
        let lists = story.lists()?;
        let (all, list) = (lists.first()?, Listing::of(story.last)?);
        let (tally, control) = (self.tally(all, &list)?, lists.get(1).and_then(|it| self.tally(all, it)));
        let (value, works_otherwise) = (tally.value, control.as_ref().is_some_and(|it| it.is_exact));
        let is_ignored = tally.keeps_all && control.as_ref().is_some_and(|it| it.keeps_all && it.value != value);
        let is_at_the_bound = |values: &[&Value]| {
            self.relation != Relation::Equal && values.iter().all(|it| it.as_f64() == value.as_f64())
        };
        let (how, is_proven, odd, verb) = match (tally.extra.first(), tally.missing.first()) {
            (None, None) => return (tally.is_exact || list.items.len() < all.items.len()).then_some(Verdict::Passed),
            _ if !self.is_named && !works_otherwise => return None,
            (Some(odd), _) if self.beside.is_some() => {
                let beside =
                    self.beside.as_ref().filter(|it| works_otherwise && story.last.case.value_at(it).is_some())?;
                (format!("is lost beside {}", beside.dotted()), false, odd, "kept")
            }
            (Some(odd), _) if is_ignored && *value != true => ("has no effect".to_owned(), true, odd, "kept"),
            (Some(odd), _) if is_blank(value) && works_otherwise => (format!("ignores {value}"), true, odd, "kept"),
            (_, Some(odd)) if is_at_the_bound(&tally.missing) => ("drops its bound".to_owned(), false, odd, "dropped"),
            // A text may be looked up in an index, or be of another make than the field's.
            (_, Some(odd)) if !self.is_a_search || works_otherwise => {
                ("drops a match".to_owned(), works_otherwise && !self.is_a_search, odd, "dropped")
            }
            // `true` may mean "those too", and a search may match loosely.
            (Some(odd), _) if *value != true && !self.is_a_search => ("keeps too much".to_owned(), false, odd, "kept"),
            _ => return None,
        };
        let (place, column) = (self.by.dotted(), self.column.trim_start_matches('/').replace('/', "."));
        let summary = format!("Sent {place}={}, and an item with {column}: {} was {verb}", quoted(value), quoted(odd));
        story.fault(931, is_proven, format!("{place} {how}"), summary, None)
    }
}
