//! A fault as a check states it.

use std::sync::Arc;

use restest_case::Interaction;
use restest_messages::{Assertion, Evidence, FaultKind, Harm, Severity};
use restest_run::Run;

pub struct Fault<'a> {
    pub kind: &'static FaultKind,
    pub severity: Severity,
    pub harm: Harm,
    /// What sets its problem apart from the operation's others. It is part of the problem's id.
    pub signature: String,
    /// The coarser signature that it shares with its family, where that is another.
    pub family: Option<String>,
    /// It is a crash whose message says nothing of its cause, so that its trigger must set it apart.
    pub is_vague: bool,
    /// Called only while somebody may still read the result.
    pub write_up: Box<dyn FnOnce() -> WriteUp + 'a>,
}

impl<'a> Fault<'a> {
    pub(crate) fn error(
        kind: &'static FaultKind,
        signature: impl Into<String>,
        write_up: impl FnOnce() -> WriteUp + 'a,
    ) -> Self {
        Self {
            kind,
            severity: Severity::Error,
            harm: kind.harm,
            signature: signature.into(),
            family: None,
            is_vague: false,
            write_up: Box::new(write_up),
        }
    }

    pub(crate) fn warning(
        kind: &'static FaultKind,
        signature: impl Into<String>,
        write_up: impl FnOnce() -> WriteUp + 'a,
    ) -> Self {
        Self::error(kind, signature, write_up).an_error_if(false)
    }

    pub(crate) fn an_error_if(self, is_proven: bool) -> Self {
        Self { severity: if is_proven { Severity::Error } else { Severity::Warning }, ..self }
    }

    /// A warning that does less harm than its kind can.
    pub(crate) fn lowered_to(self, harm: Harm) -> Self {
        Self { harm, ..self.an_error_if(false) }
    }

    /// A fault of access fails a run only when the run was given its users in a file.
    pub(crate) fn of_access(self, run: &Run) -> Self {
        self.an_error_if(run.roster.from_auth_file)
    }
}

#[derive(Default)]
pub struct WriteUp {
    pub summary: String,
    pub details: Vec<String>,
    pub evidence: Evidence,
}

impl WriteUp {
    pub(crate) fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    pub(crate) fn with(mut self, details: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(details);
        self
    }

    /// Adds a line for each of a sequence's exchanges, `last` included.
    pub(crate) fn with_steps(self, last: &Interaction) -> Self {
        let earlier = last.case.step.iter().flat_map(|step| &step.earlier).map(Arc::as_ref);
        self.with(earlier.chain([last]).map(|step| {
            let ending = step.status().map_or_else(|| "no reply".to_owned(), |status| status.to_string());
            format!("{} {} -> {ending}", step.request.method, shortened(&step.request.url))
        }))
    }

    /// What stands for the problem in a list, where the summary is the same for many.
    pub(crate) fn headed(mut self, headline: impl AsRef<str>) -> Self {
        self.evidence.headline = Some(shortened(headline.as_ref()));
        self
    }

    /// Joins it with the problems of other operations that name the same cause. Without this it is a cause of its own.
    pub(crate) fn caused_by(mut self, title: impl Into<Option<String>>) -> Self {
        self.evidence.cause = title.into();
        self
    }

    pub(crate) fn fixed_when(mut self, assertions: impl IntoIterator<Item = Assertion>) -> Self {
        self.evidence.fixed_when.extend(assertions);
        self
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
