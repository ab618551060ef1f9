//! Asking the user's hooks about a request and its reply.

mod added_keys;
mod changes;

use std::sync::atomic::{AtomicU64, Ordering};

use restest_case::{Ending, Extent, HttpRequest, Identity, Interaction, Place, Reply, TestCase};
use restest_messages::{HookAddress, Prepared, ToHooks};
use restest_openapi::OperationId;
use restest_run::Run;
use tokio::sync::oneshot;
use url::Url;

use self::added_keys::AddedKeys;
use self::changes::Changes;
use super::identities::KeyEdits;
use super::{NotSent, Session};
use crate::masking::Patterns;

const LONGEST_MESSAGE: usize = 4000;

pub(super) struct Hooks {
    address: HookAddress,
    added_keys: AddedKeys,
    skipped: AtomicU64,
}

/// A request to an operation that has hooks.
pub(super) struct Hooked<'a> {
    hooks: &'a Hooks,
    /// With its keys.
    sent: HttpRequest,
    changes: Changes,
    added_keys: Patterns,
}

impl Session {
    pub fn use_hooks(&mut self, address: HookAddress) {
        self.hooks = Some(Hooks { address, added_keys: AddedKeys::default(), skipped: AtomicU64::new(0) });
    }

    pub(crate) fn skipped_by_hooks(&self) -> u64 {
        self.hooks.as_ref().map_or(0, |hooks| hooks.skipped.load(Ordering::Relaxed))
    }

    pub(super) fn hooks_for(&self, operation: OperationId) -> Option<&Hooks> {
        self.hooks.as_ref().filter(|it| it.address.before.contains(operation) || it.address.check.contains(operation))
    }

    /// Lets the `before` hooks change `outgoing` and its `url`.
    pub(super) async fn prepare<'a>(
        &self,
        hooks: &'a Hooks,
        run: &Run,
        case: &TestCase,
        edits: &KeyEdits<'_>,
        (outgoing, url): (&mut HttpRequest, &mut Url),
    ) -> Result<Hooked<'a>, NotSent> {
        let mut original = HttpRequest { url: url.to_string(), ..outgoing.clone() };
        let mut changes = Changes::default();
        if hooks.address.before.contains(case.operation) {
            let mut changed = hooks.before(case.operation, original.clone()).await?;
            // A request that asks what happens without the key must not get one.
            if !matches!(case.identity, Identity::User(_)) {
                edits.attach(&mut changed);
            }
            self.complete(&mut changed);
            (*outgoing, *url) = self.with_keys(&changed, &KeyEdits::default())?;
            changed.url = url.to_string();
            changes = Changes::between(&original, &changed);
            original = changed;
        }
        let added_keys = hooks.added_keys.learn(&changes, run, &self.client.0.masker);
        Ok(Hooked { hooks, sent: original, changes, added_keys })
    }
}

impl Hooks {
    async fn before(&self, operation: OperationId, request: HttpRequest) -> Result<HttpRequest, NotSent> {
        let (answer, answered) = oneshot::channel();
        self.address.mailbox.send(ToHooks::Before { operation, request, answer }).await;
        match answered.await.map_err(|_| NotSent::HookFailed)? {
            Prepared::Request(request) => Ok(request),
            Prepared::Skipped => {
                self.skipped.fetch_add(1, Ordering::Relaxed);
                Err(NotSent::Skipped)
            }
        }
    }
}

impl Hooked<'_> {
    pub fn may_have_changed(&self, place: &Place) -> bool {
        self.changes.may_touch(place)
    }

    /// The request as it went out, without any key. None if no hook changed it.
    pub fn record(&self, edits: &KeyEdits) -> Option<HttpRequest> {
        let mut request = (!self.changes.is_empty()).then(|| self.sent.clone())?;
        edits.detach(&mut request);
        self.added_keys.hide_in_request(&mut request);
        added_keys::mask(&mut request, &self.changes);
        Some(request)
    }

    /// What the checks will be shown, taken before anything is masked.
    pub fn reply_to_check(&self, interaction: &Interaction) -> Option<Reply> {
        let reply = interaction.reply().filter(|_| self.hooks.address.check.contains(interaction.case.operation))?;
        let Reply { status, headers, body, extent, .. } = reply;
        Some(Reply {
            status: *status,
            headers: headers.clone(),
            body: body.clone(),
            extent: *extent,
            ..Reply::default()
        })
    }

    pub fn hide_added_keys(&self, ending: &mut Ending) {
        match ending {
            Ending::Answered(reply) => _ = self.added_keys.hide_in_reply(reply, usize::MAX),
            Ending::Malformed { reason } => _ = self.added_keys.hide_in_text(reason),
            Ending::Failed(failure) => _ = self.added_keys.hide_in_text(&mut failure.reason),
        }
    }

    /// Leaves the results of the user's checks with the masked reply. They are not shown a part of a body.
    pub async fn check(self, unmasked: Reply, interaction: &mut Interaction, session: &Session, run: &Run) {
        let (operation, mut results) = (interaction.case.operation, Vec::new());
        if unmasked.extent == Extent::Whole {
            let (answer, answered) = oneshot::channel();
            let question = ToHooks::Check { operation, request: self.sent, reply: Box::new(unmasked), answer };
            self.hooks.address.mailbox.send(question).await;
            results = answered.await.unwrap_or_default();
        }
        for message in results.iter_mut().filter_map(|result| result.failure.as_mut()) {
            self.added_keys.hide_in_text(message);
            *message = run.secrets().mask_for(interaction).said(&session.mask(message));
            message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        }
        if let Ending::Answered(reply) = &mut interaction.ending {
            reply.user_checks = Some(results);
        }
    }
}
