//! `--against`: the old side of a comparison.

mod mirror;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use restest_run::Run;
use restest_sender::{Client, LoginError, Session};
use url::{Host, Url};

use self::mirror::OldSide;
use crate::context::Context;
use crate::failure::Failure;
use crate::options::AuthOptions;

const VARIABLE: &str = "RESTEST_AGAINST_AUTH";

#[derive(Clone, Default, clap::Args)]
pub struct AgainstOptions {
    /// Where the old version is: each case goes there too, and only what has changed fails
    #[arg(long, value_name = "BASE")]
    pub against: Option<String>,

    /// A key of the old version, as for --auth; it then gets none of the new one's (repeatable)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true, requires = "against")]
    against_auth: Vec<String>,

    /// The old version's logins, as for --auth-file
    #[arg(long, value_name = "FILE", requires = "against")]
    against_auth_file: Option<PathBuf>,
}

/// The old side, before anything is sent to it.
pub struct Against {
    pub client: Client,
    pub base_url: String,
    pub session: Session,
    has_other_keys: bool,
}

impl AgainstOptions {
    /// Reads the old side's keys, and notes its address in `run`. Without keys of its own it gets those of `auth`.
    pub fn prepare(&self, run: &mut Run, auth: &AuthOptions, context: &Context) -> Result<Option<Against>, Failure> {
        let Some(address) = &self.against else { return Ok(None) };
        let has_other_keys = !self.against_auth.is_empty()
            || self.against_auth_file.is_some()
            || context.environment.get(VARIABLE).is_some_and(|key| !key.trim().is_empty());
        let client = match has_other_keys {
            true => AuthOptions { auth: self.against_auth.clone(), auth_file: self.against_auth_file.clone() }
                .client_with(VARIABLE, &run.settings, context)?,
            false => auth.client(&run.settings, context)?,
        };
        let unusable = |error| Failure::unusable(format!("--against cannot be used: {error}"));
        let base_url = restest_openapi::base_url(&run.api, Some(address)).map_err(unusable)?;
        let session = client.session(Arc::clone(&run.api), &base_url)?;
        if place_of(&base_url) == place_of(&run.base_url) {
            return Err(Failure::mistake("--against is the address of the API under test; name the old version's"));
        }
        context.masker.keys_in(&base_url).iter().for_each(|key| run.secrets().learn(key));
        run.against = Some(base_url.clone());
        Ok(Some(Against { client, base_url, session, has_other_keys }))
    }
}

impl Against {
    /// Signs in on the old side. From then on, each case of `session` goes there too.
    pub async fn join(mut self, run: &Run, session: &mut Session, is_a_replay: bool) -> Result<(), Failure> {
        let roster = self.session.sign_in(&run.allowed).await.map_err(on_the_old_side)?;
        let like = |base_url: &str, roster| Run {
            settings: run.settings.clone(),
            plan: run.plan.clone(),
            dictionaries: run.dictionaries.clone(),
            allowed: run.allowed.clone(),
            started_at: run.started_at,
            roster,
            ..Run::new(Arc::clone(&run.api), base_url)
        };
        let sides = [like(&self.base_url, roster), like(&run.base_url, run.roster.clone())].map(Arc::new);
        session.mirror_to(Box::new(OldSide::new(self.session, sides, self.has_other_keys, is_a_replay)));
        Ok(())
    }
}

fn on_the_old_side(login: LoginError) -> Failure {
    let sentence = format!("on the old side, {login}");
    if login.is_unreachable() { Failure::Unusable(sentence) } else { Failure::Refused(sentence) }
}

/// The same for two spellings of one address.
fn place_of(base_url: &str) -> Option<(String, Option<u16>, String)> {
    let url = Url::parse(base_url).ok()?;
    let is_here = |address: IpAddr| address == IpAddr::from([127, 0, 0, 1]) || address.is_unspecified();
    let host = match url.host()? {
        Host::Ipv4(address) if is_here(address.into()) => "localhost".to_owned(),
        Host::Ipv6(address) if address.is_loopback() || is_here(address.to_canonical()) => "localhost".to_owned(),
        host => host.to_string().trim_end_matches('.').to_owned(),
    };
    Some((host, url.port_or_known_default(), url.path().trim_end_matches('/').to_owned()))
}
