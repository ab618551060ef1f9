//! Exact counts of faults and of replies that could not be judged. The document bounds every table here.

use std::collections::BTreeMap;
use std::time::Duration;

use restest_case::Interaction;
use restest_messages::{FaultKind, Finding, NotChecked, Severity, Unjudgeable};
use restest_openapi::OperationId;
use restest_report::{
    Category, CategoryCount, Kind, NotCheckedRow, OperationFaults, OperationReplies, Report, StatusFaults, status_class,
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

struct Seen {
    count: u64,
    first: Duration,
    last: Duration,
}

impl Faults {
    pub fn count(&mut self, finding: &Finding, interaction: &Interaction) {
        let empty = || OfKind { kind: finding.kind, by_class: BTreeMap::new(), by_operation: BTreeMap::new() };
        let of_kind = self.by_kind.entry((finding.kind.code, finding.severity)).or_insert_with(empty);
        *of_kind.by_class.entry(interaction.status().map(|status| status / 100 * 100)).or_default() += 1;
        let sent = interaction.sent;
        let never = Seen { count: 0, first: sent, last: sent };
        let seen = of_kind.by_operation.entry(interaction.case.operation).or_insert(never);
        *seen = Seen { count: seen.count + 1, first: seen.first.min(sent), last: seen.last.max(sent) };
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
