//! A problem has one severity. When more is learned about it, all of its faults move to the new one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use restest_messages::{Finding, Grade, Harm, ProblemId, Severity};

use super::Tally;

/// With so many operations shown to fail only under load, the same failure of one more is no news.
const PROOFS_OF_LOAD: usize = 3;

impl Tally {
    /// Of two experiments that disagree, the graver counts.
    pub(super) fn grade(&mut self, problem: ProblemId, grade: Grade) {
        let kept = self.grades.entry(problem).or_insert(grade);
        if grade.severity < kept.severity {
            *kept = grade;
        }
        self.apply_its_grade(problem);
    }

    pub(super) fn apply_its_grade(&mut self, problem: ProblemId) {
        if let Some(grade) = self.grades.get(&problem) {
            self.regrade(problem, *grade);
        }
    }

    /// Grades the failures that the run had no time to try alone as it graded those that said the same.
    pub(super) fn presume_load(&mut self) {
        let mut proofs = BTreeMap::<_, Vec<Grade>>::new();
        for (id, grade) in self.grades.iter().filter(|(_, grade)| grade.harm == Harm::Environment) {
            if let Some(problem) = self.problems.get(*id) {
                proofs.entry(problem.signature.clone()).or_default().push(*grade);
            }
        }
        let has_worked = |name: &str| {
            self.run.api.operation_named(name).is_some_and(|it| self.operations[it.id.index()].first_2xx.is_some())
        };
        let untried = self.problems.with_ids().filter(|(id, problem)| {
            problem.reproduced != Some(true) && !self.grades.contains_key(id) && has_worked(&problem.operation)
        });
        let presumed = untried.filter_map(|(id, it)| Some((id, *proofs.get(&it.signature)?.get(PROOFS_OF_LOAD - 1)?)));
        presumed.collect::<Vec<_>>().into_iter().for_each(|(id, grade)| self.regrade(id, grade));
    }

    /// The finding with its problem's severity, which is the gravest of its faults' unless an experiment has decided.
    pub(super) fn graded<'a>(&mut self, finding: &'a Finding) -> Cow<'a, Finding> {
        let listed = self.problems.get(finding.problem).map(|problem| problem.kind.severity);
        let Some(severity) = listed.filter(|severity| *severity != finding.severity) else {
            return Cow::Borrowed(finding);
        };
        if severity == Severity::Error || self.grades.contains_key(&finding.problem) {
            return Cow::Owned(Finding { severity, ..finding.clone() });
        }
        self.regrade(finding.problem, Grade { severity: finding.severity, harm: finding.harm, reason: None });
        Cow::Borrowed(finding)
    }

    fn regrade(&mut self, id: ProblemId, Grade { severity, harm, reason }: Grade) {
        let Some(problem) = self.problems.get_mut(id) else { return };
        (problem.harm, problem.graded_because) = (Some(harm), reason.map(str::to_owned));
        let operation = self.run.api.operation_named(&problem.operation);
        let Some(operation) = operation.filter(|_| problem.kind.severity != severity) else { return };
        self.faults.move_to(severity, problem, operation.id);
        self.write_ups.move_to(severity, &problem.id);
        problem.kind.severity = severity;

        let errors = (&mut self.known_errors, &mut self.progress.errors);
        let warnings = (&mut self.known_warnings, &mut self.progress.warnings);
        let (from, to) = if severity == Severity::Error { (warnings, errors) } else { (errors, warnings) };
        if problem.known {
            (*from.0, *to.0) = (from.0.saturating_sub(problem.count), *to.0 + problem.count);
        } else {
            (*from.1, *to.1) = (from.1.saturating_sub(1), *to.1 + 1);
        }
    }
}
