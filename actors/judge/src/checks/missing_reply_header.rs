//! A reply lacks a header that the document requires of it.

use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};

static KIND: FaultKind = FaultKind {
    check: "missingReplyHeader",
    code: 922,
    id: "RESTEST_MISSING_REPLY_HEADER",
    descriptive_name: "Required Reply Header Is Missing",
    test_case_label: "missingReplyHeader",
    title: "Required reply header missing",
    advice: "Send the header, or stop declaring it as required.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

/// OpenAPI ignores a declared `Content-Type`, and the others belong to the connection or to the body's encoding.
const NOT_THE_APIS: [&str; 5] =
    ["content-type", "content-length", "content-encoding", "transfer-encoding", "connection"];

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let reply = evidence.reply().filter(|reply| reply.status < 500)?;
    let missing = evidence.operation.response_for(reply.status)?.headers.iter().filter(move |header| {
        header.required
            && !reply.headers.contains_key(header.name.as_str())
            && !NOT_THE_APIS.iter().any(|name| name.eq_ignore_ascii_case(&header.name))
    });
    let first = missing.clone().next()?;
    Some(Fault::warning(&KIND, format!("{} {}", reply.status, first.name.to_ascii_lowercase()), move || {
        WriteUp::new(format!("The {} lacks a header that is declared as required", reply.status))
            .with(missing.map(|header| format!("Missing: {}", header.name)))
    }))
}
