//! The API answered 500.

use std::cell::LazyCell;

use restest_case::Reply;

use crate::environment::tells_of_no_network;
use crate::prelude::*;
use crate::sent::Sent;
use crate::signature::{has_words, is_vague, message_of, steady_words, telling_words, without_banner, without_input};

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

/// What a language's runtime says wherever the mistake is, so that it ties no two operations together.
const OF_ANY_LINE: [&str; 4] = ["nil pointer", "NullPointerException", "index out of", "Object reference not set"];

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::AnyAnswer, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| reply.status == 500)?;
    server_error(subject, &KIND, reply).into()
}

/// A server error, told apart from the operation's others by its status and by what it says.
pub(super) fn server_error<'a>(subject: &Subject<'a>, kind: &'static FaultKind, reply: &'a Reply) -> Fault<'a> {
    let (message, case, status) = (message_of(reply), &subject.interaction.case, reply.status);
    let sent = LazyCell::new(|| Sent::to(&subject.run.api, subject.interaction));
    let blanked = LazyCell::new(|| without_input(&message, case));
    let signed = |words: String| format!("{status} {words}").trim_end().to_owned();
    // Most messages echo nothing. Trying them as they stand is quicker, and an input that happens to be one of
    // their words cannot split a known problem.
    let if_known = |words| Some(signed(words)).filter(|signature| (subject.is_known)(kind, signature));
    let family = if_known(steady_words(&message)).unwrap_or_else(|| signed(steady_words(&blanked)));
    let signature =
        if_known(telling_words(&message, &Sent::default())).unwrap_or_else(|| signed(telling_words(&blanked, &sent)));

    // A host that the run did not name may be the server's own database.
    let lacks_a_network = tells_of_no_network(&message) && (sent.has_a_web_address() || *blanked != message);
    let is_vague = is_vague(&signature);
    let cause = match lacks_a_network {
        true => Some("The server cannot reach an address that the run gave it".to_owned()),
        false => (!is_vague && !OF_ANY_LINE.iter().any(|fault| signature.contains(fault))).then(|| {
            format!("Crash: {}", without_banner(signature.trim_start_matches(|it: char| it.is_numeric() || it == ' ')))
        }),
    };
    let said = has_words(&message).then(|| shortened(without_banner(&message)));
    let fault = Fault::error(kind, signature, move || {
        let change = case.mutation.as_ref().map(|it| format!("The request's one change: {}", it.description));
        let mut write_up = WriteUp::new(format!("The API answered {status}"));
        if let Some(said) = said {
            write_up = write_up.headed(format!("{status}: {said}")).with([format!("It said: {said}")]);
        }
        write_up.with(change).caused_by(cause).fixed_when([Assertion::NO_SERVER_ERROR])
    });
    let fault = Fault { is_vague: is_vague && status == 500, family: Some(family), ..fault };
    if lacks_a_network { fault.lowered_to(Harm::Environment) } else { fault }
}
