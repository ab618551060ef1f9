//! Given no key, making a user through the document's own sign-up and login.

mod body;

use std::time::Duration;

use http::Method;
use restest_openapi::{Api, Location, MediaKind, Operation, OperationId, OperationSet, SchemeKind};
use tokio::time::{Instant, timeout_at};

use self::body::{Form, NAME, PASSWORD};
use super::account::Account;
use super::call::Caller;
use super::error::{Cause, LoginError};
use super::profile::{Call, Filling, Generator, Login, Payload, Profile, SignUp};
use super::role::{LOGIN_WORDS, SIGN_UP_WORDS, last_word};
use super::token::{Source, TokenRule};
use crate::keys::Slot;

const USER: &str = "restest";
/// Nobody asked for this sign-up, so it may not use much of the budget.
const PATIENCE: Duration = Duration::from_secs(10);
/// A POST to one of these with a password signs up too, unless it needs a key.
const USER_COLLECTIONS: [&str; 5] = ["users", "user", "accounts", "account", "customers"];
/// What may stand before a token in an `Authorization` header that the document calls an API key.
const TEMPLATES: [&str; 4] = ["Bearer {token}", "Token {token}", "{token}", "JWT {token}"];

/// A user that the run made for itself.
pub(crate) struct Made {
    pub account: Account,
    pub remark: String,
    /// What it took.
    pub operations: Vec<OperationId>,
}

/// `None` if the allowed operations lack a sign-up or a login.
pub(crate) async fn sign_up_unaided(
    api: &Api,
    allowed: &OperationSet,
    caller: &Caller<'_>,
) -> Option<Result<Made, LoginError>> {
    let offers: Vec<_> = allowed.iter().filter_map(|id| Offer::of(api, api.operation(id))).collect();
    let login = LOGIN_WORDS.iter().find_map(|word| offers.iter().find(|offer| offer.word == *word))?;
    let is_open = |offer: &&Offer| SIGN_UP_WORDS.contains(&offer.word.as_str()) || !offer.operation.needs_a_key();
    let mut words = SIGN_UP_WORDS.iter().chain(&USER_COLLECTIONS);
    let sign_up = words.find_map(|word| offers.iter().filter(is_open).find(|offer| offer.word == *word))?;

    let mut account = Account::new(0, profile(api, sign_up, login, caller));
    let deadline = Instant::now() + PATIENCE;
    let late = || LoginError { user: USER.to_owned(), cause: Cause::Unreachable("it took too long".to_owned()) };
    if let Err(error) = timeout_at(deadline, account.sign_in(caller)).await.unwrap_or_else(|_| Err(late())) {
        return Some(Err(error));
    }
    let read = read_with_a_vague_key(api, allowed);
    if let Some(read) = read
        && let Ok(Some(template)) = timeout_at(deadline, accepted_template(read, &account, caller)).await
    {
        account.reword(template);
    }
    let remark = format!(
        "Signed up as {} through {}, and in through {}; engine.signUp=false turns this off.",
        account.user().login.unwrap_or_default(),
        sign_up.operation.name.escape_debug(),
        login.operation.name.escape_debug(),
    );
    let operations = [sign_up.operation, login.operation].into_iter().chain(read).map(|it| it.id).collect();
    Some(Ok(Made { account, remark, operations }))
}

fn profile(api: &Api, sign_up: &Offer, login: &Offer, caller: &Caller) -> Profile {
    let registering = sign_up.call(caller, Payload::Fields(sign_up.form.for_sign_up()));
    let signing_in = login.call(caller, Payload::Fields(login.form.for_login(&sign_up.form)));
    Profile {
        name: USER.to_owned(),
        login_name: Some(login.form.login_name(&sign_up.form)),
        fixed: Vec::new(),
        login: Some(Login::Endpoint { call: signing_in, token: token_rule(api) }),
        sign_up: Some(SignUp { call: registering, generators: generators(&sign_up.form) }),
    }
}

/// A POST that takes a name and a password, and needs no other parameter.
struct Offer<'a> {
    operation: &'a Operation,
    word: String,
    media_type: &'a str,
    form: Form<'a>,
}

impl<'a> Offer<'a> {
    fn of(api: &'a Api, operation: &'a Operation) -> Option<Self> {
        let word = last_word(&operation.path);
        let is_known = [&LOGIN_WORDS[..], &SIGN_UP_WORDS, &USER_COLLECTIONS].concat().contains(&word.as_str());
        if operation.method != Method::POST || !is_known || !needs_no_parameter(operation) {
            return None;
        }
        let writable =
            |media_type| matches!(MediaKind::of(media_type), MediaKind::Json | MediaKind::Form | MediaKind::Multipart);
        let content = operation.body.as_ref()?.contents.iter().find(|content| writable(&content.media_type))?;
        Some(Self { operation, word, media_type: &content.media_type, form: Form::of(&api.schemas, content.schema?)? })
    }

    fn call(&self, caller: &Caller, payload: Payload) -> Call {
        Call { content_type: Some(self.media_type.to_owned()), payload, ..bare_call(self.operation, caller) }
    }
}

fn needs_no_parameter(operation: &Operation) -> bool {
    operation.parameters.iter().all(|parameter| !parameter.required)
}

fn bare_call(operation: &Operation, caller: &Caller) -> Call {
    let directory = operation.directory.as_deref().unwrap_or(caller.base.path()).trim_matches('/');
    let path = [directory, operation.path.trim_start_matches('/')].join("/");
    Call {
        method: operation.method.clone(),
        target: format!("{}/{}", caller.base.origin().ascii_serialization(), path.trim_start_matches('/')),
        headers: vec![("accept".to_owned(), "application/json, */*;q=0.8".to_owned())],
        content_type: None,
        payload: Payload::None,
    }
}

fn generators(form: &Form) -> Vec<Generator> {
    let generator = |placeholder: &str, prefix: &str, (min_length, max_length), secret| Generator {
        placeholder: placeholder.to_owned(),
        prefix: prefix.to_owned(),
        postfix: String::new(),
        min_length,
        max_length,
        secret,
    };
    // The password's prefix meets the usual demands for kinds of character.
    vec![generator(NAME, "rt", form.name_lengths(), false), generator(PASSWORD, "R7!", form.password_lengths(), true)]
}

fn token_rule(api: &Api) -> TokenRule {
    let kinds = || api.security_schemes.iter().map(|scheme| &scheme.kind);
    let own_slot = kinds().find_map(|kind| match kind {
        SchemeKind::ApiKey { location, name } if *location != Location::Cookie => Some(Slot::new(*location, name)),
        _ => None,
    });
    let has_bearer = kinds().any(|kind| matches!(kind, SchemeKind::Bearer { .. }));
    let slot = own_slot.filter(|_| !has_bearer).unwrap_or_else(Slot::authorization);
    let template = if slot == Slot::authorization() { TEMPLATES[0] } else { "{token}" };
    TokenRule { source: Some(Source::Anywhere), slot, template: template.to_owned(), cookies: true }
}

/// A document cannot say which word goes before a token that it calls an API key. This read can be asked.
fn read_with_a_vague_key<'a>(api: &'a Api, allowed: &OperationSet) -> Option<&'a Operation> {
    let is_vague = |kind: &SchemeKind| match kind {
        SchemeKind::ApiKey { location, name } => Slot::authorization().is(*location, name),
        _ => false,
    };
    let scheme = api.security_schemes.iter().find(|scheme| is_vague(&scheme.kind))?;
    allowed.iter().map(|id| api.operation(id)).find(|operation| {
        let asks_for_it =
            operation.needs_a_key() && operation.security.iter().flatten().any(|name| *name == scheme.name);
        operation.method == Method::GET && asks_for_it && needs_no_parameter(operation)
    })
}

async fn accepted_template(read: &Operation, account: &Account, caller: &Caller<'_>) -> Option<&'static str> {
    let key = account.grant().keys.iter().find(|key| key.slot == Slot::authorization())?.clone();
    for template in TEMPLATES {
        let keys = [key.reworded(TEMPLATES[0], template)];
        if caller.call(&bare_call(read, caller), &Filling::default(), &keys).await.is_ok() {
            return Some(template);
        }
    }
    None
}
