//! The API answered 500.

use restest_case::Reply;
use restest_messages::FaultKind;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp, shortened};
use crate::signature::{message_of, steady_words, without_input};

static KIND: FaultKind = FaultKind {
    check: "internalServerError",
    code: 100,
    id: "HTTP_STATUS_500",
    descriptive_name: "HTTP Status 500",
    test_case_label: "causes500_internalServerError",
    title: "Internal server error",
    advice: "Find the failure in the server's log. Input that is wrong deserves a 4xx.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::OneSighting, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let reply = evidence.reply().filter(|reply| reply.status == 500)?;
    Some(server_error(evidence, &KIND, reply))
}

/// A server error, told apart from the operation's others by its status and by what it says.
pub(super) fn server_error<'a>(evidence: &Evidence<'a>, kind: &'static FaultKind, reply: &'a Reply) -> Fault<'a> {
    let message = message_of(reply);
    let signature_of = |message: &str| format!("{} {}", reply.status, steady_words(message)).trim_end().to_owned();
    // Most messages echo nothing. Trying them as they stand is quicker, and an input that happens to be one of
    // their words cannot split a known problem.
    let mut signature = signature_of(&message);
    if !evidence.is_known(kind, &signature) {
        signature = signature_of(&without_input(&message, &evidence.interaction.case));
    }
    let case = &evidence.interaction.case;
    Fault::error(kind, signature, move || {
        let said = (!message.is_empty()).then(|| format!("It said: {}", shortened(&message)));
        let change =
            case.mutation.as_ref().map(|mutation| format!("The request's one change: {}", mutation.description));
        WriteUp::new(format!("The API answered {}", reply.status)).with(said).with(change)
    })
}
