//! The verdict, and the exit code that goes with it.

use serde::{Deserialize, Serialize};

use crate::{OperationResult, OperationRow, Report, is_a_service_path};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Stopped,
    Unauthorized,
    StoppedAnswering,
    LockedOut,
    #[default]
    NothingTested,
    NothingAnswered,
    ErrorsFound,
    FailedOnWarnings,
    /// A merge lacks a shard, or holds one that did not finish.
    Incomplete,
    TooLittleReached,
    /// The old side of a comparison was no standard to pass by.
    NotCompared,
    NoErrorsFound,
}

/// What ended the sending.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StoppedBy {
    #[default]
    Deadline,
    RequestCount,
    Signal,
    NothingAnswered,
    Unauthorized,
    StoppedAnswering,
    LockedOut,
    /// Nothing yet: the report is a checkpoint.
    Nothing,
}

impl Verdict {
    /// `signal_code` is 128 plus the number of a signal that came, however late.
    pub fn exit_code(self, signal_code: Option<u8>, tool_failed: bool) -> u8 {
        match (signal_code, self) {
            (Some(code), _) => code,
            _ if tool_failed => 4,
            (_, Self::Unauthorized | Self::StoppedAnswering | Self::LockedOut) => 5,
            (_, Self::ErrorsFound | Self::FailedOnWarnings) => 1,
            (_, Self::NoErrorsFound) => 0,
            (_, Self::Stopped | Self::Incomplete | Self::NotCompared) => 3,
            (_, Self::NothingTested | Self::NothingAnswered | Self::TooLittleReached) => 3,
        }
    }
}

impl Report {
    pub fn exit_code(&self, signal_code: Option<u8>) -> u8 {
        self.verdict.exit_code(signal_code, !self.tool_failures.is_empty())
    }

    pub fn fails_on_warnings(&self) -> bool {
        self.setting("checks.failOnWarnings") == Some("true")
    }

    pub fn least_share_reached(&self) -> f64 {
        self.setting("checks.leastShareReached").and_then(|text| text.parse().ok()).unwrap_or(0.0)
    }

    /// The first rule that applies wins.
    pub(crate) fn decide(&self) -> Verdict {
        let totals = &self.totals;
        let share_reached = totals.operations_answering_2xx as f64 / totals.operations_in_scope as f64;
        match self.stopped_by {
            StoppedBy::Signal | StoppedBy::Nothing => Verdict::Stopped,
            StoppedBy::Unauthorized => Verdict::Unauthorized,
            StoppedBy::StoppedAnswering => Verdict::StoppedAnswering,
            StoppedBy::LockedOut => Verdict::LockedOut,
            _ if totals.requests == 0 && self.engine.requests_sent == 0 => Verdict::NothingTested,
            _ if self.replies.by_class.answered() == 0 => Verdict::NothingAnswered,
            _ if let Some(loss) = self.loss() => loss,
            _ if self.key_works_nowhere() => Verdict::Unauthorized,
            // The faults of a stand-in are not the API's.
            _ if self.tested_nothing() && self.count(|row| row.outcome() == OperationResult::NotTheApi) > 0 => {
                Verdict::NothingTested
            }
            _ if self.comparison.as_ref().is_some_and(|it| it.flaw().is_some()) => Verdict::NotCompared,
            _ if totals.errors > totals.known_errors => Verdict::ErrorsFound,
            _ if totals.warnings > totals.known_warnings && self.fails_on_warnings() => Verdict::FailedOnWarnings,
            _ if self.cut_short => Verdict::Incomplete,
            _ if share_reached < self.least_share_reached() => Verdict::TooLittleReached,
            _ if self.tested_nothing() => Verdict::NothingTested,
            _ => Verdict::NoErrorsFound,
        }
    }

    pub(crate) fn tested_nothing(&self) -> bool {
        self.count(|row| row.outcome() >= OperationResult::Crashed) == 0
    }

    /// The verdict of a run, or of one of a merge's runs, that ended without its API or its key.
    fn loss(&self) -> Option<Verdict> {
        if let Some(merged) = &self.merged {
            return merged.runs.iter().map(|run| run.verdict).find(|verdict| verdict.exit_code(None, false) == 5);
        }
        let outage = self.outages.iter().find(|outage| outage.ended_at.is_none())?;
        Some(if outage.locked_out { Verdict::LockedOut } else { Verdict::StoppedAnswering })
    }

    /// Nothing shows that a key was accepted, and that kept the run from what the key was for, or from most of the API.
    fn key_works_nowhere(&self) -> bool {
        let worked = |row: &OperationRow| row.outcome() >= OperationResult::Crashed;
        let refused = |row: &OperationRow| row.outcome() == OperationResult::KeyRefused;
        let (open, closed) = (self.count(worked), self.count(|row| row.needs_key && refused(row)));
        let was_useless = self.run.had_keys && 2 * closed >= self.count(|row| row.needs_key && row.requests > 0).max(1);
        // Where the document is silent, those that worked may have done so by the key.
        let closes_most = closed > open || self.count(refused) > 2 * open;
        self.count(|row| row.needs_key && worked(row)) == 0 && (was_useless || closes_most)
    }

    fn count(&self, wanted: impl Fn(&OperationRow) -> bool) -> usize {
        self.telling_operations().filter(|row| wanted(row)).count()
    }

    /// The operations that the verdict rests on. Health checks and the like count only where there is nothing else.
    pub fn telling_operations(&self) -> impl Iterator<Item = &OperationRow> {
        let all = self.operations.iter().filter(|row| row.is_in_scope() || row.requests > 0);
        let has_others = all.clone().any(|row| !is_a_service_path(&row.path));
        all.filter(move |row| !has_others || !is_a_service_path(&row.path))
    }
}
