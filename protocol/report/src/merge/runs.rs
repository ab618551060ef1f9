//! Which runs a merge holds, and which it lacks.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Input, MergeError};
use crate::{Merged, MergedRun, Report, ShardFacts, Verdict};

const MOST_GAPS_NAMED: usize = 100;

/// What tells one run from another, however its files were copied.
type RunKey = (Timestamp, Option<i64>, Option<ShardFacts>);

/// The inputs in the order of their starts. Of a run's report and its checkpoint, only the later is kept.
pub(super) fn each_once(mut inputs: Vec<Input>) -> Result<Vec<Input>, MergeError> {
    inputs.sort_by_key(|(_, report)| report.created_at);
    let by_runs: BTreeMap<_, _> = inputs.into_iter().map(|input| (keys_of(&input), input)).collect();
    let mut seen = BTreeSet::new();
    for (keys, (from, _)) in &by_runs {
        if !keys.iter().all(|key| seen.insert(key)) {
            return Err(MergeError::Overlap(from.clone()));
        }
    }
    Ok(by_runs.into_values().collect())
}

fn keys_of(input: &Input) -> BTreeSet<RunKey> {
    runs_of(input).iter().map(|run| (run.started_at, run.seed, run.shard)).collect()
}

fn runs_of((from, report): &Input) -> Vec<MergedRun> {
    let itself = || MergedRun {
        from: from.clone(),
        started_at: report.timeline.started_at,
        seed: report.run.seed,
        shard: report.run.shard,
        finished: has_finished(report),
        verdict: report.verdict,
        requests: report.totals.requests,
    };
    report.merged.as_ref().map_or_else(|| vec![itself()], |merged| merged.runs.clone())
}

fn has_finished(report: &Report) -> bool {
    let tested_nothing = matches!(report.verdict, Verdict::NothingTested | Verdict::NothingAnswered)
        || (report.verdict == Verdict::TooLittleReached && report.tested_nothing());
    let had_work = report.totals.operations_in_scope > 0;
    !(report.cut_short || tested_nothing && had_work)
}

pub(super) fn account(inputs: &[Input], mut without_report: Vec<String>) -> Merged {
    let earlier_merges = inputs.iter().filter_map(|(_, report)| report.merged.as_ref());
    without_report.extend(earlier_merges.flat_map(|merged| merged.without_report.iter().cloned()));
    let mut runs: Vec<_> = inputs.iter().flat_map(runs_of).collect();
    runs.sort_by_key(|run| run.started_at);

    let counts: BTreeSet<_> = runs.iter().filter_map(|run| Some(run.shard?.count)).collect();
    let shards = counts.iter().flat_map(|&count| (0..count).map(move |index| ShardFacts { index, count }));
    let mut gaps: Vec<_> = shards.filter_map(|shard| gap_in(shard, &runs)).take(MOST_GAPS_NAMED).collect();
    let unfinished = runs.iter().filter(|run| run.shard.is_none() && !run.finished);
    gaps.extend(unfinished.map(|run| format!("The run in {} {}.", run.from, fate(run))));
    // Among shards, an attempt that left nothing matters only if its shard is missing, which is named above.
    if counts.is_empty() {
        gaps.extend(without_report.iter().map(|from| format!("{from} holds no report.")));
    }
    Merged { runs, without_report, gaps }
}

fn gap_in(shard: ShardFacts, runs: &[MergedRun]) -> Option<String> {
    let mut attempts = runs.iter().filter(|run| run.shard == Some(shard));
    if attempts.clone().any(|attempt| attempt.finished) {
        return None;
    }
    let state =
        attempts.next_back().map_or("is missing".to_owned(), |last| format!("{}, in {}", fate(last), last.from));
    Some(format!("Shard {}/{} {state}.", shard.index, shard.count))
}

fn fate(run: &MergedRun) -> &'static str {
    match run.verdict {
        Verdict::NothingTested | Verdict::TooLittleReached => "tested nothing",
        Verdict::NothingAnswered => "got no answer",
        _ => "was cut short",
    }
}
