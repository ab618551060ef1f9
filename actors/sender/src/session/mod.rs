//! A client bound to one API: who the run can be there, and sending a case as one of them.

mod exchange;
mod identities;
mod record;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use restest_messages::{Roster, User};
use restest_openapi::{Api, Location, OperationId, OperationSet, SecurityScheme};
use tokio::sync::Mutex;
use url::Url;

pub use self::exchange::NotSent;
use crate::keys::{Key, Slot};
use crate::login::{self, Account, Caller, Role};
use crate::pool::Rate;
use crate::{Client, LoginError};

pub struct Session {
    client: Client,
    api: Arc<Api>,
    base: Url,
    /// From `--auth`. They go with every user, except where a user has a key of its own.
    keys: Vec<Key>,
    accounts: Vec<Arc<Account>>,
    /// One for each operation.
    roles: Vec<Role>,
    remarks: Vec<String>,
    sign_in_operations: Vec<OperationId>,
    /// For requests that are sent singly; the pool keeps its own.
    rate: Mutex<Option<Rate>>,
    cases_sent: AtomicU64,
    /// Logins and followed redirects.
    others_sent: AtomicU64,
    echoes: AtomicU64,
}

impl Session {
    pub(crate) fn new(client: Client, api: Arc<Api>, base: Url, mut keys: Vec<Key>, warning: Option<String>) -> Self {
        let accounts = client.0.accounts.clone();
        if keys.len() > 1 || !accounts.is_empty() {
            keys = keys.into_iter().map(|key| key.clone().labelled(&key.slot.name)).collect();
        }
        Self {
            roles: api.operations.iter().map(|operation| Role::of(operation, &accounts)).collect(),
            remarks: warning.into_iter().collect(),
            sign_in_operations: Vec::new(),
            rate: Mutex::default(),
            cases_sent: AtomicU64::new(0),
            others_sent: AtomicU64::new(0),
            echoes: AtomicU64::new(0),
            client,
            api,
            base,
            keys,
            accounts,
        }
    }

    /// Signs in the auth file's users or, given no key at all, tries to make a user through `allowed` operations.
    pub async fn sign_in(&mut self, allowed: &OperationSet) -> Result<Roster, LoginError> {
        for account in &self.accounts {
            account.sign_in(&self.caller()).await?;
        }
        if self.accounts.is_empty() && self.keys.is_empty() && self.client.0.may_sign_up {
            self.sign_up(allowed).await;
        }
        self.remarks.extend(self.advice_on_missing_keys(allowed));
        Ok(self.roster())
    }

    /// Sentences for the person who started the run.
    pub fn take_remarks(&mut self) -> Vec<String> {
        std::mem::take(&mut self.remarks)
    }

    /// The operations through which the run made itself a user. A replay needs them to do the same.
    pub fn sign_in_operations(&self) -> &[OperationId] {
        &self.sign_in_operations
    }

    async fn sign_up(&mut self, allowed: &OperationSet) {
        let Some(outcome) = login::sign_up_unaided(&self.api, allowed, &self.caller()).await else { return };
        self.remarks.push(match outcome {
            Ok(made) => {
                self.accounts.push(Arc::new(made.account));
                self.sign_in_operations = made.operations;
                made.remark
            }
            Err(error) => format!("The run goes on without a user of its own: {error}."),
        });
    }

    fn roster(&self) -> Roster {
        let mut users: Vec<_> = self.accounts.iter().map(|account| account.user()).collect();
        if users.is_empty() && !self.keys.is_empty() {
            users.push(User { name: "the run's keys".to_owned(), login: login::name_in(&self.keys) });
        }
        Roster { users, from_auth_file: !self.client.0.accounts.is_empty() }
    }

    fn advice_on_missing_keys(&self, allowed: &OperationSet) -> Option<String> {
        let given = self.schemes_given();
        let lacks = |schemes: &Vec<String>| schemes.iter().any(|scheme| !given.contains(scheme));
        let operations = allowed.iter().map(|id| self.api.operation(id));
        let wanting: Vec<_> = operations.filter(|it| it.needs_a_key() && it.security.iter().all(lacks)).collect();
        let name = wanting.first()?.security.first()?.iter().find(|scheme| !given.contains(scheme))?;
        let scheme = self.api.security_schemes.iter().find(|scheme| scheme.name == *name);
        let how = scheme.map_or_else(|| "--auth 'header:<name>=<key>'".to_owned(), SecurityScheme::option);
        let who = if wanting.len() == 1 {
            "1 operation needs".to_owned()
        } else {
            format!("{} operations need", wanting.len())
        };
        Some(format!("{who} a key that was not given; give it with {how}, or sign in with --auth-file."))
    }

    fn caller(&self) -> Caller<'_> {
        Caller { client: &self.client, base: &self.base, keys: &self.keys, sent: &self.others_sent }
    }

    fn all_keys(&self) -> Vec<Key> {
        let of_users = self.accounts.iter().flat_map(|account| account.grant().keys.clone());
        of_users.chain(self.keys.iter().cloned()).collect()
    }

    pub fn keys_held(&self) -> Vec<(Location, String)> {
        let mut held = Vec::new();
        for Key { slot, .. } in self.all_keys() {
            if !held.contains(&slot) {
                held.push(slot);
            }
        }
        held.into_iter().map(|slot| (slot.location, slot.name)).collect()
    }

    pub fn schemes_given(&self) -> Vec<String> {
        let keys = self.all_keys();
        let serves = |key: &Key, scheme: &SecurityScheme| match &key.scheme {
            Some(name) => *name == scheme.name,
            None => Slot::of_scheme(scheme).unwrap_or_else(Slot::authorization) == key.slot,
        };
        let given = self.api.security_schemes.iter().filter(|scheme| keys.iter().any(|key| serves(key, scheme)));
        given.map(|scheme| scheme.name.clone()).collect()
    }

    pub(crate) fn take_troubles(&self) -> impl Iterator<Item = LoginError> {
        self.accounts.iter().filter_map(|account| account.take_trouble())
    }

    pub(crate) fn cases_sent(&self) -> u64 {
        self.cases_sent.load(Ordering::Relaxed)
    }

    /// Everything that was sent to the API's origin, as its server would count it.
    pub(crate) fn requests_sent(&self) -> u64 {
        self.cases_sent() + self.others_sent.load(Ordering::Relaxed)
    }

    pub(crate) fn echoes(&self) -> u64 {
        self.echoes.load(Ordering::Relaxed)
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        self.client.0.masker.mask(text).into_owned()
    }
}
