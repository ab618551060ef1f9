//! A distinct problem, with the requests that show it.

mod first_release;

use std::borrow::Cow;

use jiff::Timestamp;
use restest_case::{Intent, Place, Trigger, TriggerClass};
use restest_messages::{Evidence, Harm, Severity};
use serde::{Deserialize, Serialize};

use crate::scalars::is_default;
use crate::{CaseRecord, Kind, Packed, PackedInteraction, RequestRecord};

pub type PackedSteps = Packed<Vec<StepRecord<'static>>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub id: String,
    pub operation: String,
    #[serde(flatten, with = "KindBesideAnId")]
    pub kind: Kind,
    /// Read it through [`Self::harm`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harm: Option<Harm>,
    /// What an experiment showed that decided its severity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graded_because: Option<String>,
    pub signature: String,
    pub count: u64,
    /// It is in the baseline.
    pub known: bool,
    /// None if it was not tried again.
    pub reproduced: Option<bool>,
    /// In order; the last one shows the problem.
    pub steps: PackedSteps,
    /// Its switch under `checks.`.
    pub check: String,
    pub summary: String,
    pub details: Vec<String>,
    /// The value of the last step without which it goes away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Place>,
    /// For a crash, what it is about that value or about the steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_off_by: Option<Trigger>,
    /// The id that it shares with the problems that differ from it only in their trigger, or in a quoted name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// Set once its steps have shown it on things of their own: how often a replay must miss it to call it fixed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay_tries: Option<u32>,
    /// Read it through [`Self::evidence`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// It came back on the things that it was found on, and not on things that its steps made anew.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_other_state: bool,
    pub first_seen_at: Timestamp,
    /// In a merged report, the run that saw it first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_found_by: Option<String>,
    /// The last step as it was sent and answered.
    pub interaction: PackedInteraction,
}

impl Problem {
    pub fn is_error(&self) -> bool {
        self.kind.severity == Severity::Error
    }

    pub fn evidence(&self) -> Evidence {
        self.evidence.clone().unwrap_or_else(|| first_release::evidence_of(self))
    }

    pub fn harm(&self) -> Harm {
        match self.harm.unwrap_or_else(|| first_release::harm_of(self)) {
            Harm::Crash if self.needs_odd_input() => Harm::CrashOnOddInput,
            harm => harm,
        }
    }

    fn needs_odd_input(&self) -> bool {
        use TriggerClass::*;
        let case = self.interaction.unpack().test_case;
        match self.set_off_by.as_ref().map(|trigger| &trigger.class) {
            Some(UnknownId | Equal(_) | SecondTime | After(_) | AtOnce) => false,
            Some(Missing) => case.mutation.is_some(),
            Some(Present | Unknown) | None => case.mutation.is_some() || case.intent == Intent::Pushing,
            Some(_) => true,
        }
    }

    /// What sets it apart in a list.
    pub fn headline(&self) -> String {
        match (&self.set_off_by, self.evidence()) {
            (Some(trigger), Evidence { cause: None, .. }) => format!("{} on {trigger}", self.kind.title),
            (Some(trigger), Evidence { headline: Some(headline), .. }) => format!("On {trigger}, {headline}"),
            (_, evidence) => evidence.headline.unwrap_or_else(|| self.summary.clone()),
        }
    }

    /// Sorts what fails a run first.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.known, self.kind.severity, self.kind.code, self.operation.clone(), self.id.clone())
    }
}

/// A problem has an `id` of its own, so its kind's goes by another name.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Kind")]
struct KindBesideAnId {
    code: u16,
    #[serde(rename = "kindId")]
    id: Cow<'static, str>,
    label: String,
    severity: Severity,
    title: Cow<'static, str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepRecord<'a> {
    pub curl: String,
    /// Whole, so that it can be sent again; see [`CaseRecord::to_case`].
    pub test_case: CaseRecord<'a>,
    pub request: RequestRecord<'a>,
}
