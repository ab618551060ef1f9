//! The top level of `report.json`. The order of the fields is the order of the keys.

use std::sync::Arc;

use jiff::Timestamp;
use restest_case::Trigger;
use restest_openapi::{DocumentIssue, Location};
use restest_run::ToolFailure;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    CategoryCount, Cause, Classes, NotCheckedRow, OperationFaults, OperationRow, Packed, Problem, Replies,
    ServerErrors, SkippedOperation, Span, StatusFaults, StoppedBy, Timeline, Totals, Verdict, WriteUp,
};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub tool: Versioned,
    pub fault_catalogue: Versioned,
    pub created_at: Timestamp,
    pub api: ApiFacts,
    pub run: RunFacts,
    pub cut_short: bool,
    pub verdict: Verdict,
    pub unauthorized: Option<Unauthorized>,
    pub told_to_wait: Option<ToldToWait>,
    pub totals: Totals,
    pub operations: Vec<OperationRow>,
    pub skipped_operations: Vec<SkippedOperation>,
    pub document_issues: Vec<DocumentIssue>,
    pub keys_not_given: Vec<KeyNotGiven>,
    pub not_checked: Vec<NotCheckedRow>,
    pub dictionaries: DictionaryFacts,
    pub limits: Limits,
    pub settings: Vec<SettingRow>,
    pub engine: EngineFacts,
    pub phases: Vec<PhaseRow>,
    pub timeline: Timeline,
    pub replies: Replies,
    pub server_errors: ServerErrors,
    pub faults_by_category: Vec<CategoryCount>,
    pub faults_by_status: Vec<StatusFaults>,
    pub faults_by_operation: Vec<OperationFaults>,
    pub findings: Vec<Arc<WriteUp>>,
    pub format_version: u32,
    pub tool_failures: Vec<ToolFailure>,
    pub problems: Vec<Problem>,
    /// They follow from the problems, so reading a report works them out anew.
    #[serde(skip_deserializing)]
    pub causes: Vec<Cause>,
    pub stopped_by: StoppedBy,
    pub baseline: Option<BaselineFacts>,
    pub outages: Vec<OutageRow>,
    pub merged: Option<Merged>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<crate::Comparison>,
    /// Requests of the run that may have made state which a problem needs, oldest first.
    #[serde(default)]
    pub earlier_writes: Vec<Packed<crate::CaseRecord<'static>>>,
    /// An OpenAPI document of the operations in the problems' steps; null when there are none.
    pub excerpt: Packed<Value>,
}

impl Report {
    /// The text of a setting.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|row| row.key == key).map(|row| row.value.as_str())
    }

    pub fn operation(&self, name: &str) -> Option<&OperationRow> {
        self.operations.iter().find(|row| row.operation == name)
    }

    /// What to do about faults of a kind.
    pub fn advice(&self, code: u16) -> &str {
        self.faults_by_category.iter().find(|row| row.category.kind.code == code).map_or("", |row| &row.advice)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versioned {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiFacts {
    pub title: String,
    pub base_url: String,
    /// The document's file or address, without a query.
    pub document: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunFacts {
    pub plan: String,
    pub settings_file: Option<String>,
    pub stored: bool,
    #[serde(default)]
    pub had_keys: bool,
    #[serde(default)]
    pub had_hooks: bool,
    /// None in a merged report whose runs had different ones.
    pub seed: Option<i64>,
    pub shard: Option<ShardFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShardFacts {
    pub index: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unauthorized {
    pub at: Timestamp,
    pub lap_requests: u64,
    pub keys_held: Vec<KeyPlace>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyPlace {
    #[serde(rename = "in")]
    pub location: Location,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyNotGiven {
    pub scheme: String,
    #[serde(flatten)]
    pub place: KeyPlace,
    pub operations: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToldToWait {
    pub idle: Span,
    pub whole_api: WholeApiWait,
    pub operations: Vec<OperationWaitRow>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WholeApiWait {
    pub times: u64,
    pub waited: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OperationWaitRow {
    pub operation: String,
    pub times: u64,
    pub stated: u64,
    pub waited: Span,
    pub turns_skipped: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DictionaryFacts {
    pub read: Vec<DictionaryRead>,
    pub refused: Vec<DictionaryRefused>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DictionaryRead {
    pub name: String,
    pub from: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DictionaryRefused {
    pub from: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub write_ups_per_operation_and_kind: usize,
    pub write_ups_in_total: usize,
    pub most_body_bytes_kept: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SettingRow {
    pub key: String,
    pub value: String,
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EngineFacts {
    pub requests_sent: u64,
    pub wall_clock: Span,
    pub idle: Span,
    pub idle_fraction: f64,
    pub idle_keeping_to_the_rate: Span,
    pub mean_response_time: Span,
    pub peak_concurrency: usize,
    pub concurrency_limit: usize,
    pub given_up: u64,
    pub replies_echoing_a_key: u64,
    /// Steps of the boundary walk: those taken, and all there are.
    pub boundaries_walked: u64,
    pub boundaries: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhaseRow {
    pub name: String,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    pub elapsed: Span,
    pub cut_short: bool,
    pub requests: u64,
    pub operations: u64,
    pub operations_answering_2xx: u64,
    pub replies: Classes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BaselineFacts {
    pub file: String,
    pub not_seen_again: Vec<BaselineEntry>,
}

/// A problem that somebody has accepted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BaselineEntry {
    pub id: String,
    #[serde(default)]
    pub operation: String,
    #[serde(default)]
    pub check: String,
    #[serde(default)]
    pub signature: String,
    /// Every server error has one, of the class `unknown` if none was found. The entries of release 0.1.0 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
    #[serde(default)]
    pub reason: String,
}

impl BaselineEntry {
    /// An entry that names no trigger stands for a whole family, as it did when it was written.
    pub fn covers(&self, id: &str, family: Option<&str>) -> bool {
        self.id == id || (self.trigger.is_none() && family == Some(&self.id))
    }

    pub fn is_among(&self, problems: &[Problem]) -> bool {
        problems.iter().any(|problem| self.covers(&problem.id, problem.family.as_deref()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OutageRow {
    pub locked_out: bool,
    pub began_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// The requests that were in flight when it began.
    pub suspects: Vec<Suspect>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspect {
    pub operation: String,
    pub curl: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Merged {
    pub runs: Vec<MergedRun>,
    /// The inputs that held no report.
    pub without_report: Vec<String>,
    /// One sentence for each shard or run that is missing or did not finish.
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergedRun {
    pub from: String,
    pub started_at: Timestamp,
    pub seed: Option<i64>,
    pub shard: Option<ShardFacts>,
    /// It was not cut short, and tested what it was meant to.
    pub finished: bool,
    pub verdict: Verdict,
    pub requests: u64,
}
