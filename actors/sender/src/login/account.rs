//! One user during a run: its present keys, and their renewal once for all requests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use restest_case::{Purpose, TestCase};
use restest_report::Answer;
use restest_run::User;
use tokio::time::Instant;

use super::call::Caller;
use super::error::{Cause, LoginError};
use super::oauth::OAuth;
use super::profile::{Filling, Login, Profile, SignUp};
use super::renewal::Renewal;
use super::token::Yield;
use crate::keys::Key;
use crate::masking::basic_credentials;

/// What an operation under test does to an account.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Ordinary,
    /// Its replies may hold tokens.
    SignsIn,
    SignsOut,
}

/// The keys of one sign-in.
#[derive(Default)]
pub(crate) struct Grant {
    pub keys: Vec<Key>,
    generation: u64,
}

pub(crate) struct Account {
    index: usize,
    pub(super) profile: Profile,
    epoch: Instant,
    state: Mutex<State>,
    /// Held for the length of a login.
    progress: tokio::sync::Mutex<Progress>,
}

#[derive(Default)]
struct State {
    grant: Arc<Grant>,
    renewal: Renewal,
    login_name: Option<String>,
    trouble: Option<LoginError>,
}

#[derive(Default)]
struct Progress {
    /// Set once the user has been created.
    filling: Option<Filling>,
    refresh_token: Option<String>,
}

impl Account {
    pub fn new(index: usize, profile: Profile) -> Self {
        Self { index, profile, epoch: Instant::now(), state: Mutex::default(), progress: Default::default() }
    }

    pub fn user(&self) -> User {
        let state = self.state();
        User { name: self.profile.name.clone(), login: state.login_name.clone().or_else(|| name_in(&state.grant.keys)) }
    }

    pub fn grant(&self) -> Arc<Grant> {
        Arc::clone(&self.state().grant)
    }

    /// Does nothing if it has signed in before.
    pub async fn sign_in(&self, caller: &Caller<'_>) -> Result<(), LoginError> {
        let mut progress = self.progress.lock().await;
        if self.grant().generation > 0 {
            return Ok(());
        }
        self.obtain(caller, &mut progress).await.map_err(|cause| LoginError { user: self.profile.name.clone(), cause })
    }

    /// Sends this token, and all later ones, in another template.
    pub(super) fn reword(&mut self, template: &str) {
        let Some(Login::Endpoint { token, .. }) = &mut self.profile.login else { return };
        let (slot, old) = (token.slot.clone(), std::mem::replace(&mut token.template, template.to_owned()));
        let mut state = self.state();
        let keys = state
            .grant
            .keys
            .iter()
            .map(|key| if key.slot == slot { key.reworded(&old, template) } else { key.clone() });
        state.grant = Arc::new(Grant { keys: keys.collect(), generation: state.grant.generation });
    }

    pub fn has_a_login(&self) -> bool {
        self.profile.login.is_some()
    }

    pub fn is_due(&self) -> bool {
        self.has_a_login() && self.state().renewal.is_due(self.epoch.elapsed())
    }

    /// One request signs in. The others go on with the old token while it lives, and otherwise wait.
    pub async fn renew(&self, caller: &Caller<'_>) {
        let mut progress = match self.progress.try_lock() {
            Ok(progress) => progress,
            Err(_) if self.is_alive() => return,
            Err(_) => self.progress.lock().await,
        };
        if !self.is_due() {
            return;
        }
        let mut outcome = self.obtain(caller, &mut progress).await;
        // A user of the run's own making may have been deleted or changed by the testing.
        if matches!(outcome, Err(Cause::Refused(_))) && self.profile.sign_up.is_some() {
            *progress = Progress::default();
            outcome = self.obtain(caller, &mut progress).await;
        }
        if let Err(cause) = outcome {
            let error = LoginError { user: self.profile.name.clone(), cause };
            tracing::debug!("{error}");
            let mut state = self.state();
            if state.renewal.failed(self.epoch.elapsed()) == 1 {
                state.trouble = Some(error);
            }
        }
    }

    /// Why a renewal failed, once for each run of failures.
    pub fn take_trouble(&self) -> Option<LoginError> {
        self.state().trouble.take()
    }

    pub fn may_sign_out(&self) -> bool {
        self.profile.login.is_none() || self.state().renewal.may_sign_out(self.epoch.elapsed())
    }

    pub fn note_answer(
        &self,
        grant: &Grant,
        case: &TestCase,
        role: Role,
        (status, answer): (u16, Answer),
        sent: Instant,
    ) {
        let renewal = &mut self.state().renewal;
        // A dead session may also show as a redirect or as a login page.
        let status = match answer {
            Answer::Unauthenticated if role != Role::SignsOut => 401,
            Answer::Redirected | Answer::Foreign if role != Role::SignsOut && status < 400 => 403,
            _ => status,
        };
        match (role, status) {
            // Its 401 is about the password in the request.
            (Role::SignsIn, _) => {}
            (Role::SignsOut, 200..=399) => renewal.give_up(grant.generation),
            (_, 401 | 403) if case.purpose == Purpose::Probe => renewal.give_up(grant.generation),
            _ => {
                let sent = sent.saturating_duration_since(self.epoch);
                renewal.note_answer(grant.generation, case.operation, status, sent, self.epoch.elapsed());
            }
        }
    }

    async fn obtain(&self, caller: &Caller<'_>, progress: &mut Progress) -> Result<(), Cause> {
        if let (None, Some(sign_up)) = (&progress.filling, &self.profile.sign_up) {
            progress.filling = Some(self.create(caller, sign_up).await?);
        }
        let filling = progress.filling.clone().unwrap_or_default();
        let asked = self.epoch.elapsed();
        let obtained = self.log_in(caller, &filling, progress.refresh_token.as_deref()).await?;
        let masker = caller.masker;
        let fixed = self.profile.fixed.iter().map(|key| filled(key, &filling));
        let keys: Vec<_> = obtained.keys.into_iter().chain(fixed).collect();
        let of_keys = keys.iter().filter(|key| key.is_secret() && !filling.0.is_empty()).map(|key| &key.value);
        progress.refresh_token = obtained.refresh_token.or(progress.refresh_token.take());
        // The masker forgets old sign-ins, so what outlasts one is taught again.
        let lasting = progress.refresh_token.iter().chain(self.made_up_secrets(&filling));
        masker.learn_tokens(self.index, obtained.secrets.iter().chain(of_keys).chain(lasting).map(String::as_str));

        let keys = keys.into_iter().map(|key| key.labelled(&self.profile.name)).collect();
        let mut state = self.state();
        let generation = state.renewal.signed_in(asked, obtained.lifetime);
        state.grant = Arc::new(Grant { keys, generation });
        state.login_name = self.profile.login_name.as_ref().map(|name| filling.fill(name));
        Ok(())
    }

    async fn create(&self, caller: &Caller<'_>, sign_up: &SignUp) -> Result<Filling, Cause> {
        let values = sign_up.generators.iter().map(|generator| (generator.placeholder.clone(), generator.generate()));
        let filling = Filling(values.collect());
        caller.masker.learn_tokens(self.index, self.made_up_secrets(&filling).map(String::as_str));
        // A header that names the new user is not known to the server yet.
        let fixed = self.profile.fixed.iter().filter(|key| filling.fill(&key.value) == key.value);
        caller.call(&sign_up.call, &filling, &fixed.cloned().collect::<Vec<_>>()).await?;
        Ok(filling)
    }

    fn made_up_secrets<'a>(&'a self, filling: &'a Filling) -> impl Iterator<Item = &'a String> {
        let generators = self.profile.sign_up.iter().flat_map(|sign_up| &sign_up.generators);
        generators.zip(&filling.0).filter(|(generator, _)| generator.secret).map(|(_, (_, value))| value)
    }

    async fn log_in(
        &self,
        caller: &Caller<'_>,
        filling: &Filling,
        refresh_token: Option<&str>,
    ) -> Result<Yield, Cause> {
        let fixed = &self.profile.fixed;
        match &self.profile.login {
            None => Ok(Yield { keys: Vec::new(), secrets: Vec::new(), lifetime: None, refresh_token: None }),
            Some(Login::Endpoint { call, token }) => token.take(&caller.call(call, filling, fixed).await?),
            Some(Login::OAuth(oauth)) => {
                let mut reply = caller.call(&oauth.call(refresh_token), filling, fixed).await;
                if refresh_token.is_some() && oauth.can_start_afresh() && matches!(reply, Err(Cause::Refused(_))) {
                    reply = caller.call(&oauth.call(None), filling, fixed).await;
                }
                OAuth::token_rule().take(&reply?)
            }
        }
    }

    fn is_alive(&self) -> bool {
        self.state().renewal.is_alive(self.epoch.elapsed())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn filled(key: &Key, filling: &Filling) -> Key {
    Key { value: filling.fill(&key.value), shown: filling.fill(&key.shown), ..key.clone() }
}

/// The user name in a key for basic authentication.
pub(crate) fn name_in(keys: &[Key]) -> Option<String> {
    keys.iter().find_map(|key| basic_credentials(&key.value)).map(|(name, _)| name)
}
