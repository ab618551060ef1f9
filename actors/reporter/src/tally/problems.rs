//! The distinct problems, each with the smallest exchange that shows it.

use std::sync::Arc;

use restest_messages::{CaseId, Finding, Interaction, ProblemId, Purpose, Reproduction, Severity};
use restest_report::{Kind, Problem, StepRecord};
use rustc_hash::FxHashMap;

use crate::evidence::{Evidence, Exhibit};
use crate::masking::Secrets;

/// For each of new errors, new warnings, known errors and known warnings, so that none crowds out another.
const MOST_LISTED: usize = 1000;

#[derive(Default)]
pub(super) struct Problems {
    listed: FxHashMap<ProblemId, Problem>,
    room_taken: FxHashMap<(bool, Severity), usize>,
    /// What was found in the latest request that confirmed or shrank each problem.
    found_again: FxHashMap<ProblemId, (CaseId, Finding)>,
}

impl Problems {
    pub fn get(&self, id: ProblemId) -> Option<&Problem> {
        self.listed.get(&id)
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = &Problem> {
        self.listed.values()
    }

    pub fn take(&mut self) -> Vec<Problem> {
        std::mem::take(self).listed.into_values().collect()
    }

    pub fn count_again(&mut self, finding: &Finding, interaction: &Interaction) -> Option<&Problem> {
        let problem = self.listed.get_mut(&finding.problem)?;
        problem.count += 1;
        if matches!(interaction.case.purpose, Purpose::Confirm | Purpose::Shrink) {
            self.found_again.insert(finding.problem, (interaction.case.id, finding.clone()));
        }
        Some(problem)
    }

    /// False if there is no room for it.
    pub fn add<'a>(
        &mut self,
        finding: &Finding,
        known: bool,
        proof: impl FnOnce() -> Option<(&'a Exhibit, Arc<[StepRecord]>)>,
    ) -> bool {
        let room_taken = self.room_taken.entry((known, finding.severity)).or_default();
        if *room_taken == MOST_LISTED {
            return false;
        }
        let Some((Exhibit { interaction: record, secrets }, steps)) = proof() else { return false };
        *room_taken += 1;
        let (summary, details) = told(finding, secrets);
        let problem = Problem {
            id: finding.problem.to_string(),
            operation: record.test_case.operation.to_string(),
            kind: Kind::of(finding.kind, finding.severity),
            signature: secrets.hidden_in(&finding.signature),
            count: 1,
            known,
            reproduced: None,
            steps,
            check: finding.kind.check.to_owned(),
            summary,
            details,
            trigger: None,
            needs_other_state: false,
            first_seen_at: record.sent_at,
            first_found_by: None,
            interaction: Arc::clone(record),
        };
        self.listed.insert(finding.problem, problem);
        true
    }

    pub fn reproduce(&mut self, reproduction: &Reproduction, evidence: &Evidence) {
        let Some(problem) = self.listed.get_mut(&reproduction.problem) else { return };
        problem.reproduced = Some(reproduction.reproduced);
        problem.needs_other_state = reproduction.needs_other_state;
        problem.trigger.clone_from(&reproduction.trigger);
        let Some(smallest) = &reproduction.smallest else { return };
        let Some(exhibit) = evidence.exhibit(smallest) else { return };
        (problem.interaction, problem.steps) = (exhibit.interaction, evidence.steps(smallest));
        if let Some((_, finding)) = self.found_again.remove(&reproduction.problem).filter(|it| it.0 == smallest.case.id)
        {
            (problem.summary, problem.details) = told(&finding, &exhibit.secrets);
        }
    }
}

/// A finding's summary and details.
fn told(finding: &Finding, secrets: &Secrets) -> (String, Vec<String>) {
    let summary = if finding.summary.is_empty() { finding.kind.title } else { &finding.summary };
    (secrets.hidden_in(summary), finding.details.iter().map(|detail| secrets.hidden_in(detail)).collect())
}
