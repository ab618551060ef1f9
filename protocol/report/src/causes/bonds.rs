//! What two problems must share to be one cause: a specific message, or a generic one and the value that sets it off.

use std::collections::{HashMap, HashSet};

use restest_case::{Trigger, TriggerClass};
use restest_messages::Harm;
use restest_openapi::Location;
use serde_json::Value;

use crate::Problem;

const LONGEST_VALUE: usize = 64;
/// A request with more has not been shrunk, so it does not say which of them matter.
const MOST_PARAMETERS: usize = 2;
const FEWEST_WORDS_WRAPPED: usize = 5;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bond {
    pub key: String,
    /// Of a cause that it holds together.
    pub title: String,
}

/// A crash that the run had no time to look into goes with one whose trigger its request has too.
pub(super) fn of_all(problems: &[Problem]) -> Vec<Vec<Bond>> {
    let mut bonds: Vec<_> = problems.iter().map(of).collect();
    let proven: HashSet<_> = bonds.iter().flatten().map(|bond| bond.key.clone()).collect();
    let is_unexplained = |it: &Problem| it.kind.code == 100 && it.set_off_by.is_none() && it.replay_tries.is_none();
    for (problem, own) in problems.iter().zip(&mut bonds).filter(|(it, own)| own.is_empty() && is_unexplained(it)) {
        let case = problem.interaction.unpack().test_case;
        let mut values = Vec::new();
        case.parameters.iter().for_each(|it| gather(&it.name, &it.value, &mut values));
        case.body.iter().for_each(|body| gather("body", &body.value, &mut values));
        let suspects = values.into_iter().flat_map(|(field, value)| {
            let nul = value.as_str().filter(|text| text.contains('\0')).map(|_| in_any_text(&TriggerClass::Nul));
            [nul, by_value(value), Some(format!("{value} in {field}"))]
        });
        own.extend(suspects.flatten().map(|it| on(problem, &it)).find(|bond| proven.contains(&bond.key)));
    }
    join_wrapped_errors(problems, &mut bonds);
    bonds
}

/// Each layer of a server may put its own words before an error, so a message that ends in another is the same.
fn join_wrapped_errors(problems: &[Problem], bonds: &mut [Vec<Bond>]) {
    let mut messages = HashMap::new();
    for (problem, own) in problems.iter().zip(&*bonds).filter(|(it, _)| it.kind.code == 100) {
        let message = problem.signature.strip_prefix("500 ").zip(problem.evidence().cause.and(own.first().cloned()));
        messages.extend(message.filter(|(words, _)| words.split(' ').count() >= FEWEST_WORDS_WRAPPED));
    }
    for (problem, own) in problems.iter().zip(bonds).filter(|(it, _)| it.kind.code == 100) {
        let endings = problem.signature.match_indices(' ').skip(1).map(|(at, _)| &problem.signature[at + 1..]);
        own.extend(endings.filter_map(|ending| messages.get(ending).cloned()));
    }
}

pub(super) fn of(problem: &Problem) -> Vec<Bond> {
    let surroundings = problem.graded_because.clone().filter(|_| problem.harm == Some(Harm::Environment));
    if let Some(title) = surroundings.or_else(|| problem.evidence().cause) {
        return vec![Bond { key: title.clone(), title }];
    }
    if problem.check == "against" {
        return by_parameter(problem);
    }
    let Some(trigger) = &problem.set_off_by else { return Vec::new() };
    let sent = || problem.interaction.unpack().test_case.value_at(problem.trigger.as_ref()?).cloned();
    let value = trigger.witness.clone().or_else(sent);
    shared_forms(trigger, value.as_ref()).into_iter().flatten().map(|it| on(problem, &it)).collect()
}

/// A parameter that the new side ignores changes both what an operation lists and what it refuses.
fn by_parameter(difference: &Problem) -> Vec<Bond> {
    let mut parameters = difference.interaction.unpack().test_case.parameters;
    parameters.retain(|it| it.location == Location::Query);
    let titles = parameters.iter().map(|it| format!("{} has changed for query.{}", difference.operation, it.name));
    titles.filter(|_| parameters.len() <= MOST_PARAMETERS).map(|title| Bond { key: title.clone(), title }).collect()
}

fn on(crash: &Problem, trigger: &str) -> Bond {
    let message = crash.signature.split(", on ").next().unwrap_or_default();
    Bond { key: format!("{message}, on {trigger}"), title: format!("{} on {trigger}", crash.kind.title) }
}

/// The trigger as it would read in another operation, where it says enough to tie the two together.
fn shared_forms(Trigger { place, class, .. }: &Trigger, value: Option<&Value>) -> Vec<Option<String>> {
    use TriggerClass::*;
    let field = place.rsplit('.').next().unwrap_or_default();
    let (in_the_field, itself) = (Some(format!("{class} in {field}")), value.and_then(by_value));
    let exactly = value.map(|value| format!("{value} in {field}"));
    match class {
        // One value, which trips the code that all texts or all bodies pass through.
        Nul | ControlCharacter | Quote | PatternCharacter | NonAscii => vec![Some(in_any_text(class))],
        // Zero is a page's size in one place and a divisor in another, so the field must agree too.
        BrokenBody | OtherMediaType | Null | OtherType | Empty | Blank | Long | RepeatedItem | Zero | Fraction
        | Equal(_) => vec![in_the_field],
        Large | Negative | Malformed => vec![in_the_field, itself],
        Unusual => vec![itself, exactly, in_the_field],
        Present => vec![itself, exactly, Some(format!("{class} in {place}"))],
        UnknownId | Missing | SecondTime | After(_) | AtOnce | Unknown => Vec::new(),
    }
}

fn in_any_text(class: &TriggerClass) -> String {
    format!("{class} in any text field")
}

/// A value that is no word and no everyday number does not set off two crashes by chance.
fn by_value(value: &Value) -> Option<String> {
    let is_peculiar = match value {
        Value::String(text) => text.len() <= LONGEST_VALUE && !text.chars().all(char::is_alphanumeric),
        other => other.as_f64().is_some_and(|number| number.abs() >= f64::from(i32::MAX)),
    };
    is_peculiar.then(|| format!("the value {value}"))
}

fn gather<'a>(field: &'a str, value: &'a Value, found: &mut Vec<(&'a str, &'a Value)>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, value)| gather(name, value, found)),
        Value::Array(items) => items.iter().for_each(|item| gather(field, item, found)),
        scalar => found.push((field, scalar)),
    }
}
