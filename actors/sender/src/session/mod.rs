//! A client bound to one API: who the run can be there, and sending a case as one of them.

mod exchange;
mod hooks;
mod identities;
mod mirror;
mod record;
mod sign_in;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use http::HeaderValue;
use restest_openapi::{Api, Location, OperationId, SecurityScheme};
use tokio::sync::Mutex;
use url::Url;

pub use self::exchange::NotSent;
pub use self::mirror::{Mirror, Sending};
use crate::keys::{Key, Slot};
use crate::login::{Account, Caller, Role};
use crate::rate::Rate;
use crate::{Client, KeyError, LoginError};

pub struct Session {
    client: Client,
    api: Arc<Api>,
    base: Url,
    host: Option<HeaderValue>,
    /// From `--auth`. They go with every user, except where a user has a key of its own.
    keys: Vec<Key>,
    accounts: Vec<Arc<Account>>,
    /// One for each operation.
    roles: Vec<Role>,
    hooks: Option<hooks::Hooks>,
    remarks: Vec<String>,
    sign_in_operations: Vec<OperationId>,
    /// For requests that are sent singly; the pool keeps its own.
    rate: Mutex<Option<Rate>>,
    cases_sent: AtomicU64,
    /// Logins and followed redirects.
    others_sent: AtomicU64,
    echoes: AtomicU64,
    mirror: Option<Box<dyn Mirror>>,
}

impl Client {
    /// Places the keys by the API's security schemes. It sends nothing.
    pub fn session(&self, api: Arc<Api>, base_url: &str) -> Result<Session, KeyError> {
        let base = Url::parse(base_url).map_err(|error| KeyError(format!("the API's address is unusable: {error}")))?;
        if !base.username().is_empty() || base.password().is_some() {
            let advice = "give them with --auth <scheme>=<name>:<password>, or in an Authorization header";
            return Err(KeyError(format!("the API's address holds a user name or a password; {advice}")));
        }
        let (keys, warning) = self.0.given.place(&api, &self.0.masker)?;
        Ok(Session::new(self.clone(), api, base, keys, warning))
    }
}

impl Session {
    fn new(client: Client, api: Arc<Api>, base: Url, mut keys: Vec<Key>, warning: Option<String>) -> Self {
        let accounts = client.0.accounts.clone();
        if keys.len() > 1 || !accounts.is_empty() {
            keys = keys.into_iter().map(|key| key.clone().labelled(&key.slot.name)).collect();
        }
        Self {
            roles: api.operations.iter().map(|operation| Role::of(operation, &accounts)).collect(),
            host: HeaderValue::from_str(base.authority()).ok(),
            remarks: client.0.remarks.iter().cloned().chain(warning).collect(),
            hooks: None,
            sign_in_operations: Vec::new(),
            rate: Mutex::default(),
            cases_sent: AtomicU64::new(0),
            others_sent: AtomicU64::new(0),
            echoes: AtomicU64::new(0),
            mirror: None,
            client,
            api,
            base,
            keys,
            accounts,
        }
    }

    fn caller(&self) -> Caller<'_> {
        self.client.caller(&self.base, &self.keys, &self.others_sent)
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
            Some(own) => own.name == scheme.name,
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
