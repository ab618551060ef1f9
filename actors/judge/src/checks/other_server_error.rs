//! The API answered with a 5xx other than 500 and 501.

use restest_messages::FaultKind;

use super::internal_server_error::server_error;
use crate::check::{Check, Evidence, Fault, Proof};

static KIND: FaultKind = FaultKind {
    check: "otherServerError",
    code: 121,
    id: "HTTP_OTHER_STATUS_5XX",
    descriptive_name: "HTTP Status 5xx Other Than 500 And 501",
    test_case_label: "causes5xx_serverError",
    title: "Server error",
    advice: "Look at the server and at what it depends on: other requests were answered meanwhile.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::OneSighting, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let reply = evidence.reply().filter(|reply| matches!(reply.status, 502..=599))?;
    Some(server_error(evidence, &KIND, reply))
}
