//! The faults that are written in full. A problem's first takes the place of another's repeat.

use std::sync::Arc;

use restest_config::ReportSettings;
use restest_messages::{Finding, Severity};
use restest_openapi::OperationId;
use restest_report::WriteUp;
use rustc_hash::FxHashMap;

/// An operation and a kind's code.
type Group = (OperationId, u16);

pub(super) struct WriteUps {
    most_per_group: usize,
    most_in_total: usize,
    kept: Vec<Kept>,
    per_group: FxHashMap<Group, usize>,
}

struct Kept {
    group: Group,
    is_first: bool,
    /// Shared with a checkpoint while it is written.
    write_up: Arc<WriteUp>,
}

impl WriteUps {
    pub fn new(settings: &ReportSettings) -> Self {
        Self {
            most_per_group: settings.write_ups_per_operation_and_kind,
            most_in_total: settings.write_ups_in_total,
            kept: Vec::new(),
            per_group: FxHashMap::default(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<WriteUp>> {
        self.kept.iter().map(|kept| &kept.write_up)
    }

    pub fn take(&mut self) -> Vec<Arc<WriteUp>> {
        std::mem::take(&mut self.kept).into_iter().map(|kept| kept.write_up).collect()
    }

    pub fn offer(
        &mut self,
        finding: &Finding,
        operation: OperationId,
        is_first: bool,
        write_up: impl FnOnce() -> Option<WriteUp>,
    ) {
        // The judge stops describing a problem once it has been seen often enough.
        if finding.summary.is_empty() {
            return;
        }
        let group = (operation, finding.kind.code);
        let group_is_full = self.per_group.get(&group).copied().unwrap_or(0) >= self.most_per_group;
        let is_full = group_is_full || self.kept.len() >= self.most_in_total;
        if is_full && !(is_first && self.drop_a_repeat(group_is_full.then_some(group))) {
            return;
        }
        if let Some(write_up) = write_up() {
            *self.per_group.entry(group).or_default() += 1;
            self.kept.push(Kept { group, is_first, write_up: Arc::new(write_up) });
        }
    }

    pub fn move_to(&mut self, severity: Severity, problem: &str) {
        for kept in self.kept.iter_mut().filter(|kept| kept.write_up.problem == problem) {
            Arc::make_mut(&mut kept.write_up).category.kind.severity = severity;
        }
    }

    fn drop_a_repeat(&mut self, within: Option<Group>) -> bool {
        let is_spare = |kept: &Kept| !kept.is_first && within.is_none_or(|group| kept.group == group);
        let Some(position) = self.kept.iter().rposition(is_spare) else { return false };
        self.per_group.entry(self.kept.remove(position).group).and_modify(|count| *count -= 1);
        true
    }
}
