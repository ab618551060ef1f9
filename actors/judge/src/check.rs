//! What a check is given, and what it answers.

use std::sync::Arc;

use restest_case::{Expectation, Interaction, Reply};
use restest_messages::{FaultKind, ProblemId, Severity, Sighting, Unjudgeable};
use restest_openapi::Operation;
use restest_run::Run;

use crate::conforming::Conforming;
use crate::problems::{Problems, problem_id};
use crate::recent_writes::RecentWrites;

pub(crate) struct Check {
    /// All of them name the same switch.
    pub kinds: &'static [FaultKind],
    pub proof: Proof,
    pub run: for<'a> fn(&Evidence<'a>) -> Verdict<'a>,
}

/// What it takes before a fault is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proof {
    OneSighting,
    /// A request that confirms or shrinks shows it again.
    Repeat,
    /// A request that confirms shows it again: only those are sure to get a connection of their own.
    RepeatOnNewConnection,
}

pub(crate) struct Evidence<'a> {
    pub run: &'a Run,
    pub operation: &'a Operation,
    pub interaction: &'a Interaction,
    pub writes: &'a RecentWrites,
    pub problems: &'a Problems,
    pub conforming: &'a Conforming,
    /// What earlier checks found in this exchange.
    pub sightings: Vec<Sighting>,
}

impl<'a> Evidence<'a> {
    pub fn reply(&self) -> Option<&'a Reply> {
        self.interaction.reply()
    }

    /// The sequence's earlier exchanges, if this is a step that expects `expectation`.
    pub fn steps_before(&self, expectation: Expectation) -> Option<&'a [Arc<Interaction>]> {
        let step = self.interaction.case.step.as_ref()?;
        (step.expectation == Some(expectation)).then_some(step.earlier.as_slice())
    }

    /// Whether an earlier check has found a fault in this exchange.
    pub fn is_faulted_by(&self, check: &Check) -> bool {
        self.sightings.iter().any(|sighting| check.kinds.iter().any(|kind| kind.code == sighting.kind.code))
    }

    pub fn problem(&self, kind: &FaultKind, signature: &str) -> ProblemId {
        problem_id(&self.operation.name, kind, signature)
    }

    pub fn is_known(&self, kind: &FaultKind, signature: &str) -> bool {
        self.problems.times_reported(self.problem(kind, signature)) > 0
    }
}

pub(crate) enum Verdict<'a> {
    Nothing,
    NotChecked(Unjudgeable),
    Fault(Fault<'a>),
}

impl<'a> From<Option<Fault<'a>>> for Verdict<'a> {
    fn from(fault: Option<Fault<'a>>) -> Self {
        fault.map_or(Self::Nothing, Self::Fault)
    }
}

pub(crate) struct Fault<'a> {
    pub kind: &'static FaultKind,
    pub severity: Severity,
    pub signature: String,
    /// Called only while somebody may still read the result.
    pub write_up: Box<dyn FnOnce() -> WriteUp + 'a>,
}

impl<'a> Fault<'a> {
    pub fn error(
        kind: &'static FaultKind,
        signature: impl Into<String>,
        write_up: impl FnOnce() -> WriteUp + 'a,
    ) -> Self {
        Self { kind, severity: Severity::Error, signature: signature.into(), write_up: Box::new(write_up) }
    }

    pub fn warning(
        kind: &'static FaultKind,
        signature: impl Into<String>,
        write_up: impl FnOnce() -> WriteUp + 'a,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(kind, signature, write_up) }
    }

    /// A fault of access fails a run only when the run was given its users in a file.
    pub fn of_access(
        run: &Run,
        kind: &'static FaultKind,
        signature: impl Into<String>,
        write_up: impl FnOnce() -> WriteUp + 'a,
    ) -> Self {
        let severity = if run.roster.from_auth_file { Severity::Error } else { Severity::Warning };
        Self { severity, ..Self::error(kind, signature, write_up) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct WriteUp {
    pub summary: String,
    pub details: Vec<String>,
}

impl WriteUp {
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), details: Vec::new() }
    }

    pub fn with(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details);
        self
    }

    /// Adds a line for each of a sequence's exchanges, `last` included.
    pub fn with_steps(self, last: &Interaction) -> Self {
        let earlier = last.case.step.iter().flat_map(|step| &step.earlier).map(Arc::as_ref);
        self.with(earlier.chain([last]).map(|step| {
            let ending = step.status().map_or_else(|| "no reply".to_owned(), |status| status.to_string());
            format!("{} {} -> {ending}", step.request.method, shortened(&step.request.url))
        }))
    }
}

/// `text`, cut to the length of a line of details.
pub(crate) fn shortened(text: &str) -> String {
    const MOST_CHARACTERS: usize = 240;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
