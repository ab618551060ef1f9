//! Sending one case: keys on the way out, masks on the way back.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use http::Method;
use http::header::HOST;
use restest_case::{Ending, Failure, FailureKind, HttpRequest, Identity, Interaction, Purpose, TestCase};
use restest_openapi::Operation;
use restest_report::Answer;
use restest_run::{Phase, Run};
use tokio::time::{Instant, sleep_until};
use url::{ParseError, Position, Url};

use super::Session;
use super::identities::KeyEdits;
use super::record::{note_host, without_undone_mutation};
use crate::login::{Account, Role};
use crate::rate::Rate;
use crate::transport::{Connection, Limits, MOST_REDIRECTS, redirected};

/// `http` refuses a longer one.
const LONGEST_URL: usize = 65_534;
const CLOSED_IN_A_CONVOY: &str =
    "restest closed it, as every other request was waiting behind it (engine.breakConvoys)";

/// Why a request never left, so that there is no exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotSent {
    #[error("the plan leaves its operation alone")]
    NotAllowed,
    #[error("its address is not on the API's origin")]
    Elsewhere,
    #[error("HTTP cannot carry its address")]
    Uncarriable,
    #[error("it was made by a user that this run does not have")]
    UnknownUser,
    #[error("it would sign the run's user out again")]
    SignsOut,
    #[error("a hook skipped it")]
    Skipped,
    #[error("a hook failed")]
    HookFailed,
    #[error("the run is stopping")]
    Stopping,
}

impl Session {
    /// Sends `http`, which holds no keys, within the run's rate limit.
    pub async fn send(&self, run: &Run, case: Arc<TestCase>, http: HttpRequest) -> Result<Interaction, NotSent> {
        {
            let mut rate = self.rate.lock().await;
            *rate = rate.take().or_else(|| Rate::of(run));
            if let Some(rate) = rate.as_mut() {
                sleep_until(run.started + rate.next()).await;
                rate.note_sent(run.started.elapsed());
            }
        }
        self.exchange(run, case, http, std::future::pending()).await
    }

    /// [`Self::exchange`], with this server alone.
    pub(super) async fn exchange_here(
        &self,
        run: &Run,
        case: Arc<TestCase>,
        mut request: HttpRequest,
        cancelled: impl Future<Output = ()>,
    ) -> Result<Interaction, NotSent> {
        if !run.allowed.contains(case.operation) {
            return Err(NotSent::NotAllowed);
        }
        let role = self.roles.get(case.operation.index()).copied().unwrap_or_default();
        let account = self.ready_account(case.identity).await?;
        let may_sign_out = |account: &Account| account.may_sign_out() || run.settings.repeats_exactly(&run.plan);
        if role == Role::SignsOut && !account.is_none_or(may_sign_out) {
            return Err(NotSent::SignsOut);
        }
        let grant = account.or(self.accounts.first().map(Arc::as_ref)).map(Account::grant);
        let edits = self.key_edits(&case, grant.as_deref());
        self.complete(&mut request);
        let (mut outgoing, mut url) = self.with_keys(&request, &edits)?;
        let hooked = match self.hooks_for(case.operation) {
            Some(hooks) => Some(Box::pin(self.prepare(hooks, run, &case, &edits, (&mut outgoing, &mut url))).await?),
            None => None,
        };
        if run.phase.get() != Phase::Running {
            return Err(NotSent::Stopping);
        }
        if outgoing.url != url.as_str() {
            // The record holds the address as the client rewrote it.
            request.url = url.to_string();
            edits.detach(&mut request);
        }

        let secrets = self.client.0.masker.patterns();
        let limits = Limits { margin: secrets.reach(), ..self.client.0.limits };
        let connection = match case.purpose {
            Purpose::Confirm | Purpose::Probe => Connection::Fresh,
            _ => Connection::Kept,
        };
        self.cases_sent.fetch_add(1, Ordering::Relaxed);
        let began = Instant::now();
        let mut ending = tokio::select! {
            biased;
            ending = self.client.0.transport.exchange(outgoing, url, connection, &limits) => ending,
            () = cancelled => Ending::Failed(Failure { kind: FailureKind::Other, reason: CLOSED_IN_A_CONVOY.to_owned() }),
        };
        if run.settings.engine.follow_redirects {
            ending = Box::pin(self.follow(run, request.clone(), ending, &edits, limits, began)).await;
        }
        let elapsed = began.elapsed();

        if let (Some(account), Some(grant), Ending::Answered(reply)) = (account, &grant, &ending) {
            let answer = Answer::of(self.api.operation(case.operation), reply);
            account.note_answer(grant, &case, role, (reply.status, answer), began);
        }
        let mut request = hooked.as_ref().and_then(|hooked| hooked.record(&edits)).unwrap_or(request);
        note_host(&mut request, self.host.as_ref(), &ending);
        let case = without_undone_mutation(case, |place| {
            edits.overrides(place) || hooked.as_ref().is_some_and(|hooked| hooked.may_have_changed(place))
        });
        let mut interaction = Interaction {
            twin: None,
            case,
            sent: began.saturating_duration_since(run.started),
            elapsed,
            request,
            ending,
        };
        let unmasked = hooked.as_ref().and_then(|hooked| hooked.reply_to_check(&interaction));
        hooked.iter().for_each(|hooked| hooked.hide_added_keys(&mut interaction.ending));
        self.mask_interaction(run, &mut interaction, &edits, role);
        if let Some((hooked, unmasked)) = hooked.zip(unmasked) {
            Box::pin(hooked.check(unmasked, &mut interaction, self, run)).await;
        }
        Ok(interaction)
    }

    /// Sets the headers that the sender decides.
    pub(super) fn complete(&self, request: &mut HttpRequest) {
        self.client.0.transport.complete(request);
        // Only TLS can lead to HTTP/2, which has no such header. The client would spell it anew for each request.
        request.headers.extend(self.host.clone().filter(|_| self.base.scheme() == "http").map(|host| (HOST, host)));
    }

    /// The identity's account, with a token that is as fresh as can be had.
    async fn ready_account(&self, identity: Identity) -> Result<Option<&Account>, NotSent> {
        let Identity::User(index) = identity else { return Ok(None) };
        let Some(account) = self.accounts.get(usize::from(index)) else {
            return if index == 0 { Ok(None) } else { Err(NotSent::UnknownUser) };
        };
        if account.is_due() {
            Box::pin(account.renew(&self.caller())).await;
        }
        Ok(Some(account))
    }

    /// The request with its keys, unless it would leave the API's origin.
    pub(super) fn with_keys(&self, request: &HttpRequest, edits: &KeyEdits) -> Result<(HttpRequest, Url), NotSent> {
        let mut outgoing = request.clone();
        edits.attach(&mut outgoing);
        let mut url = self.parse(&outgoing.url).map_err(|_| NotSent::Uncarriable)?;
        url.set_fragment(None);
        let is_same_origin = (url.scheme(), url.authority()) == (self.base.scheme(), self.base.authority());
        match (is_same_origin, url.as_str().len() <= LONGEST_URL) {
            (true, true) => Ok((outgoing, url)),
            (true, false) => Err(NotSent::Uncarriable),
            (false, _) => Err(NotSent::Elsewhere),
        }
    }

    /// Reading the host is most of the work, so an address on the API's origin is read from its path on.
    fn parse(&self, address: &str) -> Result<Url, ParseError> {
        let is_a_path = |rest: &&str| matches!(rest.as_bytes(), [b'/', next, ..] if next.is_ascii_alphanumeric());
        match address.strip_prefix(&self.base[..Position::BeforePath]).filter(is_a_path) {
            Some(path) => self.base.join(path),
            None => Url::parse(address),
        }
    }

    /// The end of a chain of redirects, or its last link on the API's origin and within the plan.
    async fn follow(
        &self,
        run: &Run,
        mut request: HttpRequest,
        mut ending: Ending,
        edits: &KeyEdits<'_>,
        limits: Limits,
        began: Instant,
    ) -> Ending {
        for _ in 0..MOST_REDIRECTS {
            let Ending::Answered(reply) = &ending else { break };
            let Some((next, _)) = redirected(&request, reply).filter(|_| run.phase.get() == Phase::Running) else {
                break;
            };
            if run.settings.memory.change_only_what_the_run_made && self.moves_a_write(&request, &next, edits) {
                break;
            }
            let keyed = self.with_keys(&next, edits).ok();
            let Some((outgoing, url)) = keyed.filter(|(_, url)| !self.is_left_alone(run, &next.method, url)) else {
                break;
            };
            let limits = Limits { call: limits.call.saturating_sub(began.elapsed()), ..limits };
            self.others_sent.fetch_add(1, Ordering::Relaxed);
            ending = self.client.0.transport.exchange(outgoing, url, Connection::Kept, &limits).await;
            request = next;
        }
        ending
    }

    /// Whether `next` writes to another target than the one that the gate saw. A slash at the path's end changes none.
    fn moves_a_write(&self, request: &HttpRequest, next: &HttpRequest, edits: &KeyEdits<'_>) -> bool {
        let target = |request: &HttpRequest| {
            let (_, url) = self.with_keys(request, edits).ok()?;
            // The redirect may or may not repeat a key in the query.
            let query: BTreeSet<_> = url.query_pairs().into_owned().collect();
            Some((url.path().trim_end_matches('/').to_owned(), query))
        };
        !next.method.is_safe() && target(request) != target(next)
    }

    fn is_left_alone(&self, run: &Run, method: &Method, url: &Url) -> bool {
        let is_reached = |operation: &Operation| {
            let directory = operation.directory.as_deref().unwrap_or(self.base.path()).trim_end_matches('/');
            let Some(path) = url.path().strip_prefix(directory) else { return false };
            operation.method == method && [path, path.trim_end_matches('/')].iter().any(|it| operation.route.fits(it))
        };
        self.api.operations.iter().any(|operation| !run.allowed.contains(operation.id) && is_reached(operation))
    }
}
