//! Joining problems and write-ups.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{swap, take};

use serde_json::Value;

use super::sums::join;
use crate::{Packed, Problem, Report};

pub(super) fn add(whole: &mut Report, part: &mut Report) {
    join(&mut whole.problems, take(&mut part.problems), |problem| problem.id.clone(), add_problem);
    whole.findings.append(&mut part.findings);
    let mut excerpt = whole.excerpt.unpack();
    unite(&mut excerpt, part.excerpt.unpack());
    whole.excerpt = Packed::from_json(excerpt.to_string().as_bytes());
    if let Some(more) = part.baseline.take() {
        let baseline = whole.baseline.get_or_insert_with(|| more.clone());
        join(&mut baseline.not_seen_again, more.not_seen_again, |entry| entry.id.clone(), |_, _| ());
    }
}

/// Keeps the better evidence of the two.
fn add_problem(problem: &mut Problem, mut other: Problem) {
    let weakness = |it: &Problem| {
        let doubt = it.reproduced.map_or(1, |reproduced| if reproduced { 0 } else { 2 });
        let steps = it.steps.unpack();
        (
            it.kind.severity,
            doubt,
            it.needs_other_state,
            steps.len(),
            steps.iter().map(|step| step.curl.len()).sum::<usize>(),
        )
    };
    if weakness(&other) < weakness(problem) {
        swap(problem, &mut other);
    }
    problem.count += other.count;
    problem.known &= other.known;
    if other.first_seen_at < problem.first_seen_at {
        (problem.first_seen_at, problem.first_found_by) = (other.first_seen_at, other.first_found_by);
    }
}

/// Excerpts of one document agree wherever they overlap.
fn unite(excerpt: &mut Value, more: Value) {
    match (excerpt, more) {
        (Value::Object(known), Value::Object(more)) => {
            more.into_iter().for_each(|(key, value)| unite(known.entry(key).or_insert(Value::Null), value));
        }
        (nothing @ Value::Null, more) => *nothing = more,
        _ => {}
    }
}

/// Holds the write-ups to the limits, each problem's first before any repeat, and drops what some run saw again.
pub(super) fn keep_within_limits(whole: &mut Report) {
    let mut written = BTreeSet::new();
    let (firsts, repeats): (Vec<_>, Vec<_>) =
        take(&mut whole.findings).into_iter().partition(|finding| written.insert(finding.problem.clone()));
    let mut per_group = BTreeMap::<_, usize>::new();
    let within_limit = firsts.into_iter().chain(repeats).filter(|finding| {
        let count = per_group.entry((finding.operation.clone(), finding.category.kind.code)).or_default();
        *count += 1;
        *count <= whole.limits.write_ups_per_operation_and_kind
    });
    whole.findings = within_limit.take(whole.limits.write_ups_in_total).collect();

    if let Some(baseline) = &mut whole.baseline {
        baseline.not_seen_again.retain(|entry| !entry.is_among(&whole.problems));
    }
}
