//! A declared operation answered 501.

use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};

static KIND: FaultKind = FaultKind {
    check: "notImplemented",
    code: 205,
    id: "SCHEMA_STATUS_NO_501_IF_IMPLEMENTED",
    descriptive_name: "Schema Violation: no-501-if-implemented",
    test_case_label: "501OnDeclaredEndpoint",
    title: "Declared but not implemented",
    advice: "Implement the operation, or take it out of the document.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::OneSighting, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    (evidence.interaction.status()? == 501).then(|| {
        Fault::warning(&KIND, "501", || WriteUp::new("The document declares the operation, and the API answered 501"))
    })
}
