//! A confirmed difference as a problem.

use restest_case::{Change, Difference};
use restest_messages::{Assertion, Evidence, FaultKind, Finding, Harm, ProblemId, Severity};
use serde_json::Value;

/// What reports call the check that finds differences.
pub const CHECK: &str = "against";
/// A value is quoted whole or not at all, as a part of a secret would not be masked.
const LONGEST_VALUE_QUOTED: usize = 120;

const fn kind(code: u16, id: &'static str, label: &'static str, title: &'static str) -> FaultKind {
    let advice = "Restore what the old version did or, if the change is intended, accept it into a baseline.";
    FaultKind {
        check: CHECK,
        harm: Harm::WrongData,
        code,
        id,
        descriptive_name: title,
        test_case_label: label,
        title,
        advice,
    }
}

/// In the order of [`Change`].
static KINDS: [FaultKind; 6] = [
    kind(960, "CHANGED_STATUS", "changedStatus", "Another status than before"),
    kind(961, "REMOVED_FIELD", "removedField", "A field is gone"),
    kind(962, "CHANGED_TYPE", "changedType", "Another type than before"),
    kind(963, "CHANGED_VALUE", "changedValue", "Another value than before"),
    kind(964, "CHANGED_LIST_CONTENT", "changedListContent", "Other items than before"),
    kind(965, "CHANGED_LIST_ORDER", "changedListOrder", "Another order than before"),
];

pub fn kind_of(change: Change) -> &'static FaultKind {
    &KINDS[change as usize]
}

/// A field's problem is the same in every operation that shows it, so that one change is one problem.
pub fn problem_of(operation: &str, difference: &Difference) -> ProblemId {
    let is_of_a_field = matches!(difference.change, Change::Gone | Change::Type | Change::Value);
    ProblemId::of(if is_of_a_field { "" } else { operation }, kind_of(difference.change), &signature(difference))
}

/// What sets the difference apart from others of its kind.
pub fn signature(Difference { change, subject, .. }: &Difference) -> String {
    match change {
        Change::Status if subject.parse::<u16>().is_ok() => format!("answers {subject}"),
        Change::Status => format!("gives {subject}"),
        Change::Gone => format!("{subject} is gone"),
        Change::Type => format!("{subject} has another type"),
        Change::Value => format!("{subject} has another value"),
        Change::Content => format!("{subject} lists other items"),
        Change::Order => format!("{subject} is in another order"),
    }
}

/// `first` is the difference that leads those which were confirmed together.
pub fn finding(operation: &str, difference: &Difference, first: &Difference) -> Finding {
    let Difference { change, place, values: [old, new], steady, .. } = difference;
    let signature = signature(difference);
    // With its name, as the mask goes by that.
    let quoted = |side: &str, value: &Value| {
        let text = Some(value.to_string()).filter(|text| text.len() <= LONGEST_VALUE_QUOTED)?;
        Some(format!("{side}: \"{place}\": {text}"))
    };
    let (summary, details) = match change {
        Change::Status => (format!("{} where the old side gives {}", steady[1], steady[0]), [None, None]),
        Change::Gone => (signature.clone(), [quoted("Old", old), None]),
        Change::Type | Change::Value => (signature.clone(), [quoted("Old", old), quoted("New", new)]),
        Change::Content if old == new => (format!("{place} has other items than on the old side"), [None, None]),
        Change::Content => (format!("{place} has {new} items where the old side has {old}"), [None, None]),
        Change::Order => (format!("{place} is in another order than on the old side"), [None, None]),
    };
    let old_status = old.as_u64().and_then(|status| u16::try_from(status).ok()).filter(|_| *change == Change::Status);
    let name = first.subject.rsplit('.').next().unwrap_or_default();
    Finding {
        kind: kind_of(*change),
        severity: Severity::Error,
        harm: kind_of(*change).harm,
        problem: problem_of(operation, difference),
        family: ProblemId::of("", kind_of(first.change), name),
        trigger: None,
        context: Some(signature.clone()),
        signature: signature.into(),
        summary,
        details: details.into_iter().flatten().collect(),
        evidence: Evidence { fixed_when: Vec::from_iter(old_status.map(Assertion::status)), ..Evidence::default() },
    }
}
