//! The part that an operation under test plays in signing in and out.

use std::sync::Arc;

use http::Method;
use restest_case::Reply;
use restest_openapi::Operation;

use super::account::{Account, Role};
use super::cookies::cookies;
use super::profile::Login;
use super::token::{SHORTEST_TOKEN, plain_name, token_like};
use crate::keys::Key;

pub(super) const LOGIN_WORDS: [&str; 11] = [
    "login",
    "signin",
    "logon",
    "authenticate",
    "accesstoken",
    "token",
    "authentication",
    "auth",
    "session",
    "sessions",
    "tokens",
];
pub(super) const SIGN_UP_WORDS: [&str; 4] = ["signup", "register", "registration", "createaccount"];
const REFRESH_WORDS: [&str; 3] = ["refresh", "refreshtoken", "renew"];
const LOGOUT_WORDS: [&str; 5] = ["logout", "signout", "logoff", "logoutall", "revokeself"];

impl Role {
    pub fn of(operation: &Operation, accounts: &[Arc<Account>]) -> Self {
        let word = last_word(&operation.path);
        let is = |words: &[&str]| words.contains(&word.as_str());
        let is_a_users_login = || accounts.iter().any(|account| signs_in_at(account, operation));
        // `sessions` and `tokens` are as often ordinary collections.
        let is_a_login = is(&LOGIN_WORDS) && !word.ends_with('s');
        if is(&LOGOUT_WORDS) || (operation.method == Method::DELETE && is_a_login) {
            Self::SignsOut
        } else if is_a_users_login() || is_a_login || is(&SIGN_UP_WORDS) || is(&REFRESH_WORDS) {
            Self::SignsIn
        } else {
            Self::Ordinary
        }
    }
}

pub(super) fn last_word(path: &str) -> String {
    let segment = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    if segment.contains('{') { String::new() } else { plain_name(segment) }
}

fn signs_in_at(account: &Account, operation: &Operation) -> bool {
    let (method, target) = match &account.profile.login {
        Some(Login::Endpoint { call, .. }) => (&call.method, &call.target),
        Some(Login::OAuth(oauth)) => (&Method::POST, &oauth.token_url),
        None => return false,
    };
    let mut segments = target.split('?').next().unwrap_or_default().rsplit('/').filter(|segment| !segment.is_empty());
    let templates: Vec<_> = operation.path.rsplit('/').filter(|template| !template.is_empty()).collect();
    *method == operation.method
        && templates.iter().any(|template| !template.contains('{'))
        && templates.iter().all(|template| segments.next().is_some_and(|it| template.contains('{') || it == *template))
}

/// Tokens that `reply` hands out, which no masker can know yet.
pub(crate) fn tokens_issued_in(reply: &Reply, role: Role, accounts: &[Arc<Account>], given: &[Key]) -> Vec<String> {
    let signs_in = role == Role::SignsIn && reply.status < 400;
    let is_held = |name: &str| {
        let is_among = |keys: &[Key]| keys.iter().any(|key| key.holds_the_cookie(name));
        is_among(given) || accounts.iter().any(|account| is_among(&account.grant().keys))
    };
    let mut tokens: Vec<_> = cookies(reply)
        .into_iter()
        .filter(|cookie| signs_in || is_held(&cookie.name))
        .map(|cookie| cookie.value)
        .collect();
    if signs_in {
        // The reply itself must not keep a parsed body from before the masking.
        let copy = Reply { headers: reply.headers.clone(), body: reply.body.clone(), ..Reply::default() };
        tokens.extend(token_like(&copy));
        for account in accounts {
            if let Some(Login::Endpoint { token, .. }) = &account.profile.login {
                tokens.extend(token.token_in(&copy));
            }
        }
    }
    tokens.retain(|token| token.len() >= SHORTEST_TOKEN);
    tokens
}
