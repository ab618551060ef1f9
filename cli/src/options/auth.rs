//! `--auth`, `--auth-file` and `RESTEST_AUTH`.

use std::path::PathBuf;

use restest_config::Settings;
use restest_sender::{Client, Credentials};

use crate::context::Context;
use crate::failure::Failure;

#[derive(Clone, Default, clap::Args)]
pub struct AuthOptions {
    /// A key: <key>, <scheme>=<key>, or header:<name>=<key> and likewise query: and cookie: (repeatable)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub auth: Vec<String>,
    /// Logins and fixed headers, in the Web Fuzzing Commons format
    #[arg(long, value_name = "FILE")]
    pub auth_file: Option<PathBuf>,
}

impl AuthOptions {
    /// Reads the keys, and hands them to the one client that holds them.
    pub fn client(&self, settings: &Settings, context: &Context) -> Result<Client, Failure> {
        self.client_with("RESTEST_AUTH", settings, context)
    }

    /// The same, with one more key from the variable `name`.
    pub fn client_with(&self, name: &str, settings: &Settings, context: &Context) -> Result<Client, Failure> {
        let Context { environment, masker, .. } = context;
        let variable = |name: &str| environment.get(name).map(str::to_owned);
        let credentials =
            Credentials::read(&self.auth, environment.get(name), self.auth_file.as_deref(), &variable, masker)?;
        Client::new(settings, credentials, context.network.clone()).map_err(Failure::mistake)
    }
}
