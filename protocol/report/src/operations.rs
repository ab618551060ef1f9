//! What the report says of each operation.

use restest_openapi::Location;
use serde::{Deserialize, Serialize};

use crate::scalars::is_default;
use crate::{Span, StatusCounts};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OperationRow {
    pub operation: String,
    pub method: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    pub state: OperationState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// None if it got no request, and in the reports of version 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<OperationResult>,
    /// By its document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_key: bool,
    pub requests: u64,
    pub replies: StatusCounts,
    /// The sum over its requests.
    pub response_time: Span,
    /// How far into the run it first answered 2xx.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_2xx_after: Option<Span>,
    /// Of the requests that were meant to be accepted, until the first that was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commonest_refusal: Option<Refusal>,
    /// It never answered 2xx, and neither did this operation, which creates what its path names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// Another shard gives it turns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_another_shard: bool,
    /// Things that it created and the run did not delete.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_behind: u64,
    /// Given for an operation that has a problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared_at: Option<Declaration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
}

impl OperationRow {
    /// Whether this run was meant to test it.
    pub fn is_in_scope(&self) -> bool {
        matches!(self.state, OperationState::Tested | OperationState::NotReached) && !self.in_another_shard
    }

    pub fn answered_2xx(&self) -> bool {
        self.replies.by_class.success > 0
    }

    /// Its result, or what its statuses suggest where none is recorded.
    pub fn outcome(&self) -> OperationResult {
        self.result.unwrap_or(match self.replies.by_status.contains_key(&500) {
            _ if self.answered_2xx() => OperationResult::Worked,
            true => OperationResult::Crashed,
            false => OperationResult::Refused,
        })
    }

    /// `METHOD /path`.
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

/// How far an operation's requests got, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OperationResult {
    Refused,
    KeyRefused,
    /// Its successes were a web page or a catch-all reply.
    NotTheApi,
    /// It answers sound requests with 500, so its code did run.
    Crashed,
    Worked,
}

/// In the order of how much was learned about the operation, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OperationState {
    LeftAloneByThePlan,
    #[default]
    NotReached,
    CouldNotBeTested,
    /// It could change what the run did not make.
    HeldBack,
    Tested,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    /// None when no reply came.
    pub status: Option<u16>,
    pub message: String,
    pub count: u64,
    pub curl: String,
    /// The required values of that request, which a dictionary could supply.
    pub values: Vec<SentValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SentValue {
    #[serde(rename = "in")]
    pub location: Location,
    /// As dictionaries write it.
    pub place: String,
    pub value: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkippedOperation {
    pub operation: String,
    pub reason: String,
}
