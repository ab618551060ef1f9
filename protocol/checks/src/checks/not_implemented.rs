//! A declared operation answered 501.

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "notImplemented",
    code: 205,
    id: "SCHEMA_STATUS_NO_501_IF_IMPLEMENTED",
    descriptive_name: "Schema Violation: no-501-if-implemented",
    test_case_label: "501OnDeclaredEndpoint",
    title: "Declared but not implemented",
    harm: Harm::StaleDocument,
    advice: "Implement the operation, or take it out of the document.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::AnyAnswer, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    Verdict::passed_unless(subject.interaction.status()? == 501, || {
        Fault::warning(&KIND, "501", || {
            WriteUp::new("The document declares the operation, and the API answered 501")
                .caused_by("Declared operations answer 501".to_owned())
                .fixed_when([Assertion::NO_SERVER_ERROR])
        })
    })
}
