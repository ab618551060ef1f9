//! The run so far, as a plain state machine. An ordinary exchange costs a few additions.

mod assemble;
mod blockers;
mod comparison;
mod faults;
mod grades;
mod operation;
mod problems;
mod results;
mod write_ups;

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use comparison::{Side, Sides};
use faults::Faults;
use operation::OperationTally;
use problems::Problems;
use restest_case::Interaction;
use restest_messages::{
    Comparing, EngineFigures, Finding, GenerationFigures, Grade, Judged, Note, ProblemId, ScheduleFigures, Severity,
};
use restest_openapi::OperationId;
use restest_report::{Availability, ByClass, Declaration, Problem};
use restest_resources::EarlierWrites;
use restest_run::Run;
use rustc_hash::FxHashMap;
use write_ups::WriteUps;

use crate::Options;
use crate::evidence::Evidence;

pub struct Tally {
    run: Arc<Run>,
    options: Options,
    evidence: Evidence,
    operations: Vec<OperationTally>,
    availability: Availability,
    progress: Progress,
    with_nothing_wrong: u64,
    known_errors: u64,
    known_warnings: u64,
    timeline: Vec<ByClass>,
    faults: Faults,
    problems: Problems,
    earlier_writes: EarlierWrites,
    /// One may come before its problem does.
    grades: FxHashMap<ProblemId, Grade>,
    write_ups: WriteUps,
    schedule: ScheduleFigures,
    engine: EngineFigures,
    generation: GenerationFigures,
    /// Only in a comparison.
    sides: Option<Sides>,
}

/// What the live view shows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub requests: u64,
    pub operations: usize,
    pub answering_2xx: usize,
    /// Problems that are not in the baseline.
    pub errors: usize,
    pub warnings: usize,
}

impl Tally {
    pub fn new(run: Arc<Run>, options: Options) -> Self {
        Self {
            options,
            evidence: Evidence::new(Arc::clone(&run)),
            operations: run.api.operations.iter().map(|_| OperationTally::default()).collect(),
            availability: Availability::new(&run),
            progress: Progress { operations: run.share.len(), ..Progress::default() },
            with_nothing_wrong: 0,
            known_errors: 0,
            known_warnings: 0,
            timeline: vec![ByClass::default(); run.settings.report.timeline_intervals.max(1)],
            faults: Faults::default(),
            problems: Problems::default(),
            earlier_writes: EarlierWrites::default(),
            grades: FxHashMap::default(),
            write_ups: WriteUps::new(&run.settings.report),
            schedule: ScheduleFigures::default(),
            engine: EngineFigures::default(),
            generation: GenerationFigures::default(),
            sides: run.against.as_ref().map(|_| Sides::default()),
            run,
        }
    }

    /// Returns the problems that this exchange is the first to show.
    pub fn count(&mut self, judged: &Judged) -> Vec<ProblemId> {
        let interaction = &judged.interaction;
        let operation = interaction.case.operation;
        let tally = &mut self.operations[operation.index()];
        let first_2xx = interaction.succeeded() && tally.first_2xx.is_none();
        tally.count(judged, &self.evidence);
        tally.answers.count(interaction, &self.run);
        self.availability.observe(interaction, &self.run);
        if interaction.is_an_ordinary_write() {
            self.earlier_writes.note(&self.run.resources, &interaction.case);
        }
        self.progress.requests += 1;
        self.progress.answering_2xx += usize::from(first_2xx && self.run.share.contains(operation));
        self.with_nothing_wrong += u64::from(judged.findings.is_empty());
        let slice = self.slice_at(interaction.sent);
        self.timeline[slice].add(interaction.status(), 1);
        for not_checked in &judged.not_checked {
            self.faults.count_not_checked(not_checked, operation);
        }
        self.sides.iter_mut().for_each(|sides| sides.count(judged));
        let is_new =
            |it: &&Finding| self.side_of(it, interaction) != Side::Undecided && self.count_fault(it, interaction);
        judged.findings.iter().filter(is_new).map(|it| it.problem).collect()
    }

    fn side_of(&self, finding: &Finding, interaction: &Interaction) -> Side {
        self.sides.as_ref().map_or(Side::OnlyNew, |sides| sides.side_of(finding, interaction))
    }

    /// Returns the problem, if the note is the first to tell of it.
    pub fn compare(&mut self, note: Comparing) -> Option<ProblemId> {
        let sides = self.sides.as_mut()?;
        match note {
            Comparing::Allowed { operation, why, what } => sides.allow(operation, why, what),
            Comparing::OnlyNew { operation, check } => sides.note_only_new(operation, check),
            Comparing::Difference(mut finding, exchange) => {
                sides.note_confirmed(exchange.case.operation, &finding.signature);
                if let Some(mask) = exchange.twin.as_ref().map(|twin| self.run.secrets().mask_for(&twin.old)) {
                    finding.details.iter_mut().for_each(|detail| *detail = mask.said(detail));
                }
                return self.count_fault(&finding, &exchange).then_some(finding.problem);
            }
        }
        None
    }

    /// True if it is a new problem.
    fn count_fault(&mut self, finding: &Finding, interaction: &Interaction) -> bool {
        let finding = &*self.graded(finding);
        self.faults.count(finding, interaction);
        let exhibit = LazyCell::new(|| self.evidence.exhibit(interaction));
        let known = match self.problems.get(finding.problem) {
            // One id may stand for crashes that nobody has told apart, of which a baseline explains only some.
            Some(problem) => problem.known && (self.sides.is_some() || self.is_known(finding, interaction)),
            None => self.side_of(finding, interaction) == Side::Both || self.is_known(finding, interaction),
        };
        let was_known = self.problems.count_again(finding, known, interaction);
        let proof = || Some((exhibit.as_ref()?, self.evidence.steps(interaction)?));
        let new = was_known.is_none() && self.problems.add(finding, known, proof);
        let (known_faults, new_problems) = match finding.severity {
            Severity::Error => (&mut self.known_errors, &mut self.progress.errors),
            Severity::Warning => (&mut self.known_warnings, &mut self.progress.warnings),
        };
        *known_faults += u64::from(known);
        *new_problems += usize::from(was_known.unwrap_or(new) && !known);
        let write_up = || Some(self.evidence.write_up(finding, interaction, exhibit.as_ref()?));
        self.write_ups.offer(finding, interaction.case.operation, new, write_up);
        if new {
            self.locate(interaction.case.operation);
            self.apply_its_grade(finding.problem);
        }
        new
    }

    fn locate(&mut self, operation: OperationId) {
        let declared_at = &mut self.operations[operation.index()].declared_at;
        if declared_at.is_none() {
            *declared_at = self.run.api.line_of(operation).map(|at| Declaration { file: at.file, line: at.line });
        }
    }

    fn is_known(&self, finding: &Finding, interaction: &Interaction) -> bool {
        let operation = &self.run.api.operation(interaction.case.operation).name;
        // Each of the user's checks is a check of its own, and only the signature names it.
        let by_check = !self.run.settings.report.baseline_matches_signatures
            && finding.kind.check != restest_case::UserCheck::SWITCH;
        self.options.baseline.as_ref().is_some_and(|baseline| {
            baseline.covers(finding)
                || baseline.explains(&self.run.api, finding, &interaction.case)
                || by_check && baseline.lists_any(operation, finding.kind.check)
        })
    }

    pub fn note(&mut self, note: Note) {
        match note {
            Note::Schedule(figures) => self.schedule = figures,
            Note::Engine(figures) => self.engine = figures,
            Note::Generation(figures) => self.generation = figures,
            Note::Reproduction(reproduction) => self.problems.reproduce(reproduction, &self.evidence),
            Note::Comparing(note) => drop(self.compare(note)),
            Note::Grade(problem, grade) => self.grade(problem, grade),
            Note::Remark(_) | Note::Learned(_) => {}
        }
    }

    /// Gives each problem the smallest steps that have been noted for it.
    pub(crate) fn catch_up(&mut self) {
        self.problems.write_the_smallest(&self.evidence);
    }

    fn interval(&self) -> Duration {
        self.run.budget / u32::try_from(self.timeline.len()).unwrap_or(u32::MAX)
    }

    fn slice_at(&self, time: Duration) -> usize {
        (time.div_duration_f64(self.interval()) as usize).min(self.timeline.len() - 1)
    }

    pub(crate) fn problem(&self, id: ProblemId) -> Option<&Problem> {
        self.problems.get(id)
    }

    pub(crate) fn progress(&self) -> Progress {
        self.progress
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }
}
