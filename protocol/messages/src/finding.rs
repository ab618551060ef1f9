//! What the judge says of one exchange.

use std::fmt;
use std::sync::Arc;

use restest_case::{Interaction, Trigger};
use serde::{Deserialize, Serialize};

use crate::Evidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
}

/// What a fault costs the API's users, the worst first. Reports rank by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Harm {
    /// Somebody reads or changes what is not theirs.
    OtherUsersData,
    /// Data is lost, or an answer is wrong.
    WrongData,
    /// A kind declares this for all of its crashes, and the report lowers those that need odd input.
    Crash,
    CrashOnOddInput,
    /// The API works, and not as its document or HTTP says.
    StaleDocument,
    /// The run's own load or a missing network brought it about. No kind declares this.
    Environment,
}

/// A kind of fault, as the Web Fuzzing Commons catalogue names it. Each check declares its own.
#[derive(Debug, PartialEq, Eq)]
pub struct FaultKind {
    /// Its switch under `checks.`, and its name in a plan's `ignoreChecks`.
    pub check: &'static str,
    pub code: u16,
    pub id: &'static str,
    pub descriptive_name: &'static str,
    pub test_case_label: &'static str,
    pub title: &'static str,
    pub harm: Harm,
    pub advice: &'static str,
}

/// The same for one operation, kind and signature in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProblemId(pub u64);

impl ProblemId {
    pub fn of(operation: &str, kind: &FaultKind, signature: &str) -> Self {
        Self::of_parts([operation, kind.id, signature])
    }

    /// FNV-1a, cut to the 48 bits that are printed. Baselines store these ids, so the function must never change.
    pub fn of_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
        let hash =
            bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Self((hash ^ (hash >> 48)) & 0xffff_ffff_ffff)
    }
}

impl fmt::Display for ProblemId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:012x}", self.0)
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: &'static FaultKind,
    pub severity: Severity,
    pub harm: Harm,
    pub problem: ProblemId,
    /// As [`Sighting::family`].
    pub family: ProblemId,
    /// Where it is part of the signature.
    pub trigger: Option<Trigger>,
    /// What sets the problem apart, without ids, numbers, times or echoed input.
    pub signature: Arc<str>,
    /// This and the rest are empty once a problem has been seen more often than any report writes it up.
    pub summary: String,
    pub details: Vec<String>,
    pub context: Option<String>,
    pub evidence: Evidence,
}

/// Why a check could not judge a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Unjudgeable {
    NoShapeDeclared,
    NotJson,
    CutShort,
    NotUtf8,
    ShapeUnusable,
    KeyHidden,
    NoReplyDeclared,
    ReadInPart,
    NoContentTypeDeclared,
}

#[derive(Clone, Copy, Debug)]
pub struct NotChecked {
    pub kind: &'static FaultKind,
    pub reason: Unjudgeable,
}

#[derive(Debug)]
pub struct Judged {
    pub interaction: Arc<Interaction>,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
    /// It failed because the API was away, so no check was made.
    pub during_outage: bool,
}

impl Judged {
    pub fn in_outage(interaction: Arc<Interaction>) -> Self {
        Self { interaction, findings: Vec::new(), not_checked: Vec::new(), during_outage: true }
    }
}

/// A problem that an exchange showed, as the generator hears of it.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub problem: ProblemId,
    /// The id that it shares with the problems that differ from it only in their trigger, or in a quoted name.
    pub family: ProblemId,
    pub kind: &'static FaultKind,
    pub standing: Standing,
    /// It is a crash whose message says nothing of its cause.
    pub is_vague: bool,
    /// It is vague, and has no known trigger.
    pub is_unexplained: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Not reported until a request whose purpose is to confirm shows it again.
    Suspected,
    /// Reported for the first time.
    New,
    Known,
}

/// How grave a problem is, as an experiment has shown. It replaces what single replies suggested.
#[derive(Clone, Copy, Debug)]
pub struct Grade {
    pub severity: Severity,
    pub harm: Harm,
    pub reason: Option<&'static str>,
}
