//! What a check is, what it is given, and what it answers.

use std::sync::Arc;

use restest_case::{Interaction, Reply};
use restest_messages::{FaultKind, Sighting, Unjudgeable};
use restest_openapi::Operation;
use restest_run::Run;
use serde::de::DeserializeOwned;

use crate::fault::Fault;
use crate::relatives::Relatives;
use crate::sequence::Script;

pub struct Check {
    /// All of them name the same switch.
    pub kinds: &'static [FaultKind],
    pub proof: Proof,
    pub retest: Retest,
    /// What its scripts call the step that is judged. Reports store the name, so it must never change.
    pub expectation: Option<&'static str>,
    pub(crate) scripts: fn(&Relatives) -> Vec<Script>,
    verdict: VerdictOf,
    /// For a check that can find several problems in one exchange.
    further: VerdictsOf,
}

type VerdictOf = for<'a> fn(&Subject<'a>) -> Option<Verdict<'a>>;
type VerdictsOf = for<'a> fn(&Subject<'a>) -> Vec<Verdict<'a>>;

/// What it takes before a fault is reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    OneSighting,
    /// A request that confirms or shrinks shows it again.
    Repeat,
    /// A request that confirms shows it again. Only those get a connection of their own, and wait for a slow store.
    Confirmation,
}

/// What an answer without the fault must be, to show that the fault is gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retest {
    /// Any answer of the API's own.
    AnyAnswer,
    /// A refusal of the request's values.
    Refusal,
    /// A status of the class that the faulty reply had.
    SameClass,
    /// The reply that had the fault.
    SameStatus,
    /// One that the check calls [`Verdict::Passed`].
    Passed,
}

impl Check {
    /// A check of every reply.
    pub(crate) const fn of_replies(
        kinds: &'static [FaultKind],
        proof: Proof,
        retest: Retest,
        verdict: VerdictOf,
    ) -> Self {
        Self { kinds, proof, retest, expectation: None, scripts: |_| Vec::new(), verdict, further: |_| Vec::new() }
    }

    /// The user's own checks, each of which has a verdict.
    pub(crate) const fn of_the_user(kinds: &'static [FaultKind], further: VerdictsOf) -> Self {
        Self { further, ..Self::of_replies(kinds, Proof::OneSighting, Retest::SameClass, |_| None) }
    }

    /// A check of the steps that its `scripts` send. A fault counts once the same steps show it on fresh things.
    pub(crate) const fn of_sequences(
        kinds: &'static [FaultKind],
        expectation: &'static str,
        scripts: fn(&Relatives) -> Vec<Script>,
        verdict: VerdictOf,
    ) -> Self {
        Self {
            kinds,
            proof: Proof::Confirmation,
            retest: Retest::Passed,
            expectation: Some(expectation),
            scripts,
            verdict,
            further: |_| Vec::new(),
        }
    }

    /// Its switch under `checks.`.
    pub fn name(&self) -> &'static str {
        self.kinds[0].check
    }

    /// None where it has nothing to say: the exchange is not for it, or the steps did not go as it needs.
    pub fn verdicts<'a>(&self, subject: &Subject<'a>) -> impl Iterator<Item = Verdict<'a>> + use<'a> {
        let expected = subject.interaction.case.expectation().map(|expectation| expectation.name.as_str());
        let verdict = (self.expectation.is_none() || self.expectation == expected).then(|| (self.verdict)(subject));
        verdict.flatten().into_iter().chain((self.further)(subject))
    }
}

/// The exchange that is judged.
pub struct Subject<'a> {
    pub run: &'a Run,
    pub operation: &'a Operation,
    pub interaction: &'a Interaction,
    /// Whether the operation has a problem of this kind and signature already.
    pub is_known: &'a dyn Fn(&FaultKind, &str) -> bool,
    /// What earlier checks found in this exchange.
    pub sightings: Vec<Sighting>,
}

impl<'a> Subject<'a> {
    pub(crate) fn reply(&self) -> Option<&'a Reply> {
        self.interaction.reply()
    }

    /// The earlier exchanges of its sequence.
    pub(crate) fn earlier(&self) -> &'a [Arc<Interaction>] {
        self.interaction.case.step.as_ref().map_or(&[], |step| &step.earlier)
    }

    /// What its script said that the steps are about.
    pub(crate) fn about<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&self.interaction.case.expectation()?.about).ok()
    }

    /// The name of the operation that `exchange` went to.
    pub(crate) fn name_of(&self, exchange: &Interaction) -> &'a str {
        &self.run.api.operation(exchange.case.operation).name
    }

    /// Whether an earlier check has found a fault in this exchange.
    pub(crate) fn is_faulted_by(&self, check: &Check) -> bool {
        self.sightings.iter().any(|sighting| sighting.kind.check == check.name())
    }
}

pub enum Verdict<'a> {
    /// The steps went as the check needs, and what it demands holds.
    Passed,
    NotChecked(Unjudgeable),
    Fault(Fault<'a>),
}

impl<'a> Verdict<'a> {
    pub(crate) fn passed_unless(is_faulty: bool, fault: impl FnOnce() -> Fault<'a>) -> Option<Self> {
        Some(if is_faulty { Self::Fault(fault()) } else { Self::Passed })
    }
}

impl<'a> From<Fault<'a>> for Option<Verdict<'a>> {
    fn from(fault: Fault<'a>) -> Self {
        Some(Verdict::Fault(fault))
    }
}
