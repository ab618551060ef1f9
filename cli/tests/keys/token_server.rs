//! An API whose tokens start with `TOKEN-` and can expire.

use std::collections::HashMap;
use std::time::Duration;

use restest_fixtures::{Received, Reply};
use serde_json::json;

#[derive(Default)]
pub struct Tokens {
    issued: HashMap<String, Duration>,
    pub lifetime: Option<Duration>,
}

impl Tokens {
    pub fn lasting(lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..Self::default() }
    }

    pub fn issue(&mut self, request: &Received) -> String {
        let token = format!("TOKEN-{:08}", request.number);
        self.issued.insert(token.clone(), request.at);
        token
    }

    pub fn revoke_all(&mut self) {
        self.issued.clear();
    }

    /// 200 with an echo of `token` while it lives, else 401.
    pub fn guard(&self, request: &Received, token: Option<&str>) -> Reply {
        let age = token.and_then(|token| self.issued.get(token)).map(|issued| request.at - *issued);
        let lives = age.is_some_and(|age| self.lifetime.is_none_or(|lifetime| age < lifetime));
        Reply::json(if lives { 200 } else { 401 }, &json!({"seen": token}))
    }
}

pub fn bearer(request: &Received) -> Option<&str> {
    request.header("authorization")?.strip_prefix("Bearer ")
}

pub fn form_field(request: &Received, name: &str) -> Option<String> {
    url::form_urlencoded::parse(&request.body).find(|(key, _)| key == name).map(|(_, value)| value.into())
}
