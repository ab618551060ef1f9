//! The API answered with a status that HTTP rules out for the request.

use http::Method;

use crate::prelude::*;

static KINDS: [FaultKind; 5] = [
    FaultKind {
        check: "forbiddenStatus",
        code: 101,
        id: "HTTP_STATUS_NO_NON_STANDARD_CODES",
        descriptive_name: "HTTP Violation: no-non-standard-codes",
        test_case_label: "invalidStatusCode",
        title: "Status outside HTTP",
        harm: Harm::StaleDocument,
        advice: "Answer with a status from 100 to 599.",
    },
    FaultKind {
        check: "forbiddenStatus",
        code: 102,
        id: "HTTP_STATUS_NO_201_IF_DELETE",
        descriptive_name: "HTTP Violation: no-201-if-delete",
        test_case_label: "201OnDelete",
        title: "201 for a DELETE",
        harm: Harm::StaleDocument,
        advice: "Answer a deletion with 200, 202 or 204.",
    },
    FaultKind {
        check: "forbiddenStatus",
        code: 103,
        id: "HTTP_STATUS_NO_201_IF_GET",
        descriptive_name: "HTTP Violation: no-201-if-get",
        test_case_label: "201OnGet",
        title: "201 for a GET",
        harm: Harm::StaleDocument,
        advice: "Answer a read with 200, and create things with POST or PUT.",
    },
    FaultKind {
        check: "forbiddenStatus",
        code: 108,
        id: "HTTP_STATUS_NO_304_IF_NO_GET_OR_HEAD",
        descriptive_name: "HTTP Violation: no-304-if-no-get-or-head",
        test_case_label: "304OnWrongVerb",
        title: "304 for a write",
        harm: Harm::StaleDocument,
        advice: "Only GET and HEAD can be answered with 304; a failed precondition of a write is 412.",
    },
    FaultKind {
        check: "forbiddenStatus",
        code: 111,
        id: "HTTP_STATUS_NO_205_IF_CONTENT",
        descriptive_name: "HTTP Violation: no-205-if-content",
        test_case_label: "205WhenContent",
        title: "205 with a body",
        harm: Harm::StaleDocument,
        advice: "Send no body with 205, or answer 200.",
    },
];

pub(super) static CHECK: Check = Check::of_replies(&KINDS, Proof::Repeat, Retest::SameClass, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    // The status has been reported as undeclared.
    if subject.is_faulted_by(&super::undeclared_status_code::CHECK) {
        return None;
    }
    let (reply, method) = (subject.reply()?, &subject.interaction.request.method);
    let [outside_http, created_by_delete, created_by_get, write_not_modified, reset_with_body] = &KINDS;
    let kind = match reply.status {
        600.. => outside_http,
        201 if method == Method::DELETE => created_by_delete,
        201 if method == Method::GET => created_by_get,
        304 if method != Method::GET && method != Method::HEAD => write_not_modified,
        205 if !reply.body.is_empty() => reset_with_body,
        _ => return None,
    };
    Fault::warning(kind, reply.status.to_string(), move || {
        WriteUp::new(format!("The API answered {method} with {}", reply.status))
            .fixed_when([Assertion::StatusOtherThan { status: reply.status }, Assertion::NO_SERVER_ERROR])
    })
    .into()
}
