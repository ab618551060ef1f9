//! The API answered with a status that the operation does not declare.

use restest_case::Identity;
use restest_messages::Unjudgeable;
use restest_openapi::{Operation, StatusRange};

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "undeclaredStatusCode",
    code: 920,
    id: "RESTEST_UNDECLARED_STATUS_CODE",
    descriptive_name: "A Status Code The Document Does Not Declare",
    test_case_label: "returnsUndeclaredStatusCode",
    title: "Undeclared status code",
    harm: Harm::StaleDocument,
    advice: "Declare the status for this operation, or answer with one that is declared.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::SameClass, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let operation = subject.operation;
    let status = subject.interaction.status().filter(|status| *status < 500)?;
    if operation.responses.is_empty() {
        return Some(Verdict::NotChecked(Unjudgeable::NoReplyDeclared));
    }
    if operation.response_for(status).is_some() || refuses_an_access_probe(subject, status) {
        return None;
    }
    Fault::warning(&KIND, status.to_string(), move || {
        WriteUp::new(format!("The API answered {status}, which the operation does not declare"))
            .with([format!("Declared: {}", declared(operation))])
            .caused_by(format!("The status {status} is not declared"))
            .fixed_when([Assertion::StatusOtherThan { status }, Assertion::NO_SERVER_ERROR])
    })
    .into()
}

/// A request without the run's own keys asks only whether it is refused, however that is put.
fn refuses_an_access_probe(subject: &Subject, status: u16) -> bool {
    let case = &subject.interaction.case;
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
