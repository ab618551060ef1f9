//! Taking tokens and cookies, and how long they last, from a login's reply.

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use restest_case::Reply;
use restest_openapi::Location;
use serde_json::Value;

use super::cookies::{Cookie, cookies};
use super::error::Cause;
use crate::keys::{Key, Slot};

/// Anything shorter is a flag or a type, such as `bearer`.
pub(super) const SHORTEST_TOKEN: usize = 8;
/// No server takes a longer header.
const LONGEST_TOKEN: usize = 16 * 1024;
const MOST_SECRETS_IN_A_REPLY: usize = 32;
/// Names of a token in a reply, the likeliest first.
const TOKEN_NAMES: [&str; 9] =
    ["accesstoken", "authtoken", "token", "jwt", "jwttoken", "access", "idtoken", "sessiontoken", "key"];
const TOKEN_HEADERS: [&str; 3] = ["authorization", "x-auth-token", "x-access-token"];

#[derive(Clone)]
pub(super) struct TokenRule {
    pub source: Option<Source>,
    pub slot: Slot,
    /// It holds `{token}`.
    pub template: String,
    pub cookies: bool,
}

#[derive(Clone)]
pub(super) enum Source {
    /// A JSON pointer.
    Body(String),
    Header(String),
    /// Wherever tokens usually are, if there is one.
    Anywhere,
}

pub(super) struct Yield {
    pub keys: Vec<Key>,
    /// All that must be masked.
    pub secrets: Vec<String>,
    pub lifetime: Option<Duration>,
    pub refresh_token: Option<String>,
}

impl TokenRule {
    pub fn take(&self, reply: &Reply) -> Result<Yield, Cause> {
        let lacks = |what: &str| Cause::Refused(format!("the login answered {}, but {what}", reply.status));
        let token = match (&self.source, self.token_in(reply)) {
            (Some(Source::Body(pointer)), None) => return Err(lacks(&format!("its body has no token at '{pointer}'"))),
            (Some(Source::Header(name)), None) => return Err(lacks(&format!("without the header '{name}'"))),
            (_, token) => token,
        };
        let cookies = if self.cookies { cookies(reply) } else { Vec::new() };
        let of_token = token.iter().map(|token| Key::from_template(self.slot.clone(), &self.template, token));
        let keys: Vec<_> = of_token.chain(cookies.iter().map(key_of)).collect();
        if keys.is_empty() {
            return Err(lacks(if self.source.is_some() {
                "with neither a token nor a cookie"
            } else {
                "set no cookie"
            }));
        }
        if !keys.iter().all(|key| key.slot.carries(&key.value) && key.value.len() <= LONGEST_TOKEN) {
            return Err(lacks("with a token that a request cannot carry"));
        }
        let lifetimes = [stated_lifetime(reply), token.as_deref().and_then(jwt_lifetime)].into_iter();
        let lifetime =
            lifetimes.chain(cookies.iter().flat_map(|it| [it.lifetime, jwt_lifetime(&it.value)])).flatten().min();
        let of_cookies = keys.iter().filter(|key| key.slot.location == Location::Cookie && key.is_secret());
        let secrets =
            token.into_iter().chain(of_cookies.map(|key| key.value.clone())).chain(token_like(reply)).collect();
        let refresh_token = reply.json().and_then(|body| body["refresh_token"].as_str()).map(String::from);
        Ok(Yield { keys, secrets, lifetime, refresh_token })
    }

    pub fn token_in(&self, reply: &Reply) -> Option<String> {
        let token = match self.source.as_ref()? {
            Source::Header(name) => reply.header(name.as_str())?.to_owned(),
            Source::Body(pointer) => match reply.json() {
                Some(body) => body.pointer(pointer).and_then(scalar_text)?,
                None if pointer.is_empty() => String::from_utf8(reply.body.to_vec()).ok()?,
                None => return None,
            },
            Source::Anywhere => likeliest_token(reply)?,
        };
        Some(token.trim().to_owned()).filter(|token| !token.is_empty())
    }
}

/// A short value, such as `true` or `en-US`, is a preference: masking it would garble every reply.
fn key_of(cookie: &Cookie) -> Key {
    let key = if cookie.value.len() < SHORTEST_TOKEN { Key::public } else { Key::secret };
    key(Slot::new(Location::Cookie, &cookie.name), &cookie.value)
}

/// Every value in `reply` whose name says that it is a token.
pub(super) fn token_like(reply: &Reply) -> Vec<String> {
    let is_token = |name: &str| {
        ["token", "jwt", "secret"].iter().any(|word| name.ends_with(word))
            || ["access", "refresh", "apikey"].contains(&name)
    };
    let in_body = fields(reply)
        .into_iter()
        .filter(|(name, _)| is_token(name))
        .filter_map(|(_, value)| value.as_str().map(String::from));
    let in_headers = TOKEN_HEADERS.iter().filter_map(|name| reply.header(*name)).map(String::from);
    let all = in_body.chain(in_headers).filter(|token| (SHORTEST_TOKEN..=LONGEST_TOKEN).contains(&token.len()));
    all.take(MOST_SECRETS_IN_A_REPLY).collect()
}

fn likeliest_token(reply: &Reply) -> Option<String> {
    let fields = fields(reply);
    let named = TOKEN_NAMES.iter().flat_map(|wanted| fields.iter().filter(move |(name, _)| name == wanted));
    let in_headers = TOKEN_HEADERS.iter().filter_map(|name| reply.header(*name));
    let whole = reply.json().map_or_else(|| str::from_utf8(&reply.body).ok(), Value::as_str).map(str::trim);
    let is_one_word = |text: &&str| {
        text.len() >= 16 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+/=".contains(&byte))
    };
    let mut candidates =
        named.filter_map(|(_, value)| value.as_str()).chain(in_headers).chain(whole.filter(is_one_word));
    let token = candidates.find(|token| token.len() >= SHORTEST_TOKEN)?;
    Some(token.strip_prefix("Bearer ").unwrap_or(token).to_owned())
}

/// The properties near the top of a JSON body, outer ones first, under their [plain](plain_name) names.
fn fields(reply: &Reply) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    let mut level: Vec<&Value> = reply.json().into_iter().collect();
    for _ in 0..3 {
        let properties: Vec<_> = level.iter().filter_map(|value| value.as_object()).flatten().collect();
        found.extend(properties.iter().map(|(name, value)| (plain_name(name), *value)));
        level = properties.into_iter().map(|(_, value)| value).collect();
    }
    found
}

/// Lower-case letters and digits only, so that `access_token` and `accessToken` are one name.
pub(super) fn plain_name(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn scalar_text(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string))
}

fn stated_lifetime(reply: &Reply) -> Option<Duration> {
    let (_, seconds) = fields(reply).into_iter().find(|(name, _)| name == "expiresin")?;
    positive_seconds(scalar_text(seconds)?.parse().ok()?)
}

fn jwt_lifetime(token: &str) -> Option<Duration> {
    let claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()?;
    let expires = claims["exp"].as_f64()?;
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs_f64();
    // By our clock, unless it differs from the server's by more than rounding explains.
    let from = claims["iat"].as_f64().filter(|issued| !(0.0..2.0).contains(&(now - issued))).unwrap_or(now);
    positive_seconds(expires - from)
}

fn positive_seconds(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().filter(|duration| !duration.is_zero())
}
