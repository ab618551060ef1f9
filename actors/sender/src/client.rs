//! The run's way to the network, before it is known which API it will test.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use restest_config::Settings;
use restest_openapi::Api;
use url::Url;

use crate::keys::{GivenKeys, Key};
use crate::login::{Account, Caller};
use crate::transport::{Limits, SimulatedNetwork, Transport};
use crate::{Credentials, KeyError, Masker, SetupError};

#[derive(Clone)]
pub struct Client(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub transport: Transport,
    pub limits: Limits,
    pub fetch_timeout: Duration,
    pub most_document_bytes: usize,
    pub may_sign_up: bool,
    pub masker: Masker,
    pub given: GivenKeys,
    /// The users of the auth file.
    pub accounts: Vec<Arc<Account>>,
    /// About the auth file.
    pub remarks: Vec<String>,
}

impl Client {
    pub fn new(
        settings: &Settings,
        credentials: Credentials,
        simulated: Option<SimulatedNetwork>,
    ) -> Result<Self, SetupError> {
        let Credentials { given, file, masker } = credentials;
        let numbered = file.profiles.into_iter().enumerate();
        Ok(Self(Arc::new(Shared {
            transport: Transport::new(settings, &masker, simulated)?,
            limits: Limits::of(settings),
            fetch_timeout: settings.document.fetch_timeout,
            most_document_bytes: settings.document.most_bytes_read,
            may_sign_up: settings.engine.sign_up,
            accounts: numbered.map(|(index, profile)| Arc::new(Account::new(index, profile))).collect(),
            remarks: file.remarks,
            masker,
            given,
        })))
    }

    /// Refuses a typed key that has no place in this API.
    pub fn check_keys(&self, api: &Api) -> Result<(), KeyError> {
        self.0.given.place(api, &self.0.masker).map(drop)
    }

    pub(crate) fn caller<'a>(&'a self, base: &'a Url, keys: &'a [Key], sent: &'a AtomicU64) -> Caller<'a> {
        let Shared { transport, limits, masker, .. } = &*self.0;
        Caller { transport, limits, masker, base, keys, sent }
    }
}
