//! Making an exchange fit to be recorded: complete, true, and without a secret.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use http::header::HOST;
use http::{HeaderValue, Version};
use restest_case::{Ending, HttpRequest, Intent, Interaction, Place, Reply, TestCase};
use restest_openapi::Location;
use restest_run::Run;

use super::Session;
use super::identities::KeyEdits;
use crate::login::{self, Role};
use crate::masking::Patterns;

/// Headers that the sender decides, whatever a case says.
const FRAMING: [&str; 3] = ["host", "content-length", "transfer-encoding"];
/// Headers that the sender adds where a case has none.
const DEFAULTED: [&str; 2] = ["accept", "user-agent"];

/// The client adds this header itself, except in HTTP/2.
pub(super) fn note_host(request: &mut HttpRequest, host: Option<&HeaderValue>, ending: &Ending) {
    if !matches!(ending, Ending::Answered(Reply { version: Version::HTTP_2, .. }))
        && let Some(host) = host
    {
        request.headers.entry(HOST).or_insert_with(|| host.clone());
    }
}

/// A broken value that the sender or a hook replaced was never sent, so accepting the request is no fault.
pub(super) fn without_undone_mutation(case: Arc<TestCase>, is_replaced: impl Fn(&Place) -> bool) -> Arc<TestCase> {
    let Some(place) = case.mutation.as_ref().map(|mutation| &mutation.place) else { return case };
    let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(&place.name));
    let left_out = || case.parameter(place.location, &place.name).is_none();
    let is_ours = place.location == Location::Header && (is_among(&FRAMING) || (is_among(&DEFAULTED) && left_out()));
    if is_ours || is_replaced(place) {
        Arc::new(TestCase { mutation: None, intent: Intent::Unknown, ..TestCase::clone(&case) })
    } else {
        case
    }
}

impl Session {
    pub(super) fn mask_interaction(&self, run: &Run, interaction: &mut Interaction, edits: &KeyEdits, role: Role) {
        // Read only now, as a login may have added a token since the request left.
        let secrets = self.client.0.masker.patterns();
        if secrets.is_blind() {
            run.failures.record("an exchange could not be masked, and was kept blank", "the keys are too long");
        }
        // A generated value may equal a key, as when the document gives it as an example.
        if secrets.hide_in_request(&mut interaction.request) {
            secrets.hide_in_case(Arc::make_mut(&mut interaction.case));
        }
        edits.attach_masked(&mut interaction.request);
        match &mut interaction.ending {
            Ending::Answered(reply) => self.mask_reply(run, reply, &secrets, role),
            Ending::Malformed { reason } => drop(secrets.hide_in_text(reason)),
            Ending::Failed(failure) => drop(secrets.hide_in_text(&mut failure.reason)),
        }
        run.secrets().learn_from(interaction);
    }

    fn mask_reply(&self, run: &Run, reply: &mut Reply, secrets: &Patterns, role: Role) {
        let issued = login::tokens_issued_in(reply, role, &self.accounts, &self.keys);
        if secrets.hide_in_reply(reply, self.client.0.limits.kept) {
            self.echoes.fetch_add(1, Ordering::Relaxed);
        }
        if !issued.is_empty() {
            issued.iter().for_each(|token| run.secrets().learn(token));
            Patterns::exactly(issued).hide_in_reply(reply, usize::MAX);
        }
    }
}
