//! The API answered 500.

use restest_case::Reply;

use crate::prelude::*;
use crate::signature::{is_vague, message_of, steady_words, without_input};

static KIND: FaultKind = FaultKind {
    check: "internalServerError",
    code: 100,
    id: "HTTP_STATUS_500",
    descriptive_name: "HTTP Status 500",
    test_case_label: "causes500_internalServerError",
    title: "Internal server error",
    harm: Harm::Crash,
    advice: "Find the failure in the server's log. Input that is wrong deserves a 4xx.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::AnyAnswer, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| reply.status == 500)?;
    server_error(subject, &KIND, reply).into()
}

/// A server error, told apart from the operation's others by its status and by what it says.
pub(super) fn server_error<'a>(subject: &Subject<'a>, kind: &'static FaultKind, reply: &'a Reply) -> Fault<'a> {
    let message = message_of(reply);
    let signature_of = |message: &str| format!("{} {}", reply.status, steady_words(message)).trim_end().to_owned();
    // Most messages echo nothing. Trying them as they stand is quicker, and an input that happens to be one of
    // their words cannot split a known problem.
    let mut signature = signature_of(&message);
    if !(subject.is_known)(kind, &signature) {
        signature = signature_of(&without_input(&message, &subject.interaction.case));
    }
    let case = &subject.interaction.case;
    let is_vague = reply.status == 500 && is_vague(&signature);
    let fault = Fault::error(kind, signature, move || {
        let said = (!message.is_empty()).then(|| format!("It said: {}", shortened(&message)));
        let change =
            case.mutation.as_ref().map(|mutation| format!("The request's one change: {}", mutation.description));
        let write_up =
            WriteUp::new(format!("The API answered {}", reply.status)).fixed_when([Assertion::NO_SERVER_ERROR]);
        let write_up =
            if message.is_empty() { write_up } else { write_up.headed(format!("{}: {message}", reply.status)) };
        write_up.with(said).with(change)
    });
    Fault { is_vague, ..fault }
}
