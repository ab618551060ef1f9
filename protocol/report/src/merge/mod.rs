//! Several runs' reports as one.

mod evidence;
mod runs;
mod sums;
mod timeline;

use std::collections::BTreeSet;

use crate::{Merged, Report, SettingRow, StoppedBy};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MergeError {
    #[error("there is no report to merge")]
    NoReport,
    #[error("{0} and {1} are runs of different APIs: their documents differ in title or in operations")]
    DifferentApis(String, String),
    #[error("{0} holds a run that another input holds too, and sums cannot be taken apart again")]
    Overlap(String),
}

/// A report, and where it was read.
type Input = (String, Report);

/// `without_report` names the inputs that held none. `settings` take the place of the runs' own.
pub fn merge(inputs: Vec<Input>, without_report: Vec<String>, settings: &[SettingRow]) -> Result<Report, MergeError> {
    refuse_different_apis(&inputs)?;
    let mut inputs = runs::each_once(inputs)?;
    // An earlier release may have passed a run that this one does not.
    inputs.iter_mut().for_each(|(_, report)| report.verdict = report.decide());
    let merged = runs::account(&inputs, without_report);
    let reports: Vec<_> = inputs.iter().map(|(_, report)| report).collect();
    let (timeline, elapsed) = timeline::joined(&reports);

    let mut reports = inputs.into_iter().map(|(from, mut report)| {
        timeline::count_from(&mut report, timeline.started_at);
        for problem in &mut report.problems {
            problem.first_found_by.get_or_insert_with(|| from.clone());
        }
        report
    });
    let mut whole = reports.next().ok_or(MergeError::NoReport)?;
    reports.for_each(|report| sums::add(&mut whole, report));

    (whole.timeline, whole.totals.elapsed) = (timeline, elapsed);
    conclude(&mut whole, merged, settings);
    Ok(whole)
}

fn refuse_different_apis(inputs: &[Input]) -> Result<(), MergeError> {
    fn identity(report: &Report) -> (&str, BTreeSet<[&String; 3]>) {
        (&report.api.title, report.operations.iter().map(|row| [&row.operation, &row.method, &row.path]).collect())
    }
    let ((first_name, first), others) = inputs.split_first().ok_or(MergeError::NoReport)?;
    let api = identity(first);
    match others.iter().find(|(_, other)| identity(other) != api) {
        Some((name, _)) => Err(MergeError::DifferentApis(first_name.clone(), name.clone())),
        None => Ok(()),
    }
}

fn conclude(whole: &mut Report, merged: Merged, settings: &[SettingRow]) {
    for row in &mut whole.settings {
        if let Some(named) = settings.iter().find(|named| named.key == row.key) {
            row.clone_from(named);
        }
    }
    for row in whole.operations.iter_mut().filter(|row| row.in_another_shard) {
        row.in_another_shard = false;
        row.reason = (row.requests == 0).then(|| "its shard is missing".to_owned());
    }
    // A run that was stopped from outside is a gap, or has been made good by another attempt.
    if matches!(whole.stopped_by, StoppedBy::Signal | StoppedBy::Nothing) {
        whole.stopped_by = StoppedBy::Deadline;
    }
    (whole.run.shard, whole.run.stored) = (None, false);
    // They are tied to steps by ids, which each run counts from one.
    whole.earlier_writes.clear();
    whole.cut_short = !merged.gaps.is_empty();
    whole.merged = Some(merged);
    evidence::keep_within_limits(whole);
    whole.add_up();
}
