//! The verdict, and the exit code that goes with it.

use serde::{Deserialize, Serialize};

use crate::Report;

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
            (_, Self::Stopped | Self::Incomplete) => 3,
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
            _ if totals.errors > totals.known_errors => Verdict::ErrorsFound,
            _ if totals.warnings > totals.known_warnings && self.fails_on_warnings() => Verdict::FailedOnWarnings,
            _ if self.cut_short => Verdict::Incomplete,
            _ if share_reached < self.least_share_reached() => Verdict::TooLittleReached,
            _ => Verdict::NoErrorsFound,
        }
    }
}
