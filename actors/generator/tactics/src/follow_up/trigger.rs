//! Finds a crash's trigger by experiment: it moves the request towards one that works, a value at a time.

use std::collections::BTreeSet;
use std::slice;
use std::sync::Arc;

use restest_case::{Place, TestCase, Trigger, TriggerClass};
use restest_checks::{Classified, classify, exemplar, message_of, trigger_at};
use restest_openapi::Location;
use restest_resources::spelling;
use restest_values::{parts_of, put};
use serde_json::Value;

use super::plain;
use super::scope::{Scope, relabel};
use super::subject::{Care, Outcome, Spent, Subject};
use crate::compose::Approach;
use crate::knowledge::Aim;
use crate::trace::{Trace, Way, ancestry};

const MOST_VALUES_TRIED: usize = 16;
const MOST_PARTS_ADDED: usize = 8;

/// The trigger and its exact place. `needed` are the optional parts without which the request was accepted.
pub(super) async fn find(subject: &mut Subject, needed: &[Place]) -> Result<Option<(Trigger, Place)>, Spent> {
    let Some(found) = search(subject, needed).await? else { return Ok(None) };
    // The server's state may have changed meanwhile, so that any request would have worked.
    let control = subject.attempt(&subject.trace.clone(), subject.way, Care::Quick).await?;
    Ok(Some(found).filter(|_| !matches!(control, Outcome::Accepted)))
}

async fn search(subject: &mut Subject, needed: &[Place]) -> Result<Option<(Trigger, Place)>, Spent> {
    let operation = subject.trace.last.operation;
    let working =
        subject.context.with(|knowledge, rng| knowledge.compose(operation, Approach::BestGuess, Aim::default(), rng));
    let working = working.ok().map(|draft| ancestry::shortened(&subject.run, &draft.case));
    let mut tried = BTreeSet::new();
    while tried.len() < MOST_VALUES_TRIED
        && let Some(value) = oddest(subject, &tried)
    {
        tried.insert(value.place.clone());
        let Some(neutral) = neutral(subject, &value, working.as_ref()) else { continue };
        // An ordinary value that is swapped may only get the request refused before it can crash.
        let is_odd = value.oddities(&subject.trace.last).any(|class| *class != TriggerClass::UnknownId);
        let outcome = subject.try_instead(neutral.clone()).await?;
        // Where the request is accepted without the value, or differs only in its spelling, that is ruled out.
        let is_proven = needed.contains(&value.place) || value.place == Place::in_body("");
        let has_ceased = outcome.is_normal() || matches!(outcome, Outcome::OtherCrash);
        if matches!(outcome, Outcome::Accepted) || ((is_odd || is_proven) && has_ceased) {
            return class_of(subject, value, &neutral).await.map(Some);
        }
    }
    if let Some(place) = needed.iter().rfind(|place| subject.trace.last.value_at(place).is_some()) {
        return Ok(Some(named(subject, place, TriggerClass::Present)));
    }
    let Some(working) = working else { return Ok(None) };
    if let Some(place) = unknown_id(subject, &working).await? {
        return Ok(Some(named(subject, &place, TriggerClass::UnknownId)));
    }
    let absent =
        parts_of(&subject.run, &working).into_iter().filter(|part| subject.trace.last.value_at(&part.place).is_none());
    let mut absent: Vec<_> = absent.collect();
    absent.sort_by_key(|part| !part.required);
    for part in absent.into_iter().take(MOST_PARTS_ADDED) {
        let Some(candidate) = with_values_of(subject, &working, slice::from_ref(&part.place)) else { continue };
        let outcome = subject.attempt(&candidate, subject.way, Care::Quick).await?;
        if matches!(outcome, Outcome::Accepted) || (part.required && outcome.is_normal()) {
            return Ok(Some(named(subject, &part.place, TriggerClass::Missing)));
        }
    }
    Ok(None)
}

/// The end of the path, if the crash is that its thing is not there. An id from a reply may be gone, or another
/// parent's.
async fn unknown_id(subject: &mut Subject, working: &TestCase) -> Result<Option<Place>, Spent> {
    let (run, last) = (Arc::clone(&subject.run), &subject.trace.last);
    let variables = run.resources.facts(last.operation).variables.iter();
    let path: Vec<_> = variables.map(|(name, _)| Place::parameter(Location::Path, name)).collect();
    let unknown = |place: &Place| Some((place.clone(), exemplar(&TriggerClass::UnknownId, last.value_at(place)?)?));
    let Some((place, id)) = path.last().and_then(unknown) else { return Ok(None) };
    let scope = Scope { run: &run, trace: &subject.trace, reaches_back: false };
    let mut candidate = scope.with_valid(&(last.id, place.clone()), &id);
    candidate.last.fresh.retain(|fresh| *fresh != place);
    let Outcome::Shown(crash) = subject.attempt(&candidate, subject.way, Care::Quick).await? else { return Ok(None) };
    // Where no such thing can be made, the server's own words must do.
    let (said, word) = (crash.reply().map(message_of).unwrap_or_default(), spelling(&id).unwrap_or_default());
    let mut is_to_blame = !subject.sighting.is_vague && said.contains(&*word) && !said.contains(&format!("/{word}"));
    if let Some(known) = with_values_of(subject, working, &path).filter(|_| !is_to_blame) {
        is_to_blame = matches!(subject.attempt(&known, subject.way, Care::Quick).await?, Outcome::Accepted);
    }
    if is_to_blame {
        (subject.trace, subject.smallest) = (candidate, Some(crash));
    }
    Ok(is_to_blame.then_some(place))
}

/// What the steps say, where no value is to blame.
pub(super) fn of_the_steps(subject: &Subject) -> Trigger {
    let (trace, api) = (&subject.trace, &subject.run.api);
    let is_a_write = |case: &&TestCase| case.step.is_some() && !api.operation(case.operation).method.is_safe();
    let is_its_creation = |case: &TestCase| trace.last.derivations.iter().any(|it| it.from.case.id == case.id);
    Trigger::of_no_value(match trace.earlier.iter().rfind(is_a_write) {
        _ if trace.is_a_race() => TriggerClass::AtOnce,
        Some(write) if write.operation == trace.last.operation => TriggerClass::SecondTime,
        Some(write) if !is_its_creation(write) => {
            TriggerClass::After(api.operation(write.operation).name.as_str().into())
        }
        _ => TriggerClass::Unknown,
    })
}

fn named(subject: &Subject, place: &Place, class: TriggerClass) -> (Trigger, Place) {
    (trigger_at(&subject.run.api, &subject.trace.last, place, class), place.clone())
}

/// The value to try next. One that came from a reply names a thing, and stays.
fn oddest(subject: &Subject, tried: &BTreeSet<Place>) -> Option<Classified> {
    let last = &subject.trace.last;
    let is_free = |it: &Classified| {
        !tried.contains(&it.place) && last.derivations.iter().all(|derived| !derived.place.holds(&it.place))
    };
    let mut values = classify(&subject.run.api, last);
    values.retain(|it| is_free(it) && it.classes[0] != TriggerClass::Present);
    values.retain(|it| it.classes[0].is_odd() || !last.fresh.contains(&it.place));
    values
        .into_iter()
        .min_by_key(|it| (!it.oddities(last).any(|it| *it != TriggerClass::UnknownId), it.classes[0].clone()))
}

/// The trace with an ordinary value in that place.
fn neutral(subject: &mut Subject, value: &Classified, working: Option<&TestCase>) -> Option<Trace> {
    let (run, place) = (&subject.run, &value.place);
    if subject.trace.last.body.as_ref().is_some_and(|body| body.sent_as.is_some()) && *place == Place::in_body("") {
        let mut candidate = subject.trace.clone();
        let declared = &run.api.operation(candidate.last.operation).body.as_ref()?.contents.first()?.media_type;
        let body = candidate.last.body.as_mut()?;
        body.sent_as = None;
        if value.classes.contains(&TriggerClass::OtherMediaType) {
            body.media_type = declared.into();
        }
        relabel(run, &mut candidate.last, |_| true);
        return Some(candidate);
    }
    let last = &subject.trace.last;
    let is_known = |working: &&TestCase| working.derivations.iter().any(|it| place.holds(&it.place));
    if let Some(candidate) =
        working.filter(is_known).and_then(|working| with_values_of(subject, working, slice::from_ref(place)))
    {
        return Some(candidate);
    }
    let part = parts_of(run, last).into_iter().find(|part| part.place == *place)?;
    let plain = plain::other_choice(run, last, &part).or_else(|| plain::ordinary(run, last, &part, &mut subject.rng));
    let plain =
        plain.or_else(|| working?.value_at(place).cloned()).filter(|plain| last.value_at(place) != Some(plain))?;
    Some(Scope { run, trace: &subject.trace, reaches_back: false }.with_valid(&(last.id, place.clone()), &plain))
}

/// The trace with what `working` has in those places, and the steps that supply it.
fn with_values_of(subject: &Subject, working: &TestCase, places: &[Place]) -> Option<Trace> {
    let mut candidate = subject.trace.clone();
    for place in places {
        put(&subject.run.api, &mut candidate.last, place, working.value_at(place)?.clone())?;
        candidate.last.derivations.extend(working.derivations.iter().filter(|it| place.holds(&it.place)).cloned());
        candidate.last.fresh.extend(working.fresh.iter().filter(|fresh| place.holds(fresh)).cloned());
        relabel(&subject.run, &mut candidate.last, |mutated| place.holds(mutated));
    }
    candidate.add_suppliers();
    Some(candidate)
}

/// Which of the value's classes it is, where the request works as `neutral`.
async fn class_of(subject: &mut Subject, value: Classified, neutral: &Trace) -> Result<(Trigger, Place), Spent> {
    let Classified { place, mut classes } = value;
    let site = (subject.trace.last.id, place.clone());
    let plain = neutral.last.value_at(&place).cloned().unwrap_or(Value::Null);
    let is_usual = !classes.iter().any(TriggerClass::is_odd);
    // The value may be ordinary, and only taken.
    let may_be_taken = matches!(place.location, Location::Body | Location::Query);
    if is_usual
        && may_be_taken
        && let Some(twice) = neutral.renewing(&place).twice(&subject.run)
    {
        let outcome = subject.attempt(&twice, Way::Rebuilt, Care::Thorough).await?;
        if let Outcome::Shown(exchange) = outcome {
            (subject.trace, subject.way, subject.smallest) = (twice, Way::Rebuilt, Some(exchange));
            return Ok((Trigger::of_no_value(TriggerClass::SecondTime), place));
        }
    }
    classes.retain(|class| *class != TriggerClass::Present);
    for class in &classes {
        let Some(example) = exemplar(class, &plain) else { return Ok(named(subject, &place, class.clone())) };
        let scope = Scope { run: &subject.run, trace: &subject.trace, reaches_back: false };
        let mut candidate = scope.with_valid(&site, &example);
        candidate.last.fresh.retain(|fresh| *fresh != place);
        if subject.trace.last.value_at(&place) == Some(&example) || subject.try_instead(candidate).await?.is_shown() {
            return Ok(named(subject, &place, class.clone()));
        }
    }
    Ok(named(subject, &place, classes.pop().unwrap_or(TriggerClass::Present)))
}
