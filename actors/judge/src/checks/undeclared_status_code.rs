//! The API answered with a status that the operation does not declare.

use restest_case::Identity;
use restest_messages::{FaultKind, Unjudgeable};
use restest_openapi::{Operation, StatusRange};

use crate::check::{Check, Evidence, Fault, Proof, Verdict, WriteUp};

static KIND: FaultKind = FaultKind {
    check: "undeclaredStatusCode",
    code: 920,
    id: "RESTEST_UNDECLARED_STATUS_CODE",
    descriptive_name: "Status Code Not Declared In The Document",
    test_case_label: "undeclaredStatusCode",
    title: "Undeclared status code",
    advice: "Declare the status for this operation, or answer with one that is declared.",
};

pub(super) static CHECK: Check = Check { kinds: std::slice::from_ref(&KIND), proof: Proof::OneSighting, run: verdict };

fn verdict<'a>(evidence: &Evidence<'a>) -> Verdict<'a> {
    let operation = evidence.operation;
    let Some(status) = evidence.interaction.status().filter(|status| *status < 500) else { return Verdict::Nothing };
    if operation.responses.is_empty() {
        return Verdict::NotChecked(Unjudgeable::NoReplyDeclared);
    }
    if operation.response_for(status).is_some() || refuses_an_access_probe(evidence, status) {
        return Verdict::Nothing;
    }
    Verdict::Fault(Fault::warning(&KIND, status.to_string(), move || {
        WriteUp::new(format!("The API answered {status}, which the operation does not declare"))
            .with([format!("Declared: {}", declared(operation))])
    }))
}

/// A request without the run's own keys asks only whether it is refused, however that is put.
fn refuses_an_access_probe(evidence: &Evidence, status: u16) -> bool {
    let case = &evidence.interaction.case;
    status >= 300 && case.identity != Identity::default() && case.step.is_some()
}

fn declared(operation: &Operation) -> String {
    let ranges = operation.responses.iter().map(|response| match response.status {
        StatusRange::Exact(status) => status.to_string(),
        StatusRange::Class(class) => format!("{class}XX"),
        StatusRange::Default => "default".to_owned(),
    });
    ranges.collect::<Vec<_>>().join(", ")
}
