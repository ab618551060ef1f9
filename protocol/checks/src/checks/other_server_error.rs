//! The API answered with a 5xx other than 500 and 501.

use super::internal_server_error::server_error;
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "otherServerError",
    code: 121,
    id: "HTTP_OTHER_STATUS_5XX",
    descriptive_name: "HTTP Status 5xx Other Than 500 And 501",
    test_case_label: "causes5xx_serverError",
    title: "Server error",
    harm: Harm::Crash,
    advice: "Look at the server and at what it depends on: other requests were answered meanwhile.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::AnyAnswer, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| matches!(reply.status, 502..=599))?;
    server_error(subject, &KIND, reply).into()
}
