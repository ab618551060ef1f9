//! A body came in a media type that is not declared for its status.

use restest_messages::Unjudgeable;
use restest_openapi::{Content, MediaKind, media_essence};

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "undeclaredContentType",
    code: 921,
    id: "RESTEST_UNDECLARED_CONTENT_TYPE",
    descriptive_name: "A Content Type The Document Does Not Declare",
    test_case_label: "returnsUndeclaredContentType",
    title: "Undeclared content type",
    harm: Harm::StaleDocument,
    advice: "Declare the media type for this status, or answer in one that is declared.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::SameStatus, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| reply.status < 500 && !reply.body.is_empty())?;
    let Some(response) = subject.operation.response_for(reply.status) else {
        return Some(Verdict::NotChecked(Unjudgeable::NoReplyDeclared));
    };
    if response.contents.is_empty() {
        return Some(Verdict::NotChecked(Unjudgeable::NoContentTypeDeclared));
    }
    let sent = media_essence(reply.media_type().unwrap_or_default());
    if declared_content(&response.contents, sent).is_some() {
        return None;
    }
    let sent = if sent.is_empty() { "no media type".to_owned() } else { shortened(sent).to_ascii_lowercase() };
    Fault::warning(&KIND, format!("{} {sent}", reply.status), move || {
        let name = "Content-Type".to_owned();
        let other_type = match reply.media_type() {
            Some(value) => Assertion::HeaderOtherThan { name, value: value.to_owned() },
            None => Assertion::HeaderPresent { name },
        };
        let declared: Vec<_> = response.contents.iter().map(|content| content.media_type.as_str()).collect();
        WriteUp::new(format!("The API answered {} with {sent}, which is not declared for it", reply.status))
            .with([format!("Declared: {}", declared.join(", "))])
            .caused_by(format!("Replies come with {sent}, which is not declared"))
            .fixed_when([other_type])
    })
    .into()
}

/// The content declared for the media type `sent`: its own, else that of the narrowest range that holds it.
pub(super) fn declared_content<'a>(contents: &'a [Content], sent: &str) -> Option<&'a Content> {
    let ranked = contents.iter().filter_map(|it| Some((breadth(media_essence(&it.media_type), sent)?, it)));
    ranked.min_by_key(|(breadth, _)| *breadth).map(|(_, content)| content)
}

/// 0 for the type itself, and more for wider ranges. None where `declared` does not hold `sent`.
fn breadth(declared: &str, sent: &str) -> Option<u8> {
    let (sent_type, _) = sent.split_once('/').unwrap_or_default();
    match declared.split_once('/') {
        _ if declared.eq_ignore_ascii_case(sent) => Some(0),
        Some((_, "*+json")) => (MediaKind::of(sent) == MediaKind::Json).then_some(1),
        Some(("*", "*")) => Some(3),
        Some((declared_type, "*")) => declared_type.eq_ignore_ascii_case(sent_type).then_some(2),
        _ => None,
    }
}
