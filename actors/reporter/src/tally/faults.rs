//! Exact counts of faults and of replies that could not be judged. The document bounds every table here.

use std::collections::BTreeMap;
use std::time::Duration;

use restest_case::Interaction;
use restest_messages::{FaultKind, Finding, NotChecked, Severity, Unjudgeable};
use restest_openapi::OperationId;
use restest_report::{
    Category, CategoryCount, Kind, NotCheckedRow, OperationFaults, OperationReplies, Problem, Report, StatusFaults,
    status_class,
};
use restest_run::Run;

#[derive(Default)]
pub(super) struct Faults {
    by_kind: BTreeMap<(u16, Severity), OfKind>,
    not_checked: BTreeMap<(u16, Unjudgeable), Unjudged>,
}

/// A check, and how many replies of each operation it could not judge.
type Unjudged = (&'static FaultKind, BTreeMap<OperationId, u64>);

struct OfKind {
    kind: &'static FaultKind,
    /// By the lowest status of the class.
    by_class: BTreeMap<Option<u16>, u64>,
    by_operation: BTreeMap<OperationId, Seen>,
}

#[derive(Clone, Copy)]
struct Seen {
    count: u64,
    first: Duration,
    last: Duration,
}

impl Faults {
    pub fn count(&mut self, finding: &Finding, interaction: &Interaction) {
        let seen = Seen { count: 1, first: interaction.sent, last: interaction.sent };
        self.add((finding.kind, finding.severity), interaction.status(), interaction.case.operation, seen);
    }

    fn add(
        &mut self,
        (kind, severity): (&'static FaultKind, Severity),
        status: Option<u16>,
        id: OperationId,
        more: Seen,
    ) {
        let empty = || OfKind { kind, by_class: BTreeMap::new(), by_operation: BTreeMap::new() };
        let of_kind = self.by_kind.entry((kind.code, severity)).or_insert_with(empty);
        *of_kind.by_class.entry(class_of(status)).or_default() += more.count;
        let seen = of_kind.by_operation.entry(id).or_insert(Seen { count: 0, ..more });
        *seen =
            Seen { count: seen.count + more.count, first: seen.first.min(more.first), last: seen.last.max(more.last) };
    }

    /// Counts the faults of `problem` under another severity.
    pub fn move_to(&mut self, severity: Severity, problem: &Problem, operation: OperationId) {
        let (status, count) = (problem.interaction.unpack().outcome.status, problem.count);
        let Some(from) = self.by_kind.get_mut(&(problem.kind.code, problem.kind.severity)) else { return };
        let Some(seen) = from.by_operation.get_mut(&operation) else { return };
        let (kind, moved) = (from.kind, Seen { count, ..*seen });
        seen.count = seen.count.saturating_sub(count);
        from.by_class.entry(class_of(status)).and_modify(|left| *left = left.saturating_sub(count));
        from.by_class.retain(|_, left| *left > 0);
        from.by_operation.retain(|_, seen| seen.count > 0);
        self.by_kind.retain(|_, of_kind| !of_kind.by_operation.is_empty());
        self.add((kind, severity), status, operation, moved);
    }

    pub fn count_not_checked(&mut self, &NotChecked { kind, reason }: &NotChecked, operation: OperationId) {
        let (_, operations) = self.not_checked.entry((kind.code, reason)).or_insert((kind, BTreeMap::new()));
        *operations.entry(operation).or_default() += 1;
    }

    pub fn fill(&self, report: &mut Report, run: &Run) {
        let name = |id: &OperationId| run.api.operation(*id).name.clone();
        for (&(_, severity), OfKind { kind, by_class, by_operation }) in &self.by_kind {
            report.faults_by_category.push(CategoryCount {
                category: Category::of(kind, severity),
                advice: kind.advice.to_owned(),
                count: by_class.values().sum(),
            });
            report.faults_by_status.extend(by_class.iter().map(|(&class, &count)| StatusFaults {
                kind: Kind::of(kind, severity),
                status_class: status_class(class),
                count,
            }));
            report.faults_by_operation.extend(by_operation.iter().map(|(id, seen)| OperationFaults {
                operation: name(id),
                kind: Kind::of(kind, severity),
                count: seen.count,
                written_in_full: 0,
                counted_only: 0,
                first_seen_at: run.moment(seen.first),
                last_seen_at: run.moment(seen.last),
            }));
        }
        for (&(_, reason), (kind, operations)) in &self.not_checked {
            let operations = operations.iter().map(|(id, &replies)| OperationReplies { operation: name(id), replies });
            report.not_checked.push(NotCheckedRow::of(kind, reason, operations.collect()));
        }
    }
}

fn class_of(status: Option<u16>) -> Option<u16> {
    status.map(|status| status / 100 * 100)
}
