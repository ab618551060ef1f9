//! OAuth 2's client credentials, password and refresh grants.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use serde_json::{Map, Value};

use super::profile::{Call, Payload};
use super::token::{Source, TokenRule};
use crate::keys::{Slot, escape};

pub(super) struct OAuth {
    pub token_url: String,
    /// `grant_type` and the fields that go with it.
    pub grant: Vec<(&'static str, String)>,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_in_body: bool,
}

impl OAuth {
    /// The request for a token: with `refresh_token` if there is one, else with the configured grant.
    pub fn call(&self, refresh_token: Option<&str>) -> Call {
        let mut fields = match refresh_token {
            Some(token) => vec![("grant_type", "refresh_token".to_owned()), ("refresh_token", token.to_owned())],
            None => self.grant.clone(),
        };
        let mut headers = vec![("accept".to_owned(), "application/json".to_owned())];
        if let Some(basic) = self.basic_credentials() {
            headers.push(("authorization".to_owned(), basic));
        } else {
            fields.extend(self.client_id.clone().map(|id| ("client_id", id)));
            fields.extend(self.client_secret.clone().map(|secret| ("client_secret", secret)));
        }
        let fields: Map<_, _> = fields.into_iter().map(|(name, text)| (name.to_owned(), Value::String(text))).collect();
        Call {
            method: Method::POST,
            target: self.token_url.clone(),
            headers,
            content_type: Some("application/x-www-form-urlencoded".to_owned()),
            payload: Payload::Fields(fields.into()),
        }
    }

    /// A configured refresh token is spent once it is replaced, and showing it again revokes the whole grant.
    pub fn can_start_afresh(&self) -> bool {
        self.grant.iter().all(|(field, _)| *field != "refresh_token")
    }

    pub fn token_rule() -> TokenRule {
        TokenRule {
            source: Some(Source::Body("/access_token".to_owned())),
            slot: Slot::authorization(),
            template: "Bearer {token}".to_owned(),
            cookies: false,
        }
    }

    pub fn basic_credentials(&self) -> Option<String> {
        let (id, secret) = self.client_id.as_ref().zip(self.client_secret.as_ref()).filter(|_| !self.client_in_body)?;
        Some(format!("Basic {}", STANDARD.encode(format!("{}:{}", escape(id), escape(secret)))))
    }
}
