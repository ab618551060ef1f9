//! Runs the checks on an exchange, and groups their faults into problems.

use std::cell::OnceCell;
use std::sync::Arc;

use restest_case::{Interaction, Purpose, Trigger, TriggerClass};
use restest_checks::{CHECKS, Check, Fault, Subject, Verdict, WriteUp};
use restest_messages::{FaultKind, Finding, Judged, NotChecked, ProblemId, Sighting, Standing};
use restest_openapi::Operation;
use restest_run::Run;

use crate::problems::{OVERFLOW_SIGNATURE, Problems};
use crate::triggers::Triggers;

/// What the judge made of one exchange.
#[derive(Debug)]
pub struct Ruling {
    pub judged: Judged,
    /// One for each finding, and one for each fault that is only suspected.
    pub sightings: Vec<Sighting>,
    /// The checks whose demands the exchange is known to meet.
    pub passed: Vec<&'static str>,
}

pub struct Judge {
    pub(crate) run: Arc<Run>,
    /// By operation, made on its first exchange.
    checks: Vec<OnceCell<Vec<&'static Check>>>,
    problems: Problems,
    pub(crate) triggers: Triggers,
}

impl Judge {
    pub fn new(run: Arc<Run>) -> Self {
        let checks = vec![OnceCell::new(); run.api.operations.len()];
        Self { run, checks, problems: Problems::default(), triggers: Triggers::default() }
    }

    pub fn judge(&mut self, interaction: Arc<Interaction>) -> Ruling {
        let ruling = self.preview(interaction);
        self.record(&ruling);
        ruling
    }

    pub(crate) fn record(&mut self, ruling: &Ruling) {
        let case = &ruling.judged.interaction.case;
        for sighting in &ruling.sightings {
            self.problems.record(sighting, case.operation);
            if let Some(trigger) = case.trigger.as_deref().filter(|_| sighting.is_vague && !sighting.is_unexplained) {
                self.triggers.learn(sighting.family, trigger);
            }
            if sighting.standing != Standing::Known {
                let (operation, check) = (&self.run.api.operation(case.operation).name, sighting.kind.check);
                tracing::debug!(
                    "request {} to {operation} fails {check}: {} is {:?}",
                    case.id.0,
                    sighting.problem,
                    sighting.standing
                );
            }
        }
    }

    /// What [`Self::judge`] would say now, with nothing remembered.
    pub(crate) fn preview(&self, interaction: Arc<Interaction>) -> Ruling {
        let operation = self.run.api.operation(interaction.case.operation);
        let is_known = |kind: &FaultKind, signature: &str| {
            let problem = ProblemId::of(&operation.name, kind, signature);
            self.problems.times_reported(problem) > 0 || self.problems.has_the_family(problem)
        };
        let mut subject = Subject {
            run: &self.run,
            operation,
            interaction: &interaction,
            is_known: &is_known,
            sightings: Vec::new(),
        };
        let (mut findings, mut not_checked, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        for check in self.checks_of(operation) {
            for verdict in check.verdicts(&subject) {
                match verdict {
                    Verdict::Passed => passed.push(check.name()),
                    Verdict::NotChecked(reason) => not_checked.push(NotChecked { kind: &check.kinds[0], reason }),
                    Verdict::Fault(mut fault) => {
                        let (sighting, trigger) = self.file(&subject, &mut fault, check);
                        if sighting.standing != Standing::Suspected {
                            findings.push(self.finding(fault, &sighting, trigger, interaction.case.purpose));
                        }
                        subject.sightings.push(sighting);
                    }
                }
            }
        }
        let sightings = subject.sightings;
        Ruling { judged: Judged { interaction, findings, not_checked, during_outage: false }, sightings, passed }
    }

    fn checks_of(&self, operation: &Operation) -> &[&'static Check] {
        let applies = |check: &&Check| {
            self.run.settings.is_on(&format!("checks.{}", check.name()))
                && !self.run.plan.ignores(operation, check.name())
        };
        self.checks[operation.id.index()].get_or_init(|| CHECKS.iter().copied().filter(applies).collect())
    }

    /// Finds the problem that `fault` belongs to, and gives the fault that problem's signature.
    fn file(&self, subject: &Subject, fault: &mut Fault, check: &Check) -> (Sighting, Option<Trigger>) {
        let (operation, case, kind) = (subject.operation, &subject.interaction.case, fault.kind);
        let id_of = |signature: &str| ProblemId::of(&operation.name, kind, signature);
        let family = id_of(fault.family.as_ref().unwrap_or(&fault.signature));
        let sure = fault.is_vague.then(|| self.triggers.explaining(&self.run.api, family, case, true)).flatten();
        let trigger =
            sure.or_else(|| self.triggers.explaining(&self.run.api, family, case, false).filter(|_| fault.is_vague));
        if let Some(trigger) = trigger.filter(|trigger| trigger.class != TriggerClass::Unknown) {
            fault.signature = format!("{}, on {trigger}", fault.signature);
        }
        if !self.problems.has_room_for(id_of(&fault.signature), operation.id, kind) {
            fault.signature = format!("{OVERFLOW_SIGNATURE} ({:?})", fault.severity).to_lowercase();
        }
        let problem = id_of(&fault.signature);
        let standing = self.problems.standing(problem, check.proof, case.purpose);
        let (is_vague, is_unexplained) = (fault.is_vague, fault.is_vague && sure.is_none());
        (Sighting { problem, family, kind, standing, is_vague, is_unexplained }, trigger.cloned())
    }

    fn finding(&self, fault: Fault, sighting: &Sighting, trigger: Option<Trigger>, purpose: Purpose) -> Finding {
        let Sighting { problem, family, .. } = *sighting;
        let most_write_ups = self.run.settings.report.write_ups_per_operation_and_kind.max(1) as u64;
        let may_be_read = self.problems.times_reported(problem) < most_write_ups
            || matches!(purpose, Purpose::Confirm | Purpose::Shrink);
        let WriteUp { summary, details, mut evidence } =
            if may_be_read { (fault.write_up)() } else { WriteUp::default() };
        evidence.cause.take_if(|_| fault.signature.starts_with(OVERFLOW_SIGNATURE));
        let context = may_be_read.then(|| fault.signature.clone());
        let Fault { kind, severity, harm, signature, .. } = fault;
        Finding {
            kind,
            severity,
            harm,
            problem,
            family,
            trigger,
            signature: signature.into(),
            summary,
            details,
            context,
            evidence,
        }
    }
}
