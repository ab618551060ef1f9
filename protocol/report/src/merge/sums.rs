//! Adding one report's tables to another's. `Report::add_up` works out the rest.

use std::hash::Hash;
use std::mem::take;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::evidence;
use crate::{EngineFacts, OperationRow, Report, StoppedBy, ToldToWait};

/// Adds the rows of `more` to those of the same key, and appends the others.
pub(super) fn join<T, K: Hash + Eq>(rows: &mut Vec<T>, more: Vec<T>, key: fn(&T) -> K, add: impl Fn(&mut T, T)) {
    let mut joined = IndexMap::new();
    for row in take(rows).into_iter().chain(more) {
        match joined.entry(key(&row)) {
            Entry::Occupied(mut earlier) => add(earlier.get_mut(), row),
            Entry::Vacant(place) => drop(place.insert(row)),
        }
    }
    *rows = joined.into_values().collect();
}

pub(super) fn add(whole: &mut Report, mut part: Report) {
    keep_the_stricter_gates(whole, &part);
    evidence::add(whole, &mut part);
    add_faults(whole, &mut part);
    add_notices(whole, &mut part);
    add_engine(&mut whole.engine, &part.engine);
    join(&mut whole.operations, part.operations, |row| row.operation.clone(), add_operation);
    whole.created_at = whole.created_at.max(part.created_at);
    whole.run.seed = whole.run.seed.filter(|seed| part.run.seed == Some(*seed));
    whole.run.had_keys |= part.run.had_keys;
    whole.run.had_hooks |= part.run.had_hooks;
    whole.replies.with_nothing_wrong += part.replies.with_nothing_wrong;
    whole.phases.extend(part.phases);
    whole.outages.extend(part.outages);
    whole.unauthorized = whole.unauthorized.take().or(part.unauthorized);
    match (&mut whole.comparison, part.comparison) {
        (Some(comparison), Some(more)) => comparison.add(more),
        (kept, more) => *kept = kept.take().or(more),
    }
    if let Some(waits) = part.told_to_wait {
        add_waits(whole.told_to_wait.get_or_insert_default(), waits);
    }
    if !is_refusal(whole.stopped_by) && is_refusal(part.stopped_by) {
        whole.stopped_by = part.stopped_by;
    }
}

fn is_refusal(stopped_by: StoppedBy) -> bool {
    matches!(stopped_by, StoppedBy::Unauthorized | StoppedBy::StoppedAnswering | StoppedBy::LockedOut)
}

fn keep_the_stricter_gates(whole: &mut Report, part: &Report) {
    let gates = [
        ("checks.failOnWarnings", part.fails_on_warnings()),
        ("checks.leastShareReached", part.least_share_reached() > whole.least_share_reached()),
    ];
    let stricter = part.settings.iter().filter(|row| gates.contains(&(&row.key, true))).cloned().collect();
    join(&mut whole.settings, stricter, |row| row.key.clone(), |row, stricter| *row = stricter);
}

fn add_operation(row: &mut OperationRow, more: OperationRow) {
    let result = row.outcome().max(more.outcome());
    if (more.state, row.in_another_shard) > (row.state, more.in_another_shard) {
        (row.state, row.reason) = (more.state, more.reason);
    }
    row.result = (row.requests + more.requests > 0).then_some(result);
    row.needs_key |= more.needs_key;
    row.requests += more.requests;
    row.replies += &more.replies;
    row.response_time += more.response_time;
    row.first_2xx_after = row.first_2xx_after.into_iter().chain(more.first_2xx_after).min();
    row.in_another_shard &= more.in_another_shard;
    row.left_behind += more.left_behind;
    row.waits_for = row.waits_for.take().or(more.waits_for);
    row.declared_at = row.declared_at.take().or(more.declared_at);
    match (&mut row.commonest_refusal, more.commonest_refusal) {
        (Some(one), Some(other)) if (one.status, &one.message) == (other.status, &other.message) => {
            one.count += other.count;
        }
        (kept, other) => *kept = kept.take().into_iter().chain(other).max_by_key(|refusal| refusal.count),
    }
}

fn add_faults(whole: &mut Report, part: &mut Report) {
    whole.totals.known_errors += part.totals.known_errors;
    whole.totals.known_warnings += part.totals.known_warnings;
    join(
        &mut whole.faults_by_category,
        take(&mut part.faults_by_category),
        |row| (row.category.kind.code, row.category.kind.severity),
        |row, more| row.count += more.count,
    );
    join(
        &mut whole.faults_by_status,
        take(&mut part.faults_by_status),
        |row| (row.kind.code, row.kind.severity, row.status_class.clone()),
        |row, more| row.count += more.count,
    );
    join(
        &mut whole.faults_by_operation,
        take(&mut part.faults_by_operation),
        |row| (row.kind.code, row.kind.severity, row.operation.clone()),
        |row, more| {
            row.count += more.count;
            row.first_seen_at = row.first_seen_at.min(more.first_seen_at);
            row.last_seen_at = row.last_seen_at.max(more.last_seen_at);
        },
    );
    join(
        &mut whole.not_checked,
        take(&mut part.not_checked),
        |row| (row.code, row.reason),
        |row, more| {
            row.replies += more.replies;
            join(
                &mut row.operations,
                more.operations,
                |it| it.operation.clone(),
                |it, more| it.replies += more.replies,
            );
        },
    );
}

fn add_notices(whole: &mut Report, part: &mut Report) {
    let (issues, dictionaries) = (take(&mut part.document_issues), take(&mut part.dictionaries));
    join(&mut whole.document_issues, issues, |it| (it.location.clone(), it.message.clone()), |_, _| ());
    join(&mut whole.keys_not_given, take(&mut part.keys_not_given), |it| it.scheme.clone(), |_, _| ());
    join(&mut whole.dictionaries.read, dictionaries.read, |it| it.from.clone(), |_, _| ());
    join(&mut whole.dictionaries.refused, dictionaries.refused, |it| it.from.clone(), |_, _| ());
    let failures = take(&mut part.tool_failures);
    join(&mut whole.tool_failures, failures, |it| it.what.clone(), |it, more| it.count += more.count);
}

fn add_engine(engine: &mut EngineFacts, more: &EngineFacts) {
    engine.requests_sent += more.requests_sent;
    engine.wall_clock += more.wall_clock;
    engine.idle += more.idle;
    engine.idle_keeping_to_the_rate += more.idle_keeping_to_the_rate;
    engine.peak_concurrency = engine.peak_concurrency.max(more.peak_concurrency);
    engine.concurrency_limit = engine.concurrency_limit.max(more.concurrency_limit);
    engine.given_up += more.given_up;
    engine.replies_echoing_a_key += more.replies_echoing_a_key;
    engine.boundaries_walked += more.boundaries_walked;
    engine.boundaries += more.boundaries;
}

fn add_waits(waits: &mut ToldToWait, more: ToldToWait) {
    waits.idle += more.idle;
    waits.whole_api.times += more.whole_api.times;
    waits.whole_api.waited += more.whole_api.waited;
    join(
        &mut waits.operations,
        more.operations,
        |row| row.operation.clone(),
        |row, more| {
            row.times += more.times;
            row.stated += more.stated;
            row.waited += more.waited;
            row.turns_skipped += more.turns_skipped;
        },
    );
}
