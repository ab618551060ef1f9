//! The distinct problems, each with the smallest exchange that shows it.

use std::sync::Arc;

use restest_case::{CaseId, Interaction, Purpose, TriggerClass};
use restest_messages::{Finding, ProblemId, Reproduction, Severity};
use restest_openapi::OperationId;
use restest_report::{Kind, Problem};
use restest_secrets::Mask;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::evidence::{Evidence, Exhibit, Steps};

/// For each of new errors, new warnings, known errors and known warnings, so that none crowds out another.
const MOST_LISTED: usize = 1000;
const MOST_BYTES_UNWRITTEN: usize = 512 * 1024;
/// Beyond its bodies. Its headers keep the buffer alive that they were read into.
const BYTES_OF_AN_EXCHANGE: usize = 10 * 1024;

#[derive(Default)]
pub(super) struct Problems {
    /// Boxed, as up to half of a table is empty.
    listed: FxHashMap<ProblemId, Box<Problem>>,
    steps: FxHashMap<ProblemId, Vec<(CaseId, OperationId)>>,
    room_taken: FxHashMap<(bool, Severity), usize>,
    /// What was found in the latest request that confirmed or shrank each problem.
    found_again: FxHashMap<ProblemId, (CaseId, Finding)>,
    /// Shrinking soon finds a smaller exchange still, so each waits here before it is written up.
    unwritten: FxHashMap<ProblemId, (Arc<Interaction>, Option<Finding>)>,
    /// Crashes that did not come back while the judge still held them.
    unrepeated: FxHashSet<ProblemId>,
}

impl Problems {
    pub fn get(&self, id: ProblemId) -> Option<&Problem> {
        self.listed.get(&id).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, id: ProblemId) -> Option<&mut Problem> {
        self.listed.get_mut(&id).map(Box::as_mut)
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = &Problem> {
        self.listed.values().map(Box::as_ref)
    }

    pub fn with_ids(&self) -> impl Iterator<Item = (ProblemId, &Problem)> {
        self.listed.iter().map(|(id, problem)| (*id, &**problem))
    }

    /// The requests of each problem.
    pub fn steps(&self) -> impl Iterator<Item = &[(CaseId, OperationId)]> {
        self.steps.values().map(Vec::as_slice)
    }

    pub fn take(&mut self) -> Vec<Problem> {
        std::mem::take(self).listed.into_values().map(|problem| *problem).collect()
    }

    /// Whether the problem was known until now, if it is listed. It stays so only while each of its faults is.
    pub fn count_again(&mut self, finding: &Finding, known: bool, interaction: &Interaction) -> Option<bool> {
        let problem = self.listed.get_mut(&finding.problem)?;
        let was_known = problem.known;
        (problem.count, problem.known) = (problem.count + 1, was_known && known);
        if matches!(interaction.case.purpose, Purpose::Confirm | Purpose::Shrink) {
            self.found_again.insert(finding.problem, (interaction.case.id, finding.clone()));
        }
        Some(was_known)
    }

    /// False if there is no room for it.
    pub fn add<'a>(
        &mut self,
        finding: &Finding,
        known: bool,
        proof: impl FnOnce() -> Option<(&'a Exhibit<'a>, Steps)>,
    ) -> bool {
        let room_taken = self.room_taken.entry((known, finding.severity)).or_default();
        if *room_taken == MOST_LISTED {
            return false;
        }
        let Some((Exhibit { interaction, operation, sent_at, mask }, steps)) = proof() else { return false };
        *room_taken += 1;
        let (summary, details, evidence) = told(finding, mask);
        let problem = Problem {
            id: finding.problem.to_string(),
            operation: operation.clone(),
            kind: Kind::of(finding.kind, finding.severity),
            harm: Some(finding.harm),
            graded_because: None,
            signature: mask.said(&finding.signature),
            count: 1,
            known,
            reproduced: self.unrepeated.remove(&finding.problem).then_some(false),
            steps: steps.records,
            check: finding.kind.check.to_owned(),
            summary,
            details,
            trigger: None,
            set_off_by: finding.trigger.clone().filter(|trigger| trigger.class != TriggerClass::Unknown),
            family: (finding.family != finding.problem).then(|| finding.family.to_string()),
            replay_tries: None,
            evidence: Some(evidence),
            needs_other_state: false,
            first_seen_at: *sent_at,
            first_found_by: None,
            interaction: interaction.clone(),
        };
        self.listed.insert(finding.problem, Box::new(problem));
        self.steps.insert(finding.problem, steps.requests);
        true
    }

    pub fn reproduce(&mut self, reproduction: Reproduction, evidence: &Evidence) {
        let Reproduction { problem: id, reproduced, needs_other_state, smallest, trigger, set_off_by, tries } =
            reproduction;
        let Some(problem) = self.listed.get_mut(&id).filter(|it| reproduced || it.reproduced.is_none()) else {
            self.unrepeated.extend((!reproduced).then_some(id));
            return;
        };
        (problem.reproduced, problem.needs_other_state, problem.trigger) =
            (Some(reproduced), needs_other_state, trigger);
        (problem.set_off_by, problem.replay_tries) = (set_off_by.or(problem.set_off_by.take()), tries);
        let Some(smallest) = smallest else { return };
        let finding = self.found_again.remove(&id).filter(|(case, _)| *case == smallest.case.id).map(|it| it.1);
        self.unwritten.insert(id, (smallest, finding));
        if self.unwritten.values().map(|(exchange, _)| BYTES_OF_AN_EXCHANGE + exchange.bytes_held()).sum::<usize>()
            > MOST_BYTES_UNWRITTEN
        {
            self.write_the_smallest(evidence);
        }
    }

    pub fn write_the_smallest(&mut self, evidence: &Evidence) {
        for (id, (smallest, finding)) in self.unwritten.drain() {
            let Some(problem) = self.listed.get_mut(&id) else { continue };
            let Some((exhibit, steps)) = evidence.exhibit(&smallest).zip(evidence.steps(&smallest)) else { continue };
            (problem.interaction, problem.steps) = (exhibit.interaction, steps.records);
            self.steps.insert(id, steps.requests);
            if let Some(finding) = finding {
                let (summary, details, evidence) = told(&finding, &exhibit.mask);
                (problem.summary, problem.details, problem.evidence) = (summary, details, Some(evidence));
            }
        }
    }
}

/// A finding's summary and details.
fn told(finding: &Finding, mask: &Mask) -> (String, Vec<String>, restest_messages::Evidence) {
    let [headline, cause] =
        [&finding.evidence.headline, &finding.evidence.cause].map(|text| text.as_deref().map(|text| mask.said(text)));
    let evidence = restest_messages::Evidence { headline, cause, ..finding.evidence.clone() };
    let summary = if finding.summary.is_empty() { finding.kind.title } else { &finding.summary };
    (mask.said(summary), finding.details.iter().map(|detail| mask.said(detail)).collect(), evidence)
}
