//! The distinct problems, each with the smallest exchange that shows it.

use restest_messages::{Finding, Interaction, ProblemId, Reproduction, Severity};
use restest_report::{Kind, Problem};
use rustc_hash::FxHashMap;

use crate::evidence::{Evidence, Exhibit};

/// For each of new errors, new warnings, known errors and known warnings, so that none crowds out another.
const MOST_LISTED: usize = 1000;

#[derive(Default)]
pub(super) struct Problems {
    listed: FxHashMap<ProblemId, Problem>,
    room_taken: FxHashMap<(bool, Severity), usize>,
}

impl Problems {
    pub fn get(&self, id: ProblemId) -> Option<&Problem> {
        self.listed.get(&id)
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = &Problem> {
        self.listed.values()
    }

    pub fn count_again(&mut self, id: ProblemId) -> Option<&Problem> {
        let problem = self.listed.get_mut(&id)?;
        problem.count += 1;
        Some(problem)
    }

    /// False if there is no room for it.
    pub fn add(&mut self, finding: &Finding, interaction: &Interaction, known: bool, evidence: &Evidence) -> bool {
        let room_taken = self.room_taken.entry((known, finding.severity)).or_default();
        if *room_taken == MOST_LISTED {
            return false;
        }
        let Some(Exhibit { interaction: record, secrets, .. }) = evidence.exhibit(interaction) else { return false };
        *room_taken += 1;
        let problem = Problem {
            id: finding.problem.to_string(),
            operation: record.test_case.operation.to_string(),
            kind: Kind::of(finding.kind, finding.severity),
            signature: secrets.hidden_in(&finding.signature),
            count: 1,
            known,
            reproduced: None,
            steps: evidence.steps(interaction),
            check: finding.kind.check.to_owned(),
            summary: secrets.hidden_in(if finding.summary.is_empty() { finding.kind.title } else { &finding.summary }),
            details: finding.details.iter().map(|detail| secrets.hidden_in(detail)).collect(),
            trigger: None,
            first_seen_at: record.sent_at,
            first_found_by: None,
            interaction: record,
        };
        self.listed.insert(finding.problem, problem);
        true
    }

    pub fn reproduce(&mut self, reproduction: &Reproduction, evidence: &Evidence) {
        let Some(problem) = self.listed.get_mut(&reproduction.problem) else { return };
        problem.reproduced = Some(reproduction.reproduced);
        if reproduction.reproduced
            && let Some(exhibit) = evidence.exhibit(&reproduction.smallest)
        {
            problem.interaction = exhibit.interaction;
            problem.steps = evidence.steps(&reproduction.smallest);
            problem.trigger.clone_from(&reproduction.trigger);
        }
    }
}
