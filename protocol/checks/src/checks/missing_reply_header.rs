//! A reply lacks a header that the document requires of it.

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "missingReplyHeader",
    code: 922,
    id: "RESTEST_MISSING_REPLY_HEADER",
    descriptive_name: "Required Reply Header Is Missing",
    test_case_label: "missingReplyHeader",
    title: "Required reply header missing",
    harm: Harm::StaleDocument,
    advice: "Send the header, or stop declaring it as required.",
};

pub(super) static CHECK: Check = Check::of_replies(slice::from_ref(&KIND), Proof::Repeat, Retest::SameStatus, verdict);

/// OpenAPI ignores a declared `Content-Type`, and the others belong to the connection or to the body's encoding.
const NOT_THE_APIS: [&str; 5] =
    ["content-type", "content-length", "content-encoding", "transfer-encoding", "connection"];

pub(super) fn is_the_apis(header: &str) -> bool {
    !NOT_THE_APIS.iter().any(|name| name.eq_ignore_ascii_case(header))
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| reply.status < 500)?;
    let missing = subject.operation.response_for(reply.status)?.headers.iter().filter(move |header| {
        header.required && !reply.headers.contains_key(header.name.as_str()) && is_the_apis(&header.name)
    });
    let first = missing.clone().next()?;
    Fault::warning(&KIND, format!("{} {}", reply.status, first.name.to_ascii_lowercase()), move || {
        WriteUp::new(format!("The {} lacks a header that is declared as required", reply.status))
            .with(missing.map(|header| format!("Missing: {}", header.name)))
            .caused_by(format!("Replies lack the required header {}", first.name))
            .fixed_when([Assertion::status(reply.status), Assertion::HeaderPresent { name: first.name.clone() }])
    })
    .into()
}
