//! Runs the checks on an exchange, and groups their faults into problems.

use std::cell::OnceCell;
use std::sync::Arc;

use restest_case::{Interaction, Purpose};
use restest_messages::{FaultKind, Finding, Judged, NotChecked, ProblemId, Sighting, Standing};
use restest_openapi::Operation;
use restest_run::Run;

use crate::check::{Check, Evidence, Fault, Proof, Verdict, WriteUp};
use crate::checks::CHECKS;
use crate::conforming::Conforming;
use crate::problems::{OVERFLOW_SIGNATURE, Problems};
use crate::recent_writes::RecentWrites;

/// What the judge made of one exchange.
#[derive(Debug)]
pub struct Ruling {
    pub judged: Judged,
    /// One for each finding, and one for each fault that is only suspected.
    pub sightings: Vec<Sighting>,
}

pub struct Judge {
    pub(crate) run: Arc<Run>,
    /// By operation, made on its first exchange.
    checks: Vec<OnceCell<Vec<&'static Check>>>,
    problems: Problems,
    writes: RecentWrites,
    conforming: Conforming,
}

impl Judge {
    pub fn new(run: Arc<Run>) -> Self {
        let checks = vec![OnceCell::new(); run.api.operations.len()];
        Self {
            run,
            checks,
            problems: Problems::default(),
            writes: RecentWrites::default(),
            conforming: Conforming::default(),
        }
    }

    pub fn judge(&mut self, interaction: Arc<Interaction>) -> Ruling {
        let ruling = self.preview(interaction);
        self.writes.note(&ruling.judged.interaction);
        let operation = ruling.judged.interaction.case.operation;
        for sighting in &ruling.sightings {
            self.problems.record(sighting.problem, operation, sighting.kind, sighting.standing);
        }
        ruling
    }

    /// What [`Self::judge`] would say now, with nothing remembered.
    pub(crate) fn preview(&self, interaction: Arc<Interaction>) -> Ruling {
        let operation = self.run.api.operation(interaction.case.operation);
        let mut evidence = Evidence {
            run: &self.run,
            operation,
            interaction: &interaction,
            writes: &self.writes,
            problems: &self.problems,
            conforming: &self.conforming,
            sightings: Vec::new(),
        };
        let (mut findings, mut not_checked) = (Vec::new(), Vec::new());
        for check in self.checks_of(operation) {
            match (check.run)(&evidence) {
                Verdict::Nothing => {}
                Verdict::NotChecked(reason) => not_checked.push(NotChecked { kind: &check.kinds[0], reason }),
                Verdict::Fault(mut fault) => {
                    let sighting = self.sighting(&evidence, &mut fault, check.proof);
                    if sighting.standing != Standing::Suspected {
                        findings.push(self.finding(fault, sighting.problem, interaction.case.purpose));
                    }
                    evidence.sightings.push(sighting);
                }
            }
        }
        let sightings = evidence.sightings;
        Ruling { judged: Judged { interaction, findings, not_checked, during_outage: false }, sightings }
    }

    fn checks_of(&self, operation: &Operation) -> &[&'static Check] {
        let applies = |kind: &FaultKind| {
            self.run.settings.is_on(&format!("checks.{}", kind.check)) && !self.run.plan.ignores(operation, kind.check)
        };
        self.checks[operation.id.index()]
            .get_or_init(|| CHECKS.iter().copied().filter(|check| applies(&check.kinds[0])).collect())
    }

    /// Moves `fault` to the shared signature if there is no room for its own.
    fn sighting(&self, evidence: &Evidence, fault: &mut Fault, proof: Proof) -> Sighting {
        let mut problem = evidence.problem(fault.kind, &fault.signature);
        if !self.problems.has_room_for(problem, evidence.operation.id, fault.kind) {
            fault.signature = format!("{OVERFLOW_SIGNATURE} ({:?})", fault.severity).to_lowercase();
            problem = evidence.problem(fault.kind, &fault.signature);
        }
        let standing = self.problems.standing(problem, proof, evidence.interaction.case.purpose);
        Sighting { problem, kind: fault.kind, standing }
    }

    fn finding(&self, fault: Fault, problem: ProblemId, purpose: Purpose) -> Finding {
        let most_write_ups = self.run.settings.report.write_ups_per_operation_and_kind.max(1) as u64;
        let may_be_read = self.problems.times_reported(problem) < most_write_ups
            || matches!(purpose, Purpose::Confirm | Purpose::Shrink);
        let WriteUp { summary, details } = if may_be_read { (fault.write_up)() } else { WriteUp::default() };
        let context = may_be_read.then(|| fault.signature.clone());
        let Fault { kind, severity, signature, .. } = fault;
        Finding { kind, severity, problem, signature: signature.into(), summary, details, context }
    }
}
