//! The figures that follow from a report's tables. A run and a merge work them out in the same way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use restest_messages::Severity;
use serde::{Deserialize, Serialize};

use crate::{ByClass, OperationRow, OperationState, Problem, Report, SkippedOperation, Span, StatusCounts};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub requests: u64,
    /// Those that got a request.
    pub operations: u64,
    pub faults: u64,
    pub fault_kinds: u64,
    pub operations_with_faults: u64,
    pub errors: u64,
    pub warnings: u64,
    pub operations_with_errors: u64,
    pub operations_with_warnings: u64,
    pub faults_written_in_full: u64,
    pub faults_counted_only: u64,
    pub elapsed: Span,
    /// The errors and warnings that the baseline covers.
    pub known_errors: u64,
    pub known_warnings: u64,
    /// Faults whose problems found no room in `problems`.
    pub faults_of_unlisted_problems: u64,
    /// The operations that the run was meant to test, and how many of them answered 2xx.
    pub operations_in_scope: u64,
    pub operations_answering_2xx: u64,
    /// Those that were never sent, as they could change what the run did not make. They are not in scope.
    #[serde(default)]
    pub operations_held_back: u64,
    /// Things that the run made and did not delete.
    #[serde(default)]
    pub things_left_behind: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replies {
    pub total: u64,
    pub with_nothing_wrong: u64,
    pub by_class: ByClass,
    pub commonest: Vec<StatusCount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusCount {
    pub status: u16,
    pub count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerErrors {
    pub operations_answering_500: u64,
    pub operations_answering_any_5xx: u64,
    pub counted_over: String,
    pub distinct_by: String,
}

impl Report {
    /// Sorts the tables, and fills in every figure that follows from them, the verdict included.
    pub fn add_up(&mut self) {
        self.problems.sort_by_cached_key(Problem::rank);
        for problem in &mut self.problems {
            problem.harm = problem.harm.map(|_| problem.harm());
        }
        self.find_causes();
        self.faults_by_category.sort_by(|a, b| a.category.kind.cmp(&b.category.kind));
        self.faults_by_status.sort_by(|a, b| (&a.kind, &a.status_class).cmp(&(&b.kind, &b.status_class)));
        self.faults_by_operation.sort_by(|a, b| (&a.operation, &a.kind).cmp(&(&b.operation, &b.kind)));
        self.add_up_replies();
        self.add_up_operations();
        self.add_up_faults();
        self.verdict = self.decide();
    }

    fn add_up_replies(&mut self) {
        let (mut all, mut response_time) = (StatusCounts::default(), Span::default());
        for row in &self.operations {
            all += &row.replies;
            response_time += row.response_time;
        }
        let listed = self.setting("report.commonestStatusCodesListed").and_then(|text| text.parse().ok());
        let mut commonest: Vec<_> =
            all.by_status.into_iter().map(|(status, count)| StatusCount { status, count }).collect();
        commonest.sort_by_key(|row| Reverse(row.count));
        commonest.truncate(listed.unwrap_or(usize::MAX));

        self.totals.requests = all.by_class.total();
        self.replies = Replies { total: self.totals.requests, by_class: all.by_class, commonest, ..self.replies };
        self.engine.mean_response_time = response_time.mean_of(self.totals.requests);
        let idle_fraction = self.engine.idle.0.div_duration_f64(self.engine.wall_clock.0);
        self.engine.idle_fraction = if idle_fraction.is_nan() { 0.0 } else { idle_fraction.min(1.0) };
    }

    fn add_up_operations(&mut self) {
        let count = |wanted: fn(&OperationRow) -> bool| self.operations.iter().filter(|row| wanted(row)).count() as u64;
        self.totals.operations = count(|row| row.requests > 0);
        self.totals.operations_in_scope = count(OperationRow::is_in_scope);
        self.totals.operations_answering_2xx = count(|row| row.is_in_scope() && row.answered_2xx());
        self.totals.operations_held_back = count(|row| row.state == OperationState::HeldBack);
        self.totals.things_left_behind = self.operations.iter().map(|row| row.left_behind).sum();
        self.server_errors = ServerErrors {
            operations_answering_500: count(|row| row.replies.by_status.contains_key(&500)),
            operations_answering_any_5xx: count(|row| row.replies.by_class.server_error > 0),
            counted_over: "replies".to_owned(),
            distinct_by: "operation".to_owned(),
        };
        let skipped = self.operations.iter().filter(|row| row.state == OperationState::CouldNotBeTested);
        self.skipped_operations = skipped
            .map(|row| SkippedOperation {
                operation: row.operation.clone(),
                reason: row.reason.clone().unwrap_or_default(),
            })
            .collect();
    }

    fn add_up_faults(&mut self) {
        let mut written = BTreeMap::<_, u64>::new();
        for finding in &self.findings {
            *written.entry((&finding.operation, &finding.category.kind)).or_default() += 1;
        }
        for row in &mut self.faults_by_operation {
            row.written_in_full = written.get(&(&row.operation, &row.kind)).copied().unwrap_or(0);
            row.counted_only = row.count.saturating_sub(row.written_in_full);
        }

        let rows = &self.faults_by_operation;
        let count = |wanted: &[Severity]| {
            let rows = || rows.iter().filter(|row| wanted.contains(&row.kind.severity));
            let operations: BTreeSet<_> = rows().map(|row| &row.operation).collect();
            (rows().map(|row| row.count).sum(), operations.len() as u64)
        };
        let totals = &mut self.totals;
        (totals.faults, totals.operations_with_faults) = count(&[Severity::Error, Severity::Warning]);
        (totals.errors, totals.operations_with_errors) = count(&[Severity::Error]);
        (totals.warnings, totals.operations_with_warnings) = count(&[Severity::Warning]);
        totals.fault_kinds = rows.iter().map(|row| row.kind.code).collect::<BTreeSet<_>>().len() as u64;
        totals.faults_written_in_full = self.findings.len() as u64;
        totals.faults_counted_only = totals.faults.saturating_sub(totals.faults_written_in_full);
        totals.faults_of_unlisted_problems =
            totals.faults.saturating_sub(self.problems.iter().map(|problem| problem.count).sum());
    }
}
